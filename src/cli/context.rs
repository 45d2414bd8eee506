//! `aisessions context`

use std::io::{IsTerminal, Write};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde::Deserialize;
use serde_json::json;

use super::console::Console;
use crate::context::{Caller, Context};
use crate::tools::project_digest;

/// A hook writes its input at once. Anything else may leave the pipe open and silent for good.
const INPUT_WAIT: Duration = Duration::from_millis(300);

#[derive(Args)]
pub struct Command {
    /// The project. Default: the hook's folder, or the current one
    #[arg(short, long, value_name = "PATH")]
    project: Option<String>,
    /// What the client wants from a hook
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Plain text, which Claude Code takes
    Text,
    /// JSON for Codex and Gemini CLI
    Hook,
    /// JSON for Cursor
    Cursor,
}

#[derive(Default, Deserialize)]
struct HookInput {
    session_id: Option<String>,
    cwd: Option<String>,
    #[serde(default)]
    workspace_roots: Vec<String>,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let input = hook_input().unwrap_or_default();
        let mut context: Context = console.context;
        if input.session_id.is_some() {
            context.caller = Caller { session_id: input.session_id, ..Caller::default() };
        }
        let project =
            self.project.or(input.cwd).or(input.workspace_roots.into_iter().next()).filter(|it| !it.is_empty());
        let Some(digest) = project_digest::write(project.as_deref().unwrap_or("."), &context)? else { return Ok(()) };
        let printed = match self.format {
            Format::Text if !console.json => digest,
            Format::Cursor => json!({"additional_context": digest}).to_string(),
            _ => json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": digest}})
                .to_string(),
        };
        crate::terminal::progress::stop();
        Ok(writeln!(std::io::stdout(), "{printed}")?)
    }
}

fn hook_input() -> Option<HookInput> {
    if std::io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(serde_json::Deserializer::from_reader(std::io::stdin()).into_iter().next()));
    receiver.recv_timeout(INPUT_WAIT).ok()??.ok()
}
