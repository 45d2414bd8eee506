//! `aisessions projects`

use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags::{self, PagingFlags, ScopeFlags};
use crate::output::text::{self, DIM, PLACE};
use crate::tools::list_projects::{self, Arguments, TOOL};

#[derive(Args)]
pub struct Command {
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    paging: PagingFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let reply =
            list_projects::run(&Arguments { scope: self.scope.into(), paging: self.paging.into() }, &console.context)?;
        console.answer(&TOOL, &reply, |out| {
            for project in &reply.projects {
                let (age, sessions) = (
                    text::age(project.timestamp, console.context.now),
                    text::count(project.sessions as u64, "session"),
                );
                let host = project.host.as_ref().map(|host| format!("{host}:")).unwrap_or_default();
                let (path, sources) =
                    (console.short_path(&project.project_path), Vec::from_iter(project.sources.clone()).join(", "));
                writeln!(
                    out,
                    "{DIM}{age:>10}{DIM:#} {sessions:>14}  {PLACE}{host}{path}{PLACE:#}  {DIM}{sources}{DIM:#}"
                )?;
                for worktree in &project.worktrees {
                    writeln!(out, "{:>25}    {DIM}worktree {}{DIM:#}", "", console.short_path(worktree))?;
                }
            }
            out.flush()?;
            flags::remark(reply.count, reply.next.as_ref().map(|next| next.paging), "projects");
            Ok(())
        })
    }
}
