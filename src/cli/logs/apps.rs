//! `aisessions logs apps` and `health`

use anyhow::Result;

use super::flags::SelectionFlags;
use crate::cli::console::Console;
use crate::model::Time;
use crate::output::text::{self, BAD, DIM, GOOD, ID};
use crate::tools::logs::ingest_health;
use crate::tools::logs::list_apps::{self, Arguments};

pub fn list(flags: SelectionFlags, console: &Console) -> Result<()> {
    let reply = list_apps::run(&Arguments { selection: flags.into(), offset: None }, &console.context)?;
    console.answer(&list_apps::TOOL, &reply, |out| {
        let width = reply.rows.iter().map(|row| row.app.chars().count()).max().unwrap_or(0);
        for row in &reply.rows {
            let (files, bytes) = (text::count(row.files as u64, "file"), text::bytes(row.bytes));
            let rest = format!("{}  {}", last_event(row.last_event, console), row.environments.join(", "));
            writeln!(out, "{ID}{:<width$}{ID:#} {files:>9} {bytes:>9}  {DIM}{}{DIM:#}", row.app, rest.trim_end())?;
        }
        Ok(())
    })
}

pub fn health(flags: SelectionFlags, console: &Console) -> Result<()> {
    let reply = ingest_health::run(&Arguments { selection: flags.into(), offset: None }, &console.context)?;
    console.answer(&ingest_health::TOOL, &reply, |out| {
        for row in &reply.rows {
            let (events, files) = (text::count(row.events, "event"), text::count(row.files as u64, "file"));
            let formats = if row.formats.is_empty() { String::new() } else { format!(" ({})", row.formats.join(", ")) };
            writeln!(
                out,
                "{ID}{}{ID:#}  {events} in {files}{formats}, {}",
                row.app,
                last_event(row.last_event, console)
            )?;
            let unmatched = row.unmatched_globs.iter().map(|glob| format!("nothing matches {glob}"));
            let unreadable = row.unreadable_files.iter().map(|file| format!("{}: {}", file.path, file.cause));
            let mut problems: Vec<_> = unmatched.chain(unreadable).collect();
            if row.lines_not_understood > 0 {
                let lines = text::count(row.lines_not_understood, "line");
                problems
                    .push(format!("{lines} not understood and kept as text, in {}", row.not_understood_in.join(", ")));
            }
            problems.iter().try_for_each(|problem| writeln!(out, "  {BAD}!{BAD:#} {problem}"))?;
            if problems.is_empty() {
                writeln!(out, "  {GOOD}ok{GOOD:#}")?;
            }
        }
        Ok(())
    })
}

fn last_event(time: Option<Time>, console: &Console) -> String {
    time.map_or("no events".to_owned(), |time| format!("last event {}", text::age(time, console.context.now)))
}
