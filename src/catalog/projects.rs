//! Which project a session belongs to.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::{Catalog, Outline, discover, outline};
use crate::context::Context;
use crate::model::{Facts, path};
use crate::scan::{self, parallel};
use crate::sources::{SOURCES, Transcript, project_hash};

const CANDIDATES_SHOWN: usize = 20;

/// A folder that sessions are asked for by.
struct Folder {
    /// Agents record either side of a link.
    spellings: Vec<String>,
    hashes: Vec<String>,
    /// By project, and whether it is on this machine.
    verdicts: HashMap<(String, bool), bool>,
}

impl Catalog<'_> {
    /// Reads as much as it takes to put each transcript's project and parents in `known`.
    pub fn locate(&mut self) {
        let job = &self.context.job;
        let unknown = self.transcripts.par_iter_mut().filter(|it| it.known.project.is_none());
        unknown.for_each(|transcript| transcript.known = outline::place(transcript, job));
        for place in 0..self.transcripts.len() {
            if self.transcripts[place].known.project.is_none() {
                self.transcripts[place].known.project = self.project_of(&self.transcripts[place].known);
            }
        }
    }

    /// A project that is known only by its hash is looked for among those of every other session.
    pub fn project_of(&self, facts: &Facts) -> Option<String> {
        let recovered = || self.hashed_projects.get_or_init(|| hashed_projects(self.context));
        facts.project.clone().or_else(|| facts.project_hash.as_ref().and_then(|hash| recovered().get(hash)).cloned())
    }

    /// The folder that a `project_path` argument means.
    pub fn project_folder(&mut self, asked: &str) -> Result<String> {
        if asked.trim_end_matches('/').contains(['/', '\\'])
            || matches!(asked.trim_end_matches('/'), "" | "." | ".." | "~")
        {
            return absolute(asked, self.context);
        }
        self.locate();
        let projects: BTreeSet<&str> = self.transcripts.iter().filter_map(|it| it.known.project.as_deref()).collect();
        let named = |is_name: &dyn Fn(&str) -> bool| -> Vec<String> {
            let mut named: Vec<String> =
                projects.iter().filter(|it| is_name(path::last_part(it))).map(|it| it.to_string()).collect();
            // A worktree often has its repository's name, and the repository takes it in.
            let all = named.clone();
            named.retain(|project| Some(repository_of(project)).is_none_or(|it| it == *project || !all.contains(&it)));
            named.dedup_by_key(|project| path::normalize(project));
            named
        };
        let name = path::normalize(asked);
        let mut found = named(&|last| path::normalize(last) == name);
        if found.is_empty() {
            found = named(&|last| path::normalize(last).to_lowercase() == name.to_lowercase());
        }
        let listed = |paths: &[String]| paths[..paths.len().min(CANDIDATES_SHOWN)].join(", ");
        match &found[..] {
            [project] => Ok(project.clone()),
            [] => {
                let similar = named(&|last| last.to_lowercase().contains(&name.to_lowercase()));
                let candidates = if similar.is_empty() { named(&|_| true) } else { similar };
                bail!("`project_path`: no project is named {asked:?}. Give a path, or one of: {}", listed(&candidates))
            }
            _ => bail!("`project_path`: several projects are named {asked:?}. Give one of: {}", listed(&found)),
        }
    }

    /// Keeps the sessions that ran in `folder`, below it, or in a git worktree of it.
    pub(super) fn keep_project(&mut self, folder: &str) {
        let mut folder = Folder::new(folder);
        let glanced: Vec<_> = self.transcripts.par_iter().map(Transcript::project_at_a_glance).collect();
        let mut glanced = glanced.into_iter();
        self.transcripts
            .retain(|it| glanced.next().flatten().is_none_or(|project| folder.holds(project, it.host.is_none())));
        self.locate();
        self.transcripts.retain_mut(|it| folder.takes(&mut it.known, it.host.is_none()));
    }

    /// The `count` latest of the main sessions that `keep_project` would keep, and that are `wanted`. Older ones are not
    /// opened.
    pub fn latest_in(&self, folder: &str, count: usize, mut wanted: impl FnMut(&Outline) -> bool) -> Vec<Outline<'_>> {
        let (mut folder, job) = (Folder::new(folder), &self.context.job);
        let main = self.transcripts.iter().filter(|transcript| transcript.known.parent_id.is_none());
        outline::latest_of_batches(main, count, |batch| {
            let mut placed = parallel::filter_map(batch, job, |&it| Some((it, outline::place(it, job))));
            placed.retain_mut(|(transcript, known)| {
                known.project = self.project_of(known);
                known.parent_id.is_none() && folder.takes(known, transcript.host.is_none())
            });
            let mut outlines = parallel::filter_map(&placed, job, |(transcript, known)| {
                let mut outline = Outline::read(transcript, job);
                outline.facts.project.clone_from(&known.project);
                Some(outline)
            });
            outlines.retain(|it| it.facts.is_session() && it.facts.parent_id.is_none() && wanted(it));
            outlines
        })
    }
}

