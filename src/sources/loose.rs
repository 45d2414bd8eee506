//! A transcript that is one file, wherever it is and whatever it is called.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Span, Transcript, Want, claude, codex, gemini, opencode};
use crate::model::{Kinds, Message};
use crate::scan::{self, Entry, Job};

/// The file is the transcript of the first agent whose decoder finds a conversation in it.
pub fn transcript_in(path: &Path) -> Result<Transcript> {
    let start = scan::read_start(path, 1).with_context(|| format!("{} cannot be read", path.display()))?;
    ensure!(!start.is_empty(), "{} is empty", path.display());
    let metadata = path.metadata()?;
    let file = Entry { path: path.to_owned(), bytes: metadata.len(), modified: metadata.modified()?.into() };
    // Every other agent's decoder finds the file damaged, which is no news.
    let quiet = Job::default();
    let has_conversation = |transcript: &Transcript| {
        transcript.read(Want::new(Kinds::NONE, Span::Opening), &mut |_: &Message| {}, &quiet).is_session()
    };
    let readers: [fn(&Entry, &Job) -> Option<Transcript>; 4] =
        [opencode::loose, claude::loose, codex::loose, gemini::loose];
    readers.iter().find_map(|reader| reader(&file, &quiet).filter(has_conversation)).with_context(|| {
        format!(
            "{} holds no conversation. It must be a session file of Claude Code, Codex or Gemini CLI (as `.json` or \
             `.jsonl`, as Gemini named it), or what `opencode export` prints",
            path.display()
        )
    })
}

pub(super) fn stem(file: &Entry) -> String {
    file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
