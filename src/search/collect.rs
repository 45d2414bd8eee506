//! Counting a query's terms in one session.

use std::borrow::Cow;

use super::lookups::Lookups;
use super::query::Found;
use super::{Scan, Search};
use crate::catalog::{Gathered, Outline};
use crate::model::{Body, Facts, Identity, Kind, Kinds, Message, Origin, Seq};
use crate::scan::Job;
use crate::scrub::Scrub;
use crate::sources::{Prefilter, Sink, Span, Transcript, Want};

/// Room for a word or two between terms.
const NEAR_BYTES: usize = 16;

/// The tallies of one message are next to each other.
pub type Scanned<'a> = Gathered<'a, Tally>;

/// How often one term is in one message. The text is not kept: only the few messages shown are read again.
/// A common word has a million of these, so the fields are narrow.
#[derive(Clone, Copy)]
pub struct Tally {
    pub seq: Seq,
    pub key: u64,
    pub position: u32,
    /// Since the epoch.
    pub seconds: u32,
    pub length: u16,
    pub count: u16,
    pub term: u8,
    pub kind: Kind,
    pub origin: Origin,
    /// Another of the terms stands close by.
    pub is_near: bool,
}

struct Collector<'a> {
    scan: &'a Scan<'a>,
    lookups: Lookups,
    found: Vec<Found>,
    tallies: Vec<Tally>,
    /// A bit for each term that this session has been counted for.
    counted: u128,
}

pub fn read<'t>(transcript: &'t Transcript, scan: &Scan, prefilter: &dyn Prefilter) -> Option<Scanned<'t>> {
    let search = scan.search;
    let mut kinds = scan.conversation_kinds();
    if search.thorough || scan.any_reaches_output() {
        kinds = kinds | Kinds::TOOL_OUTPUT | Kinds::TOOL_INPUT | Kinds::USER;
    }
    let mut collector =
        Collector { scan, lookups: Lookups::default(), found: Vec::new(), tallies: Vec::new(), counted: 0 };
    let want = Want {
        kinds,
        span: Span::Whole,
        prefilter: Some(prefilter),
        may_skim: !search.thorough,
        thorough: search.thorough,
    };
    let mut facts = collector.read(transcript, want)?;
    // A session that matches has to be weighed whole.
    if facts.skimmed && !collector.tallies.is_empty() {
        (collector.tallies, collector.lookups) = Default::default();
        facts = collector.read(transcript, Want { may_skim: false, ..want })?;
    }
    collector.tallies.shrink_to_fit();
    Some(Scanned { transcript, facts, items: collector.tallies })
}

/// A title stands for its whole session. Finding the session's end costs a read, so only a match asks for it.
fn is_title_in_period(title: &str, facts: &Facts, transcript: &Transcript, search: &Search, job: &Job) -> bool {
    search.period.contains(facts.started)
        || (search.query.strength(title, search.scrub).is_some()
            && Outline::read(transcript, job).overlaps(search.period))
}

/// A bit for each term that has another next to it.
fn near_terms(found: &mut [Found]) -> u128 {
    if found.first().map(|it| it.term) == found.last().map(|it| it.term) {
        return 0;
    }
    found.sort_unstable_by_key(|it| it.range.start);
    let pairs =
        found.windows(2).filter(|it| it[0].term != it[1].term && it[1].range.start <= it[0].range.end + NEAR_BYTES);
    let near = pairs.fold(0, |near, pair| near | 1 << pair[0].term | 1 << pair[1].term);
    found.sort_unstable_by_key(|it| it.term);
    near
}

/// What a search sees of a message. Of a call, that is the values of its arguments.
pub fn searchable<'a>(body: &Body<'a>, scrub: Scrub) -> Cow<'a, str> {
    let Body::Call(call) = body else { return body.text().into() };
    scrub.arguments(call).fields.iter().map(|field| &*field.value).collect::<Vec<_>>().join("\n").into()
}

impl Sink for Collector<'_> {
    fn message(&mut self, message: &Message) {
        let kind = message.body.kind();
        let is_repeat = matches!(message.body, Body::Call(call) if call.nested);
        if !self.lookups.includes(message)
            && !is_repeat
            && self.scan.search.period.contains(message.time)
            && (kind == Kind::ToolOutput || self.scan.conversation_kinds().has(kind))
        {
            self.count(message, kind);
        }
    }
}

impl Collector<'_> {
    /// `None` for a transcript that is no session.
    fn read(&mut self, transcript: &Transcript, want: Want) -> Option<Facts> {
        let job = self.scan.job;
        let facts = Some(transcript.read(want, self, job)).filter(Facts::is_session)?;
        if let Some(title) = &facts.title
            && self.scan.conversation_kinds().has(Kind::Title)
            && is_title_in_period(title, &facts, transcript, self.scan.search, job)
        {
            let message = Message {
                seq: 0,
                position: 0,
                time: facts.started,
                identity: Identity::ORIGINAL,
                body: Body::Reply(title),
            };
            self.count(&message, Kind::Title);
        }
        Some(facts)
    }

    fn count(&mut self, message: &Message, kind: Kind) {
        let (scan, search) = (self.scan, self.scan.search);
        let wanted = |term| {
            !scan.job.is_cancelled() && (kind != Kind::ToolOutput || search.thorough || scan.reaches_output(term))
        };
        if !(0..search.query.terms.len()).any(wanted) {
            return;
        }
        let text = searchable(&message.body, search.scrub);
        search.query.find(&text, search.scrub, wanted, &mut self.found);
        let length = text.len().try_into().unwrap_or(u16::MAX);
        if self.found.is_empty() {
            return;
        }
        let (seq, key, origin) = (message.seq, message.key(), message.identity.origin);
        let position = message.position.try_into().unwrap_or(u32::MAX);
        let seconds = message.time.and_then(|time| (time.0 / 1000).try_into().ok()).unwrap_or(0);
        // Which terms are still looked for in tool output depends on the order of the scan, and a score must not.
        let near = if kind == Kind::ToolOutput { 0 } else { near_terms(&mut self.found) };
        for same in self.found.chunk_by(|a, b| a.term == b.term).flat_map(|same| same.chunks(u16::MAX.into())) {
            let (term, count) = (same[0].term, same.len() as u16);
            self.tallies.push(Tally {
                seq,
                key,
                position,
                seconds,
                length,
                count,
                term: term as u8,
                kind,
                origin,
                is_near: near & (1 << term) != 0,
            });
            if kind != Kind::ToolOutput && origin != Origin::Copied && self.counted & (1 << term) == 0 {
                self.counted |= 1 << term;
                scan.count_session(term, (origin == Origin::Unknown).then_some(key));
            }
        }
    }
}
