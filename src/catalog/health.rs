//! What a read of every record of one source shows about it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Catalog;
use crate::model::{Kinds, Message, Time};
use crate::scan::parallel;
use crate::sources::{Sink, Span, Want};

#[derive(Default, Serialize)]
pub struct Health {
    pub sessions: u64,
    pub subagents: u64,
    /// Files with no conversation, warm-ups and background threads.
    pub others: u64,
    pub bytes: u64,
    pub earliest: Option<Time>,
    pub latest: Option<Time>,
    /// Record types that no decoder knows, the early sign of a change of format.
    pub unknown_records: BTreeMap<String, u64>,
}

#[derive(Default)]
struct Unknown(BTreeMap<String, u64>);

const TYPE_BYTES: usize = 60;

impl Catalog<'_> {
    pub fn health(&self) -> Health {
        let (job, scrub) = (&self.context.job, self.context.scrub);
        let read = parallel::filter_map(&self.transcripts, job, |transcript| {
            let mut unknown = Unknown::default();
            let facts =
                transcript.read(Want { thorough: true, ..Want::new(Kinds::NONE, Span::Whole) }, &mut unknown, job);
            Some((transcript.bytes, facts, unknown.0))
        });
        let mut health = Health::default();
        for (bytes, facts, unknown) in read {
            health.bytes += bytes;
            *match (facts.is_session(), &facts.parent_id) {
                (false, _) => &mut health.others,
                (true, Some(_)) => &mut health.subagents,
                (true, None) => &mut health.sessions,
            } += 1;
            health.earliest = health.earliest.into_iter().chain(facts.started).min();
            health.latest = health.latest.max(facts.ended);
            for (name, count) in unknown {
                *health.unknown_records.entry(scrub.line(&name, TYPE_BYTES)).or_default() += count;
            }
        }
        health
    }
}

impl Sink for Unknown {
    fn message(&mut self, _: &Message) {}

    fn unknown(&mut self, record_type: &str) {
        *self.0.entry(if record_type.is_empty() { "(no type)" } else { record_type }.to_owned()).or_default() += 1;
    }
}
