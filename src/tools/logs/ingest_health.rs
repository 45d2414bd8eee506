//! Are the logs being read, and understood?

use anyhow::Result;
use serde::Serialize;

use super::list_apps::{Arguments, Reply};
use super::selection::distinct;
use super::{Filter, OFFSET, Selection, has_apps};
use crate::context::Context;
use crate::logs::query::Census;
use crate::logs::{App, files};
use crate::model::Time;
use crate::scan::Job;
use crate::tools::{Tool, typed};

/// Of each kind of problem, for each app.
const PATHS_SHOWN: usize = 10;
const PATH_BYTES: usize = 300;

pub static TOOL: Tool = Tool {
    name: "ingest_health",
    description: "Check why an application's logs look empty or stale: globs that match nothing, unreadable files, \
                  lines that are not understood, and the time since the last event.",
    parameters: &[Selection::PARAMETERS, &[OFFSET]],
    main_list: "rows",
    holds_recorded_text: false,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Serialize)]
pub struct Row {
    pub app: String,
    pub files: usize,
    pub formats: Vec<String>,
    pub events: u64,
    pub last_event: Option<Time>,
    pub seconds_since_last_event: Option<i64>,
    pub unmatched_globs: Vec<String>,
    pub unreadable_files: Vec<Unreadable>,
    /// They are kept as text.
    pub lines_not_understood: u64,
    pub not_understood_in: Vec<String>,
}

#[derive(Serialize)]
pub struct Unreadable {
    pub path: String,
    pub cause: String,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply<Row>> {
    let opened = arguments.selection.or_all().open(&Filter::default(), context)?;
    let clean = |text: &str| context.scrub.line(text, PATH_BYTES);
    let query = opened.query();
    let censuses = query.census();
    let problems = context.job.problems();
    Ok(Reply::page(&opened.names(), arguments, context, |name| {
        let counted: Vec<_> = query.files.iter().zip(&censuses).filter(|(file, _)| file.app.name == name).collect();
        let mut total = Census::default();
        counted.iter().for_each(|(_, census)| total.add(**census));
        let apps: Vec<&App> = opened.apps.iter().copied().filter(|app| app.name == name).collect();

        // The call's own problems do not say whose they are, so the globs are walked again.
        let (walk, mut matched, mut unmatched) = (Job::default(), foldhash::HashSet::default(), Vec::new());
        for glob in apps.iter().flat_map(|app| &app.paths) {
            let paths = files::matches(glob, &context.home, &walk);
            unmatched.extend(paths.is_empty().then(|| clean(glob)));
            matched.extend(paths);
        }
        matched.extend(walk.problems().into_iter().flat_map(|problem| problem.places).map(|(path, _)| path));
        let places = problems.iter().flat_map(|problem| problem.places.iter().map(move |(path, _)| (path, problem)));
        let unreadable = places
            .filter(|(path, _)| matched.contains(*path))
            .map(|(path, problem)| Unreadable { path: clean(&path.to_string_lossy()), cause: clean(&problem.cause) });
        let misread = counted.iter().rev().filter(|(_, census)| census.lines_not_understood > 0);
        Row {
            app: name.to_owned(),
            files: counted.len(),
            formats: distinct(counted.iter().map(|(file, _)| file.format())).into_iter().map(str::to_owned).collect(),
            events: total.events,
            last_event: total.last_event,
            seconds_since_last_event: total.last_event.map(|last| (context.now.0 - last.0) / 1000),
            unmatched_globs: unmatched.into_iter().take(PATHS_SHOWN).collect(),
            unreadable_files: unreadable.take(PATHS_SHOWN).collect(),
            lines_not_understood: total.lines_not_understood,
            not_understood_in: misread.take(PATHS_SHOWN).map(|(file, _)| clean(&file.path.to_string_lossy())).collect(),
        }
    }))
}
