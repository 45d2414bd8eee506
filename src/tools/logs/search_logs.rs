//! What did the app log about this?

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Filter, LIMIT, OLDER_THAN, Row, Selection, has_apps, row_limit};
use crate::context::Context;
use crate::logs::query::{Direction, Query};
use crate::output::json;
use crate::tools::{Tool, room, typed};

pub static TOOL: Tool = Tool {
    name: "search_logs",
    description: "Search an application's log files, newest event first. Pass a row's event_id to get_context to see \
                  what led up to it.",
    parameters: &[Filter::PARAMETERS, Selection::PARAMETERS, &[LIMIT, OLDER_THAN]],
    main_list: "rows",
    holds_recorded_text: true,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    #[serde(flatten)]
    pub filter: Filter,
    #[serde(flatten)]
    pub selection: Selection,
    pub limit: Option<i64>,
    pub older_than: Option<String>,
}

#[derive(Serialize)]
pub struct Reply {
    pub rows: Vec<Row>,
    pub count: usize,
    pub next: Option<Arguments>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let opened = arguments.selection.open(&arguments.filter, context)?;
    page(&opened.query(), arguments, room(arguments, context), context)
}

/// Pages go by event and not by number, so new events do not shift them.
pub(super) fn page(query: &Query, arguments: &Arguments, room: usize, context: &Context) -> Result<Reply> {
    let from = arguments.older_than.as_deref().map(|id| query.locate("older_than", id)).transpose()?;
    let limit = row_limit(arguments.limit);
    let places = query.nearest(Direction::Older, from, limit + 1);
    let mut rows = Row::list(query, &places[..limit.min(places.len())], context);
    json::fit(&mut rows, room);
    let last = rows.last().filter(|row| Some(&row.place) != places.last());
    let next = last.map(|row| Arguments { older_than: Some(row.event_id.clone()), ..arguments.clone() });
    Ok(Reply { count: rows.len(), rows, next })
}
