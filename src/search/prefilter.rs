//! Ruling records out before they are parsed.

use anyhow::Result;
use regex::bytes::Regex;

use super::{Scan, anchors, lookups};
use crate::model::{Kind, Kinds};
use crate::sources::Prefilter;

pub struct Anchored<'a> {
    scan: &'a Scan<'a>,
    /// For each term, patterns that must all match.
    terms: Vec<Vec<Regex>>,
    /// Matches if the first pattern of any term does.
    any: Regex,
}

impl<'a> Anchored<'a> {
    pub fn new(scan: &'a Scan<'a>) -> Result<Anchored<'a>> {
        let terms = &scan.search.query.terms;
        let all = |anchors: &anchors::Anchors| anchors.iter().map(|clause| any_of(clause)).collect::<Result<Vec<_>>>();
        let firsts: Vec<String> =
            terms.iter().flat_map(|it| it.anchors.first().cloned().unwrap_or(vec![String::new()])).collect();
        Ok(Anchored {
            scan,
            terms: terms.iter().map(|term| all(&term.anchors)).collect::<Result<_>>()?,
            any: any_of(&firsts)?,
        })
    }
}

impl Prefilter for Anchored<'_> {
    fn passes(&self, kinds: Kinds, raw: &[u8]) -> bool {
        let has = |term: &Vec<Regex>| term.iter().all(|pattern| pattern.is_match(raw));
        let mut in_output =
            self.terms.iter().enumerate().filter(|(term, _)| self.scan.reaches_output(*term)).peekable();
        // The result of a lookup is only known for one by its call.
        if in_output.peek().is_some() && kinds.meets(Kinds::TOOL_INPUT | Kinds::USER) && lookups::may_hold_one(raw) {
            return true;
        }
        if kinds.meets(self.scan.conversation_kinds())
            || (kinds.has(Kind::ToolOutput) && in_output.clone().count() == self.terms.len())
        {
            self.any.is_match(raw) && (self.terms.iter().all(|term| term.len() <= 1) || self.terms.iter().any(has))
        } else {
            kinds.has(Kind::ToolOutput) && in_output.any(|(_, term)| has(term))
        }
    }
}

/// A `\u` escape may spell part of a piece, or be a colour code in the middle of one.
pub fn any_of(pieces: &[String]) -> Result<Regex> {
    let escape = if pieces.iter().all(|piece| piece.is_ascii()) { r"\\u00[0-7]" } else { r"\\u[0-9a-fA-F]" };
    let patterns: Vec<String> = pieces.iter().map(|piece| anchors::pattern(piece)).chain([escape.to_owned()]).collect();
    Ok(Regex::new(&patterns.join("|"))?)
}
