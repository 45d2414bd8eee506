//! One term of a query, and what counts as an occurrence of it.

use std::ops::Range;

use anyhow::{Result, anyhow};
use regex::{Regex, RegexBuilder};

use super::anchors::{self, Anchors};
use super::clause;
use super::words::{self, APOSTROPHES};
use crate::scan::Needle;

const REGEX_SIZE_LIMIT: usize = 10 << 20;

pub struct Term {
    pub label: String,
    /// Finds the term, or for a word the places where it may start.
    finder: Finder,
    rule: Rule,
    pub anchors: Anchors,
}

enum Finder {
    /// Finds how all of a word's `openings` begin. It is several times faster, and needs no compiling.
    Needle(Needle, Vec<String>),
    Pattern(Regex),
}

enum Rule {
    Word {
        stem: String,
    },
    Phrase,
    /// Whatever the pattern matches.
    Pattern,
}

impl Term {
    pub fn of_token(token: &str) -> Result<Term> {
        // The start of a commit's hash should find the whole.
        if !words::is_word(token) || words::is_hash(token) {
            return Term::new(token, &literal(token), Rule::Pattern, anchors::of_text(token));
        }
        let stem = words::stem(token);
        let mut openings = words::openings(&stem);
        // A few capitals, such as `İ`, do not come back from lower case.
        openings.extend((!token.is_ascii()).then(|| token.to_owned()));
        if let Some(needle) = clause::shared_needle(&openings).filter(|_| token.is_ascii()) {
            let (label, anchors) = (token.to_owned(), anchors::of_any(&openings));
            return Ok(Term { label, finder: Finder::Needle(needle, openings), rule: Rule::Word { stem }, anchors });
        }
        let pattern = openings.iter().map(|opening| regex::escape(opening)).collect::<Vec<_>>().join("|");
        Term::new(token, &pattern, Rule::Word { stem }, anchors::of_any(&openings))
    }

    pub fn phrase(text: &str) -> Result<Term> {
        let pattern = text.split_whitespace().map(literal).collect::<Vec<_>>().join(r"\s+");
        Term::new(&format!("\"{}\"", text.trim()), &pattern, Rule::Phrase, anchors::of_text(text))
    }

    pub fn regex(pattern: &str) -> Result<Term> {
        Term::new(pattern, pattern, Rule::Pattern, anchors::of_regex(pattern))
    }

    pub fn is_required(&self) -> bool {
        matches!(self.rule, Rule::Phrase)
    }

    /// Equal for terms that find the same things.
    pub fn identity(&self) -> (bool, String) {
        match &self.rule {
            Rule::Word { stem } => (true, stem.clone()),
            _ => (false, self.label.to_lowercase().replace(APOSTROPHES, "'")),
        }
    }

    /// `each` says whether to go on. With some regexes, every match costs a pass over the rest of the text.
    pub fn find(&self, text: &str, mut each: impl FnMut(Range<usize>) -> bool) {
        let mut from = 0;
        match &self.finder {
            Finder::Needle(needle, openings) => {
                needle.find(text.as_bytes(), |at| {
                    let opens =
                        |it: &&String| text.get(at..at + it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it));
                    let opening = openings.iter().find(opens).filter(|_| at >= from);
                    opening.and_then(|opening| self.confirm(text, at..at + opening.len())).is_some_and(|range| {
                        from = range.end;
                        !each(range)
                    })
                });
            }
            Finder::Pattern(pattern) => {
                while from < text.len()
                    && let Some(candidate) = pattern.find_at(text, from)
                {
                    match self.confirm(text, candidate.range()) {
                        Some(range) if each(range.clone()) => from = range.end,
                        Some(_) => return,
                        None => from = text.ceil_char_boundary(candidate.start() + 1),
                    }
                }
            }
        }
    }

    fn confirm(&self, text: &str, candidate: Range<usize>) -> Option<Range<usize>> {
        let Range { start, end } = candidate;
        match &self.rule {
            Rule::Pattern => (start < end).then_some(candidate),
            Rule::Phrase => (words::is_edge(text, start) && words::is_edge(text, end)).then_some(candidate),
            Rule::Word { stem } => {
                let mut ends = words::is_edge(text, start).then(|| words::part_ends(text, end))?;
                let is_same = |word: &str| word.eq_ignore_ascii_case(&self.label) || words::has_stem(word, stem);
                let end = ends.find(|&end| is_same(&text[start..end]))?;
                (!words::is_part_of_hash(text, start..end)).then_some(start..end)
            }
        }
    }

    fn new(label: &str, pattern: &str, rule: Rule, anchors: Anchors) -> Result<Term> {
        let mut builder = RegexBuilder::new(pattern);
        let built = builder.case_insensitive(true).multi_line(true).crlf(true).size_limit(REGEX_SIZE_LIMIT).build();
        let pattern = built.map_err(|error| match error {
            regex::Error::CompiledTooBig(_) => {
                anyhow!("`query` compiles to over the limit of {} MB for a regex", REGEX_SIZE_LIMIT >> 20)
            }
            error => anyhow!("`query` is not a valid regex: {error}"),
        })?;
        Ok(Term { label: label.to_owned(), finder: Finder::Pattern(pattern), rule, anchors })
    }
}

fn literal(text: &str) -> String {
    let any_apostrophe = format!("[{}]", String::from_iter(APOSTROPHES));
    text.split(APOSTROPHES).map(regex::escape).collect::<Vec<_>>().join(&any_apostrophe)
}
