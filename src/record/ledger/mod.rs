//! The signed record of MCP calls. docs/proxy.md has the format.
//!
//! Each run of the proxy has a chain of its own, so none waits for another. Each line holds the hash of the one before.
//! A chain cannot show that its own end is missing, so a signed tip beside it says how far it got.

mod chain;
mod event;
mod head;
mod seal;
mod verify;

use std::path::{Path, PathBuf};

pub use chain::Chain;
pub use event::{Action, Event, Outcome};
pub use head::Head;
pub use verify::{Report, verify};

/// How far a chain has got.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub struct Tip {
    pub events: u64,
    /// Of the last line. Empty before the first.
    pub hash: String,
}

fn chain_path(folder: &Path, run: &str) -> PathBuf {
    folder.join(format!("{run}.jsonl"))
}

fn tip_path(folder: &Path, run: &str) -> PathBuf {
    folder.join(format!("{run}.tip"))
}
