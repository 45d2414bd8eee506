//! Where each agent keeps its sessions, and what its records mean. Nothing here knows a query or a reply.

mod calls;
mod claude;
mod codex;
mod content;
mod gemini;
mod home;
mod jsonl;
mod loose;
pub mod mcp;
pub mod memories;
mod opencode;
mod outcomes;
mod plan;
mod reading;
mod recorded;
mod retention;
pub mod terminal;

use std::path::{Path, PathBuf};

pub use claude::session_of_process;
pub use gemini::project_hash;
pub use home::Home;
pub use loose::transcript_in;
pub use outcomes::TellingOutput;
pub use plan::{Plan, Step};
pub use reading::{Prefilter, Sink, Span, Want};
pub use retention::{Retention, retention};

use crate::model::{Facts, Reference, Time};
use crate::scan::Job;
use reading::Reading;

pub static SOURCES: [&Source; 6] =
    [&claude::SOURCE, &codex::SOURCE, &gemini::SOURCE, &opencode::SOURCE, &terminal::SOURCE, &mcp::SOURCE];

pub struct Source {
    pub name: &'static str,
    pub full_name: &'static str,
    /// The folders where the agent may keep its data.
    pub roots: fn(&Home) -> Vec<PathBuf>,
    /// The transcripts below one root.
    pub find: fn(root: &Path, &Home, &Job) -> Vec<Transcript>,
    /// The program and arguments that continue a session, given its id.
    pub resume: &'static [&'static str],
    pub reach: Reach,
}

/// Which questions take in a source that they don't name. Widest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// All of them: it is an agent.
    Everywhere,
    /// Searches, and reads by id.
    Searches,
    Named,
}

/// Something that may be a session. Only reading it tells for sure.
pub struct Transcript {
    pub source: &'static Source,
    pub host: Option<String>,
    pub id: String,
    pub path: PathBuf,
    pub bytes: u64,
    /// No message is later than this.
    pub modified: Time,
    /// What is known before any record is read.
    pub known: Facts,
    /// Whether only the records can tell that it is a subagent.
    pub may_hide_parent: bool,
    store: Box<dyn Store>,
}

/// A source's one decoder, bound to one transcript.
trait Store: Send + Sync {
    fn read(&self, transcript: &Transcript, reading: &mut Reading) -> std::io::Result<()>;

    /// The project, where the first few bytes tell it.
    fn project_at_a_glance(&self) -> Option<String> {
        None
    }
}

pub fn by_name(name: &str) -> anyhow::Result<&'static Source> {
    SOURCES.into_iter().find(|source| source.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let names = SOURCES.map(|source| source.name).join(", ");
        anyhow::anyhow!("unknown source: {name:?}. `source` is one of {names}")
    })
}

impl Transcript {
    /// Gives `sink` the messages that `want` asks for, and perhaps others. What cannot be read becomes a warning.
    pub fn read(&self, want: Want, sink: &mut dyn Sink, job: &Job) -> Facts {
        let mut reading = Reading::new(want, sink, job, self.known.clone());
        if let Err(error) = self.store.read(self, &mut reading) {
            job.warn_io(&error, &self.path);
        }
        reading.facts
    }

    /// The project, if that costs less than any read.
    pub fn project_at_a_glance(&self) -> Option<String> {
        self.known.project.clone().or_else(|| self.store.project_at_a_glance())
    }

    pub fn reference(&self) -> Reference<'_> {
        Reference { source: Some(self.source.name), host: self.host.as_deref(), id: &self.id, seq: None }
    }

    fn new(source: &'static Source, id: String, files: &[crate::scan::Entry], store: impl Store + 'static) -> Self {
        Transcript {
            source,
            host: None,
            id,
            path: files.last().map(|file| file.path.clone()).unwrap_or_default(),
            bytes: files.iter().map(|file| file.bytes).sum(),
            // Some file systems round a file's time down to two seconds.
            modified: files.iter().map(|file| file.modified.plus(2000)).max().unwrap_or(Time(0)),
            known: Facts::default(),
            may_hide_parent: false,
            store: Box::new(store),
        }
    }
}
