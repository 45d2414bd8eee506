//! What a word is, where it ends inside an identifier, and which words are the same.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::char::is_combining_mark;

use crate::model::is_in;

pub const APOSTROPHES: [char; 4] = ['\'', '’', '‘', 'ʼ'];
/// No ending that the stemmer takes off is longer.
const LONGEST_ENDING: usize = 16;
const BASE64_RUN: usize = 64;
const LONGEST_HASH: usize = 128;
const STEMS_KEPT: usize = 1000;

const STOP_WORDS: &str = "a about after again all also am an and any are as at be because been before being but by \
    can can't could did didn't do does doesn't doing don't for from had has have having he her here him his how i i'd \
    i'm i've if in into is isn't it it's its just let's me my of on or our she should so some such than that that's \
    the their them then there these they this those to too us very was wasn't we we're we've were what what's when \
    where which while who whom why will with would you you're your";

thread_local! {
    /// A search meets the same few forms of a word again and again, and stemming one costs more than finding it.
    static RECENT_STEMS: RefCell<HashMap<String, String>> = RefCell::default();
}

pub fn is_stop_word(word: &str) -> bool {
    let is_lone_mark = word.len() == 1 && !word.starts_with(is_letter);
    let word = word.replace(APOSTROPHES, "'");
    is_lone_mark || is_in(STOP_WORDS, &word)
}

/// Text in a script that puts no spaces between words is not a word.
pub fn is_word(token: &str) -> bool {
    token.chars().all(|c| is_letter(c) && !is_unspaced(c))
}

pub fn is_hash(word: &str) -> bool {
    word.len() >= 7
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into_owned()
}

pub fn has_stem(word: &str, wanted: &str) -> bool {
    RECENT_STEMS.with_borrow_mut(|recent| {
        if let Some(known) = recent.get(word) {
            return known == wanted;
        }
        if recent.len() == STEMS_KEPT {
            recent.clear();
        }
        recent.entry(word.to_owned()).or_insert(stem(word)) == wanted
    })
}

/// Every word with this stem starts with one of these. The stemmer may change a word's last letters as well as cut.
pub fn openings(stem: &str) -> Vec<String> {
    let respelt: [(&str, &[&str]); 5] =
        [("ie", &["i", "y"]), ("i", &["i", "y"]), ("y", &["i", "y"]), ("e", &["e", "i"]), ("bl", &["bl", "bil"])];
    let spellings = |(ending, others): (&str, &[&str])| {
        let base = stem.strip_suffix(ending).filter(|base| !base.is_empty())?;
        Some(others.iter().map(|other| format!("{base}{other}")).collect())
    };
    respelt.into_iter().find_map(spellings).unwrap_or_else(|| vec![stem.to_owned()])
}

/// Whether a word, or a part of an identifier, may start or end here.
pub fn is_edge(text: &str, at: usize) -> bool {
    if at == 0 || text.as_bytes()[at - 1..].iter().take(2).any(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
    {
        return true;
    }
    let mut following = text[at..].chars();
    let (Some(before), Some(after)) = (text[..at].chars().next_back(), following.next()) else { return true };
    if !is_letter(before) || !is_letter(after) {
        return true;
    }
    // In `HTTPServer` the last capital opens the next part. In `URLs` it does not.
    let mut opens_part = || match following.next() {
        Some('s') => following.next().is_some_and(char::is_lowercase),
        next => next.is_some_and(char::is_lowercase),
    };
    before.is_numeric() != after.is_numeric()
        || is_unspaced(before)
        || is_unspaced(after)
        || (script(before) != script(after) && !is_combining_mark(after) && !is_combining_mark(before))
        || (after.is_uppercase() && (!before.is_uppercase() || opens_part()))
}

/// The places from `from` on where a word that has reached `from` may end.
pub fn part_ends(text: &str, from: usize) -> impl Iterator<Item = usize> {
    let letters = text[from..].char_indices().take(LONGEST_ENDING).take_while(|(_, c)| is_letter(*c));
    [from].into_iter().chain(letters.map(move |(at, c)| from + at + c.len_utf8())).filter(|&at| is_edge(text, at))
}

/// `add` is not in `3f7add91`.
pub fn is_part_of_hash(text: &str, part: Range<usize>) -> bool {
    let word = widen(text, &part, LONGEST_HASH, u8::is_ascii_alphanumeric);
    word != part && is_hash(&text[word])
}

/// A long path or name has the same alphabet, but far fewer capitals and digits.
pub fn is_in_base64(text: &str, part: &Range<usize>) -> bool {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let run = &text.as_bytes()[widen(text, part, 2 * BASE64_RUN, is_base64)];
    let count = |class: fn(&u8) -> bool| run.iter().filter(|byte| class(byte)).count();
    run.len() >= BASE64_RUN
        && run.iter().all(is_base64)
        && count(u8::is_ascii_uppercase) * 4 >= run.len()
        && count(u8::is_ascii_lowercase) * 10 >= run.len()
}

fn widen(text: &str, part: &Range<usize>, most: usize, belongs: impl Fn(&u8) -> bool) -> Range<usize> {
    let before = text.as_bytes()[..part.start].iter().rev().take(most).take_while(|byte| belongs(byte)).count();
    let after = text.as_bytes()[part.end..].iter().take(most).take_while(|byte| belongs(byte)).count();
    part.start - before..part.end + after
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || (!c.is_ascii() && c != 'ʼ' && (c.is_alphanumeric() || is_combining_mark(c)))
}

/// Thai, Lao, Burmese, Khmer, Chinese and Japanese, and Korean, whose particles join the word before.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7FF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF00}'..='\u{FFEF}' | '\u{20000}'..='\u{3FFFF}')
}

/// Latin, Greek, Cyrillic, or any other.
fn script(c: char) -> u8 {
    match c {
        ..='\u{36F}' | '\u{1E00}'..='\u{1EFF}' => 0,
        '\u{370}'..='\u{3FF}' | '\u{1F00}'..='\u{1FFF}' => 1,
        '\u{400}'..='\u{52F}' => 2,
        _ => 3,
    }
}
