//! Which project a session belongs to.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::{Catalog, discover, outline};
use crate::context::Context;
use crate::model::{Facts, path};
use crate::scan::{self, parallel};
use crate::sources::{SOURCES, Span, project_hash};

const CANDIDATES_SHOWN: usize = 20;

impl Catalog<'_> {
    /// Puts each transcript's project in `known`, and its parents as far as `span` tells them.
    pub(super) fn locate(&mut self, span: Span) {
        let job = &self.context.job;
        let unknown = self.transcripts.par_iter_mut().filter(|it| it.known.project.is_none());
        unknown.for_each(|transcript| transcript.known = outline::placed(transcript, span, job));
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
    pub(super) fn project_folder(&mut self, asked: &str) -> Result<String> {
        if asked.trim_end_matches('/').contains(['/', '\\'])
            || matches!(asked.trim_end_matches('/'), "" | "." | ".." | "~")
        {
            return absolute(asked, self.context);
        }
        self.locate(Span::Project);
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
        Facts { project: None, project_hash: None, .. } => outline::placed(transcript, Span::Project, &quiet).project,
        known => known.project.clone(),
    });
    let projects: BTreeSet<PathBuf> = recorded.into_iter().map(PathBuf::from).chain(std::env::current_dir()).collect();
    let folders: BTreeSet<&str> =
        projects.iter().flat_map(|project| project.ancestors()).filter_map(Path::to_str).collect();
    folders.into_iter().map(|folder| (project_hash(folder), folder.to_owned())).collect()
}
