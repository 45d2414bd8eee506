//! The terminal recorder: a shell in a PTY, whose hooks mark each command in the stream of output.
//!
//! ```text
//! shell → relay → markers → the user's terminal
//!                    └→ session → capture → (another thread) screen → store
//! ```

mod capture;
mod echo;
mod markers;
mod relay;
mod screen;
mod session;
mod shell;
mod store;

use std::io::IsTerminal;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
pub use shell::{Dialect, Shell};

use super::background::complain;
use crate::sources::Home;
use relay::Relay;
use session::Session;

/// Names the terminal that has been seen to. A flag would also stop a window opened from it from being recorded.
const RECORDED_TERMINAL: &str = "AISESSIONS_TTY";

pub fn run(shell: &Shell, home: &Home) -> Result<ExitCode> {
    let is_interactive = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    ensure!(is_interactive, "there is no terminal to record: stdin or stdout is redirected");
    let terminal = relay::name_of(std::io::stdin())?;
    ensure!(
        std::env::var_os(RECORDED_TERMINAL).is_none_or(|recorded| recorded != terminal),
        "this terminal is being recorded already"
    );
    let start = || {
        let nonce = super::random_id()?;
        let (command, hooks) = shell.with_hooks(&nonce)?;
        let echo = echo::Echo::default();
        anyhow::Ok((Session::new(home, hooks, echo.clone()), Relay::start(command, echo)?, nonce))
    };
    match start() {
        Ok((mut session, relay, nonce)) => {
            let status = relay.run(markers::Splitter::new(&nonce), &mut session);
            session.finish(status.code());
            Ok(super::end_like(status))
        }
        // An rc file has replaced the user's shell with this process, so failing would close the window.
        Err(error) => {
            complain(&error);
            let error = shell.plain().env(RECORDED_TERMINAL, terminal).exec();
            Err(error).with_context(|| format!("{} could not be started", shell.program.display()))
        }
    }
}
