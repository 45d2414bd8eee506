//! How much was done, and with how many tokens?

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Paging, Parameter, Scope, Tool, Type, room, typed};
use crate::catalog::repository_of;
use crate::context::Context;
use crate::model::Time;
use crate::output::text;
use crate::scrub::cut;
use crate::stats::{self, Event, What};

const UNKNOWN: &str = "unknown";
const LABEL_BYTES: usize = 1024;

pub static TOOL: Tool = Tool {
    name: "get_stats",
    description: "Count sessions, prompts, tool calls and tokens, alike for every agent. input_tokens are uncached; \
                  output_tokens include reasoning.",
    parameters: &[
        &[Parameter("group_by", Type::OneOf(&GroupBy::NAMES), "Default day")],
        Scope::PARAMETERS,
        &[Parameter("limit", Type::Integer, "Default: all rows"), Parameter("offset", Type::Count, "")],
    ],
    main_list: "rows",
    holds_recorded_text: true,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub group_by: Option<GroupBy>,
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupBy {
    #[default]
    Day,
    Project,
    Source,
    Model,
    Tool,
}

#[derive(Serialize)]
pub struct Reply {
    pub group_by: GroupBy,
    pub rows: Vec<Row>,
    pub count: usize,
    pub next: Option<Arguments>,
    pub total: Counts,
}

#[derive(Clone, Serialize)]
pub struct Row {
    /// One entry, named after what the rows are grouped by.
    #[serde(flatten)]
    pub label: HashMap<&'static str, String>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub sessions: u64,
    pub prompts: u64,
    pub tool_calls: u64,
    pub input_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    pub output_tokens: u64,
    /// The place of the session that was last counted.
    #[serde(skip)]
    last_session: Option<usize>,
}

impl GroupBy {
    pub const NAMES: [&str; 5] = ["day", "project", "source", "model", "tool"];
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let ((catalog, period), group_by) = (arguments.scope.open(context)?, arguments.group_by.unwrap_or_default());
    let (mut total, mut groups) = (Counts::default(), HashMap::<String, Counts>::default());
    let (mut repositories, mut days) = (HashMap::default(), HashMap::default());
    for (place, session) in stats::count(&catalog.transcripts, period, &context.job).iter().enumerate() {
        let project = (group_by == GroupBy::Project).then(|| catalog.project_of(&session.facts)).flatten();
        let project = project.map(|it| repositories.entry(it).or_insert_with_key(|it| repository_of(it)).clone());
        // A subagent's work counts, but it is not a session of its own.
        let place = session.facts.parent_id.is_none().then_some(place);
        for event in &session.items {
            total.add(event, place);
            let label = match (group_by, &event.what) {
                // No time zone has a midnight inside a quarter of an hour, and converting a time is slow.
                (GroupBy::Day, _) => event
                    .time()
                    .map(|time| days.entry(time.0 / (15 * Time::MINUTE)).or_insert_with(|| text::date(time)).as_str()),
                (GroupBy::Project, _) => project.as_deref(),
                (GroupBy::Source, _) => Some(session.transcript.source.name),
                (GroupBy::Model, _) => event.model.as_deref().map(String::as_str),
                (GroupBy::Tool, What::Call { tool }) => Some(tool.as_str()),
                (GroupBy::Tool, _) => continue,
            };
            let label = label.unwrap_or(UNKNOWN);
            match groups.get_mut(label) {
                Some(counts) => counts.add(event, place),
                None => groups.entry(label.to_owned()).or_default().add(event, place),
            }
        }
    }

    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by(|(a, _), (b, _)| b.cmp(a));
    if group_by != GroupBy::Day {
        groups.sort_by_key(|(_, counts)| Reverse((counts.tokens(), counts.tool_calls)));
    }
    let row = |(label, counts): &(String, Counts)| {
        let label = Cow::into_owned(cut(&context.scrub.clean(label), LABEL_BYTES));
        Row { label: HashMap::from_iter([(GroupBy::NAMES[group_by as usize], label)]), counts: *counts }
    };
    let paging = Paging { limit: arguments.paging.limit.filter(|limit| *limit != 0).or(Some(-1)), ..arguments.paging };
    let (rows, next) = paging.page(&groups, room(arguments, context), |batch| batch.iter().map(row).collect());
    Ok(Reply {
        group_by,
        count: rows.len(),
        rows,
        next: next.map(|paging| Arguments { paging, ..arguments.clone() }),
        total,
    })
}

impl Counts {
    pub fn tokens(&self) -> u64 {
        [self.cache_read_tokens, self.cache_write_tokens, self.output_tokens]
            .into_iter()
            .fold(self.input_tokens, u64::saturating_add)
    }

    fn add(&mut self, event: &Event, session: Option<usize>) {
        if session.is_some() && self.last_session != session {
            (self.sessions, self.last_session) = (self.sessions + 1, session);
        }
        match event.what {
            What::Prompt => self.prompts += 1,
            What::Call { .. } => self.tool_calls += 1,
            What::Request(usage) => {
                self.input_tokens = self.input_tokens.saturating_add(usage.input.into());
                self.cache_read_tokens = self.cache_read_tokens.saturating_add(usage.cache_read.into());
                self.cache_write_tokens = self.cache_write_tokens.saturating_add(usage.cache_write.into());
                self.output_tokens = self.output_tokens.saturating_add(usage.output.into());
            }
        }
    }
}
