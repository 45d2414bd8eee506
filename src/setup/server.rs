//! The entry that makes a client start the MCP server.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jsonc_parser::cst::CstObject;
use serde_json::{Map, Value, json};
use toml_edit::{DocumentMut, Item, Table};

use super::clients::Server;
use super::{Client, Launch, NAME, Snippet, claude_cli};
use crate::config_file::{self, Outcome, json_input};

const CODEX_TABLE: &str = "mcp_servers";

impl Client {
    pub fn server_snippet(&self, launch: &Launch) -> Result<Snippet> {
        let text = match self.server {
            Server::ClaudeCommand => return Ok(Snippet { file: None, text: claude_cli::add_command(launch)? }),
            Server::CodexToml => {
                let mut document = DocumentMut::new();
                self.add_to_toml(&mut document, launch)?;
                document.to_string().trim().to_owned()
            }
            _ => serde_json::to_string_pretty(&json!({self.json_key(): {NAME: self.json_entry(launch)}}))?,
        };
        Ok(Snippet { file: Some(self.server_file(launch)), text })
    }

    /// Whatever else the user has put in our entry stays.
    pub fn add_server(&self, launch: &Launch) -> Result<(PathBuf, Outcome)> {
        let file = self.server_file(launch);
        let outcome = match self.server {
            Server::ClaudeCommand => claude_cli::add(&file, launch)?,
            Server::CodexToml => config_file::edit_toml(&file, |document| self.add_to_toml(document, launch))?,
            _ => config_file::edit_json(&file, |top| {
                merge(top, &json!({self.json_key(): {NAME: self.json_entry(launch)}}))
            })?,
        };
        Ok((file, outcome))
    }

    pub fn remove_server(&self, launch: &Launch) -> Result<(PathBuf, Outcome)> {
        let file = self.server_file(launch);
        let outcome = match self.server {
            Server::ClaudeCommand => claude_cli::remove(&file, launch)?,
            Server::CodexToml => config_file::edit_toml(&file, |document| {
                document.get_mut(CODEX_TABLE).and_then(Item::as_table_like_mut).map(|servers| servers.remove(NAME));
                Ok(())
            })?,
            _ => config_file::edit_json(&file, |top| {
                if let Some(entry) = top.object_value(self.json_key()).and_then(|servers| servers.get(NAME)) {
                    entry.remove();
                    remove_if_empty(top, self.json_key());
                }
                Ok(())
            })?,
        };
        Ok((file, outcome))
    }

    fn server_file(&self, launch: &Launch) -> PathBuf {
        let folder = (self.folder)(&launch.home);
        match self.server {
            Server::ClaudeCommand => launch.home.locate("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            Server::Json(file) => folder.join(file),
            Server::CodexToml => folder.join("config.toml"),
            Server::Opencode => {
                Some(folder.join("opencode.jsonc")).filter(|it| it.exists()).unwrap_or(folder.join("opencode.json"))
            }
        }
    }

    fn json_key(&self) -> &'static str {
        if matches!(self.server, Server::Opencode) { "mcp" } else { "mcpServers" }
    }

    fn json_entry(&self, launch: &Launch) -> Value {
        if matches!(self.server, Server::Opencode) {
            return json!({"type": "local", "command": [launch.program]});
        }
        let variables: Map<_, _> =
            self.variables(launch).iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
        if variables.is_empty() {
            json!({"command": launch.program})
        } else {
            json!({"command": launch.program, "env": variables})
        }
    }

    fn variables<'a>(&self, launch: &'a Launch) -> &'a [(&'static str, String)] {
        if self.strips_environment { &launch.variables } else { &[] }
    }

    fn add_to_toml(&self, document: &mut DocumentMut, launch: &Launch) -> Result<()> {
        let entry = table_in(table_in(document.as_item_mut(), CODEX_TABLE)?, NAME)?;
        set_text(entry, "command", &launch.program);
        for (name, value) in self.variables(launch) {
            set_text(table_in(entry, "env")?, name, value);
        }
        Ok(())
    }
}

/// Drops an object or a list that has nothing left in it, not even a comment.
pub(super) fn remove_if_empty(parent: &CstObject, key: &str) {
    let is_empty = |text: String| text.chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    if let Some(property) = parent.get(key).filter(|it| it.value().is_some_and(|value| is_empty(value.to_string()))) {
        property.remove();
    }
}

/// Sets the fields of `wanted`, at any depth, and leaves all others.
fn merge(object: &CstObject, wanted: &Value) -> Result<()> {
    for (key, value) in wanted.as_object().into_iter().flatten() {
        match object.get(key) {
            None => drop(object.append(key, json_input(value))),
            Some(old) if value.is_object() => {
                merge(&old.object_value().with_context(|| format!("`{key}` is not an object"))?, value)?
            }
            Some(old) if old.to_serde_value().as_ref() != Some(value) => old.set_value(json_input(value)),
            Some(_) => {}
        }
    }
    Ok(())
}

fn table_in<'a>(parent: &'a mut Item, key: &str) -> Result<&'a mut Item> {
    let mut fresh = Table::new();
    fresh.set_implicit(true);
    let fresh = if parent.is_inline_table() { toml_edit::value(fresh.into_inline_table()) } else { Item::Table(fresh) };
    let table = parent.as_table_like_mut().map(|parent| parent.entry(key).or_insert(fresh));
    table.filter(|table| table.is_table_like()).with_context(|| format!("`{key}` is not a table"))
}

fn set_text(table: &mut Item, key: &str, text: &str) {
    if table.get(key).and_then(Item::as_str) != Some(text) {
        table[key] = toml_edit::value(text);
    }
}
