//! Long output, a screen at a time.

use std::io::IsTerminal;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// `PAGER` or else `less`, reading from a pipe. `None` if stdout is no terminal, or there is no such program.
pub fn start() -> Option<Child> {
    let named = std::env::var("PAGER").unwrap_or_else(|_| "less".to_owned());
    let words = shlex::split(&named).filter(|_| std::io::stdout().is_terminal())?;
    let (program, arguments) = words.split_first()?;
    let mut command = Command::new(program);
    if Path::new(program).file_stem().is_some_and(|name| name == "less") {
        command.arg("-R");
    }
    // As git does: quit if one screen holds it all, and leave that on the screen.
    command.env("LESS", std::env::var_os("LESS").unwrap_or_else(|| "FRX".into()));
    let pager = command.args(arguments).stdin(Stdio::piped()).spawn().ok()?;
    // Ctrl-C is the pager's. If it ended this program, the pager and the shell would both read the keyboard.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, std::sync::Arc::default());
    Some(pager)
}
