//! `aisessions handoff`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags::ScopeFlags;
use crate::output::text::{BOLD, DIM};
use crate::pages::Role;
use crate::tools::get_handoff::{self, Arguments, Reply, TOOL};

#[derive(Args)]
pub struct Command {
    /// A session's id, or the start of one. Default: the latest in the project
    id: Option<String>,
    #[command(flatten)]
    scope: ScopeFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let arguments = Arguments { session_id: self.id, scope: self.scope.into(), include_current: None };
        let reply = get_handoff::run(&arguments, &console.context)?;
        console.answer(&TOOL, &reply, |out| {
            writeln!(out, "{}\n{BOLD}{}{BOLD:#}", console.heading(&reply.session), reply.session.name())?;
            print_parts(out, &reply)
        })
    }
}

fn print_parts(out: &mut dyn Write, reply: &Reply) -> Result<()> {
    let more = |count: Option<usize>| count.map(|count| format!("{DIM}and {count} more{DIM:#}"));
    let recent = reply.recent.iter().map(|said| {
        format!(
            "{DIM}{}:{DIM:#} {}",
            if said.role == Role::User { "user" } else { "assistant" },
            said.content.replace('\n', "\n  ")
        )
    });
    let plan = reply.plan.iter().map(|step| format!("{DIM}[{}]{DIM:#} {}", step.status, step.step));
    let failed = reply.failed_commands.iter().map(|failed| {
        let later = if failed.passed_later { " (passed later)" } else { "" };
        format!("$ {}{DIM}{later}{DIM:#}\n  {}", failed.command, failed.output.replace('\n', "\n  "))
    });
    let read_on =
        [format!("aisessions show {}", reply.session.short_ref)].into_iter().chain(reply.session.resume.clone());
    let parts: [(&str, Vec<String>); 7] = [
        ("Goal", reply.goal.iter().cloned().collect()),
        ("Summary", reply.summary.iter().cloned().collect()),
        ("Recent", recent.collect()),
        ("Still to do", plan.chain(more(reply.more_plan)).collect()),
        ("Files changed", reply.files_changed.iter().cloned().chain(more(reply.more_files_changed)).collect()),
        ("Failed commands", failed.collect()),
        ("Read or resume", read_on.collect()),
    ];
    for (title, lines) in parts.iter().filter(|(_, lines)| !lines.is_empty()) {
        writeln!(out, "\n{BOLD}{title}{BOLD:#}\n  {}", lines.join("\n").replace('\n', "\n  "))?;
    }
    Ok(())
}
