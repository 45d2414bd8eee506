//! `aisessions commands`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::console::{Console, note};
use super::flags::{self, PagingFlags, ScopeFlags};
use crate::output::text::{self, BAD, BOLD, DIM, GOOD, ID, PLACE};
use crate::tools::list_commands::{self, Arguments, TOOL};

const LINES_SHOWN: usize = 5;

#[derive(Args)]
#[command(mut_arg("source", |source| source.hide(true).value_parser(["terminal"])))]
pub struct Command {
    /// Only those that failed
    #[arg(long)]
    failed: bool,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    paging: PagingFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let scope = crate::tools::Scope { source: None, ..self.scope.into() };
        let arguments = Arguments { scope, paging: self.paging.into(), failed: self.failed.then_some(true) };
        let reply = list_commands::run(&arguments, &console.context)?;
        console.answer(&TOOL, &reply, |out| {
            reply.commands.iter().try_for_each(|command| print(out, command, &console))?;
            out.flush()?;
            match &reply.next {
                Some(next) => note(&flags::more(next.paging)),
                None if reply.count > 0 => {}
                None if (TOOL.is_offered)(&console.context) => note("No commands. Try fewer filters."),
                None => note("Nothing has been recorded. `aisessions shell` records a terminal."),
            }
            Ok(())
        })
    }
}

fn print(out: &mut dyn Write, command: &list_commands::Command, console: &Console) -> Result<()> {
    let ending = match command.exit_code {
        Some(0) => format!("{GOOD}ok{GOOD:#}"),
        Some(code) => format!("{BAD}exit {code}{BAD:#}"),
        None => "unfinished".to_owned(),
    };
    let (folder, age) = (console.short_path(&command.folder), text::age(command.timestamp, console.context.now));
    let seconds = command.duration_ms as f64 / 1000.0;
    writeln!(
        out,
        "{ID}{}{ID:#}  {PLACE}{folder}{PLACE:#}  {DIM}{age} · {seconds:.1}s ·{DIM:#} {ending}",
        command.reference
    )?;
    writeln!(out, "  {BOLD}$ {}{BOLD:#}", command.command.replace('\n', "\n    "))?;
    let lines: Vec<&str> = command.output.lines().collect();
    if command.output_clipped || lines.len() > LINES_SHOWN {
        writeln!(out, "  {DIM}...{DIM:#}")?;
    }
    for line in &lines[lines.len().saturating_sub(LINES_SHOWN)..] {
        writeln!(out, "  {line}")?;
    }
    Ok(writeln!(out)?)
}
