//! Talking to a person at a terminal. Nothing here knows a session.

pub mod ask;
mod modes;
pub mod pager;
pub mod progress;

use std::io::IsTerminal;

pub use modes::Modes;

/// Questions and the browser use stderr, which leaves stdout free for an answer.
pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// The width of stdout, if it is a terminal.
pub fn columns() -> Option<usize> {
    let (columns, _) = std::io::stdout().is_terminal().then(ratatui::crossterm::terminal::size)?.ok()?;
    (columns > 0).then_some(columns.into())
}
