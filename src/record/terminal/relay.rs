//! Standing between the user's terminal and the shell's, so that neither can tell.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, getpid, kill_process};
use rustix::termios::{
    LocalModes, OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr, tcsetwinsize, ttyname,
};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

use super::RECORDED_TERMINAL;
use super::echo::Echo;
use super::markers::{Piece, Splitter};
use super::session::Session;

const READ_BYTES: usize = 64 << 10;
/// A job that outlives the shell may print for ever. This is more than the shell can have left in the PTY.
const LAST_BYTES: usize = 256 << 10;

pub struct Relay {
    pty: File,
    screen: File,
    supervisor: JoinHandle<ExitStatus>,
    /// Closes when the supervisor ends. The PTY itself stays open for as long as a background job holds it.
    ended: PipeReader,
    _raw_mode: RawMode,
}

/// Puts the terminal's settings back, however the relay ends.
struct RawMode(Termios);

pub fn name_of(terminal: impl AsFd) -> io::Result<OsString> {
    Ok(OsString::from_vec(ttyname(terminal, Vec::new())?.into_bytes()))
}

impl Relay {
    pub fn start(mut command: Command, echo: Echo) -> Result<Relay> {
        let (pty, pts) = pty_process::blocking::open()?;
        let (pty, settings) = (File::from(OwnedFd::from(pty)), tcgetattr(io::stdin())?);
        let signals = Signals::new([SIGCHLD, SIGWINCH, SIGHUP, SIGTERM, SIGINT, SIGQUIT])?;
        tcsetattr(&pts, OptionalActions::Now, &settings)?;
        copy_size(&pts)?;
        command.env(RECORDED_TERMINAL, name_of(&pts)?);
        // Unbuffered handles of their own.
        let keyboard = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let screen = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let (for_keys, for_size, (ended, running)) = (pty.try_clone()?, pty.try_clone()?, io::pipe()?);

        let _raw_mode = RawMode::enter(settings)?;
        let shell = pty_process::blocking::Command::from(command).spawn(pts)?;
        thread::spawn(move || forward_keys(keyboard, for_keys, &echo));
        let supervisor = thread::spawn(move || {
            let _running = running;
            supervise(shell, signals, &for_size)
        });
        Ok(Relay { pty, screen, supervisor, ended, _raw_mode })
    }

    pub fn run(mut self, mut splitter: Splitter, session: &mut Session) -> ExitStatus {
        let (mut buffer, mut allowance) = (vec![0; READ_BYTES], LAST_BYTES);
        while allowance > 0 {
            let mut sources = [PollFd::new(&self.pty, PollFlags::IN), PollFd::new(&self.ended, PollFlags::IN)];
            if poll(&mut sources, None).is_err() {
                continue;
            }
            let has_ended = !sources[1].revents().is_empty();
            // The shell's last words may have come between the two checks.
            if has_ended && poll(&mut sources[..1], Some(&Timespec::default())) == Ok(0) {
                break;
            }
            let length = match self.pty.read(&mut buffer) {
                Ok(length @ 1..) => length,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                _ => break,
            };
            allowance = allowance.saturating_sub(if has_ended { length } else { 0 });
            splitter.split(&buffer[..length], |piece| match piece {
                Piece::Output(bytes) => {
                    // First, or a key pressed in answer would seem to have come before these bytes.
                    session.output(bytes);
                    // If the terminal has gone, the thread that reads keys hangs up.
                    let _ = self.screen.write_all(bytes);
                }
                Piece::Marker(marker) => session.marker(marker),
            });
        }
        self.supervisor.join().unwrap_or(ExitStatus::from_raw(SIGHUP))
    }
}

/// Keys go straight to the shell. Only those that the terminal will show are noted, until it has.
fn forward_keys(mut keyboard: File, mut pty: File, echo: &Echo) {
    let mut keys = [0; 4096];
    loop {
        match keyboard.read(&mut keys) {
            Ok(length @ 1..) => {
                if tcgetattr(&pty).is_ok_and(|settings| settings.local_modes.contains(LocalModes::ECHO)) {
                    echo.expect(&keys[..length]);
                }
                let _ = pty.write_all(&keys[..length]);
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            _ => break,
        }
    }
    let _ = kill_process(getpid(), Signal::HUP);
}

fn supervise(mut shell: Child, mut signals: Signals, pty: &File) -> ExitStatus {
    let pid = Pid::from_child(&shell);
    loop {
        for signal in signals.wait() {
            match signal {
                SIGWINCH => drop(copy_size(pty)),
                SIGCHLD => match shell.try_wait() {
                    Ok(Some(status)) => return status,
                    // Nothing else could wake a shell that has suspended itself.
                    _ => drop(kill_process(pid, Signal::CONT)),
                },
                _ => {
                    let _ = kill_process(pid, Signal::HUP);
                    return ExitStatus::from_raw(signal);
                }
            }
        }
    }
}

fn copy_size(to: impl AsFd) -> io::Result<()> {
    Ok(tcsetwinsize(to, tcgetwinsize(io::stdin())?)?)
}

impl RawMode {
    fn enter(settings: Termios) -> io::Result<RawMode> {
        let mut raw = settings.clone();
        raw.make_raw();
        tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
        Ok(RawMode(settings))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
    }
}
