//! What happened around this event?

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Filter, Row, Selection, has_apps};
use crate::context::Context;
use crate::logs::query::{Direction, Query};
use crate::output::json;
use crate::tools::{Parameter, Tool, Type, room, typed};

const DEFAULT_NEIGHBOURS: usize = 5;
const MOST_NEIGHBOURS: usize = 50;

pub static TOOL: Tool = Tool {
    name: "get_context",
    description: "One log event at length, with the events that its app logged before and after it, oldest first.",
    parameters: &[
        &[
            Parameter("event_id", Type::RequiredText, "From a row of another log tool"),
            Parameter("before", Type::Count, "Default 5, at most 50"),
            Parameter("after", Type::Count, "Default 5, at most 50"),
        ],
        Selection::PARAMETERS,
    ],
    main_list: "rows",
    holds_recorded_text: true,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub event_id: String,
    pub before: Option<usize>,
    pub after: Option<usize>,
    #[serde(flatten)]
    pub selection: Selection,
}

#[derive(Serialize)]
pub struct Reply {
    pub event_id: String,
    pub rows: Vec<Row>,
    pub count: usize,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let opened = arguments.selection.or_all().open(&Filter::default(), context)?;
    let everywhere = opened.query();
    let place = everywhere.locate("event_id", &arguments.event_id)?;
    let query = Query { stream: Some(everywhere.files[place.file].app), ..everywhere };
    let neighbours = |direction, count: Option<usize>| {
        query.nearest(direction, Some(place), count.unwrap_or(DEFAULT_NEIGHBOURS).min(MOST_NEIGHBOURS))
    };
    let mut places =
        [neighbours(Direction::Older, arguments.before), neighbours(Direction::Newer, arguments.after)].concat();
    places.sort();
    let mut rows = Row::list(&query, &places, context);

    // The event itself has what its neighbours leave, and at least a quarter. They are clipped and never dropped.
    let room = room(arguments, context).min(usize::MAX / 4);
    let size = |rows: &[Row]| rows.iter().map(json::size).sum::<usize>();
    let mut share = 2 * room / rows.len().max(1);
    while size(&rows) > room / 4 * 3 && share > 0 {
        share = share * 3 / 4;
        rows.iter_mut().for_each(|row| row.clip(share));
    }
    let left = room.saturating_sub(size(&rows));
    rows.extend(query.fetch(&[place], |found| Row::new(found, left)));
    rows.sort_by_key(|row| row.place);
    Ok(Reply { event_id: arguments.event_id.trim().to_owned(), count: rows.len(), rows })
}
