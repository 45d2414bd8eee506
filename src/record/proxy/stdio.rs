//! A server that runs as a child process.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Tap, each_line};

/// A process that the server left behind may hold its output open. Once the server has gone, this much silence ends it.
const SILENCE: Duration = Duration::from_millis(500);

pub fn run(command: &[OsString], tap: Tap) -> Result<ExitCode> {
    let (program, arguments) = command.split_first().context("name the server's command after `--`")?;
    #[cfg(unix)]
    let signals = signal_hook::iterator::Signals::new(signals::WATCHED)?;
    let mut server = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("{} could not be started", program.display()))?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("the server has no pipes")?;

    let tap = Arc::new(tap);
    let (for_input, for_output) = (tap.clone(), tap.clone());
    // Each thread drops its pipe as it ends, which passes on an end of input or a broken pipe.
    thread::spawn(move || each_line(io::stdin(), |line| for_input.host_said(line, &mut |line| input.write_all(line))));
    // Odd while a line is on its way to the host.
    let steps = Arc::new(AtomicU64::new(0));
    let (counter, (running, drained)) = (steps.clone(), mpsc::channel::<()>());
    thread::spawn(move || {
        let _running = running;
        each_line(output, |line| {
            counter.fetch_add(1, Relaxed);
            for_output.server_said(line).inspect(|()| _ = counter.fetch_add(1, Relaxed))
        })
    });

    #[cfg(unix)]
    let status: ExitStatus = signals::forward_until_exit(signals, &mut server)?;
    #[cfg(not(unix))]
    let status: ExitStatus = server.wait()?;
    loop {
        let before = steps.load(Relaxed);
        let has_ended = drained.recv_timeout(SILENCE) == Err(RecvTimeoutError::Disconnected);
        if has_ended || (before.is_multiple_of(2) && steps.load(Relaxed) == before) {
            break;
        }
    }
    tap.finish();
    Ok(crate::record::end_like(status))
}

#[cfg(unix)]
mod signals {
    use std::io;
    use std::process::{Child, ExitStatus};
    use std::sync::Arc;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::Signals;

    pub const WATCHED: [i32; 7] = [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

    /// The one thread both reaps and signals, so no signal goes to a process id that has been given out again.
    pub fn forward_until_exit(mut signals: Signals, server: &mut Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = server.try_wait()? {
                // With no server left to decide, a host can still end the wait for the last of its output.
                signal_hook::flag::register_conditional_default(SIGTERM, Arc::new(true.into()))?;
                return Ok(status);
            }
            for signal in signals.wait().filter(|signal| *signal != SIGCHLD).filter_map(Signal::from_named_raw) {
                let _ = kill_process(Pid::from_child(server), signal);
            }
        }
    }
}
