//! `aisessions prune`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::console::note;
use crate::model::{Period, Time};
use crate::output::text;
use crate::scan::{self, Entry, Job, Peek};
use crate::scrub::without_controls;
use crate::sources::{Home, terminal};
use crate::terminal::ask;

#[derive(Args)]
pub struct Command {
    /// Those whose last command is older than this: 30d, "6 months", 2026-03-01
    #[arg(long, value_name = "TIME")]
    older_than: String,
    /// Delete without asking
    #[arg(short, long)]
    yes: bool,
}

struct Recording {
    path: PathBuf,
    bytes: u64,
    ended: Time,
}

impl Command {
    pub fn run(self, home: &Home) -> Result<()> {
        let limit = Period::parse(Some(&self.older_than), None, Time::now()).ok().and_then(|period| period.since);
        let limit = limit.with_context(|| {
            format!("--older-than is not a time: {:?}. Try 30d, \"6 months\" or 2026-03-01", self.older_than)
        })?;
        let old = recordings_before(limit, home);
        if old.is_empty() {
            note(&format!("No terminal recording ends before {}.", text::minute(limit)));
            return Ok(());
        }
        let mut out = std::io::stdout();
        for file in &old {
            let (time, bytes) = (text::minute(file.ended), text::bytes(file.bytes));
            writeln!(out, "{time} {bytes:>9}  {}", without_controls(&file.path.to_string_lossy()))?;
        }
        let is_confirmed =
            self.yes || (std::io::stdin().is_terminal() && ask::yes_or_no(&format!("Delete {}?", total(&old)))?);
        if !is_confirmed {
            note(&format!("Nothing was deleted. --yes deletes {}.", total(&old)));
            return Ok(());
        }
        // An open terminal may have added to one while the question waited.
        let mut doomed = recordings_before(limit, home);
        doomed.retain(|file| old.binary_search_by(|shown| shown.path.as_os_str().cmp(file.path.as_os_str())).is_ok());
        for Recording { path, .. } in &doomed {
            std::fs::remove_file(path).with_context(|| format!("{} could not be deleted", path.display()))?;
        }
        Ok(writeln!(out, "Deleted {}.", total(&doomed))?)
    }
}

/// Only what the terminal recorder wrote, whatever else has been put or linked in its folder.
fn recordings_before(limit: Time, home: &Home) -> Vec<Recording> {
    let is_recording = |file: &Entry| {
        let start = scan::read_start(&file.path, 256).unwrap_or_default();
        start.starts_with(b"{\"v\":") && Peek::object(&start).is_some_and(|mut peek| peek.find("exit_code").is_some())
    };
    let mut files = scan::walk(&terminal::folder(home), 1, &Job::default(), |name| name.ends_with(".jsonl"));
    files.retain(|file| !file.path.is_symlink() && is_recording(file));
    // The file's own time is that of a copy or a restore.
    let if_old = |Entry { path, bytes, .. }| {
        let ended = terminal::last_end(&path, &Job::default()).filter(|ended| *ended < limit)?;
        Some(Recording { path, bytes, ended })
    };
    files.into_iter().filter_map(if_old).collect()
}

fn total(files: &[Recording]) -> String {
    let bytes = text::bytes(files.iter().map(|file| file.bytes).sum());
    format!("{} ({bytes})", text::count(files.len() as u64, "recording"))
}
