//! Writing commands down. docs/terminal.md has the format.
//!
//! A terminal has one file for each folder that it runs commands in. So a file has one project, as an agent's session
//! does, and scopes and exclusions hold for each command with no further code.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::json;

use super::capture::Capture;
use super::screen::{self, Size};
use crate::record::{append_line, random_id};
use crate::scan;
use crate::scrub::Scrub;
use crate::sources::{Home, terminal};

pub struct Store {
    root: PathBuf,
    /// By the folder of their commands.
    files: HashMap<PathBuf, PathBuf>,
    /// With its git branch.
    running: Option<(Start, Option<String>)>,
}

pub enum Step {
    Start(Start),
    End { exit_code: Option<i32>, duration: Duration, capture: Capture, size: Size },
}

pub struct Start {
    time: DateTime<Utc>,
    folder: PathBuf,
    text: String,
}

impl Step {
    pub fn start(folder: String, text: String) -> Step {
        Step::Start(Start { time: Utc::now(), folder: folder.into(), text })
    }
}

impl Store {
    pub fn new(home: &Home) -> Store {
        Store { root: terminal::folder(home), files: HashMap::new(), running: None }
    }

    pub fn take(&mut self, step: Step) -> Result<()> {
        match (step, self.running.take()) {
            (Step::Start(start), _) => {
                // A link must not be a way around an exclusion.
                let folder = start.folder.canonicalize().unwrap_or(start.folder);
                let branch = git_branch(&folder);
                self.running = Some((Start { folder, ..start }, branch));
            }
            (Step::End { exit_code, duration, capture, size }, Some((start, branch))) => {
                let record = json!({
                    "v": terminal::VERSION,
                    "started": start.time.to_rfc3339_opts(SecondsFormat::Millis, true),
                    "duration_ms": duration.as_millis() as u64,
                    "exit_code": exit_code,
                    "folder": start.folder.to_string_lossy(),
                    "git_branch": branch,
                    "command": Scrub::default().clean(start.text.trim_end()),
                    "output": screen::output(capture, size),
                });
                let path = match self.files.entry(start.folder) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.root.join(format!("{}.jsonl", random_id()?))),
                };
                append_line(path, &record.to_string()).with_context(|| path.display().to_string())?;
            }
            (Step::End { .. }, None) => {}
        }
        Ok(())
    }
}

/// Read from the files, since running git would take longer than many commands do.
fn git_branch(folder: &Path) -> Option<String> {
    let top = folder.ancestors().find(|folder| folder.join(".git").exists())?;
    let link = scan::read_text(&top.join(".git")).unwrap_or_default();
    let head = scan::read_text(&top.join(link.strip_prefix("gitdir:").map_or(".git", str::trim)).join("HEAD")).ok()?;
    // A repository that keeps its refs in a table has a placeholder here.
    head.trim().strip_prefix("ref: refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
}
