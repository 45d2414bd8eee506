//! What was worked on lately?

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Paging, Parameter, Scope, Session, Tool, Type, room, typed};
use crate::catalog::latest;
use crate::context::Context;
use crate::scan::parallel;

/// No session takes fewer bytes in a reply.
const SMALLEST_SESSION: usize = 150;

pub static TOOL: Tool = Tool {
    name: "list_sessions",
    description: "List past Claude Code, Codex, Gemini CLI and opencode sessions, latest first. Use it for \"my recent \
                  sessions\" or \"what did I do yesterday\", then read one with get_session.",
    parameters: &[
        Scope::PARAMETERS,
        Paging::PARAMETERS,
        &[
            Parameter("include_subagents", Type::Flag, "Default false"),
            Parameter("automated", Type::Flag, "true: only runs by scripts; false: only by a person. Default: both"),
            Scope::INCLUDE_CURRENT,
        ],
    ],
    main_list: "sessions",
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
    pub include_subagents: Option<bool>,
    pub automated: Option<bool>,
    pub include_current: Option<bool>,
}

#[derive(Serialize)]
pub struct Reply {
    pub sessions: Vec<Session>,
    pub count: usize,
    pub next: Option<Arguments>,
    pub excluded_current: Option<String>,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let (mut catalog, period) = arguments.scope.open(context)?;
    let excluded_current = (arguments.include_current != Some(true)).then(|| catalog.drop_caller()).flatten();
    let with_subagents = arguments.include_subagents == Some(true);
    catalog.transcripts.retain(|transcript| with_subagents || transcript.known.parent_id.is_none());

    let (paging, job) = (arguments.paging, &context.job);
    // One more than is shown tells whether the list goes on.
    let count = paging.offset().saturating_add(paging.limit().min(context.budget / SMALLEST_SESSION) + 1);
    let latest = latest(&catalog.transcripts, count, job, |outline| {
        let facts = &outline.facts;
        (with_subagents || facts.parent_id.is_none())
            && arguments.automated.is_none_or(|automated| automated == facts.automated)
            && outline.overlaps(period)
    });
    let (sessions, next) = paging.page(&latest, room(arguments, context), |batch| {
        let completed = parallel::filter_map(batch, job, |outline| Some(outline.completed(job)));
        completed.iter().map(|outline| Session::new(outline, &catalog)).collect()
    });
    let next = next.map(|paging| Arguments { paging, ..arguments.clone() });
    Ok(Reply { count: sessions.len(), sessions, next, excluded_current })
}
