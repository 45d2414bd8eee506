//! A session as it is read: its messages in order, with each run of tool calls folded onto a reply.
//!
//! It takes two reads. The first lays the whole session out and keeps no text; the second fills in one stretch.

mod fill;
mod layout;
mod stream;

pub use fill::{CALL_LINE_BYTES, NAME_BYTES};
pub use layout::{Anchor, Layout};
use serde::Serialize;

use crate::model::{Kind, Seq, Time};

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub seq: Seq,
    pub role: Role,
    /// Cleaned, as all text here is.
    pub content: String,
    pub timestamp: Option<Time>,
    /// Set for the kinds that are only shown on request.
    pub kind: Option<Kind>,
    /// The tool that a `tool_input` calls, or that a `tool_output` is from.
    pub name: Option<String>,
    pub tool_calls: Vec<CallLine>,
    pub failed: bool,
    pub undone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    Tool,
    System,
}

#[derive(Clone, Debug, Serialize)]
pub struct CallLine {
    pub name: String,
    pub input: String,
    pub failed: bool,
}

impl Entry {
    /// A text that nobody said, such as a memory.
    pub fn of_text(content: String, time: Time) -> Entry {
        Entry { content, timestamp: Some(time), ..Entry::blank(0, Role::System) }
    }

    fn blank(seq: Seq, role: Role) -> Entry {
        let (content, tool_calls) = (String::new(), Vec::new());
        Entry { seq, role, content, timestamp: None, kind: None, name: None, tool_calls, failed: false, undone: false }
    }
}
