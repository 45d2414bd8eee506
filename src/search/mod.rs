//! Finding and ranking sessions by what was said in them. Nothing here knows an agent or a reply.

pub(crate) mod anchors;
mod clause;
mod collect;
mod escapes;
mod lookups;
mod prefilter;
mod query;
mod rank;
mod snippet;
mod tally;
mod term;
mod touches;
mod words;

use std::sync::atomic::{AtomicI64, AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use foldhash::HashSet;
pub use prefilter::AnyTerm;
pub use query::Query;
pub use rank::{Hit, Ranked};
pub use snippet::Snippet;
use tally::Tally;
pub use touches::{FileQuery, Touched, Toucher};

use crate::catalog::Projects;
use crate::model::{Facts, Kind, Kinds, Origin, Period, Time};
use crate::scan::{Job, parallel};
use crate::scrub::Scrub;
use crate::sources::Transcript;

/// A term that fewer sessions than this have in their conversation is looked for in tool output too.
const RARE_BELOW: u32 = 10;
/// A smaller session is soon read twice.
const LARGE_BYTES: u64 = 16 << 20;

pub struct Search<'a> {
    pub query: &'a Query,
    /// With none given, the conversation is searched, and tool output for rare terms.
    pub kinds: Option<Kinds>,
    pub period: Period,
    pub scrub: Scrub,
    /// Parse every record. Slow, and the measure that the fast path is held to.
    pub thorough: bool,
}

pub struct Results<'a> {
    /// Best first.
    pub sessions: Vec<Ranked<'a>>,
    /// Occurrences of each term, in the query's order.
    pub term_hits: Vec<u64>,
    /// Whether each term was looked for in tool output.
    pub in_output: Vec<bool>,
    pub searched: Searched,
}

/// All the sessions in scope, matching or not.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Searched {
    pub sessions: usize,
    pub earliest: Option<Time>,
    /// Those of the local sessions.
    pub projects: Projects,
}

/// What the threads of one search share.
struct Scan<'a> {
    search: &'a Search<'a>,
    /// How many sessions so far have each term in their conversation.
    sessions_with: Vec<AtomicU32>,
    /// The terms and messages by which sessions have been counted, where a fork may repeat the message.
    counted: Mutex<HashSet<(usize, u64)>>,
    /// How many sessions so far have had no term, less three for each that had one.
    misses: AtomicI64,
    /// Of all the sessions.
    bytes: u64,
    job: &'a Job,
}

impl Search<'_> {
    pub fn run<'t>(&self, transcripts: &[&'t Transcript], job: &Job) -> Result<Results<'t>> {
        let sessions_with = self.query.terms.iter().map(|_| AtomicU32::new(0)).collect();
        let bytes = transcripts.iter().map(|transcript| transcript.bytes).sum();
        let scan =
            Scan { search: self, sessions_with, counted: Mutex::default(), misses: AtomicI64::new(0), bytes, job };
        let prefilter =
            prefilter::ForScan { scan: &scan, terms: self.query.prefilter()?, lookups: lookups::Mentions::new() };
        let order = scan_order(transcripts, bytes);
        let searched = Mutex::<Searched>::default();
        let matching = parallel::filter_map(&order, job, |transcript| {
            let scanned = collect::read(transcript, &scan, &prefilter)?;
            parallel::lock(&searched).add(transcript, &scanned.facts);
            scan.count_session(&scanned.items);
            Some(scanned).filter(|scanned| !scanned.items.is_empty())
        });
        let searched = searched.into_inner().unwrap_or_else(PoisonError::into_inner);
        let in_output: Vec<bool> = (0..self.query.terms.len()).map(|term| scan.reaches_output(term)).collect();
        let (sessions, term_hits) = rank::rank(matching, searched.sessions, self.query, &in_output);
        Ok(Results { sessions, term_hits, in_output, searched })
    }
}

impl Searched {
    fn add(&mut self, transcript: &Transcript, facts: &Facts) {
        self.sessions += 1;
        self.earliest = self.earliest.into_iter().chain(facts.started).min();
        let project = facts.project.as_ref().filter(|it| transcript.host.is_none() && !self.projects.contains(*it));
        self.projects.extend(project.cloned());
    }
}

impl Scan<'_> {
    /// Once false for a term it stays false, so a term that ends up rare has been looked for everywhere.
    fn reaches_output(&self, term: usize) -> bool {
        self.search
            .kinds
            .map_or_else(|| self.sessions_with[term].load(Relaxed) < RARE_BELOW, |it| it.has(Kind::ToolOutput))
    }

    fn looks_for(&self, term: usize, kind: Kind) -> bool {
        !self.job.is_cancelled()
            && match kind {
                Kind::ToolOutput => self.search.thorough || self.reaches_output(term),
                _ => self.conversation_kinds().has(kind),
            }
    }

    /// A session counts for a term by its first message with it, unless a fork of it has been counted by the same.
    fn count_session(&self, tallies: &[Tally]) {
        self.misses.fetch_add(if tallies.is_empty() { 1 } else { -3 }, Relaxed);
        let mut seen = 0_u128;
        for tally in tallies.iter().filter(|it| it.kind != Kind::ToolOutput && it.origin != Origin::Copied) {
            let term = usize::from(tally.term);
            let is_new = || parallel::lock(&self.counted).insert((term, tally.key));
            if seen & 1 << term == 0 && (tally.origin == Origin::Here || is_new()) {
                self.sessions_with[term].fetch_add(1, Relaxed);
            }
            seen |= 1 << term;
        }
    }

    fn any_reaches_output(&self) -> bool {
        (0..self.sessions_with.len()).any(|term| self.reaches_output(term))
    }

    /// A file that turns out to have a term is read twice. And passing over tool output costs no more than a skim.
    fn is_worth_skimming(&self, transcript: &Transcript) -> bool {
        let is_likely_match = self.misses.load(Relaxed) < 0 || transcript.bytes > LARGE_BYTES.max(self.bytes / 2);
        !self.search.thorough && self.any_reaches_output() && !is_likely_match
    }

    fn conversation_kinds(&self) -> Kinds {
        self.search.kinds.unwrap_or(Kinds::CONVERSATION) & Kinds::CONVERSATION
    }
}

/// A few small sessions go first, which shows cheaply what terms are common. Then the largest, so that the threads
/// finish together.
fn scan_order<'t>(transcripts: &[&'t Transcript], bytes: u64) -> Vec<&'t Transcript> {
    let mut order = transcripts.to_vec();
    order.sort_by_key(|transcript| transcript.bytes);
    let mut allowance = bytes / 10;
    let small = order.iter().map_while(|it| allowance.checked_sub(it.bytes).map(|rest| allowance = rest)).count();
    order[small..].reverse();
    order
}
