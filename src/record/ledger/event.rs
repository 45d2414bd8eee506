//! All that is known of one call. There is no field for arguments, results, headers or environment.

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Event {
    /// RFC 3339.
    pub started: String,
    pub duration_ms: f64,
    /// Where the proxy ran, which for most hosts is the project.
    pub folder: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub server: String,
    pub counterparty: String,
    pub tool: String,
    pub action: Action,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acting_for: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub outcome: Outcome,
    /// Why it failed, in our own words and never the server's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The deny rule that matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// A rule matched, and was not enforced.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
}

/// What the server says that a tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Read,
    Write,
    Destructive,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Completed,
    #[default]
    Failed,
    Blocked,
}

impl Action {
    pub const NAMES: [&str; 4] = ["read", "write", "destructive", "unknown"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        ["completed", "failed", "blocked"][self as usize]
    }
}
