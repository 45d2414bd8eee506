//! Where was this said?

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Paging, Parameter, Scope, Session, Tool, Type, room, typed};
use crate::catalog::{Catalog, Outline};
use crate::context::Context;
use crate::model::{Kind, Kinds, Reference, Seq, Time};
use crate::scan::parallel;
use crate::search::{Query, Ranked, Search, Snippet};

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
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub paging: Paging,
    pub include_current: Option<bool>,
}

#[derive(Serialize)]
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
    /// `None` for a title.
    #[serde(skip)]
    pub seq: Option<Seq>,
}

#[derive(Serialize)]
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
    let query = arguments.query()?;
    let (mut catalog, period) =
        (Catalog::open(context, arguments.scope.source.as_deref())?, arguments.scope.period(context)?);
    let mut excluded_current = None;
    if let Some(id) = &arguments.session_id {
        catalog.keep_only(Reference::parse(id))?;
    } else if arguments.include_current != Some(true) {
        excluded_current = catalog.drop_caller();
    }
    catalog.narrow(arguments.scope.project_path.as_deref(), period)?;

    let kinds: Option<Kinds> = arguments.kinds.as_ref().map(|kinds| kinds.iter().copied().collect());
    let search = Search { query: &query, kinds, period, scrub: context.scrub, thorough: false };
    let results = search.run(&catalog.transcripts.iter().collect::<Vec<_>>(), &context.job)?;
    let (matches, next) =
        arguments.paging.page(&results.sessions, room(arguments, context), |batch| describe(batch, &query, &catalog));

    let label = |text: &str| context.scrub.clean(text).into_owned();
    let rare = query.labels().zip(&results.in_output).filter(|(_, in_output)| **in_output && kinds.is_none());
    Ok(Reply {
        query: arguments.query.as_deref().map(label),
        count: matches.len(),
        matches,
        next: next.map(|paging| Arguments { paging, ..arguments.clone() }),
        total_sessions: results.sessions.len(),
        total_hits: results.term_hits.iter().sum(),
        terms: query.labels().map(label).zip(results.term_hits.iter().map(|&hits| hits.into())).collect(),
        searched: Searched {
            sessions: results.sessions_searched,
            back_to: results.earliest.max(period.since),
            kinds: Kind::ALL.into_iter().filter(|kind| kinds.unwrap_or(Kinds::CONVERSATION).has(*kind)).collect(),
            tool_output_for: rare.map(|(text, _)| label(text)).collect(),
        },
        excluded_current,
    })
}

fn describe(batch: &[Ranked], query: &Query, catalog: &Catalog) -> Vec<Match> {
    let (job, scrub) = (&catalog.context.job, catalog.context.scrub);
    let read = parallel::filter_map(batch, job, |ranked| {
        Some((ranked, Outline::read(ranked.transcript, job).with(&ranked.facts), ranked.snippets(query, scrub, job)))
    });
    let describe = |(ranked, outline, snippets): (&Ranked, Outline, Vec<Snippet>)| {
        let mut places = ranked.hits.iter().zip(snippets).map(|(hit, snippet)| {
            let seq = (hit.kind != Kind::Title).then_some(hit.seq);
            Place {
                snippet,
                reference: Reference { seq, ..ranked.transcript.reference() }.to_string(),
                kind: hit.kind,
                seq,
            }
        });
        let (session, score) = (Session::new(&outline, catalog), (f64::from(ranked.score) * 1000.0).round() / 1000.0);
        Some(Match { session, score, best: places.next()?, hits: ranked.occurrences, more: places.collect() })
    };
    read.into_iter().filter_map(describe).collect()
}

fn as_text<S: serde::Serializer>(snippet: &Snippet, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&snippet.text)
}
