//! Which sessions exist, and which of them a question is about.

mod caller;
mod exclusions;
mod file;
mod forks;
mod health;
mod lookup;
mod membership;
mod memories;
mod outline;
mod projects;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
pub use exclusions::Exclusions;
pub use file::is_in_a_store;
use foldhash::HashSetExt;
pub use forks::{Gathered, drop_repeats};
pub use health::Health;
pub use memories::{MEMORY_SOURCE, Memory, Projects, memories};
pub use outline::{Outline, latest, opening};
pub use projects::{absolute, repository_of};
use rayon::prelude::*;

use crate::context::Context;
use crate::model::Period;
use crate::sources::{self, Home, Reach, SOURCES, Source, Transcript};

/// Fewer transcripts are freed sooner than another thread is woken.
const FREED_LATER_FROM: usize = 500;

/// Every way to a transcript starts here, so what the settings exclude is out of reach of all of them.
pub struct Catalog<'a> {
    pub context: &'a Context,
    pub transcripts: Vec<Transcript>,
    /// Those of every transcript found, whatever has been dropped since, a line each.
    all_ids: String,
    /// The folder of the project that was asked for.
    pub project: Option<String>,
    /// Project paths by their hash, gathered on first need.
    hashed_projects: OnceCell<HashMap<String, String>>,
}

/// One folder in which a source may keep its data.
pub struct Root {
    pub source: &'static Source,
    pub path: PathBuf,
    pub home: Home,
    pub host: Option<String>,
}

impl<'a> Catalog<'a> {
    /// With no source named, it holds every agent's transcripts.
    pub fn open(context: &'a Context, source: Option<&str>) -> Result<Catalog<'a>> {
        Catalog::open_as_far_as(Reach::Everywhere, context, source)
    }

    /// With no source named, it holds the sources of this reach or a wider one.
    pub fn open_as_far_as(reach: Reach, context: &'a Context, source: Option<&str>) -> Result<Catalog<'a>> {
        let unnamed = || SOURCES.into_iter().filter(|source| source.reach <= reach).collect();
        let sources = source.map(sources::by_name).transpose()?.map_or_else(unnamed, |source| vec![source]);
        let transcripts = discover(context, &sources);
        let all_ids = transcripts.iter().flat_map(|transcript| [&transcript.id, "\n"]).collect();
        let mut catalog = Catalog { context, transcripts, all_ids, project: None, hashed_projects: OnceCell::new() };
        catalog.drop_excluded()?;
        Ok(catalog)
    }

    /// Drops what cannot be in the period, and what is not in the project.
    pub fn narrow(&mut self, project: Option<&str>, period: Period) -> Result<()> {
        self.aim(project, period)?;
        if self.project.is_some() {
            self.drop_other_projects();
        }
        Ok(())
    }

    /// Like `narrow`, but other projects' transcripts stay, unopened. `latest_in_project` and `drop_caller` pass them by.
    pub fn aim(&mut self, project: Option<&str>, period: Period) -> Result<()> {
        // A name is looked up among all projects, so that a quiet one is empty and not unknown.
        self.project = project.map(|project| self.project_folder(project)).transpose()?;
        self.transcripts.retain(|transcript| period.since.is_none_or(|since| transcript.modified >= since));
        Ok(())
    }
}

impl Drop for Catalog<'_> {
    /// The answer need not wait while thousands of transcripts are freed.
    fn drop(&mut self) {
        if self.transcripts.len() >= FREED_LATER_FROM {
            let transcripts = std::mem::take(&mut self.transcripts);
            rayon::spawn(|| drop(transcripts));
        }
    }
}

/// The user's own home comes first.
pub fn roots(context: &Context, source: &'static Source) -> Vec<Root> {
    let Context { home, settings, .. } = context;
    let place = |path: &PathBuf| home.folder.join(home.expand(path.clone()));
    let homes = settings.homes.iter().map(|extra| (Home::at(place(&extra.path)), extra.host.clone()));
    let in_home = |(home, host): (Home, Option<String>)| {
        (source.roots)(&home).into_iter().map(move |path| Root { source, path, home: home.clone(), host: host.clone() })
    };
    let named = settings.roots.iter().filter(|(name, _)| source.name.eq_ignore_ascii_case(name.trim()));
    let extra = named.flat_map(|(_, paths)| paths).map(|path| Root {
        source,
        path: place(path),
        home: Home::at(home.folder.clone()),
        host: None,
    });
    [(home.clone(), None)].into_iter().chain(homes).flat_map(in_home).chain(extra).collect()
}

fn discover(context: &Context, sources: &[&'static Source]) -> Vec<Transcript> {
    let Context { home, settings, job, .. } = context;
    for path in settings.homes.iter().map(|extra| &extra.path).chain(settings.roots.values().flatten()) {
        if !home.folder.join(home.expand(path.clone())).is_dir() {
            job.warn("named in the settings, but not a folder", path);
        }
    }
    let roots: Vec<Root> =
        sources.iter().flat_map(|source| roots(context, source)).filter(|root| root.path.is_dir()).collect();
    let find = |root: &Root| {
        let mut found = (root.source.find)(&root.path, &root.home, job);
        found.iter_mut().for_each(|transcript| transcript.host.clone_from(&root.host));
        found
    };
    let mut found = roots.par_iter().with_max_len(1).map(find).collect::<Vec<_>>().into_iter();
    let mut transcripts = found.next().unwrap_or_default();
    found.for_each(|more| transcripts.extend(more));
    // Of equal ids the first is kept: a source gives its best copy first.
    let mut seen = foldhash::HashSet::with_capacity(transcripts.len());
    let is_first: Vec<bool> = transcripts.iter().map(|it| seen.insert((it.source.name, &it.host, &it.id))).collect();
    let mut is_first = is_first.into_iter();
    transcripts.retain(|_| is_first.next().unwrap_or(true));
    transcripts
}
