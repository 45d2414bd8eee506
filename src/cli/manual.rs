//! `aisessions completions` and `aisessions man`, both made from the definitions that `--help` uses.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

#[derive(Args)]
pub struct Pages {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if it cannot write, as when a pipe is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "aisessions", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}

impl Pages {
    pub fn run(self) -> Result<()> {
        let Some(folder) = self.dir else { return Ok(Man::new(Cli::command()).render(&mut std::io::stdout())?) };
        let written = std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
        written.with_context(|| format!("the pages cannot be written in {}", folder.display()))
    }
}
