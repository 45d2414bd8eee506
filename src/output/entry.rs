//! The words that every format puts around a session and its entries.

use super::text;
use crate::pages::{CallLine, Entry, Role};
use crate::tools::Session;

/// `user`, `assistant`, `summary`, `thinking`, or a kind and its tool: `tool_output Bash`.
pub fn speaker(entry: &Entry) -> String {
    let speaker = match (entry.kind, entry.role) {
        (Some(kind), _) => kind.name(),
        (None, Role::User) => "user",
        (None, Role::System) => "summary",
        (None, _) => "assistant",
    };
    entry.name.as_ref().map_or(speaker.to_owned(), |name| format!("{speaker} {name}"))
}

/// Empty, or a word after a space.
pub fn flag(entry: &Entry) -> &'static str {
    if entry.undone { " undone" } else { failure(entry.failed) }
}

pub fn failure(failed: bool) -> &'static str {
    if failed { " failed" } else { "" }
}

pub fn call_line(call: &CallLine) -> String {
    format!("> {} {}{}", call.name, call.input, failure(call.failed))
}

pub fn time(entry: &Entry) -> String {
    entry.timestamp.map(text::minute).unwrap_or_default()
}

/// What is known about the session, as labels and values.
pub fn details(session: &Session) -> impl Iterator<Item = (&'static str, String)> {
    let details = [
        ("Session", Some(format!("{}:{}", session.source, session.id))),
        ("Project", session.project_path.clone()),
        ("Branch", session.git_branch.clone()),
        ("Model", session.model.clone()),
        ("Started", session.started.map(|time| time.local().format("%F %R %:z").to_string())),
    ];
    details.into_iter().filter_map(|(label, value)| Some((label, value?)))
}
