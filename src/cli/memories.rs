//! `aisessions memories`

use std::io::Write;

use anyhow::Result;
use clap::Args;

use super::console::Console;
use super::flags::{self, PagingFlags, ScopeFlags};
use crate::output::text::{DIM, ID, PLACE};
use crate::tools::list_memories::{self, Arguments, Listed, TOOL};

#[derive(Args)]
pub struct Command {
    /// Only the files that have any of these words
    query: Vec<String>,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    paging: PagingFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let query = (!self.query.is_empty()).then(|| self.query.join(" "));
        let reply = list_memories::run(
            &Arguments { query, scope: self.scope.into(), paging: self.paging.into() },
            &console.context,
        )?;
        console.answer(&TOOL, &reply, |out| {
            reply.memories.iter().try_for_each(|memory| print(out, memory, &console))?;
            out.flush()?;
            flags::remark(reply.count, reply.next.as_ref().map(|next| next.paging), "memories");
            Ok(())
        })
    }
}

pub fn print(out: &mut dyn Write, memory: &Listed, console: &Console) -> Result<()> {
    let (path, source) = (console.short_path(&memory.file_path), memory.source);
    Ok(writeln!(
        out,
        "{ID}{}{ID:#}  {PLACE}{path}{PLACE:#}  {DIM}{source}{DIM:#}\n  {}",
        memory.reference, memory.snippet
    )?)
}
