//! Changing a file that belongs to the user, so that nothing but the change can be lost.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::DocumentMut;

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Unchanged,
    Created,
    Changed { backup: PathBuf },
}

/// Edits a JSON file's top object. Comments and layout stay. A missing file starts empty.
pub fn edit_json(path: &Path, edit: impl FnOnce(&CstObject) -> Result<()>) -> Result<Outcome> {
    rewrite(path, |text| {
        let root = CstRootNode::parse(text, &ParseOptions::default())?;
        let top = root.object_value_or_create().context("it is not a JSON object")?;
        let before = root.to_string();
        edit(&top)?;
        Ok(Some(root.to_string()).filter(|after| *after != before))
    })
}

/// Edits a TOML file. Comments and layout stay. A missing file starts empty.
pub fn edit_toml(path: &Path, edit: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<Outcome> {
    rewrite(path, |text| {
        let mut document: DocumentMut = text.parse()?;
        let before = document.to_string();
        edit(&mut document)?;
        Ok(Some(document.to_string()).filter(|after| *after != before))
    })
}

/// A value in the form that `edit_json`'s objects take.
pub fn json_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), json_input(it))).collect())
        }
    }
}

/// Replaces a file in one step. A link is written through, and a file keeps its mode; a new one is private.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let target = if path.is_symlink() {
        path.canonicalize().context("it is a link to nothing")?
    } else {
        std::path::absolute(path)?
    };
    let folder = target.parent().context("it is not a file")?;
    create_private_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    if let Ok(metadata) = target.metadata() {
        ensure!(!metadata.permissions().readonly(), "it is read-only");
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    Ok(())
}

/// Folders that exist already keep their mode.
pub fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// `edit` sees the text with plain line feeds and no byte order mark, and gives `None` to leave it alone.
fn rewrite(path: &Path, edit: impl FnOnce(&str) -> Result<Option<String>>) -> Result<Outcome> {
    let attempt = || {
        let original = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            text => Some(text?),
        };
        let text = original.as_deref().unwrap_or_default();
        let Some(edited) = edit(&text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n"))? else {
            return Ok(Outcome::Unchanged);
        };
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let edited = if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited };
        let backup = original.as_deref().map(|original| back_up(path, original)).transpose()?;
        write_atomically(path, format!("{mark}{edited}").as_bytes())?;
        anyhow::Ok(backup.map_or(Outcome::Created, |backup| Outcome::Changed { backup }))
    };
    attempt().with_context(|| format!("{} was left as it is", path.display()))
}

/// Each backup has a name of its own, so a second edit never replaces the first one's. It may hold keys, so it is 0600.
pub fn back_up(path: &Path, content: &str) -> Result<PathBuf> {
    let prefix = format!("{}.aisessions-", path.file_name().unwrap_or_default().to_string_lossy());
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    let mut backup = tempfile::Builder::new().prefix(&prefix).suffix(".bak").tempfile_in(folder)?;
    backup.write_all(content.as_bytes())?;
    backup.as_file().sync_all()?;
    Ok(backup.keep()?.1)
}
