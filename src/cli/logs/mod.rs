//! `aisessions logs`

mod add;
mod apps;
mod count;
mod events;
mod flags;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};
use flags::SelectionFlags;

use super::console::Console;

#[derive(Args)]
pub struct Command {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Name an app and its log files. No other files are read
    Add(add::Add),
    /// Forget an app. Its files stay
    Remove(add::Remove),
    /// List the apps, with their size and last event (the default)
    #[command(alias = "list")]
    Apps(SelectionFlags),
    /// Find events, newest first
    Search(events::Search),
    /// Show the latest events, and with --follow those that come
    Tail(events::Tail),
    /// Show the latest errors, with repeats folded
    Errors(events::Errors),
    /// Show the events around one
    Context(events::Around),
    /// Count events, as a histogram
    #[command(alias = "aggregate")]
    Count(count::Count),
    /// Check that the files are found, read and understood
    Health(SelectionFlags),
}

impl Command {
    pub fn run(self, console: Console) -> Result<ExitCode> {
        match self.action.unwrap_or(Action::Apps(SelectionFlags::default())) {
            Action::Add(command) => command.run(&console)?,
            Action::Remove(command) => command.run(&console)?,
            Action::Apps(flags) => apps::list(flags, &console)?,
            Action::Search(command) => return command.run(&console),
            Action::Tail(command) => command.run(console)?,
            Action::Errors(command) => command.run(&console)?,
            Action::Context(command) => command.run(&console)?,
            Action::Count(command) => command.run(&console)?,
            Action::Health(flags) => apps::health(flags, &console)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
