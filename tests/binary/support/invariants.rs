//! What must hold for any input. The property tests and the fuzz targets both call these.

use std::path::Path;
use std::sync::Arc;

use aisessions::catalog::Catalog;
use aisessions::context::Context;
use aisessions::model::{Kinds, Period};
use aisessions::scrub::{self, Scrub};
use aisessions::search::{Query, Search};
use aisessions::sources::Home;
use aisessions::tools;
use serde_json::json;

fn context(home: &Path) -> Context {
    Context::load(Home::at(home.to_owned()), Arc::default()).unwrap()
}

/// A search that skips what it can finds exactly what one that parses every record finds. Gives the number of hits.
pub fn fast_path_is_exact(home: &Path, query: &Query, kinds: Option<Kinds>) -> u64 {
    let context = context(home);
    let catalog = Catalog::open(&context, None).unwrap();
    let transcripts: Vec<_> = catalog.transcripts.iter().collect();
    let [fast, plain] = [false, true].map(|thorough| {
        let search = Search { query, kinds, period: Period::default(), scrub: Scrub::default(), thorough };
        let results = search.run(&transcripts, &context.job).unwrap();
        let ranked: Vec<_> = results
            .sessions
            .iter()
            .map(|it| (it.transcript.id.clone(), it.score, it.occurrences, it.hits.clone()))
            .collect();
        (ranked, results.term_hits, results.in_output, results.searched.sessions)
    });
    assert_eq!(fast, plain, "{:?} in {kinds:?}", query.labels().collect::<Vec<_>>());
    fast.1.iter().sum()
}

/// Whatever is in the files, every tool answers, and within the budget.
pub fn every_tool_answers(home: &Path) {
    let context = context(home);
    let call = |tool: &str, arguments: serde_json::Value| {
        let reply = tools::by_name(tool).unwrap().call(arguments.as_object().unwrap().clone(), &context).unwrap();
        assert!(reply.len() <= context.budget);
        serde_json::from_str::<serde_json::Value>(&reply).unwrap()
    };
    call("search_sessions", json!({"query": "the retry"}));
    call("get_stats", json!({}));
    for session in call("list_sessions", json!({"include_subagents": true}))["sessions"].as_array().unwrap() {
        let id = format!("{}:{}", session["source"].as_str().unwrap(), session["id"].as_str().unwrap_or_default());
        // An id from a damaged file may not survive being shown.
        if Catalog::open(&context, None).unwrap().find(aisessions::model::Reference::parse(&id)).is_ok() {
            call("get_session", json!({"session_id": id, "include": ["tool_output"]}));
            call("get_handoff", json!({"session_id": id}));
        }
    }
}

/// Any short text is a query, and its snippet of any text is short.
pub fn query_parses(typed: &str, text: &str) {
    if !typed.trim().is_empty() && typed.len() <= 200 {
        let snippet = Query::parse(typed).unwrap().snippet(text, Scrub::default());
        assert!(snippet.text.chars().count() <= 306, "{typed:?}");
        assert!(snippet.highlights.iter().all(|range| snippet.text.get(range.clone()).is_some()));
    }
}

/// Cleaned text has no control code, and the quick look for secrets misses none.
pub fn masking_is_sound(text: &str) {
    let cleaned = Scrub::default().clean(text);
    assert!(!cleaned.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{text:?}");
    for secret in scrub::find_secrets(text) {
        for at in [secret.range.start, secret.range.end - 1] {
            assert!(scrub::may_be_secret(text, [0..0, at..at + 1].into_iter()), "{text:?} at {at}");
        }
    }
}
