//! Adding aisessions to an MCP client's own configuration, and taking it out again.

mod claude_cli;
mod clients;
mod hook;
mod server;

use std::path::PathBuf;

use anyhow::{Context, Result};
pub use clients::{CLIENTS, Client};

use crate::sources::Home;

/// The server's name in every client.
const NAME: &str = "aisessions";
/// What moves an agent's data. Several clients start a server without these.
const LOCATION_VARIABLES: [&str; 6] =
    ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "OPENCODE_DB"];

/// A line for CLAUDE.md or AGENTS.md.
pub const HABIT: &str = "Before starting on a task, or when I mention earlier work, look it up in past sessions with the \
                         aisessions tools (search_sessions, get_handoff).";

/// How a client is to start this binary.
pub struct Launch {
    pub home: Home,
    program: String,
    variables: Vec<(&'static str, String)>,
}

/// A piece of configuration, and the file that it belongs in.
pub struct Snippet {
    /// `None` for a shell command.
    pub file: Option<PathBuf>,
    pub text: String,
}

impl Launch {
    pub fn of_this_binary(home: Home) -> Result<Launch> {
        let program = crate::programs::own_path()?
            .into_os_string()
            .into_string()
            .ok()
            .context("this binary's path is not UTF-8")?;
        let variable = |name: &&'static str| Some((*name, home.variable(name)?.to_str()?.to_owned()));
        Ok(Launch { variables: LOCATION_VARIABLES.iter().filter_map(variable).collect(), home, program })
    }
}
