//! `aisessions search`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::NOTHING_FOUND;
use super::console::{Console, note};
use super::flags::{self, PagingFlags, ScopeFlags};
use crate::model::Kind;
use crate::output::text::{self, BOLD, DIM, ID};
use crate::tools::search_sessions::{self, Arguments, Match, Reply, TOOL};

#[derive(Args)]
pub struct Command {
    /// Words, any of which may match. A '"quoted phrase"' must. Put `--` before one that starts with a dash
    #[arg(required_unless_present = "file")]
    query: Vec<String>,
    /// Search only these parts
    #[arg(long = "in", value_name = "KIND", value_delimiter = ',', value_parser = flags::kind_among(&Kind::ALL))]
    kinds: Option<Vec<Kind>>,
    /// Take the query as one regular expression
    #[arg(short = 'e', long)]
    regex: bool,
    /// Only sessions that changed or read this file
    #[arg(short, long, value_name = "PATH")]
    file: Option<String>,
    /// Search only this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    paging: PagingFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<ExitCode> {
        let arguments = Arguments {
            query: (!self.query.is_empty()).then(|| self.query.join(" ")),
            file: self.file,
            kinds: self.kinds,
            regex: self.regex.then_some(true),
            session_id: self.session,
            scope: self.scope.into(),
            paging: self.paging.into(),
            include_current: None,
        };
        let reply = search_sessions::run(&arguments, &console.context)?;
        console.answer(&TOOL, &reply, |out| {
            reply.matches.iter().try_for_each(|found| print_match(out, found, &console))?;
            reply.memories.iter().try_for_each(|memory| super::memories::print(out, memory, &console))?;
            out.flush()?;
            note(&summary(&reply));
            Ok(())
        })?;
        Ok(if reply.total_sessions == 0 && reply.memories.is_empty() {
            ExitCode::from(NOTHING_FOUND)
        } else {
            ExitCode::SUCCESS
        })
    }
}

fn print_match(out: &mut dyn Write, found: &Match, console: &Console) -> Result<()> {
    let session = &found.session;
    writeln!(out, "{}{DIM} · {}{DIM:#}", console.heading(session), text::count(found.hits, "hit"))?;
    writeln!(out, "  {BOLD}{}{BOLD:#}", session.name())?;
    for place in [&found.best].into_iter().chain(&found.more) {
        let seq = place.seq.map(|seq| format!("#{seq}")).unwrap_or_default();
        writeln!(out, "  {ID}{}{seq}{ID:#} {DIM}{}{DIM:#}", session.short_ref, place.kind.name())?;
        writeln!(out, "    {}", text::highlighted(&place.snippet.text, &place.snippet.highlights))?;
    }
    Ok(writeln!(out)?)
}

fn summary(reply: &Reply) -> String {
    let searched = text::count(reply.searched.sessions as u64, "session");
    if reply.total_sessions > 0 {
        let more = reply.next.as_ref().map(|next| format!(" {}", flags::more(next.paging))).unwrap_or_default();
        return format!("{} in {} of {searched}.{more}", text::count(reply.total_hits, "hit"), reply.total_sessions);
    }
    let back_to = reply.searched.back_to.map(|time| format!(" back to {}", text::date(time))).unwrap_or_default();
    let mut kinds: Vec<_> = reply.searched.kinds.iter().map(|kind| kind.name()).collect();
    kinds.extend((!reply.searched.tool_output_for.is_empty()).then_some(Kind::ToolOutput.name()));
    let advice = match reply.searched.sessions {
        0 => "Try fewer filters; `aisessions doctor` shows where it looked.",
        _ if reply.query.is_none() => "A mention is not a touch: search for the file's name to find those.",
        _ => "Try other words, fewer filters, or --regex for part of a word.",
    };
    format!("No match in {searched}{back_to} (searched: {}).\n{advice}", kinds.join(", "))
}
