//! What is known about a session as a whole.

use super::Time;

/// Discovery fills in what file names and tables tell; each read adds what its records tell.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub project: Option<String>,
    /// The SHA-256 of the project's path, where only that was recorded.
    pub project_hash: Option<String>,
    pub title: Option<String>,
    /// The first line of the first prompt.
    pub first_prompt: Option<String>,
    pub model: Option<String>,
    pub git_branch: Option<String>,
    pub parent_id: Option<String>,
    pub forked_from: Option<String>,
    /// When the session itself was made. A fork's inherited messages are older.
    pub created: Option<Time>,
    /// The times of the first and last messages read.
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub archived: bool,
    pub automated: bool,
    /// A warm-up, or a thread that the agent ran for itself.
    pub background: bool,
    pub has_conversation: bool,
    /// The read skipped records and met no message after them, so `ended` may be too early.
    pub ends_in_gap: bool,
    /// A file was passed over, so what only a whole read tells may be missing.
    pub skimmed: bool,
    /// About how many bytes of conversation were passed, parsed or not.
    pub length: u64,
}

impl Facts {
    pub fn is_session(&self) -> bool {
        self.has_conversation && !self.background
    }
}
