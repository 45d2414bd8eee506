//! `aisessions wrap` and `aisessions unwrap`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::console::note;
use crate::config_file::Outcome;
use crate::record::proxy::wrap::{self, Change, Wrapper};
use crate::scrub::without_controls;
use crate::sources::Home;

#[derive(Args)]
pub struct Wrap {
    /// A JSON file with `mcpServers`, such as ~/.claude.json, or Codex's config.toml
    file: PathBuf,
    /// Wrap the servers that have a URL too. This bypasses the host's OAuth
    #[arg(long)]
    urls: bool,
    /// Block the calls that a [[deny]] rule in the settings matches
    #[arg(long)]
    enforce: bool,
}

#[derive(Args)]
pub struct Unwrap {
    /// A config that has been wrapped
    file: PathBuf,
}

impl Wrap {
    pub fn run(self, home: &Home) -> Result<()> {
        let wrapper = Wrapper {
            program: crate::programs::own_path()?.to_string_lossy().into_owned(),
            home: home.folder.to_string_lossy().into_owned(),
            is_home_named: !home.follows_environment,
            enforce: self.enforce,
            urls: self.urls,
        };
        let edited = wrap::edit(&self.file, |name, entry, format| wrapper.wrap(name, entry, format))?;
        report(edited, "wrapped", "wrapped already")
    }
}

impl Unwrap {
    pub fn run(self) -> Result<()> {
        report(wrap::edit(&self.file, |_, entry, format| wrap::unwrap(entry, format))?, "unwrapped", "not wrapped")
    }
}

fn report((changes, outcome): (Vec<(String, Change)>, Outcome), made: &str, not_needed: &str) -> Result<()> {
    for (name, change) in changes {
        let what = match change {
            Change::Made => made.to_owned(),
            Change::NotNeeded => not_needed.to_owned(),
            Change::Skipped(reason) => format!("left alone: {reason}"),
        };
        writeln!(std::io::stdout(), "{}: {what}", without_controls(&name))?;
    }
    match outcome {
        Outcome::Changed { backup } => note(&format!("Restart the host to use it. The backup is {}", backup.display())),
        _ => note("The file is unchanged."),
    }
    Ok(())
}
