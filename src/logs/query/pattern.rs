//! The text or regex that events must match.

use anyhow::{Result, anyhow, ensure};
use regex::{Regex, RegexBuilder};

use crate::logs::Record;
use crate::scrub::MASK;
use crate::search::{AnyTerm, anchors};

const PATTERN_LIMIT: usize = 2000;

pub struct Pattern {
    regex: Regex,
    /// The text has a `=`, so it may mean a field by name.
    names_field: bool,
    prefilter: AnyTerm,
}

impl Pattern {
    pub fn text(text: &str) -> Result<Pattern> {
        // A field's name may not be in the file, as with an access log's `status`.
        let before_name = |before: &str| before.trim_end_matches(|c: char| !c.is_whitespace()).to_owned();
        let written = text.split_once('=').map(|(before, value)| before_name(before) + value);
        let anchors = anchors::of_text(written.as_deref().unwrap_or(text));
        let pattern = Pattern::new("text", text, &regex::escape(text), &anchors)?;
        Ok(Pattern { names_field: written.is_some(), ..pattern })
    }

    pub fn regex(regex: &str) -> Result<Pattern> {
        Pattern::new("regex", regex, regex, &anchors::of_regex(regex))
    }

    /// The record must be masked already. Only the text between masks is searched, so that no pattern can tell
    /// anything about a secret.
    pub(super) fn matches(&self, record: &Record) -> bool {
        let is_match = |text: &str| text.split(MASK).any(|part| self.regex.is_match(part));
        let mut is_found = is_match(&record.message);
        record.leaves(&mut |name, value| {
            is_found =
                is_found || if self.names_field { is_match(&format!("{name}={value}")) } else { is_match(value) };
        });
        is_found
    }

    /// False if no event in these raw bytes can match. A colour code may stand in the middle of a word.
    pub(super) fn may_be_in(&self, raw: &[u8]) -> bool {
        self.prefilter.may_be_in(raw) || memchr::memchr(0x1b, raw).is_some()
    }

    fn new(argument: &str, typed: &str, regex: &str, anchors: &anchors::Anchors) -> Result<Pattern> {
        let bytes = typed.len();
        ensure!(bytes <= PATTERN_LIMIT, "`{argument}` is {bytes} bytes, over the limit of {PATTERN_LIMIT}");
        let regex = RegexBuilder::new(regex).case_insensitive(true).multi_line(true).build();
        let regex = regex.map_err(|error| anyhow!("`{argument}` is not a valid regex: {error}"))?;
        Ok(Pattern { regex, names_field: false, prefilter: AnyTerm::new([anchors].into_iter())? })
    }
}
