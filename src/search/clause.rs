//! Looking in undecoded JSON for any of a few pieces of text.

use std::sync::LazyLock;

use anyhow::Result;
use regex::bytes::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::scan::Needle;

/// With more pieces than this, one pass of a regex beats a pass for each.
const MOST_NEEDLES: usize = 4;
const SHORTEST_PREFIX: usize = 3;

/// Each character that normalising replaces with one other, and that one in lower case.
static REPLACED: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    let blocks = ['\u{340}'..='\u{387}', '\u{1F71}'..='\u{232A}', '\u{F900}'..='\u{FAD9}', '\u{2F800}'..='\u{2FA1D}'];
    let replacement = |twin: char| match twin.nfc().collect::<Vec<_>>()[..] {
        [normal] if normal != twin => Some((twin, normal.to_lowercase().next()?)),
        _ => None,
    };
    blocks.into_iter().flatten().filter_map(replacement).collect()
});

pub enum Clause {
    Needles(Vec<Needle>),
    Pattern(Regex),
}

impl Clause {
    /// Matches in any letter case, with accents composed or not, but sees no escapes.
    pub fn any_of(pieces: &[String]) -> Result<Clause> {
        if let Some(needle) = shared_needle(pieces) {
            return Ok(Clause::Needles(vec![needle]));
        }
        if pieces.len() <= MOST_NEEDLES && pieces.iter().all(|piece| piece.chars().all(has_one_spelling)) {
            return Ok(Clause::Needles(pieces.iter().map(|piece| Needle::new(piece)).collect()));
        }
        let spell = |c: char| match regex::escape(c.encode_utf8(&mut [0; 4])) {
            letter if c.is_ascii() => format!("(?i-u:{letter})"),
            letter => {
                let twins: String = twins(c).flat_map(|twin| ['|', twin]).collect();
                format!("(?i:{letter}|{}{twins})", regex::escape(&c.nfd().collect::<String>()))
            }
        };
        let patterns: Vec<String> = pieces.iter().map(|piece| piece.chars().map(spell).collect()).collect();
        Ok(Clause::Pattern(Regex::new(&patterns.join("|"))?))
    }

    pub fn is_in(&self, raw: &[u8]) -> bool {
        match self {
            Clause::Needles(needles) => needles.iter().any(|needle| needle.is_in(raw)),
            Clause::Pattern(pattern) => pattern.is_match(raw),
        }
    }
}

/// Finds how all the pieces begin, if that is long enough to be of use and has one spelling.
pub fn shared_needle(pieces: &[String]) -> Option<Needle> {
    let first = pieces.first()?;
    let is_shared = |(at, c): &(usize, char)| {
        has_one_spelling(*c) && pieces.iter().all(|it| it.starts_with(&first[..at + c.len_utf8()]))
    };
    let (at, last) = first.char_indices().take_while(is_shared).last()?;
    let length = at + last.len_utf8();
    (length >= SHORTEST_PREFIX && length + SHORTEST_PREFIX > first.len().min(12)).then(|| Needle::new(&first[..length]))
}

/// Apart from ASCII letter case, which a needle ignores.
fn has_one_spelling(c: char) -> bool {
    c.is_ascii()
        || (c.to_lowercase().eq([c]) && c.to_uppercase().eq([c]) && c.nfd().eq([c]) && twins(c).next().is_none())
}

/// The characters that normalising replaces with this one, such as Greek with oxia and compatibility ideographs.
fn twins(c: char) -> impl Iterator<Item = char> {
    let lower = c.to_lowercase().next();
    REPLACED.iter().filter(move |(_, normal)| Some(*normal) == lower).map(|(twin, _)| *twin)
}
