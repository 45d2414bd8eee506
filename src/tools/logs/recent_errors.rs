//! What has been going wrong?

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Filter, LIMIT, OFFSET, Row, Selection, has_apps, row_limit};
use crate::context::Context;
use crate::logs::Level;
use crate::logs::query::Query;
use crate::model::Time;
use crate::output::json;
use crate::tools::{Paging, Tool, room, typed};

pub static TOOL: Tool = Tool {
    name: "recent_errors",
    description: "The latest errors and worse in an application's logs. Repeats that differ only in numbers and ids \
                  are one row, the latest, with a count. Start here when something is broken.",
    parameters: &[Selection::PARAMETERS, &[LIMIT, OFFSET]],
    main_list: "rows",
    holds_recorded_text: true,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    #[serde(flatten)]
    pub selection: Selection,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize)]
pub struct Reply {
    pub rows: Vec<Folded>,
    /// The errors in all rows, on this page or not.
    pub total: u64,
    pub next: Option<Arguments>,
}

#[derive(Serialize)]
pub struct Folded {
    #[serde(flatten)]
    pub latest: Row,
    pub count: u64,
    pub first_seen: Time,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let opened = arguments.selection.open(&Filter::default(), context)?;
    let query = Query { level: Level::Error, ..opened.query() };
    let (all, paging) = (query.repeats(), arguments.paging);
    let rest = all.get(paging.offset()..).unwrap_or_default();
    // In one go, since a compressed file is read from its start each time.
    let places: Vec<_> = rest.iter().take(row_limit(paging.limit)).map(|repeats| repeats.latest).collect();
    let fold = |latest: Row| {
        let repeats = rest.iter().find(|repeats| repeats.latest == latest.place)?;
        Some(Folded { latest, count: repeats.count, first_seen: repeats.first_seen })
    };
    let mut rows: Vec<_> = Row::list(&query, &places, context).into_iter().filter_map(fold).collect();
    json::fit(&mut rows, room(arguments, context));
    let paging = Paging { offset: Some(paging.offset().saturating_add(rows.len())), ..paging };
    let next = (!rows.is_empty() && rows.len() < rest.len()).then(|| Arguments { paging, ..arguments.clone() });
    Ok(Reply { rows, total: all.iter().map(|repeats| repeats.count).sum(), next })
}
