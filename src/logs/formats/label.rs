//! Finding the word that gives a line of text its level, among words that only look like one.

use std::ops::Range;

use crate::logs::Level;

/// A level stands among this many words after the time.
const LEVEL_WITHIN: usize = 6;
/// A host's and a logger's name may look like prose. More such words are prose.
const MOST_NAMES: usize = 2;
/// The other names, such as `ALERT` and `TRACE`, are more often part of a sentence.
const USUAL: [&str; 7] = ["debug", "info", "warn", "warning", "error", "critical", "fatal"];

pub struct Label {
    pub level: Level,
    pub range: Range<usize>,
}

/// The more prose stands before a word, the more clearly it must be set off.
pub fn find_label(text: &[u8]) -> Option<Label> {
    let (mut at, mut words, mut prose, mut is_after_tag) = (0, 0, 0, false);
    for word in text.split(|byte| b" \t|".contains(byte)) {
        let start = at;
        at += word.len() + 1;
        if matches!(word, [] | [b'-' | b':']) {
            continue;
        }
        for part in word.split(|byte| b"[]:./".contains(byte)) {
            let from = start + (part.as_ptr().addr() - word.as_ptr().addr());
            let range = from..from + part.len();
            if let Some(level) = label_level(part)
                && is_label(text, start..start + word.len(), range.clone(), prose)
            {
                return Some(Label { level, range });
            }
        }
        words += 1;
        if words == LEVEL_WITHIN {
            break;
        }
        if word.ends_with(b":") {
            (prose, is_after_tag) = (0, true);
        } else if word[0].is_ascii_alphabetic() && word[1..].iter().all(u8::is_ascii_lowercase) {
            // After syslog's `cron[1]:`, the names are over.
            prose += if is_after_tag { MOST_NAMES + 1 } else { 1 };
        }
    }
    None
}

/// In running text, these words are far more often part of the message.
pub fn label_level(word: &[u8]) -> Option<Level> {
    let is_name = word.len() >= 3 && !word.eq_ignore_ascii_case(b"http") && !word.eq_ignore_ascii_case(b"fine");
    is_name.then(|| Level::named(word))?
}

/// `name` lies in `word`. In lower case, it must be set off as a level: `[error]`, `error:` or between tabs.
fn is_label(text: &[u8], word: Range<usize>, name: Range<usize>, prose: usize) -> bool {
    let (left, right) = (text[word.start..name.start].last(), text[name.end..word.end].first());
    let is_upper = text[name.clone()].iter().all(u8::is_ascii_uppercase);
    // Paths, files and modules: `/api/ERROR`, `ERROR.md` and `uvicorn.error`.
    if left == Some(&b'/')
        || matches!(right, Some(b'.' | b'['))
        || (!is_upper && (left == Some(&b'.') || right == Some(&b'/')))
    {
        return false;
    }
    let after = &text[name.end..];
    let is_column = after.starts_with(b"\t")
        || (is_upper
            && [b"|", &b"- "[..]].iter().any(|it| after.trim_ascii_start().starts_with(it))
            && text[..name.start].trim_ascii_end().last().is_some_and(|byte| b"|-".contains(byte)));
    if text[word.start] == b'[' || is_column || (left == Some(&b':') && right == Some(&b':')) {
        return true;
    }
    let is_usual = || USUAL.iter().any(|usual| usual.as_bytes().eq_ignore_ascii_case(&text[name.clone()]));
    let is_set_off = right == Some(&b':') && (is_upper || name.end + 1 == word.end);
    (is_set_off || (is_upper && prose <= MOST_NAMES)) && (prose == 0 || (is_upper && left.is_some()) || is_usual())
}
