//! `aisessions call`

use std::io::Write;

use anyhow::{Context as _, Result};
use clap::Args;

use super::Console;
use crate::context::{Context, REPLY_BUDGET};
use crate::tools;

#[derive(Args)]
pub struct Command {
    /// The tool's name, such as search_sessions
    tool: String,
    /// Its arguments, such as '{"query": "retry"}'
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let tool = tools::by_name(&self.tool)?;
        let arguments = serde_json::from_str(&self.arguments).context("the arguments must be one JSON object")?;
        let reply = tool.call(arguments, &Context { budget: REPLY_BUDGET, ..console.context })?;
        crate::terminal::progress::stop();
        Ok(writeln!(std::io::stdout(), "{reply}")?)
    }
}
