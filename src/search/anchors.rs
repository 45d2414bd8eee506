//! What the undecoded JSON of a record must hold if its text has a term.

use regex_syntax::hir::{Hir, HirKind};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;

use super::words::APOSTROPHES;

const MOST_CLAUSES: usize = 3;

/// Every clause must be there, and each is there if any of its pieces is. No clause at all rules nothing out.
pub type Anchors = Vec<Vec<String>>;

pub fn of_text(text: &str) -> Anchors {
    pieces(text).into_iter().take(MOST_CLAUSES).map(|piece| vec![piece.to_owned()]).collect()
}

pub fn of_any(texts: &[String]) -> Anchors {
    let longest = |text: &String| pieces(text).first().map(|piece| (*piece).to_owned());
    texts.iter().map(longest).collect::<Option<_>>().into_iter().collect()
}

pub fn of_regex(pattern: &str) -> Anchors {
    // Anchors ignore case anyway, and the flag would turn each letter into a class.
    let hir = regex_syntax::parse(pattern.strip_prefix("(?i)").unwrap_or(pattern));
    hir.ok().and_then(|hir| required(&hir)).into_iter().collect()
}

/// The stretches that JSON writes as they are, or with `\u` escapes, longest first.
fn pieces(text: &str) -> Vec<&str> {
    // A decoder may itself have put in the white space, or the `!` before a command. Two accents compose in two ways.
    let divides = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || APOSTROPHES.contains(&c)
            || "\"\\/!".contains(c)
            || (c < '\u{3000}' && c.nfd().count() > 2)
    };
    let mut pieces: Vec<&str> =
        text.split(divides).flat_map(without_accented).filter(|piece| !piece.is_empty()).collect();
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
    pieces
}

/// A letter with marks that stay apart from it can be stored in several orders, or as one character.
fn without_accented(piece: &str) -> impl Iterator<Item = &str> {
    let is_mark = |c: char| canonical_combining_class(c) != 0;
    piece.split_inclusive(is_mark).map(move |part| match part.strip_suffix(is_mark) {
        Some(letters) => letters.char_indices().last().map_or("", |(at, _)| &letters[..at]),
        None => part,
    })
}

/// Pieces of which every match holds at least one.
fn required(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(vec![(*pieces(str::from_utf8(&literal.0).ok()?).first()?).to_owned()]),
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => required(&repeat.sub),
        HirKind::Concat(parts) => parts.iter().filter_map(required).max_by_key(|any| any.iter().map(String::len).min()),
        HirKind::Alternation(choices) => {
            choices.iter().map(required).collect::<Option<Vec<_>>>().map(|all| all.concat())
        }
        _ => None,
    }
}
