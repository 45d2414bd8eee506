//! Scoring: BM25 of the session, plus BM25 of its best message.

use bm25::{Embedding, Scorer, TokenEmbedding};

use super::Query;
use super::collect::{Scanned, Tally};
use crate::catalog::drop_repeats;
use crate::model::{Facts, Kind, Seq, Time};
use crate::sources::Transcript;

const K1: f32 = 1.2;
const SESSION_B: f32 = 0.75;
const MESSAGE_B: f32 = 0.3;
const TYPICAL_MESSAGE: f32 = 300.0;
/// The latest match gains this share of its score, and one a half-life older gains half of that.
const RECENCY_BOOST: f32 = 0.02;
const HALF_LIFE: f32 = 30.0 * Time::DAY as f32;
const HITS_KEPT: usize = 3;

pub struct Ranked<'a> {
    pub transcript: &'a Transcript,
    pub facts: Facts,
    pub score: f32,
    pub occurrences: u64,
    /// The best few messages, best first.
    pub hits: Vec<Hit>,
    latest: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub seq: Seq,
    pub kind: Kind,
}

/// Also gives the occurrences of each term.
pub fn rank<'a>(mut sessions: Vec<Scanned<'a>>, query: &Query, in_output: &[bool]) -> (Vec<Ranked<'a>>, Vec<u64>) {
    // Tool output was searched for some terms that then turned out to be common.
    for session in &mut sessions {
        session.items.retain(|tally| tally.kind != Kind::ToolOutput || in_output[usize::from(tally.term)]);
    }
    drop_repeats(&mut sessions, |tally| (tally.key, tally.origin));
    let terms = query.terms.len();
    // Only the sessions that match have been weighed.
    let lengths = sessions.iter().filter(|it| !it.items.is_empty()).map(|it| it.facts.length);
    let typical = lengths.clone().sum::<u64>() as f32 / lengths.count().max(1) as f32;
    let mut scorer = Scorer::<usize, usize>::new();
    for (place, session) in sessions.iter().enumerate() {
        let mut counts = vec![0.0; terms];
        session.items.iter().for_each(|tally| counts[usize::from(tally.term)] += weighted_count(tally));
        let length = session.facts.length as f32 / typical.max(1.0);
        let present = counts.into_iter().enumerate().filter(|(_, count)| *count > 0.0);
        let weights =
            present.map(|(index, count)| TokenEmbedding { index, value: saturated(count, length, SESSION_B) });
        scorer.upsert(&place, Embedding(weights.collect()));
    }
    let asking = |indexes: std::ops::Range<usize>| {
        Embedding(indexes.map(|index| TokenEmbedding { index, value: 1.0 }).collect())
    };
    let rarities = rarities(&sessions, terms);
    let whole_query = asking(0..terms);

    let mut term_hits = vec![0; terms];
    let mut ranked = Vec::new();
    for (place, Scanned { transcript, facts, items: tallies }) in sessions.into_iter().enumerate() {
        let has = |term: usize| tallies.iter().any(|tally| usize::from(tally.term) == term);
        if tallies.is_empty() || (0..terms).any(|term| query.terms[term].is_required() && !has(term)) {
            continue;
        }
        tallies.iter().for_each(|tally| term_hits[usize::from(tally.term)] += u64::from(tally.count));
        let (best, hits) = best_messages(&tallies, &rarities);
        ranked.push(Ranked {
            transcript,
            facts,
            score: scorer.score(&place, &whole_query).unwrap_or(0.0) + best,
            occurrences: tallies.iter().map(|tally| u64::from(tally.count)).sum(),
            hits,
            latest: tallies.iter().map(|tally| tally.time).max().unwrap_or(Time(0)),
        });
    }
    // Age is counted from the latest match and not from now, so the order is the same on every run.
    let newest = ranked.iter().map(|session| session.latest.0).max().unwrap_or(0);
    for session in &mut ranked {
        session.score *= 1.0 + RECENCY_BOOST * 0.5_f32.powf(newest.saturating_sub(session.latest.0) as f32 / HALF_LIFE);
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.latest.cmp(&a.latest)));
    (ranked, term_hits)
}

/// Each term's inverse frequency over sessions, as the scorer has it.
fn rarities(sessions: &[Scanned], terms: usize) -> Vec<f32> {
    let rarity = |term: usize| {
        let holders =
            sessions.iter().filter(|it| it.items.iter().any(|it| usize::from(it.term) == term)).count() as f32;
        (1.0 + (sessions.len() as f32 - holders + 0.5) / (holders + 0.5)).ln()
    };
    (0..terms).map(rarity).collect()
}

fn best_messages(tallies: &[Tally], rarities: &[f32]) -> (f32, Vec<Hit>) {
    let score = |tally: &Tally| {
        rarities[usize::from(tally.term)]
            * saturated(weighted_count(tally), tally.length as f32 / TYPICAL_MESSAGE, MESSAGE_B)
    };
    let messages = tallies.chunk_by(|a, b| (a.seq, a.kind) == (b.seq, b.kind));
    let mut scored: Vec<(f32, Hit)> =
        messages.map(|same| (same.iter().map(score).sum(), Hit { seq: same[0].seq, kind: same[0].kind })).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    (scored.first().map_or(0.0, |best| best.0), scored.into_iter().take(HITS_KEPT).map(|(_, hit)| hit).collect())
}

fn weighted_count(tally: &Tally) -> f32 {
    let weight = match tally.kind {
        Kind::Title | Kind::User | Kind::Assistant => 1.0,
        Kind::Thinking | Kind::ToolInput => 0.7,
        Kind::ToolOutput => 0.3,
    };
    weight * tally.count as f32
}

/// BM25's weight for a term. `length` is relative to the typical one.
fn saturated(count: f32, length: f32, b: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1 * (1.0 - b + b * length))
}
