//! `aisessions show`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags;
use crate::catalog::{Catalog, Outline};
use crate::model::{Kind, Reference};
use crate::output::text::{self, BAD, BOLD, DIM, GOOD, PLACE};
use crate::pages::{Anchor, Entry, Layout, Role};
use crate::tools::Session;
use crate::tools::get_session::{self, Arguments, TOOL};

#[derive(Args)]
pub struct Command {
    /// A session's id, the start of one, or a ref, which opens at its message
    id: String,
    /// Show these too, whole
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = flags::kind_among(&Kind::ALL[3..]))]
    include: Option<Vec<Kind>>,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let context = &console.context;
        if console.json {
            let arguments = Arguments { session_id: self.id, include: self.include, ..Arguments::default() };
            return console.answer(&TOOL, &get_session::run(&arguments, context)?, |_| Ok(()));
        }
        let reference = Reference::parse(&self.id);
        let catalog = Catalog::open_for(context, reference, None)?;
        let (transcript, job) = (catalog.find(reference)?, &context.job);
        let include = self.include.into_iter().flatten().collect();
        let layout = Layout::read(transcript, include, reference.seq.map(Anchor::Shown), job);
        let outline = Outline::read(transcript, job).with(&layout.facts);
        let session = Session::new(&outline, &catalog);
        let first = layout.place_of(reference.seq.unwrap_or(0));
        console.print(|out| {
            writeln!(out, "{}\n{BOLD}{}{BOLD:#}", console.heading(&session), session.name())?;
            layout.entries(first..layout.len(), context.scrub, job).iter().try_for_each(|entry| print_entry(out, entry))
        })
    }
}

fn print_entry(out: &mut dyn Write, entry: &Entry) -> Result<()> {
    let (style, speaker) = match (entry.kind, entry.role) {
        (Some(kind), _) => (DIM, kind.name()),
        (None, Role::User) => (GOOD.bold(), "user"),
        (None, Role::System) => (DIM, "summary"),
        (None, _) => (PLACE.bold(), "assistant"),
    };
    let name = entry.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
    let time = entry.timestamp.map(text::minute).unwrap_or_default();
    let flag = if entry.undone {
        " undone"
    } else if entry.failed {
        " failed"
    } else {
        ""
    };
    writeln!(out, "\n{style}{speaker}{name}{style:#} {DIM}{time} #{}{DIM:#}{BAD}{flag}{BAD:#}", entry.seq)?;
    for line in entry.content.lines() {
        writeln!(out, "  {line}")?;
    }
    for call in &entry.tool_calls {
        writeln!(
            out,
            "  {DIM}> {} {}{DIM:#}{BAD}{}{BAD:#}",
            call.name,
            call.input,
            if call.failed { " failed" } else { "" }
        )?;
    }
    Ok(())
}
