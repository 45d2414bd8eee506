//! Which projects have been worked on?

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Paging, Scope, Tool, room, typed};
use crate::catalog::{Outline, latest, opening, repository_of};
use crate::context::Context;
use crate::model::{Time, path};
use crate::scan::parallel;
use crate::sources::Transcript;

const WORKTREES_SHOWN: usize = 10;
const PATH_BYTES: usize = 1024;

pub static TOOL: Tool = Tool {
    name: "list_projects",
    description: "List the projects that have sessions, latest first, with git worktrees under their repository.",
    parameters: &[Scope::PARAMETERS, Paging::PARAMETERS],
    main_list: "projects",
    holds_recorded_text: true,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize)]
pub struct Reply {
    pub projects: Vec<Project>,
    pub count: usize,
    pub next: Option<Arguments>,
}

#[derive(Clone, Serialize)]
pub struct Project {
    pub project_path: String,
    /// Subagents are not counted.
    pub sessions: usize,
    pub sources: BTreeSet<&'static str>,
    pub timestamp: Time,
    pub worktrees: Vec<String>,
    pub host: Option<String>,
}

#[derive(Default)]
struct Group<'a> {
    path: String,
    transcripts: Vec<&'a Transcript>,
    worktrees: Vec<String>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let ((catalog, period), job) = (arguments.scope.open(context)?, &context.job);
    let sessions = parallel::filter_map(&catalog.transcripts, job, |transcript| {
        let facts = match &transcript.known.parent_id {
            Some(_) => return None,
            None if period.is_bounded() => Some(Outline::read(transcript, job)).filter(|it| it.overlaps(period))?.facts,
            None => opening(transcript, job),
        };
        (facts.is_session() && facts.parent_id.is_none()).then_some((transcript, facts))
    });
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (transcript, facts) in &sessions {
        if let Some(folder) = catalog.project_of(facts) {
            by_folder.entry((&transcript.host, folder)).or_default().push(*transcript);
        }
    }
    let mut groups: BTreeMap<_, Group> = BTreeMap::new();
    for ((host, folder), transcripts) in by_folder {
        let repository = if host.is_none() { repository_of(&folder) } else { folder.clone() };
        let group = groups.entry((host, path::normalize(&repository))).or_default();
        group.transcripts.extend(transcripts);
        group.worktrees.extend((folder != repository).then_some(folder));
        group.path = repository;
    }

    let (groups, scrub) = (groups.into_values().collect::<Vec<_>>(), context.scrub);
    let shown = |path: &String| crate::scrub::cut(&scrub.clean(path), PATH_BYTES).into_owned();
    let mut projects = parallel::filter_map(&groups, job, |group| {
        let last = latest(group.transcripts.iter().copied(), 1, job, |_| true).pop()?;
        Some(Project {
            project_path: shown(&group.path),
            sessions: group.transcripts.len(),
            sources: group.transcripts.iter().map(|transcript| transcript.source.name).collect(),
            timestamp: last.time(),
            worktrees: group.worktrees.iter().take(WORKTREES_SHOWN).map(shown).collect(),
            host: last.transcript.host.clone(),
        })
    });
    projects.sort_by_key(|project| Reverse(project.timestamp));
    let (projects, next) = arguments.paging.page(&projects, room(arguments, context), <[Project]>::to_vec);
    Ok(Reply { count: projects.len(), projects, next: next.map(|paging| Arguments { paging, ..arguments.clone() }) })
}
