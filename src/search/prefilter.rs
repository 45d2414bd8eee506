//! Ruling records out before they are parsed.

use anyhow::Result;

use super::Scan;
use super::anchors::Anchors;
use super::clause::Clause;
use super::escapes::Escapes;
use super::lookups::Mentions;
use crate::model::{Kind, Kinds};
use crate::sources::Prefilter;

/// Passes every record whose text may have one of some terms.
pub struct AnyTerm {
    /// For each term, the clauses that must all be there.
    terms: Vec<Vec<Clause>>,
    escapes: Escapes,
}

/// Like `AnyTerm`, but it gives up on tool output for each term that turns out to be common.
pub(super) struct ForScan<'a> {
    pub scan: &'a Scan<'a>,
    pub terms: AnyTerm,
    pub lookups: Mentions,
}

impl AnyTerm {
    pub fn new<'a>(terms: impl Iterator<Item = &'a Anchors> + Clone) -> Result<AnyTerm> {
        let escapes = Escapes::for_pieces(terms.clone().flatten().flatten());
        let clauses = |anchors: &Anchors| anchors.iter().map(|pieces| Clause::any_of(pieces)).collect();
        Ok(AnyTerm { terms: terms.map(clauses).collect::<Result<_>>()?, escapes })
    }

    pub fn may_be_in(&self, raw: &[u8]) -> bool {
        self.wanted_may_be_in(raw, |_| true)
    }

    fn wanted_may_be_in(&self, raw: &[u8], wanted: impl Fn(usize) -> bool) -> bool {
        let mut terms = self.terms.iter().enumerate().filter(|(place, _)| wanted(*place));
        terms.any(|(_, clauses)| clauses.iter().all(|clause| clause.may_be_in(raw, &self.escapes)))
    }
}

impl Prefilter for AnyTerm {
    fn passes(&self, _: Kinds, raw: &[u8]) -> bool {
        self.may_be_in(raw)
    }
}

impl Prefilter for ForScan<'_> {
    fn passes_some_of(&self, lines: &[u8]) -> bool {
        self.terms.may_be_in(lines)
    }

    fn passes(&self, kinds: Kinds, raw: &[u8]) -> bool {
        let scan = self.scan;
        let in_conversation = kinds.meets(scan.conversation_kinds());
        let wanted = |term| in_conversation || (kinds.has(Kind::ToolOutput) && scan.reaches_output(term));
        // The result of a lookup is only known for one by its call.
        self.terms.wanted_may_be_in(raw, wanted) || (scan.any_reaches_output() && self.lookups.may_be_in(kinds, raw))
    }
}
