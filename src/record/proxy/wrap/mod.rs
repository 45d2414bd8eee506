//! Putting the proxy into a host's config, and taking it out.
//!
//! `entry` rewrites one server as plain data. Here the servers are found, and only what changed is written back.

mod entry;

use std::path::Path;

use anyhow::{Result, ensure};
pub use entry::{Change, Entry, Wrapper, unwrap};
use jsonc_parser::cst::CstObject;
use serde::Serialize;
use serde_json::Value;
use toml_edit::{DocumentMut, TableLike};

use crate::config_file::{self, Outcome, json_input};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    /// Codex's.
    Toml,
}

/// How one key of a server's entry changes. A list is spliced, which keeps the comments and layout of the rest.
enum Edit<'a> {
    Remove,
    Set(&'a Value),
    /// Puts these in place of a list's first so many items.
    Splice(&'a [Value], usize),
}

/// Gives each server's name with what `rewrite` did to it.
pub fn edit(
    path: &Path,
    rewrite: impl Fn(&str, &mut Entry, Format) -> Change,
) -> Result<(Vec<(String, Change)>, Outcome)> {
    ensure!(path.is_file(), "{} is not a file", path.display());
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let mut changes = Vec::new();
    let mut rewritten = |name: &str, before: &Entry| {
        let mut after = before.clone();
        changes.push((name.to_owned(), rewrite(name, &mut after, if is_toml { Format::Toml } else { Format::Json })));
        after
    };
    let outcome = if is_toml {
        config_file::edit_toml(path, |document| edit_toml(document, &mut rewritten))?
    } else {
        config_file::edit_json(path, |top| {
            edit_json(top, &mut rewritten);
            Ok(())
        })?
    };
    let key = if is_toml { "[mcp_servers]" } else { "\"mcpServers\"" };
    ensure!(!changes.is_empty(), "{} has no servers under {key}", path.display());
    Ok((changes, outcome))
}

fn edit_json(top: &CstObject, rewritten: &mut dyn FnMut(&str, &Entry) -> Entry) {
    let projects = top.object_value("projects").into_iter().flat_map(|projects| projects.properties());
    let owners = [top.clone()].into_iter().chain(projects.filter_map(|project| project.object_value()));
    for server in owners.filter_map(|owner| owner.object_value("mcpServers")).flat_map(|all| all.properties()) {
        let Some((name, object)) = server.decoded_name().zip(server.object_value()) else { continue };
        let Some(Value::Object(before)) = object.to_serde_value() else { continue };
        for (key, edit) in edits(&before, &rewritten(&name, &before)) {
            match (edit, object.get(key), object.array_value(key)) {
                (Edit::Set(value), None, _) => drop(object.append(key, json_input(value))),
                (Edit::Set(value), Some(property), _) => property.set_value(json_input(value)),
                (Edit::Remove, Some(property), _) => property.remove(),
                (Edit::Splice(items, replaced), _, Some(list)) => {
                    list.elements().into_iter().take(replaced).for_each(|item| item.remove());
                    items.iter().enumerate().for_each(|(place, item)| drop(list.insert(place, json_input(item))));
                }
                _ => {}
            }
        }
    }
}

fn edit_toml(document: &mut DocumentMut, rewritten: &mut dyn FnMut(&str, &Entry) -> Entry) -> Result<()> {
    let data: Value = toml_edit::de::from_document(document.clone())?;
    let Some(servers) = document.as_table_mut().get_mut("mcp_servers").and_then(|it| it.as_table_like_mut()) else {
        return Ok(());
    };
    for (name, server) in servers.iter_mut() {
        if let (Some(table), Some(before)) = (server.as_table_like_mut(), data["mcp_servers"][name.get()].as_object()) {
            edits(before, &rewritten(name.get(), before))
                .into_iter()
                .try_for_each(|(key, it)| apply_toml(table, key, it))?;
        }
    }
    Ok(())
}

fn apply_toml(table: &mut dyn TableLike, key: &str, edit: Edit) -> Result<()> {
    let convert = |value: &Value| value.serialize(toml_edit::ser::ValueSerializer::new());
    match (edit, table.get_mut(key).and_then(|item| item.as_value_mut())) {
        (Edit::Remove, _) => drop(table.remove(key)),
        (Edit::Set(value), None) => drop(table.insert(key, convert(value)?.into())),
        (Edit::Set(value), Some(old)) => {
            let comments = old.decor().clone();
            *old = convert(value)?;
            *old.decor_mut() = comments;
        }
        (Edit::Splice(items, replaced), Some(toml_edit::Value::Array(list))) => {
            (0..replaced).for_each(|_| drop(list.remove(0)));
            for (place, item) in items.iter().enumerate() {
                list.insert_formatted(place, convert(item)?);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Additions come first, so that an entry is never empty and keeps its layout.
fn edits<'a>(before: &'a Entry, after: &'a Entry) -> Vec<(&'a str, Edit<'a>)> {
    let edit = |key: &str, value: &'a Value| match (before.get(key), value) {
        (Some(Value::Array(old)), Value::Array(new)) if !old.is_empty() && old.last() == new.last() => {
            let kept = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
            Edit::Splice(&new[..new.len() - kept], old.len() - kept)
        }
        _ => Edit::Set(value),
    };
    let changed = after.iter().filter(|(key, value)| before.get(*key) != Some(value));
    let removed = before.keys().filter(|key| !after.contains_key(*key)).map(|key| (key.as_str(), Edit::Remove));
    changed.map(|(key, value)| (key.as_str(), edit(key, value))).chain(removed).collect()
}
