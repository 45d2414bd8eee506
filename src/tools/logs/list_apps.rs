//! Whose logs are there?

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::selection::distinct;
use super::{Filter, Selection, has_apps};
use crate::context::Context;
use crate::logs::query::{Direction, Query};
use crate::model::Time;
use crate::tools::{Paging, Tool, room, typed};

pub static TOOL: Tool = Tool {
    name: "list_apps",
    description: "List the applications whose log files can be read, with their environments, size and last event.",
    parameters: &[Selection::PARAMETERS, &[super::OFFSET]],
    main_list: "rows",
    holds_recorded_text: false,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    #[serde(flatten)]
    pub selection: Selection,
    pub offset: Option<usize>,
}

/// A row for each app.
#[derive(Serialize)]
pub struct Reply<R> {
    pub rows: Vec<R>,
    pub count: usize,
    pub next: Option<Arguments>,
}

#[derive(Serialize)]
pub struct Row {
    pub app: String,
    pub environments: Vec<String>,
    pub files: usize,
    /// On disk.
    pub bytes: u64,
    pub last_event: Option<Time>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply<Row>> {
    let opened = arguments.selection.or_all().open(&Filter::default(), context)?;
    let query = opened.query();
    Ok(Reply::page(&opened.names(), arguments, context, |name| {
        let apps = || opened.apps.iter().filter(|app| app.name == name);
        let files = || query.files.iter().filter(|file| file.app.name == name);
        let latest = apps().flat_map(|app| Query { stream: Some(app), ..query }.nearest(Direction::Older, None, 1));
        let environments = distinct(apps().filter_map(|app| app.environment.as_deref()));
        Row {
            app: name.to_owned(),
            environments: environments.into_iter().map(str::to_owned).collect(),
            files: files().count(),
            bytes: files().map(|file| file.bytes).sum(),
            last_event: latest.map(|place| place.time).max(),
        }
    }))
}

impl<R: Serialize> Reply<R> {
    pub(super) fn page(names: &[&str], arguments: &Arguments, context: &Context, row: impl Fn(&str) -> R) -> Reply<R> {
        let paging = Paging { limit: Some(-1), offset: arguments.offset };
        let (rows, next) = paging.page(names, room(arguments, context), |it| it.iter().map(|name| row(name)).collect());
        let next = next.map(|paging| Arguments { offset: paging.offset, ..arguments.clone() });
        Reply { count: rows.len(), rows, next }
    }
}
