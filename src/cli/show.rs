//! `aisessions show`

use std::io::Write;

use anstyle::Style;
use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags::IncludeFlag;
use crate::catalog::{Catalog, MEMORY_SOURCE};
use crate::model::Reference;
use crate::output::text::{self, BAD, BOLD, DIM, GOOD, PLACE};
use crate::output::{entry, wrap};
use crate::pages::{Entry, Role};
use crate::terminal;
use crate::tools::get_session::{self, Arguments, TOOL};
use crate::tools::{Document, list_memories};

const INDENT: &str = "  ";

#[derive(Args)]
pub struct Command {
    /// A session's id, the start of one, or a ref, which opens at its message
    id: String,
    #[command(flatten)]
    include: IncludeFlag,
    /// Print to the terminal instead of through PAGER
    #[arg(long)]
    no_pager: bool,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let context = &console.context;
        if console.json {
            let arguments = Arguments { session_id: self.id, include: self.include.include, ..Arguments::default() };
            return console.answer(&TOOL, &get_session::run(&arguments, context)?, |_| Ok(()));
        }
        let reference = Reference::parse(&self.id);
        if reference.source == Some(MEMORY_SOURCE) {
            let text = list_memories::find(reference, context)?.read()?;
            return self.print(&console, |out| Ok(writeln!(out, "{}", context.scrub.clean(&text).trim_end())?));
        }
        let catalog = Catalog::open_for(context, reference, None)?;
        let document = Document::read(catalog.find(reference)?, &catalog, self.include.kinds(), reference.seq);
        let (session, first) = (&document.session, document.layout.place_of(reference.seq.unwrap_or(0)));
        let entries = document.entries(first..usize::MAX);
        // Lines that go to a file or a pipe stay whole.
        let columns = terminal::columns().map_or(usize::MAX / 2, |columns| columns.saturating_sub(INDENT.len()));
        self.print(&console, |out| {
            writeln!(out, "{}\n{BOLD}{}{BOLD:#}", console.heading(session), session.name())?;
            if first > 0 {
                let earlier = text::count(first as u64, "earlier message");
                writeln!(out, "{DIM}{earlier}: aisessions show {}{DIM:#}", session.short_ref)?;
            }
            entries.iter().try_for_each(|entry| print_entry(out, entry, columns))
        })
    }

    fn print(&self, console: &Console, describe: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if self.no_pager { console.print(describe) } else { console.page(describe) }
    }
}

fn print_entry(out: &mut dyn Write, entry: &Entry, columns: usize) -> Result<()> {
    let style = match (entry.kind, entry.role) {
        (None, Role::User) => GOOD.bold(),
        (None, Role::Assistant) => PLACE.bold(),
        _ => DIM,
    };
    let (speaker, time, flag) = (entry::speaker(entry), entry::time(entry), entry::flag(entry));
    writeln!(out, "\n{style}{speaker}{style:#} {DIM}{time} #{}{DIM:#}{BAD}{flag}{BAD:#}", entry.seq)?;
    entry.content.lines().try_for_each(|line| print_line(out, line, Style::new(), columns))?;
    entry
        .tool_calls
        .iter()
        .try_for_each(|call| print_line(out, &entry::call_line(call), if call.failed { BAD } else { DIM }, columns))
}

fn print_line(out: &mut dyn Write, line: &str, style: Style, columns: usize) -> Result<()> {
    for row in wrap::rows(line, columns) {
        writeln!(out, "{INDENT}{style}{}{style:#}", &line[row])?;
    }
    Ok(())
}
