//! Paths as agents recorded them, perhaps on another system. Nothing here asks the file system.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The one spelling by which paths are compared: forward slashes, no `.` or `..`, composed accents, and lower case
/// on a Windows drive.
pub fn normalize(path: &str) -> String {
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let path: Cow<str> = if has_drive(path) { path.to_lowercase().into() } else { path.into() };
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    let joined = format!("{}{}", if path.starts_with(['/', '\\']) { "/" } else { "" }, parts.join("/"));
    if is_nfc(&joined) { joined } else { joined.nfc().collect() }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || has_drive(path)
}

/// `path` as seen from `folder`, normalized.
pub fn resolve(folder: &str, path: &str) -> String {
    if is_absolute(path) || folder.is_empty() { normalize(path) } else { normalize(&format!("{folder}/{path}")) }
}

/// What is left of `path` below `folder`, if it is that folder or inside it. Both must be normalized.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn last_part(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}
