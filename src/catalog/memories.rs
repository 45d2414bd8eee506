//! Which memory and instruction files exist, and may be shown.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::projects::is_local_path;
use super::{Catalog, Exclusions, roots};
use crate::model::{Time, path};
use crate::scan;
use crate::sources::memories::{self, Found, Owner};
use crate::sources::{SOURCES, Span};

/// Stands where a session's ref has its source.
pub const MEMORY_SOURCE: &str = "memory";
const SIZE_LIMIT: u64 = 8 << 20;

pub type Projects = BTreeSet<String>;

pub struct Memory {
    pub source: &'static str,
    pub project: Option<String>,
    pub host: Option<String>,
    pub path: PathBuf,
    pub modified: Time,
    bytes: u64,
    /// From where the file really is, so a ref holds no path that could be changed to another.
    id: String,
}

/// The global memories and those of `projects`, latest first. With `source`, only those that it reads.
pub fn memories(catalog: &Catalog, projects: &Projects, source: Option<&str>) -> Result<Vec<Memory>> {
    let (context, job) = (catalog.context, &catalog.context.job);
    let exclusions = Exclusions::of(context)?;
    // An agent that starts in a subfolder reads the files at the top of the repository too.
    let top = |project: &'_ String| {
        Path::new(project).ancestors().find(|it| it.join(".git").exists())?.to_str().map(str::to_owned)
    };
    let tops: Projects = projects.iter().filter(|it| is_local_path(it)).filter_map(top).collect();
    let folders: Vec<&str> = projects.union(&tops).map(String::as_str).collect();

    let in_roots = SOURCES.iter().flat_map(|source| roots(context, source)).flat_map(|root| {
        let found = memories::in_root(root.source.name, &root.path, &root.home, &folders, job);
        found.into_iter().map(move |found| (found, root.host.clone()))
    });
    let local = folders.par_iter().filter(|folder| is_local_path(folder) && Path::new(folder).is_dir());
    let in_projects: Vec<_> =
        local.flat_map_iter(|folder| memories::in_project(folder, job)).map(|it| (it, None)).collect();

    let is_hidden = |path: &str| exclusions.as_ref().is_some_and(|exclusions| exclusions.hides(path));
    let mut seen = HashSet::new();
    let describe = |(Found { readers, path, owner }, host): (Found, Option<String>)| {
        let source =
            *readers.iter().find(|reader| source.is_none_or(|source| reader.eq_ignore_ascii_case(source.trim())))?;
        let (real, metadata) = (path.canonicalize().ok()?, path.metadata().ok()?);
        let project = match owner {
            Owner::Everyone => None,
            Owner::Forgotten if catalog.project.is_none() && exclusions.is_none() => None,
            Owner::Forgotten => return None,
            Owner::Project(project) => {
                let is_below =
                    |asked: &String| path::below(&path::normalize(&project), &path::normalize(asked)).is_some();
                let is_in_scope = folders.contains(&project.as_str()) || catalog.project.as_ref().is_none_or(is_below);
                Some(Some(project).filter(|project| is_in_scope && !is_hidden(project))?)
            }
        };
        let id = hex::encode(&Sha256::digest(real.as_os_str().as_encoded_bytes())[..6]);
        let (modified, bytes) = (metadata.modified().ok()?.into(), metadata.len());
        (bytes > 0 && !is_hidden(&real.to_string_lossy()) && seen.insert(real)).then_some(Memory {
            source,
            project,
            host,
            path,
            modified,
            bytes,
            id,
        })
    };
    let mut found: Vec<Memory> = in_roots.chain(in_projects).filter_map(describe).collect();
    found.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.path.cmp(&b.path)));
    Ok(found)
}

impl Catalog<'_> {
    /// The projects of the local sessions that are left.
    pub fn projects(&mut self) -> Projects {
        self.locate(Span::Project);
        self.transcripts.iter().filter(|it| it.host.is_none()).filter_map(|it| it.known.project.clone()).collect()
    }
}

impl Memory {
    pub fn reference(&self) -> String {
        format!("{MEMORY_SOURCE}:{}", self.id)
    }

    pub fn read(&self) -> io::Result<String> {
        if self.bytes > SIZE_LIMIT {
            return Err(io::Error::other(format!("it is over the limit of {} MB for a memory", SIZE_LIMIT >> 20)));
        }
        scan::read_text(&self.path)
    }
}
