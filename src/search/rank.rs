//! Scoring: BM25 of the best passage, plus half that of the whole session.

use bm25::{Embedding, Scorer, TokenEmbedding};
use rayon::prelude::*;

use super::Query;
use super::collect::Scanned;
use super::tally::Tally;
use crate::catalog::drop_repeats;
use crate::model::{Facts, Kind, Seq, Time};
use crate::sources::Transcript;

const K1: f32 = 1.2;
const SESSION_B: f32 = 0.75;
const MESSAGE_B: f32 = 0.3;
const TYPICAL_MESSAGE: f32 = 300.0;
const NEAR_WEIGHT: f32 = 1.5;
const SESSION_SHARE: f32 = 0.5;
/// A question and its answer often hold different terms, so a passage is the messages that start within this many
/// bytes of conversation.
const PASSAGE_BYTES: u32 = 1000;
const PASSAGE_MESSAGES: usize = 12;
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

/// `total` counts the sessions that don't match too. Also gives the occurrences of each term.
pub fn rank<'a>(
    mut sessions: Vec<Scanned<'a>>,
    total: usize,
    query: &Query,
    in_output: &[bool],
) -> (Vec<Ranked<'a>>, Vec<u64>) {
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
    (sessions.len()..total).for_each(|place| scorer.upsert(&place, Embedding(Vec::new())));
    let asking = |indexes: std::ops::Range<usize>| {
        Embedding(indexes.map(|index| TokenEmbedding { index, value: 1.0 }).collect())
    };
    let rarities = rarities(&sessions, total, terms);
    let whole_query = asking(0..terms);

    let has_required = |session: &Scanned| {
        let has = |term: usize| session.items.iter().any(|tally| usize::from(tally.term) == term);
        !session.items.is_empty() && (0..terms).all(|term| !query.terms[term].is_required() || has(term))
    };
    let matches: Vec<(usize, Scanned)> = sessions.into_iter().enumerate().filter(|(_, it)| has_required(it)).collect();
    let mut term_hits = vec![0; terms];
    for tally in matches.iter().flat_map(|(_, session)| &session.items) {
        term_hits[usize::from(tally.term)] += u64::from(tally.count);
    }
    let score = |(place, Scanned { transcript, facts, items: mut tallies })| {
        let (best, hits) = best_passage(&mut tallies, &rarities);
        Ranked {
            transcript,
            facts,
            score: best + SESSION_SHARE * scorer.score(&place, &whole_query).unwrap_or(0.0),
            occurrences: tallies.iter().map(|tally| u64::from(tally.count)).sum(),
            hits,
            latest: Time(tallies.iter().map(|tally| i64::from(tally.seconds) * 1000).max().unwrap_or(0)),
        }
    };
    let mut ranked: Vec<Ranked> = matches.into_par_iter().with_min_len(16).map(score).collect();
    // Age is counted from the latest match and not from now, so the order is the same on every run.
    let newest = ranked.iter().map(|session| session.latest.0).max().unwrap_or(0);
    for session in &mut ranked {
        session.score *= 1.0 + RECENCY_BOOST * 0.5_f32.powf(newest.saturating_sub(session.latest.0) as f32 / HALF_LIFE);
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.latest.cmp(&a.latest)));
    (ranked, term_hits)
}

/// Each term's inverse frequency over sessions, as the scorer has it.
fn rarities(sessions: &[Scanned], total: usize, terms: usize) -> Vec<f32> {
    let rarity = |term: usize| {
        let holders =
            sessions.iter().filter(|it| it.items.iter().any(|it| usize::from(it.term) == term)).count() as f32;
        (1.0 + (total as f32 - holders + 0.5) / (holders + 0.5)).ln()
    };
    (0..terms).map(rarity).collect()
}

/// The passage's score, and the best messages: that passage's best, and then the best of all others.
fn best_passage(tallies: &mut [Tally], rarities: &[f32]) -> (f32, Vec<Hit>) {
    // The title was counted last, and opens the session.
    tallies.rotate_right(tallies.iter().rev().take_while(|tally| tally.kind == Kind::Title).count());
    let weight = |tally: &Tally| saturated(weighted_count(tally), f32::from(tally.length) / TYPICAL_MESSAGE, MESSAGE_B);
    let weights: Vec<(usize, f32)> = tallies.iter().map(|tally| (usize::from(tally.term), weight(tally))).collect();
    let mut rest = &weights[..];
    let messages: Vec<(&Tally, &[(usize, f32)])> = tallies
        .chunk_by(|a, b| (a.seq, a.kind) == (b.seq, b.kind))
        .filter_map(|same| Some((&same[0], rest.split_off(..same.len())?)))
        .collect();

    let (mut best, mut passage, mut sums) = (0.0, 0..0, vec![0.0; rarities.len()]);
    for (first, (opening, _)) in messages.iter().enumerate() {
        let is_near = |(tally, _): &&(&Tally, _)| tally.position.saturating_sub(opening.position) <= PASSAGE_BYTES;
        let near =
            &messages[first..first + messages[first..].iter().take(PASSAGE_MESSAGES).take_while(is_near).count()];
        sums.fill(0.0);
        near.iter().flat_map(|(_, weights)| *weights).for_each(|(term, weight)| sums[*term] += weight);
        let score: f32 = sums.iter().zip(rarities).map(|(sum, rarity)| rarity * saturated(*sum, 1.0, 0.0)).sum();
        if score > best {
            (best, passage) = (score, first..first + near.len());
        }
    }

    let scores: Vec<f32> =
        messages.iter().map(|(_, weights)| weights.iter().map(|(term, it)| rarities[*term] * it).sum()).collect();
    let mut shown: Vec<usize> = Vec::new();
    for among in [passage].into_iter().chain(std::iter::repeat_n(0..messages.len(), HITS_KEPT - 1)) {
        shown.extend(
            among.rev().filter(|place| !shown.contains(place)).max_by(|a, b| scores[*a].total_cmp(&scores[*b])),
        );
    }
    (best, shown.into_iter().map(|place| Hit { seq: messages[place].0.seq, kind: messages[place].0.kind }).collect())
}

fn weighted_count(tally: &Tally) -> f32 {
    let weight = match tally.kind {
        Kind::Title => 2.0,
        Kind::User | Kind::Assistant => 1.0,
        Kind::Thinking | Kind::ToolInput => 0.7,
        Kind::ToolOutput => 0.6,
    };
    weight * f32::from(tally.count) * if tally.is_near { NEAR_WEIGHT } else { 1.0 }
}

/// BM25's weight for a term. `length` is relative to the typical one.
fn saturated(count: f32, length: f32, b: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1 * (1.0 - b + b * length))
}
