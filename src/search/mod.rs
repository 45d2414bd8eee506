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
mod term;
mod touches;
mod words;

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use foldhash::HashSet;
pub use prefilter::AnyTerm;
pub use query::Query;
pub use rank::{Hit, Ranked};
pub use snippet::Snippet;
pub use touches::{FileQuery, Touched, Toucher};

use crate::catalog::Projects;
use crate::model::{Facts, Kind, Kinds, Period, Time};
use crate::scan::{Job, parallel};
use crate::scrub::Scrub;
use crate::sources::Transcript;

/// A term that fewer sessions than this have in their conversation is looked for in tool output too.
const RARE_BELOW: u32 = 10;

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
    job: &'a Job,
}

impl Search<'_> {
    pub fn run<'t>(&self, transcripts: &[&'t Transcript], job: &Job) -> Result<Results<'t>> {
        let sessions_with = self.query.terms.iter().map(|_| AtomicU32::new(0)).collect();
        let scan = Scan { search: self, sessions_with, counted: Mutex::default(), job };
        let prefilter =
            prefilter::ForScan { scan: &scan, terms: self.query.prefilter()?, lookups: lookups::Mentions::new() };
        let order = scan_order(transcripts);
        let searched = Mutex::<Searched>::default();
        let matching = parallel::filter_map(&order, job, |transcript| {
            let scanned = collect::read(transcript, &scan, &prefilter)?;
            searched.lock().unwrap_or_else(PoisonError::into_inner).add(transcript, &scanned.facts);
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

    /// `key` is that of the session's first message with the term, unless that is certainly its own.
    fn count_session(&self, term: usize, key: Option<u64>) {
        if key.is_none_or(|key| self.counted.lock().unwrap_or_else(PoisonError::into_inner).insert((term, key))) {
            self.sessions_with[term].fetch_add(1, Relaxed);
        }
    }

    fn any_reaches_output(&self) -> bool {
        (0..self.sessions_with.len()).any(|term| self.reaches_output(term))
    }

    fn conversation_kinds(&self) -> Kinds {
        self.search.kinds.unwrap_or(Kinds::CONVERSATION) & Kinds::CONVERSATION
    }
}

/// A few small sessions go first, which shows cheaply what terms are common. Then the largest, so that the threads
/// finish together.
fn scan_order<'t>(transcripts: &[&'t Transcript]) -> Vec<&'t Transcript> {
    let mut order = transcripts.to_vec();
    order.sort_by_key(|transcript| transcript.bytes);
    let mut allowance = order.iter().map(|transcript| transcript.bytes).sum::<u64>() / 10;
    let small = order.iter().map_while(|it| allowance.checked_sub(it.bytes).map(|rest| allowance = rest)).count();
    order[small..].reverse();
    order
}
