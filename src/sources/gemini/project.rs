//! Finding the project of a Gemini session, which records only a hash of its path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::scan::{self, Json, json};

pub fn project_hash(path: &str) -> String {
    hex::encode(Sha256::digest(path))
}

/// Project paths by the name of their folder, and by their hash.
pub fn known_projects(root: &Path, folders: &[PathBuf]) -> HashMap<String, String> {
    let mut named = Vec::new();
    json::parse(scan::read_text(&root.join("projects.json")).unwrap_or_default().as_bytes(), |registry| {
        named.extend(registry.get("projects").entries().map(|(path, name)| (name.str().to_owned(), path.to_owned())));
    });
    named.extend(folders.iter().filter_map(|folder| {
        let path = scan::read_text(&folder.join(".project_root")).ok()?;
        Some((folder.file_name()?.to_str()?.to_owned(), path.trim().to_owned()))
    }));
    named.into_iter().flat_map(|(name, path)| [(project_hash(&path), path.clone()), (name, path)]).collect()
}

/// The folder with this hash above any path in a tool call's arguments.
pub fn project_in(arguments: Json, hash: &str) -> Option<String> {
    let mut found = None;
    arguments.leaves("", &mut |_, value| {
        let path = value.str();
        if found.is_none() && path.len() < 1024 && (path.starts_with('/') || path.get(1..3) == Some(":\\")) {
            let ends = path.match_indices(['/', '\\']).map(|(at, _)| at).chain([path.len()]);
            found = ends.map(|end| &path[..end]).find(|folder| project_hash(folder) == hash).map(str::to_owned);
        }
    });
    found
}
