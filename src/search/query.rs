//! Reading what was typed as terms, and finding them in a text.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Result, ensure};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::prefilter::AnyTerm;
use super::term::Term;
use super::words;
use crate::model::IMAGE;
use crate::scan;
use crate::scrub::{self, MASK, Scrub};

const QUERY_LIMIT: usize = 2000;
const TERM_LIMIT: usize = 128;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];
const SENTENCE_MARKS: [char; 11] = ['.', ',', ';', ':', '?', '!', '…', '。', '，', '？', '！'];
const WRAPPERS: [(char, char); 4] = [('`', '`'), ('\'', '\''), ('‘', '’'), ('(', ')')];

pub struct Query {
    pub(super) terms: Vec<Term>,
}

/// One occurrence of one term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub term: usize,
    pub range: Range<usize>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Query> {
        let text = checked(text)?;
        let (mut terms, mut stop_words) = (Vec::<Term>::new(), Vec::new());
        let mut rest = text.trim();
        while !rest.is_empty() {
            if let Some((phrase, after)) = rest.strip_prefix(QUOTES).and_then(closed_phrase) {
                terms.push(Term::phrase(phrase)?);
                rest = after.trim_start_matches(SENTENCE_MARKS).trim_start();
                continue;
            }
            let (token, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            match bare(token) {
                word if words::is_stop_word(word) => stop_words.push(word),
                word => terms.push(Term::of_token(word)?),
            }
            rest = after.trim_start();
        }
        if terms.is_empty() {
            terms = stop_words.into_iter().map(Term::of_token).collect::<Result<_>>()?;
        }
        let mut seen = foldhash::HashSet::default();
        terms.retain(|term| seen.insert(term.identity()));
        ensure!(terms.len() <= TERM_LIMIT, "`query` has {} terms, over the limit of {TERM_LIMIT}", terms.len());
        Ok(Query { terms })
    }

    pub fn regex(pattern: &str) -> Result<Query> {
        Ok(Query { terms: vec![Term::regex(&checked(pattern)?)?] })
    }

    /// The terms as they were typed.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(|term| term.label.as_str())
    }

    pub fn prefilter(&self) -> Result<AnyTerm> {
        AnyTerm::new(self.terms.iter().map(|term| &term.anchors))
    }

    /// For a text on its own: how many of the terms it has, and how many occurrences. `None` if it does not match.
    pub fn strength(&self, text: &str, scrub: Scrub) -> Option<(usize, usize)> {
        let mut found = Vec::new();
        self.find(text, scrub, |_| true, &mut found);
        let has = |term: &usize| found.iter().any(|found| found.term == *term);
        let is_complete = self.terms.iter().enumerate().all(|(place, term)| !term.is_required() || has(&place));
        (is_complete && !found.is_empty()).then(|| ((0..self.terms.len()).filter(has).count(), found.len()))
    }

    /// Finds the terms that are `wanted` in recorded text. Secrets match nothing, and the ranges are only good for
    /// telling how near the terms are to each other.
    pub(super) fn find(&self, text: &str, scrub: Scrub, wanted: impl Fn(usize) -> bool, found: &mut Vec<Found>) {
        let is_plain = scan::is_plain(text);
        let text = if is_plain { text.into() } else { composed(scrub::without_escapes(text)) };
        self.find_in_clean(&text, &wanted, found);
        if found.is_empty() {
            return;
        }
        // Looking for secrets costs more than looking for terms, so it waits for a match that may be in one. They are
        // looked for in the text as it would be shown.
        let shown = if is_plain { Cow::from(&*text) } else { scrub::without_controls(&text) };
        if (matches!(shown, Cow::Owned(_))
            || scrub::may_be_secret(&text, found.iter().map(|found| found.range.clone())))
            && let Cow::Owned(masked) = scrub.mask(&shown)
        {
            self.find_in_clean(&masked, &wanted, found);
        }
    }

    /// In the order of the text.
    pub(super) fn find_in_clean(&self, text: &str, wanted: impl Fn(usize) -> bool, found: &mut Vec<Found>) {
        found.clear();
        for (place, term) in self.terms.iter().enumerate().filter(|(place, _)| wanted(*place)) {
            term.find(text, |range| {
                if !touches_stand_in(text, &range) && !words::is_in_base64(text, &range) {
                    found.push(Found { term: place, range });
                }
                wanted(place)
            });
        }
        found.sort_unstable_by_key(|found| (found.range.start, found.term));
    }
}

pub(super) fn composed(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect::<String>().into() }
}

fn checked(text: &str) -> Result<Cow<'_, str>> {
    ensure!(!text.trim().is_empty(), "`query` is required: a few words, a \"quoted phrase\" or a regex");
    ensure!(text.len() <= QUERY_LIMIT, "`query` is {} bytes, over the limit of {QUERY_LIMIT}", text.len());
    Ok(composed(text.into()))
}

/// A quote inside a word, as in `"f("x")"`, does not close the phrase.
fn closed_phrase(text: &str) -> Option<(&str, &str)> {
    let closes = |after: &str| after.chars().next().is_none_or(|c| c.is_whitespace() || SENTENCE_MARKS.contains(&c));
    let mut splits = text.match_indices(QUOTES).map(|(at, quote)| (&text[..at], &text[at + quote.len()..]));
    splits.find(|(_, after)| closes(after)).filter(|(phrase, _)| !phrase.trim().is_empty())
}

/// A token without the punctuation that a sentence puts around it.
fn bare(token: &str) -> &str {
    let mut word = token.trim_end_matches(SENTENCE_MARKS);
    if word.matches(QUOTES).count() == 1 {
        word = word.trim_matches(QUOTES);
    }
    let unwrapped = WRAPPERS.iter().find_map(|(open, close)| word.strip_prefix(*open)?.strip_suffix(*close));
    [unwrapped.unwrap_or(word), word].into_iter().find(|word| !word.is_empty()).unwrap_or(token)
}

/// Nobody said the words that stand in for a secret or a picture.
fn touches_stand_in(text: &str, range: &Range<usize>) -> bool {
    let start = range.start.saturating_sub(MASK.len());
    (start..range.end).filter(|at| text.as_bytes()[*at] == b'[').any(|at| {
        let covers = |word: &&str| text[at..].starts_with(word) && at + word.len() > range.start;
        // A match that spans the whole stand-in is about the text around it.
        [MASK, IMAGE].into_iter().find(covers).is_some_and(|word| range.start >= at || range.end < at + word.len())
    })
}
