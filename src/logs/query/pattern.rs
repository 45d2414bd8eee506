//! The text or regex that events must match.

use anyhow::{Result, anyhow, ensure};
use regex::{Regex, RegexBuilder};

use crate::logs::Level;
use crate::logs::files::Event;
use crate::scrub::{MASK, Scrub};
use crate::search::{AnyTerm, anchors};

const PATTERN_LIMIT: usize = 2000;

pub struct Pattern {
    regex: Regex,
    /// The text has a `=`, so it may mean a field by name.
    names_field: bool,
    /// The text may have been copied from the file, with keys, quotes, a level or a time in it.
    may_be_pasted: bool,
    prefilter: AnyTerm,
}

impl Pattern {
    pub fn text(text: &str) -> Result<Pattern> {
        // A field's name may not be in the file, as with an access log's `status`.
        let before_name = |before: &str| before.trim_end_matches(|c: char| !c.is_whitespace()).to_owned();
        let written = text.split_once('=').map(|(before, value)| before_name(before) + value);
        let anchors = anchors::of_text(written.as_deref().unwrap_or(text));
        let pattern = Pattern::new("text", text, &regex::escape(text), &anchors)?;
        // A lone word that is a key would find every event.
        let is_word = text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_');
        let may_be_pasted = !is_word || Level::named(text.as_bytes()).is_some();
        Ok(Pattern { names_field: written.is_some(), may_be_pasted, ..pattern })
    }

    pub fn regex(regex: &str) -> Result<Pattern> {
        Pattern::new("regex", regex, regex, &anchors::of_regex(regex))
    }

    /// Only the text between masks is searched, so that no pattern can tell anything about a secret.
    pub(super) fn matches(&self, event: &Event, scrub: Scrub) -> bool {
        let record = event.record(scrub);
        let is_match = |text: &str| text.split(MASK).any(|part| self.regex.is_match(part));
        let mut is_found = is_match(&record.message);
        record.leaves(&mut |name, value| {
            is_found =
                is_found || if self.names_field { is_match(&format!("{name}={value}")) } else { is_match(value) };
        });
        if is_found || !self.may_be_pasted {
            return is_found;
        }
        let (source, _) = event.text();
        self.regex.is_match(&source) && is_match(&record.secrets.masked_source(&source, scrub))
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
        Ok(Pattern { regex, names_field: false, may_be_pasted: false, prefilter: AnyTerm::new([anchors].into_iter())? })
    }
}
