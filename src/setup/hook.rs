//! The hook that gives a new session the digest from `aisessions context`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Value, json};

use super::clients::Hook;
use super::server::remove_if_empty;
use super::{Client, Launch, NAME, Snippet};
use crate::config_file::{self, Outcome, json_input};

impl Client {
    /// `None` for a client that has no such hook.
    pub fn hook_snippet(&self, launch: &Launch) -> Result<Option<Snippet>> {
        let Some(hook) = self.hook else { return Ok(None) };
        let text = serde_json::to_string_pretty(&json!({"hooks": {hook.event(): [hook.entry(launch)?]}}))?;
        Ok(Some(Snippet { file: Some((self.folder)(&launch.home).join(hook.file)), text }))
    }

    pub fn add_hook(&self, launch: &Launch) -> Result<Option<(PathBuf, Outcome)>> {
        self.edit_hooks(launch, |hook, top| {
            let command = json!(hook.command(launch)?);
            if let Some(old) = hook.ours(top).first().and_then(|handler| handler.get("command")) {
                if old.to_serde_value().as_ref() != Some(&command) {
                    old.set_value(json_input(&command));
                }
                return Ok(());
            }
            if hook.is_flat && top.get("version").is_none() {
                top.append("version", json_input(&json!(1)));
            }
            let hooks = top.object_value_or_create("hooks").context("`hooks` is not an object")?;
            let entries = hooks
                .array_value_or_create(hook.event())
                .with_context(|| format!("`{}` is not a list", hook.event()))?;
            entries.append(json_input(&hook.entry(launch)?));
            Ok(())
        })
    }

    pub fn remove_hook(&self, launch: &Launch) -> Result<Option<(PathBuf, Outcome)>> {
        self.edit_hooks(launch, |hook, top| {
            let ours = hook.ours(top);
            let Some(hooks) = top.object_value("hooks").filter(|_| !ours.is_empty()) else { return Ok(()) };
            ours.into_iter().for_each(CstObject::remove);
            let is_emptied = |group: &CstObject| group.array_value("hooks").is_some_and(|it| it.elements().is_empty());
            hook.entries(top).into_iter().filter(is_emptied).for_each(CstObject::remove);
            remove_if_empty(&hooks, hook.event());
            remove_if_empty(top, "hooks");
            Ok(())
        })
    }

    fn edit_hooks(
        &self,
        launch: &Launch,
        edit: impl FnOnce(Hook, &CstObject) -> Result<()>,
    ) -> Result<Option<(PathBuf, Outcome)>> {
        let Some(hook) = self.hook else { return Ok(None) };
        let file = (self.folder)(&launch.home).join(hook.file);
        let outcome = config_file::edit_json(&file, |top| edit(hook, top))?;
        Ok(Some((file, outcome)))
    }
}

impl Hook {
    fn event(self) -> &'static str {
        if self.is_flat { "sessionStart" } else { "SessionStart" }
    }

    fn command(self, launch: &Launch) -> Result<String> {
        Ok(format!("{} context{}", shlex::try_quote(&launch.program)?, self.arguments))
    }

    fn entry(self, launch: &Launch) -> Result<Value> {
        let command = self.command(launch)?;
        Ok(if self.is_flat {
            json!({"command": command})
        } else {
            json!({"hooks": [{"type": "command", "command": command}]})
        })
    }

    fn entries(self, top: &CstObject) -> Vec<CstObject> {
        top.object_value("hooks").map(|hooks| objects_in(&hooks, self.event())).unwrap_or_default()
    }

    /// The handlers that run `aisessions context`, from whatever folder.
    fn ours(self, top: &CstObject) -> Vec<CstObject> {
        let is_ours = |handler: &CstObject| {
            let command = handler.get("command").and_then(|it| it.to_serde_value()).unwrap_or_default();
            let words = command.as_str().and_then(shlex::split).unwrap_or_default();
            matches!(&words[..], [program, verb, ..] if verb == "context" && Path::new(program).file_stem().is_some_and(|it| it == NAME))
        };
        let handlers = |entry: CstObject| if self.is_flat { vec![entry] } else { objects_in(&entry, "hooks") };
        self.entries(top).into_iter().flat_map(handlers).filter(is_ours).collect()
    }
}

fn objects_in(parent: &CstObject, key: &str) -> Vec<CstObject> {
    parent.array_value(key).iter().flat_map(|list| list.elements()).filter_map(|it| CstNode::as_object(&it)).collect()
}
