//! `aisessions shell` and `aisessions init`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use crate::record::terminal::{self, Dialect, Shell};
use crate::sources::Home;

#[derive(Args)]
pub struct Command {
    /// bash, zsh or fish, by name or path. Default: $SHELL
    shell: Option<PathBuf>,
    /// Read the startup files of a login shell
    #[arg(short, long)]
    login: bool,
}

#[derive(Args)]
pub struct Init {
    /// bash, zsh or fish
    shell: PathBuf,
}

impl Command {
    pub fn run(self, home: &Home) -> Result<ExitCode> {
        terminal::run(&Shell::choose(self.shell, self.login)?, home)
    }
}

impl Init {
    pub fn run(self) -> Result<()> {
        Ok(writeln!(std::io::stdout(), "{}", Dialect::of(&self.shell)?.rc_line(&crate::programs::own_path()?)?)?)
    }
}
