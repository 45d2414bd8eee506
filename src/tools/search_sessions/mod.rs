//! Where was this said?

mod file;
mod words;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Paging, Parameter, Scope, Session, Tool, Type, list_memories, typed};
use crate::catalog::Catalog;
use crate::context::Context;
use crate::model::{Kind, Reference, Seq, Time, Touch};
use crate::search::{FileQuery, Query, Snippet};
use crate::sources::{Reach, Transcript};

pub static TOOL: Tool = Tool {
    name: "search_sessions",
    description: "Search what was said and done in past Claude Code, Codex, Gemini CLI and opencode sessions, best first. \
                  Pass a match's ref to get_session to read on from it. total_hits counts occurrences, so \"how often \
                  did Claude say X yesterday\" is query \"\\\"X\\\"\", in [\"assistant\"], source claude, since and \
                  until yesterday.",
    parameters: &[
        &[
            Parameter("query", Type::Text, "Words or a sentence; any word may match. A \"quoted phrase\" must"),
            Parameter("in", Type::AnyOf(&Kind::NAMES), "Default: all, but tool_output only for rare terms"),
            Parameter("regex", Type::Flag, "query is one regex"),
            Parameter("session_id", Type::Text, "Search only this session"),
            Parameter("file", Type::Text, "Only sessions that changed or read this file; query is then optional"),
        ],
        Scope::PARAMETERS,
        Paging::PARAMETERS,
        &[Scope::INCLUDE_CURRENT],
    ],
    main_list: "matches",
    holds_recorded_text: true,
    is_offered: |_| true,
    run: |arguments, context| typed(run, arguments, context),
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub query: Option<String>,
    #[serde(rename = "in")]
    pub kinds: Option<Vec<Kind>>,
    pub regex: Option<bool>,
    pub session_id: Option<String>,
    pub file: Option<String>,
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub paging: Paging,
    pub include_current: Option<bool>,
}

#[derive(Default, Serialize)]
pub struct Reply {
    pub query: Option<String>,
    pub matches: Vec<Match>,
    pub count: usize,
    pub next: Option<Arguments>,
    pub total_sessions: usize,
    pub total_hits: u64,
    /// The occurrences of each term.
    pub terms: Map<String, Value>,
    pub searched: Searched,
    pub memories: Vec<list_memories::Listed>,
    pub excluded_current: Option<String>,
}

#[derive(Serialize)]
pub struct Match {
    pub session: Session,
    pub score: f64,
    #[serde(flatten)]
    pub best: Place,
    pub hits: u64,
    pub more: Vec<Place>,
}

#[derive(Clone, Serialize)]
pub struct Place {
    #[serde(serialize_with = "as_text")]
    pub snippet: Snippet,
    #[serde(rename = "ref")]
    pub reference: String,
    pub kind: Kind,
    /// What the call did to the `file` asked about.
    pub touch: Option<Touch>,
    /// `None` for a title.
    #[serde(skip)]
    pub seq: Option<Seq>,
}

#[derive(Default, Serialize)]
pub struct Searched {
    pub sessions: usize,
    /// When the earliest of them began.
    pub back_to: Option<Time>,
    #[serde(rename = "in")]
    pub kinds: Vec<Kind>,
    /// The terms that were rare enough to be looked for there too.
    pub tool_output_for: Vec<String>,
}

impl Arguments {
    pub fn query(&self) -> Result<Query> {
        let text = self.query.as_deref().unwrap_or_default();
        if self.regex == Some(true) { Query::regex(text) } else { Query::parse(text) }
    }
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<Reply> {
    let query = (arguments.query.is_some() || arguments.file.is_none()).then(|| arguments.query()).transpose()?;
    let period = arguments.scope.period(context)?;
    let (source, session) = (arguments.scope.source.as_deref(), arguments.session_id.as_deref().map(Reference::parse));
    let mut catalog = session.map_or_else(
        || Catalog::open_as_far_as(Reach::Searches, context, source),
        |it| Catalog::open_for(context, it, source),
    )?;
    let mut excluded_current = None;
    if let Some(session) = session {
        catalog.keep_only(session)?;
    } else if arguments.include_current != Some(true) {
        excluded_current = catalog.drop_caller();
    }
    catalog.narrow(arguments.scope.project_path.as_deref(), period)?;

    let file = arguments.file.as_deref().map(|file| FileQuery::new(file, &catalog)).transpose()?;
    let touchers = file.map(|file| file.run(&catalog.transcripts, period, &context.job));
    let reply = match (query, touchers) {
        (Some(query), None) => words::search(&query, catalog.transcripts.iter().collect(), arguments, &catalog)?,
        (Some(query), Some((touchers, _))) => {
            words::search(&query, touchers.iter().map(|it| it.transcript).collect(), arguments, &catalog)?
        }
        (None, touchers) => file::reply(touchers.unwrap_or_default(), arguments, &catalog),
    };
    Ok(Reply { count: reply.matches.len(), excluded_current, ..reply })
}

impl Place {
    fn new(transcript: &Transcript, seq: Option<Seq>, kind: Kind, snippet: Snippet) -> Place {
        Place { snippet, reference: Reference { seq, ..transcript.reference() }.to_string(), kind, touch: None, seq }
    }
}

fn as_text<S: serde::Serializer>(snippet: &Snippet, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&snippet.text)
}
