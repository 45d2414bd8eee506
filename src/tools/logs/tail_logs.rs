//! What has the app logged lately, or since I last looked?

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Filter, LIMIT, OLDER_THAN, Row, Selection, has_apps, row_limit, search_logs};
use crate::context::Context;
use crate::logs::query::{Cursor, Query};
use crate::output::json;
use crate::tools::{Parameter, Tool, Type, room, typed};

/// A cursor comes twice in a reply that goes on.
const CURSOR_BYTES: usize = 2000;

pub static TOOL: Tool = Tool {
    name: "tail_logs",
    description: "The latest events in an application's logs, oldest first, and a cursor. Call again with the cursor, \
                  such as after reproducing a bug, to get only what was logged in between.",
    parameters: &[
        &[Parameter("cursor", Type::Text, "From an earlier reply")],
        Filter::PARAMETERS,
        Selection::PARAMETERS,
        &[LIMIT, OLDER_THAN],
    ],
    main_list: "rows",
    holds_recorded_text: true,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub cursor: Option<String>,
    #[serde(flatten)]
    pub search: search_logs::Arguments,
}

#[derive(Serialize)]
pub struct Reply {
    pub rows: Vec<Row>,
    pub count: usize,
    /// Absent from older pages.
    pub cursor: Option<String>,
    /// More that is new after a cursor, or else what is older.
    pub next: Option<Arguments>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let search = &arguments.search;
    let opened = search.selection.open(&search.filter, context)?;
    let query = Query { is_tail: true, ..opened.query() };
    let room = room(arguments, context).saturating_sub(2 * CURSOR_BYTES);
    let Some(cursor) = &arguments.cursor else {
        let cursor = search.older_than.is_none().then(|| query.end().to_string());
        let search_logs::Reply { mut rows, count, next } = search_logs::page(&query, search, room, context)?;
        rows.reverse();
        return Ok(Reply { rows, count, cursor, next: next.map(|search| Arguments { cursor: None, search }) });
    };
    ensure!(search.older_than.is_none(), "give `cursor` or `older_than`, not both");

    let (cursor, limit): (Cursor, _) = (cursor.parse()?, row_limit(search.limit));
    let news = query.news(&cursor, limit);
    let mut rows = Row::list(&query, &news.places[..limit.min(news.places.len())], context);
    // What follows an event that could not be read again waits for the next call, so that none is skipped.
    rows.truncate(rows.iter().zip(&news.places).take_while(|(row, place)| row.place == **place).count());
    json::fit(&mut rows, room);
    let cursor = Some(news.cursor(rows.len()).to_string());
    let next = (rows.len() < news.places.len()).then(|| Arguments { cursor: cursor.clone(), ..arguments.clone() });
    Ok(Reply { count: rows.len(), rows, cursor, next })
}
