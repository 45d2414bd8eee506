//! The reply to a search for words.

use anyhow::Result;

use super::{Arguments, Match, Place, Reply, Searched};
use crate::catalog::{Catalog, Outline};
use crate::model::{Kind, Kinds};
use crate::output::json;
use crate::scan::parallel;
use crate::search::{Query, Ranked, Search, Snippet};
use crate::sources::Transcript;
use crate::tools::{Session, list_memories, room};

const MEMORIES_SHOWN: usize = 5;

pub fn search(query: &Query, transcripts: Vec<&Transcript>, arguments: &Arguments, catalog: &Catalog) -> Result<Reply> {
    let (context, period) = (catalog.context, arguments.scope.period(catalog.context)?);
    let kinds: Option<Kinds> = arguments.kinds.as_ref().map(|kinds| kinds.iter().copied().collect());
    let results =
        Search { query, kinds, period, scrub: context.scrub, thorough: false }.run(&transcripts, &context.job)?;

    // A question about one session, one file or one kind of message is not about memories.
    let is_open = arguments.session_id.is_none() && arguments.file.is_none() && kinds.is_none();
    let mut memories = Vec::new();
    if is_open && arguments.paging.offset() == 0 {
        let matching = list_memories::matching(catalog, &results.searched.projects, &arguments.scope, Some(query))?;
        memories = list_memories::describe(&matching[..matching.len().min(MEMORIES_SHOWN)], Some(query), context);
    }
    let room = room(arguments, context).saturating_sub(json::size(&memories));
    let (matches, next) = arguments.paging.page(&results.sessions, room, |batch| describe(batch, query, catalog));

    let label = |text: &str| context.scrub.clean(text).into_owned();
    let rare = query.labels().zip(&results.in_output).filter(|(_, in_output)| **in_output && kinds.is_none());
    Ok(Reply {
        query: arguments.query.as_deref().map(label),
        matches,
        next: next.map(|paging| Arguments { paging, ..arguments.clone() }),
        total_sessions: results.sessions.len(),
        total_hits: results.term_hits.iter().sum(),
        terms: query.labels().map(label).zip(results.term_hits.iter().map(|&hits| hits.into())).collect(),
        searched: Searched {
            sessions: results.searched.sessions,
            back_to: results.searched.earliest.max(period.since),
            kinds: Kind::ALL.into_iter().filter(|kind| kinds.unwrap_or(Kinds::CONVERSATION).has(*kind)).collect(),
            tool_output_for: rare.map(|(text, _)| label(text)).collect(),
        },
        memories,
        ..Reply::default()
    })
}

fn describe(batch: &[Ranked], query: &Query, catalog: &Catalog) -> Vec<Match> {
    let (job, scrub) = (&catalog.context.job, catalog.context.scrub);
    let read = parallel::filter_map(batch, job, |ranked| {
        Some((ranked, Outline::read(ranked.transcript, job).with(&ranked.facts), ranked.snippets(query, scrub, job)))
    });
    let describe = |(ranked, outline, snippets): (&Ranked, Outline, Vec<Snippet>)| {
        let mut places = ranked.hits.iter().zip(snippets).map(|(hit, snippet)| {
            Place::new(ranked.transcript, (hit.kind != Kind::Title).then_some(hit.seq), hit.kind, snippet)
        });
        let (session, score) = (Session::new(&outline, catalog), (f64::from(ranked.score) * 1000.0).round() / 1000.0);
        Some(Match { session, score, best: places.next()?, hits: ranked.occurrences, more: places.collect() })
    };
    read.into_iter().filter_map(describe).collect()
}
