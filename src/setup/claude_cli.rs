//! Changing Claude Code's servers through its own `claude mcp`.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::{Launch, NAME};
use crate::config_file::{self, Outcome};
use crate::programs;
use crate::scan::{self, json};

const REMOVE: [&str; 5] = ["mcp", "remove", "--scope", "user", NAME];

pub fn add_command(launch: &Launch) -> Result<String> {
    Ok(format!("claude {}", shlex::try_join(add_arguments(launch))?))
}

pub fn add(file: &Path, launch: &Launch) -> Result<Outcome> {
    match registered_program(file) {
        Some(program) if program == launch.program => Ok(Outcome::Unchanged),
        Some(_) => change(file, &[&REMOVE, &add_arguments(launch)], launch),
        None => change(file, &[&add_arguments(launch)], launch),
    }
}

pub fn remove(file: &Path, launch: &Launch) -> Result<Outcome> {
    if registered_program(file).is_some() { change(file, &[&REMOVE], launch) } else { Ok(Outcome::Unchanged) }
}

fn add_arguments(launch: &Launch) -> [&str; 7] {
    ["mcp", "add", "--scope", "user", NAME, "--", &launch.program]
}

fn registered_program(file: &Path) -> Option<String> {
    let text = scan::read_text(file).ok()?;
    let entry_in = |config: json::Json| {
        Some(config.get("mcpServers").get(NAME)).filter(|it| it.exists()).map(|it| it.get("command").str().to_owned())
    };
    json::parse(text.as_bytes(), entry_in)?
}

fn change(file: &Path, commands: &[&[&str]], launch: &Launch) -> Result<Outcome> {
    let last = shlex::try_join(commands[commands.len() - 1].iter().copied())?;
    let claude = programs::on_path("claude")
        .with_context(|| format!("`claude` is not on the PATH. Where it is, run: claude {last}"))?;
    let backup = std::fs::read_to_string(file).ok().map(|text| config_file::back_up(file, &text)).transpose()?;
    for arguments in commands {
        let mut command = Command::new(&claude);
        if !launch.home.follows_environment {
            command
                .env("HOME", &launch.home.folder)
                .env("USERPROFILE", &launch.home.folder)
                .env_remove("CLAUDE_CONFIG_DIR");
        }
        let output = command.args(*arguments).stdin(Stdio::null()).output().context("`claude` could not be run")?;
        ensure!(
            output.status.success(),
            "`claude {}` failed: {}",
            arguments.join(" "),
            String::from_utf8_lossy(&output.stderr).trim()
        );
    }
    Ok(backup.map_or(Outcome::Created, |backup| Outcome::Changed { backup }))
}