impl Folder {
    fn new(folder: &str) -> Folder {
        let real = Path::new(folder).canonicalize().map(|real| real.to_string_lossy().into_owned());
        let spellings: Vec<String> = real.iter().map(String::as_str).chain([folder]).map(path::normalize).collect();
        let hashes = spellings.iter().map(|spelling| project_hash(spelling)).collect();
        Folder { spellings, hashes, verdicts: HashMap::new() }
    }

    /// A session that has only this folder's hash is given its path.
    fn takes(&mut self, known: &mut Facts, is_local: bool) -> bool {
        if let Some(place) = self.hashes.iter().position(|hash| Some(hash) == known.project_hash.as_ref()) {
            known.project.get_or_insert_with(|| self.spellings[place].clone());
        }
        known.project.clone().is_some_and(|project| self.holds(project, is_local))
    }

    fn holds(&mut self, project: String, is_local: bool) -> bool {
        let is_inside =
            |project: &str| self.spellings.iter().any(|it| path::below(&path::normalize(project), it).is_some());
        let verdict =
            |(project, _): &(String, _)| is_inside(project) || (is_local && is_inside(&repository_of(project)));
        *self.verdicts.entry((project, is_local)).or_insert_with_key(verdict)
    }
}

/// A path that the user gave, with `~` and the current folder filled in.
pub fn absolute(asked: &str, context: &Context) -> Result<String> {
    if path::is_absolute(asked) {
        return Ok(asked.to_owned());
    }
    let full = std::path::absolute(context.home.expand(asked.into()))?;
    Ok(path::normalize(&full.to_string_lossy()))
}

/// The same place in the main checkout, for a folder in a git worktree. Any other folder is its own.
pub fn repository_of(project: &str) -> String {
    // Claude Code makes worktrees here, and they are usually gone by now.
    if let Some((repository, _)) = project.split_once("/.claude/worktrees/") {
        return repository.to_owned();
    }
    let in_checkout = || {
        let top = Path::new(project).ancestors().find(|folder| folder.join(".git").exists())?;
        let own = top.join(scan::read_text(&top.join(".git")).ok()?.strip_prefix("gitdir:")?.trim());
        let common = own.join(scan::read_text(&own.join("commondir")).ok()?.trim()).canonicalize().ok()?;
        let checkout = if common.ends_with(".git") { common.parent()? } else { &common };
        let inside: PathBuf =
            checkout.components().chain(Path::new(project).strip_prefix(top).ok()?.components()).collect();
        Some(inside.to_string_lossy().into_owned())
    };
    is_local_path(project).then(in_checkout).flatten().unwrap_or_else(|| project.to_owned())
}

/// Whether a recorded path is safe to look at. On Windows, opening `\\server\share` would send credentials there.
pub(super) fn is_local_path(recorded: &str) -> bool {
    Path::new(recorded).is_absolute() && !recorded.starts_with(r"\\") && !recorded.starts_with("//")
}

fn hashed_projects(context: &Context) -> HashMap<String, String> {
    // Warnings about other sessions are not part of this answer.
    let quiet = scan::Job::default();
    let transcripts = discover(context, &SOURCES);
    let recorded = parallel::filter_map(&transcripts, &context.job, |transcript| match &transcript.known {
        Facts { project: None, project_hash: None, .. } => outline::place(transcript, &quiet).project,
        known => known.project.clone(),
    });
    let projects: BTreeSet<PathBuf> = recorded.into_iter().map(PathBuf::from).chain(std::env::current_dir()).collect();
    let folders: BTreeSet<&str> =
        projects.iter().flat_map(|project| project.ancestors()).filter_map(Path::to_str).collect();
    folders.into_iter().map(|folder| (project_hash(folder), folder.to_owned())).collect()
}
