//! Counting a query's terms in messages. In a long session, idle threads take some of them over.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::Scan;
use super::query::Found;
use crate::model::{Kind, Message, Origin, Seq};
use crate::scan::parallel;

/// Room for a word or two between terms.
const NEAR_BYTES: usize = 16;
/// About this much text is handed to another thread at a time.
const BATCH_BYTES: usize = 96 << 10;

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

pub struct Tallier<'a> {
    scan: &'a Scan<'a>,
    found: Vec<Found>,
    pub tallies: Vec<Tally>,
}

/// Tallies messages itself, or shares them out.
pub struct Foreman<'a, 'scope> {
    own: Tallier<'scope>,
    bytes_seen: usize,
    batch: Batch,
    scope: &'a rayon::Scope<'scope>,
    helpers: &'scope Helpers,
}

#[derive(Default)]
struct Batch {
    texts: String,
    /// For each message, a tally of nothing yet, and the length of its text.
    messages: Vec<(Tally, usize)>,
}

#[derive(Default)]
struct Helpers {
    batches_waiting: AtomicUsize,
    tallies: Mutex<Vec<Box<[Tally]>>>,
}

/// The tallies, in order of `seq`, of the messages that `read` gives to the foreman.
pub fn gather<T>(scan: &Scan, read: impl FnOnce(&mut Foreman) -> T) -> (T, Vec<Tally>) {
    let helpers = Helpers::default();
    let (result, mut tallies) = rayon::in_place_scope(|scope| {
        let mut foreman =
            Foreman { own: Tallier::new(scan), bytes_seen: 0, batch: Batch::default(), scope, helpers: &helpers };
        let result = read(&mut foreman);
        foreman.own.count_batch(&foreman.batch);
        (result, foreman.own.tallies)
    });
    for batch in helpers.tallies.into_inner().unwrap_or_else(PoisonError::into_inner) {
        tallies.extend(batch);
    }
    tallies.sort_unstable_by_key(|tally| (tally.seq, tally.kind, tally.term));
    (result, tallies)
}

impl Foreman<'_, '_> {
    pub fn count(&mut self, message: &Message, kind: Kind, text: &str) {
        self.bytes_seen += text.len();
        if self.bytes_seen < 4 * BATCH_BYTES || text.len() > 8 * BATCH_BYTES || !parallel::has_idle_threads() {
            return self.own.count(message, kind, text);
        }
        self.batch.texts.push_str(text);
        self.batch.messages.push((Tally::blank(message, kind), text.len()));
        if self.batch.texts.len() >= BATCH_BYTES {
            self.hand_over();
        }
    }

    fn hand_over(&mut self) {
        let (batch, scan, helpers) = (std::mem::take(&mut self.batch), self.own.scan, self.helpers);
        if helpers.batches_waiting.load(Relaxed) >= 8 * rayon::current_num_threads() {
            return self.own.count_batch(&batch);
        }
        helpers.batches_waiting.fetch_add(1, Relaxed);
        self.scope.spawn(move |_| {
            let mut tallier = Tallier::new(scan);
            tallier.count_batch(&batch);
            parallel::lock(&helpers.tallies).push(tallier.tallies.into());
            helpers.batches_waiting.fetch_sub(1, Relaxed);
        });
    }
}

impl<'a> Tallier<'a> {
    pub fn new(scan: &'a Scan<'a>) -> Tallier<'a> {
        Tallier { scan, found: Vec::new(), tallies: Vec::new() }
    }

    pub fn count(&mut self, message: &Message, kind: Kind, text: &str) {
        if self.find(kind, text) {
            self.add(Tally::blank(message, kind), text);
        }
    }

    fn count_batch(&mut self, batch: &Batch) {
        let mut rest = batch.texts.as_str();
        for (blank, length) in &batch.messages {
            let text;
            (text, rest) = rest.split_at(*length);
            if self.find(blank.kind, text) {
                self.add(*blank, text);
            }
        }
    }

    /// Says whether there was any term.
    fn find(&mut self, kind: Kind, text: &str) -> bool {
        let (scan, search) = (self.scan, self.scan.search);
        search.query.find(text, search.scrub, |term| scan.looks_for(term, kind), &mut self.found);
        !self.found.is_empty()
    }

    fn add(&mut self, blank: Tally, text: &str) {
        let length = text.len().try_into().unwrap_or(u16::MAX);
        // Which terms are still looked for in tool output depends on the order of the scan, and a score must not.
        let near = if blank.kind == Kind::ToolOutput { 0 } else { near_terms(&self.found) };
        self.found.sort_unstable_by_key(|found| found.term);
        for same in self.found.chunk_by(|a, b| a.term == b.term).flat_map(|same| same.chunks(u16::MAX.into())) {
            let (term, count) = (same[0].term as u8, same.len() as u16);
            self.tallies.push(Tally { length, count, term, is_near: near & (1 << term) != 0, ..blank });
        }
    }
}

impl Tally {
    fn blank(message: &Message, kind: Kind) -> Tally {
        Tally {
            seq: message.seq,
            key: message.key(),
            position: message.position.try_into().unwrap_or(u32::MAX),
            seconds: message.time.and_then(|time| (time.0 / 1000).try_into().ok()).unwrap_or(0),
            length: 0,
            count: 0,
            term: 0,
            kind,
            origin: message.identity.origin,
            is_near: false,
        }
    }
}

/// A bit for each term that has another next to it.
fn near_terms(found: &[Found]) -> u128 {
    let pairs =
        found.windows(2).filter(|it| it[0].term != it[1].term && it[1].range.start <= it[0].range.end + NEAR_BYTES);
    pairs.fold(0, |near, pair| near | 1 << pair[0].term | 1 << pair[1].term)
}
