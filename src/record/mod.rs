//! The two opt-in recorders. They only append to files, which `sources` reads like any agent's.
//!
//! Recording never breaks or slows what is recorded: the disk is touched on a thread of its own, and a fault there is
//! said once.

mod background;
pub mod ledger;
pub mod proxy;
#[cfg(unix)]
pub mod terminal;

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::process::{ExitCode, ExitStatus};

use crate::config_file::create_private_folder;

/// Ends as the recorded program did: with its code, or by its signal.
fn end_like(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        return ExitCode::from(128 + signal as u8);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

fn random_id() -> io::Result<String> {
    Ok(format!("{:016x}", getrandom::u64().map_err(io::Error::other)?))
}

/// Adds a whole line or nothing, so that a full disk leaves no stump for the next line to be joined to.
fn append_line(path: &Path, line: &str) -> io::Result<()> {
    let mut file = open_private(path, OpenOptions::new().append(true))?;
    let length = file.metadata()?.len();
    file.write_all(format!("{line}\n").as_bytes()).inspect_err(|_| drop(file.set_len(length)))
}

/// Makes the file and its folder if need be, for their owner alone.
fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.create(true).open(path).or_else(|_| {
        create_private_folder(path.parent().unwrap_or(path))?;
        options.open(path)
    })
}
