//! `aisessions list`

use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags::{self, PagingFlags, ScopeFlags};
use crate::output::text::{self, DIM};
use crate::tools::list_sessions::{self, Arguments, TOOL};

#[derive(Args)]
pub struct Command {
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    paging: PagingFlags,
    /// List subagents too
    #[arg(long)]
    subagents: bool,
    /// Only sessions that a script ran (true), or that a person ran (false)
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    automated: Option<bool>,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let arguments = Arguments {
            scope: self.scope.into(),
            paging: self.paging.into(),
            include_subagents: self.subagents.then_some(true),
            automated: self.automated,
            include_current: None,
        };
        let reply = list_sessions::run(&arguments, &console.context)?;
        console.answer(&TOOL, &reply, |out| {
            for session in &reply.sessions {
                let prompts = text::count(session.user_message_count.unwrap_or(0), "prompt");
                writeln!(out, "{}{DIM} · {prompts}{DIM:#}\n  {}", console.heading(session), session.name())?;
            }
            out.flush()?;
            flags::remark(reply.count, reply.next.as_ref().map(|next| next.paging), "sessions");
            Ok(())
        })
    }
}
