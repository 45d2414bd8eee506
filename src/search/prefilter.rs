//! Ruling records out before they are parsed.

use anyhow::Result;

use super::Scan;
use super::anchors::Anchors;
use super::clause::Clause;
use super::escapes::Escapes;
use super::lookups::Mentions;
use crate::model::{Kind, Kinds};
use crate::scan::Needle;
use crate::sources::Prefilter;

const LONGEST_KEY: usize = 40;

/// Passes every record whose text may have one of some terms.
pub struct AnyTerm {
    /// For each term, the clauses that must all be there.
    terms: Vec<Vec<Clause>>,
    /// The needles of each term's first clause, which are all looked for in one pass.
    leads: Vec<(usize, Needle)>,
    /// The terms that have none.
    unled: Vec<usize>,
    escapes: Escapes,
}

/// Like `AnyTerm`, but it gives up on tool output for each term that turns out to be common.
pub(super) struct ForScan<'a> {
    pub scan: &'a Scan<'a>,
    pub terms: AnyTerm,
    pub lookups: Mentions,
}

/// How much it takes to pass.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Proof {
    FirstClause,
    AllClauses,
    /// Words such as `cache`, `token` and `session` are among the keys of nearly every record.
    AllClausesBeyondKeys,
}

impl AnyTerm {
    pub fn new<'a>(terms: impl Iterator<Item = &'a Anchors> + Clone) -> Result<AnyTerm> {
        let escapes = Escapes::for_pieces(terms.clone().flatten().flatten());
        let clauses = |anchors: &Anchors| anchors.iter().map(|pieces| Clause::any_of(pieces)).collect();
        let terms: Vec<Vec<Clause>> = terms.map(clauses).collect::<Result<_>>()?;
        let (mut leads, mut unled) = (Vec::new(), Vec::new());
        for (term, clauses) in terms.iter().enumerate() {
            match clauses.first() {
                Some(Clause::Needles(needles)) => leads.extend(needles.iter().map(|needle| (term, needle.clone()))),
                _ => unled.push(term),
            }
        }
        Ok(AnyTerm { terms, leads, unled, escapes })
    }

    pub fn may_be_in(&self, raw: &[u8]) -> bool {
        self.wanted_may_be_in(raw, |_| true, Proof::AllClauses)
    }

    fn wanted_may_be_in(&self, raw: &[u8], wanted: impl Fn(usize) -> bool, proof: Proof) -> bool {
        let clauses = if proof == Proof::FirstClause { 1 } else { usize::MAX };
        let has = |term: usize, known: usize| self.terms[term].iter().take(clauses).skip(known).all(|it| it.is_in(raw));
        let leads = self.leads.iter().filter(|(term, _)| wanted(*term)).map(|(term, needle)| (*term, needle));
        let mut unled = self.unled.iter().copied().filter(|term| wanted(*term)).peekable();
        if leads.clone().next().is_none() {
            return unled.peek().is_some() && (unled.any(|term| has(term, 0)) || self.escapes.is_in(raw));
        }
        let mut tried = 0_u128;
        let accept = |at: usize, term: Option<usize>| match term {
            Some(term) if tried & 1 << term != 0 || (proof == Proof::AllClausesBeyondKeys && ends_key(&raw[at..])) => {
                false
            }
            Some(term) => {
                tried |= 1 << term;
                has(term, 1)
            }
            None => self.escapes.is_at(raw, at),
        };
        Needle::any_or(Escapes::OPENING, leads, raw, accept) || unled.any(|term| has(term, 0))
    }
}

impl Prefilter for AnyTerm {
    fn passes(&self, _: Kinds, raw: &[u8]) -> bool {
        self.may_be_in(raw)
    }
}

impl Prefilter for ForScan<'_> {
    fn passes_block(&self, lines: &[u8]) -> bool {
        self.terms.may_be_in(lines)
    }

    fn passes_fragment(&self, lines: &[u8]) -> bool {
        self.terms.wanted_may_be_in(lines, |_| true, Proof::FirstClause)
    }

    fn passes(&self, kinds: Kinds, raw: &[u8]) -> bool {
        let scan = self.scan;
        let in_conversation = kinds.meets(scan.conversation_kinds());
        let wanted = |term| in_conversation || (kinds.has(Kind::ToolOutput) && scan.reaches_output(term));
        // The result of a lookup is only known for one by its call.
        self.terms.wanted_may_be_in(raw, wanted, Proof::AllClausesBeyondKeys)
            || (scan.any_reaches_output() && self.lookups.may_be_in(kinds, raw))
    }
}

/// Whether `text` starts with the rest of a JSON key.
fn ends_key(text: &[u8]) -> bool {
    let length =
        text.iter().take(LONGEST_KEY).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    length > 0 && text[length..].starts_with(b"\":")
}
