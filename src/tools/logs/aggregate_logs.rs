//! How much was logged, and when?

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Filter, LIMIT, OFFSET, Selection, has_apps, row_limit};
use crate::context::Context;
use crate::logs::Level;
use crate::model::Time;
use crate::tools::{Paging, Parameter, Tool, Type, room, typed};

pub const DIMENSIONS: [&str; 4] = ["hour", "app", "environment", "level"];

pub static TOOL: Tool = Tool {
    name: "aggregate_logs",
    description: "Count events in an application's logs, latest hour first. Use it to see when a problem began, or \
                  whether a fix stopped it.",
    parameters: &[
        &[Parameter("group_by", Type::AnyOf(&DIMENSIONS), "Default: hour")],
        Filter::PARAMETERS,
        Selection::PARAMETERS,
        &[LIMIT, OFFSET],
    ],
    main_list: "rows",
    holds_recorded_text: false,
    is_offered: has_apps,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub group_by: Option<Vec<String>>,
    #[serde(flatten)]
    pub filter: Filter,
    #[serde(flatten)]
    pub selection: Selection,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize)]
pub struct Reply {
    pub rows: Vec<Row>,
    /// The events in all rows, on this page or not.
    pub total: u64,
    pub next: Option<Arguments>,
}

#[derive(Clone, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub group: Group,
    pub count: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Group {
    pub hour: Option<Time>,
    pub app: Option<String>,
    pub environment: Option<String>,
    pub level: Option<Level>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let opened = arguments.selection.open(&arguments.filter, context)?;
    let query = opened.query();
    let is_by = |name: &str| arguments.group_by.as_ref().map_or(name == "hour", |by| by.iter().any(|it| it == name));
    let mut counts = BTreeMap::<Group, u64>::new();
    for ((file, hour, level), count) in query.count() {
        let app = query.files[file].app;
        let group = Group {
            hour: is_by("hour").then_some(hour),
            app: is_by("app").then(|| app.name.clone()),
            environment: app.environment.clone().filter(|_| is_by("environment")),
            level: is_by("level").then_some(level),
        };
        *counts.entry(group).or_default() += count;
    }
    let mut all: Vec<_> = counts.into_iter().map(|(group, count)| Row { group, count }).collect();
    all.sort_by_key(|row| Reverse((row.group.hour, row.count)));
    let paging = Paging { limit: Some(row_limit(arguments.paging.limit) as i64), ..arguments.paging };
    let (rows, next) = paging.page(&all, room(arguments, context), <[Row]>::to_vec);
    let next = next.map(|paging| Arguments { paging, ..arguments.clone() });
    Ok(Reply { rows, total: all.iter().map(|row| row.count).sum(), next })
}
