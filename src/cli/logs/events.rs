//! `aisessions logs search`, `tail`, `errors` and `context`

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use clap::Args;

use super::flags::{FilterFlags, LimitFlag, PageFlags, SelectionFlags};
use crate::cli::NOTHING_FOUND;
use crate::cli::console::{Console, note};
use crate::logs::Level;
use crate::output::text::{self, BAD, BOLD, DIM, GOOD, PLACE};
use crate::tools::logs::{Row, Selection, get_context, recent_errors, search_logs, tail_logs};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    rows: LimitFlag,
    /// Go on from this event
    #[arg(long, value_name = "ID")]
    older_than: Option<String>,
}

#[derive(Args)]
pub struct Tail {
    #[command(flatten)]
    search: Search,
    /// Keep printing new events, across rotations
    #[arg(short, long, conflicts_with_all = ["older_than", "until"])]
    follow: bool,
    /// Only what is new since the --json reply that gave this cursor
    #[arg(long)]
    cursor: Option<String>,
}

#[derive(Args)]
pub struct Errors {
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    page: PageFlags,
}

#[derive(Args)]
pub struct Around {
    /// The id at the end of an event's first line
    id: String,
    /// How many events before it, at most 50 [default: 5]
    #[arg(short = 'B', long, value_name = "N")]
    before: Option<usize>,
    /// How many after it [default: 5]
    #[arg(short = 'A', long, value_name = "N")]
    after: Option<usize>,
}

impl Search {
    pub fn run(self, console: &Console) -> Result<ExitCode> {
        let reply = search_logs::run(&self.arguments(), &console.context)?;
        console.answer(&search_logs::TOOL, &reply, |out| {
            reply.rows.iter().try_for_each(|row| print(out, "", row, console))?;
            out.flush()?;
            match reply.next.as_ref().and_then(|next| next.older_than.as_ref()) {
                Some(id) => note(&format!("More with --older-than {id}.")),
                None if reply.count == 0 => note("No event matches. `aisessions logs health` shows what is read."),
                None => {}
            }
            Ok(())
        })?;
        Ok(if reply.count == 0 { ExitCode::from(NOTHING_FOUND) } else { ExitCode::SUCCESS })
    }

    fn arguments(self) -> search_logs::Arguments {
        let Search { filter, selection, rows, older_than } = self;
        search_logs::Arguments { filter: filter.into(), selection: selection.into(), limit: rows.limit, older_than }
    }
}

impl Tail {
    pub fn run(self, mut console: Console) -> Result<()> {
        let mut arguments = tail_logs::Arguments { cursor: self.cursor, search: self.search.arguments() };
        for round in 0_u64.. {
            let reply = tail_logs::run(&arguments, &console.context)?;
            if round == 0 || reply.count > 0 {
                let rows = |out: &mut dyn Write| reply.rows.iter().try_for_each(|row| print(out, "", row, &console));
                console.answer(&tail_logs::TOOL, &reply, rows)?;
            }
            let is_behind = arguments.cursor.is_some() && reply.next.is_some() && reply.count > 0;
            if !self.follow {
                if is_behind && !console.json {
                    note(&format!("More with --cursor {}", reply.cursor.unwrap_or_default()));
                }
                break;
            }
            if !is_behind {
                std::thread::sleep(FOLLOW_INTERVAL);
            }
            (arguments.cursor, arguments.search.limit) = (reply.cursor, Some(-1));
            console.context.job = Arc::default();
        }
        Ok(())
    }
}

impl Errors {
    pub fn run(self, console: &Console) -> Result<()> {
        let paging = self.page.into();
        let arguments = recent_errors::Arguments { selection: self.selection.into(), paging };
        let reply = recent_errors::run(&arguments, &console.context)?;
        console.answer(&recent_errors::TOOL, &reply, |out| {
            let width = reply.rows.iter().map(|row| text::grouped(row.count).len()).max().unwrap_or(0);
            for row in &reply.rows {
                print(out, &format!("{:>width$}× ", text::grouped(row.count)), &row.latest, console)?;
            }
            out.flush()?;
            let more = reply.next.as_ref().map(|next| format!(" More with --offset {}.", next.paging.offset()));
            note(&format!("{}.{}", text::count(reply.total, "error"), more.unwrap_or_default()));
            Ok(())
        })
    }
}

impl Around {
    pub fn run(self, console: &Console) -> Result<()> {
        let Around { id, before, after } = self;
        let arguments = get_context::Arguments { event_id: id, before, after, selection: Selection::default() };
        let reply = get_context::run(&arguments, &console.context)?;
        console.answer(&get_context::TOOL, &reply, |out| {
            let mark = |row: &Row| if row.event_id == reply.event_id { "> " } else { "  " };
            reply.rows.iter().try_for_each(|row| print(out, mark(row), row, console))
        })
    }
}

pub fn style_of(level: Level) -> Style {
    match level {
        Level::Fatal => BAD.bold(),
        Level::Error => BAD,
        Level::Warn => AnsiColor::Yellow.on_default(),
        Level::Info => GOOD,
        Level::Debug | Level::Trace | Level::Unknown => DIM,
    }
}

/// One line for the event. Further lines are indented, so that logged text cannot pass for an event of its own.
fn print(out: &mut dyn Write, mark: &str, row: &Row, console: &Console) -> Result<()> {
    let (time, style) = (row.timestamp.local().format("%F %T%.3f"), style_of(row.level));
    let level = if row.level == Level::Unknown { "-".to_owned() } else { row.level.name().to_uppercase() };
    write!(out, "{BOLD}{mark}{BOLD:#}{DIM}{time}{DIM:#} {style}{level:<5}{style:#} ")?;
    if console.context.settings.apps.len() > 1 {
        let environment = row.environment.as_ref().map(|name| format!("/{name}")).unwrap_or_default();
        write!(out, "{PLACE}{}{environment}{PLACE:#} ", row.app)?;
    }
    let mut lines = row.record.message.lines();
    let mut first = lines.next().unwrap_or_default().to_owned();
    let mut below: Vec<String> = lines.map(str::to_owned).collect();
    row.record.leaves(&mut |name, value| {
        let name = name.replace('\n', " ");
        if value.contains('\n') {
            below.push(format!("{DIM}{name}:{DIM:#}"));
            below.extend(value.lines().map(|line| format!("  {line}")));
        } else {
            let quote = if value.is_empty() || value.contains(' ') { "\"" } else { "" };
            first += &format!(" {DIM}{name}={DIM:#}{quote}{value}{quote}");
        }
    });
    writeln!(out, "{first}  {DIM}{}{DIM:#}", row.event_id)?;
    Ok(below.iter().try_for_each(|line| writeln!(out, "    {line}"))?)
}
