//! opencode: a tree of JSON files, then one SQLite schema, then another. An upgrade leaves the old copies behind.

mod database;
mod decode;
mod export;
mod tree;

use std::path::{Path, PathBuf};

pub(super) use export::loose;

use super::{Home, Source, Transcript};
use crate::scan::{self, Job};

pub static SOURCE: Source = Source {
    name: "opencode",
    full_name: "opencode",
    roots,
    find,
    resume: &["opencode", "--session"],
    reach: super::Reach::Everywhere,
};

fn roots(home: &Home) -> Vec<PathBuf> {
    vec![home.locate("XDG_DATA_HOME", ".local/share").join("opencode")]
}

/// Of equal ids the first is kept, so newer stores come first.
fn find(root: &Path, home: &Home, job: &Job) -> Vec<Transcript> {
    let databases = match home.variable("OPENCODE_DB") {
        Some(name) => vec![root.join(name)],
        None => {
            let is_database = |name: &str| name.starts_with("opencode") && name.ends_with(".db");
            scan::walk(root, 1, job, is_database).into_iter().map(|file| file.path).collect()
        }
    };
    let mut found = database::find(&databases, job);
    found.extend(tree::find(root, job));
    found
}
