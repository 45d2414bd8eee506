//! The clients, and where each keeps its configuration.

use std::path::PathBuf;

use crate::programs;
use crate::sources::Home;

pub struct Client {
    /// As it is typed.
    pub name: &'static str,
    pub full_name: &'static str,
    /// The folder that exists once the client has run.
    pub(super) folder: fn(&Home) -> PathBuf,
    pub(super) server: Server,
    pub(super) hook: Option<Hook>,
    /// Whether it starts servers without most of the user's environment.
    pub(super) strips_environment: bool,
    /// What the user still has to do before a hook runs.
    pub hook_advice: Option<&'static str>,
}

/// How servers are declared.
#[derive(Clone, Copy)]
pub(super) enum Server {
    /// Claude Code rewrites its file while it runs, so only its own command may change it.
    ClaudeCommand,
    /// `mcpServers` in this file.
    Json(&'static str),
    CodexToml,
    Opencode,
}

#[derive(Clone, Copy)]
pub(super) struct Hook {
    pub file: &'static str,
    /// What `aisessions context` must be given for this client to read its output.
    pub arguments: &'static str,
    /// Cursor has a flat list of commands, where the others have groups of them.
    pub is_flat: bool,
}

pub static CLIENTS: [Client; 6] = [
    Client {
        name: "claude",
        full_name: "Claude Code",
        folder: |home| home.locate("CLAUDE_CONFIG_DIR", ".claude"),
        server: Server::ClaudeCommand,
        hook: Some(Hook { file: "settings.json", arguments: "", is_flat: false }),
        strips_environment: false,
        hook_advice: None,
    },
    Client {
        name: "claude-desktop",
        full_name: "Claude Desktop",
        folder: |home| match std::env::consts::OS {
            "macos" => home.folder.join("Library/Application Support/Claude"),
            "windows" => home.locate("APPDATA", "AppData/Roaming").join("Claude"),
            _ => home.locate("XDG_CONFIG_HOME", ".config").join("Claude"),
        },
        server: Server::Json("claude_desktop_config.json"),
        hook: None,
        strips_environment: true,
        hook_advice: None,
    },
    Client {
        name: "codex",
        full_name: "Codex",
        folder: |home| home.locate("CODEX_HOME", ".codex"),
        server: Server::CodexToml,
        hook: Some(Hook { file: "hooks.json", arguments: " --format hook", is_flat: false }),
        strips_environment: true,
        hook_advice: Some("Codex runs a new hook only after you have reviewed and trusted it there."),
    },
    Client {
        name: "gemini",
        full_name: "Gemini CLI",
        folder: |home| home.locate("GEMINI_CLI_HOME", "").join(".gemini"),
        server: Server::Json("settings.json"),
        hook: Some(Hook { file: "settings.json", arguments: " --format hook", is_flat: false }),
        strips_environment: false,
        hook_advice: None,
    },
    Client {
        name: "opencode",
        full_name: "opencode",
        folder: |home| home.locate("XDG_CONFIG_HOME", ".config").join("opencode"),
        server: Server::Opencode,
        hook: None,
        strips_environment: false,
        hook_advice: None,
    },
    Client {
        name: "cursor",
        full_name: "Cursor",
        folder: |home| home.folder.join(".cursor"),
        server: Server::Json("mcp.json"),
        hook: Some(Hook { file: "hooks.json", arguments: " --format cursor", is_flat: true }),
        strips_environment: true,
        hook_advice: None,
    },
];

impl Client {
    /// It has run in this home, or its program is on the path.
    pub fn is_installed(&self, home: &Home) -> bool {
        (self.folder)(home).is_dir() || (home.follows_environment && programs::on_path(self.name).is_some())
    }
}
