//! Plain text that leads with a time, a level or both: Python logging, Laravel, syslog, nginx's errors, tracing.

use std::ops::Range;

use serde_json::Map;

use super::{Clock, Head};
use crate::logs::{Level, Record};

/// A level stands among this many words after the time.
const LEVEL_WITHIN: usize = 6;
const SEPARATORS: [char; 5] = [' ', '\t', '-', '|', ':'];

/// A word that names a level.
struct Label {
    level: Level,
    range: Range<usize>,
}

pub fn timed_head(line: &[u8], clock: &Clock) -> Option<Head> {
    let (mut head, rest) = prefix(line, clock);
    head.time?;
    if head.level == Level::Unknown {
        head.level = find_label(rest).map(|label| label.level).unwrap_or_default();
    }
    Some(head)
}

/// `ERROR:root:message`, which Python writes unless it is told otherwise.
pub fn untimed_head(line: &[u8], _: &Clock) -> Option<Head> {
    leading_level(line).map(|(level, _)| Head { time: None, level })
}

pub fn decode(line: &str, clock: &Clock) -> Option<Record> {
    let mut record = message_and_logger(line, clock);
    // Laravel and zap's console put an event's fields after its message, as JSON.
    if let Some(start) = record.message.find("{\"").filter(|start| *start > 0)
        && let Ok(fields) = serde_json::from_str::<Map<_, _>>(record.message[start..].trim_end_matches(" []"))
        && record.message[..start].ends_with([' ', '\t'])
    {
        record.message.truncate(record.message[..start].trim_end().len());
        record.fields.extend(fields);
    }
    Some(record)
}

/// A program that crashes goes around its logger, and that is the error most worth finding.
pub fn level_of_stray(line: &[u8]) -> Level {
    let first_word = line.split(|byte| matches!(byte, b' ' | b':')).next().unwrap_or_default();
    let is_crash = first_word.ends_with(b"Error")
        || first_word.ends_with(b"Exception")
        || line.starts_with(b"Traceback (")
        || is_panic(line);
    if is_crash { Level::Error } else { leading_level(line).map(|(level, _)| level).unwrap_or_default() }
}

/// Of Go or Rust. Unlike a traceback, it is never part of a logged message.
pub fn is_panic(line: &[u8]) -> bool {
    line.starts_with(b"panic: ")
        || line.starts_with(b"fatal error: ")
        || (line.starts_with(b"thread '") && memchr::memmem::find(line, b" panicked at ").is_some())
}

fn message_and_logger(line: &str, clock: &Clock) -> Record {
    let (head, rest) = prefix(line.as_bytes(), clock);
    let rest = &line[line.len() - rest.len()..];
    let label = (head.level == Level::Unknown).then(|| find_label(rest.as_bytes())).flatten();
    let Some(Label { range, .. }) = label else { return Record::of_text(without_separator(rest)) };
    let (before, after) = (rest[..range.start].trim_end_matches('['), rest[range.end..].trim_start_matches(']'));
    // What stands before the level is a logger only in `- name - ERROR` and Laravel's `local.ERROR`.
    let logger = before.trim_matches(SEPARATORS).trim_end_matches('.');
    let is_logger = !logger.contains(' ') && before.trim_end().ends_with(['-', '|', '.']);
    if !logger.is_empty() && !is_logger {
        return Record::of_text(without_separator(rest));
    }
    let mut record = Record::of_text(without_separator(after));
    record.fields.extend((!logger.is_empty()).then(|| ("logger".to_owned(), logger.into())));
    record
}

/// Reads syslog's priority or a level, and then a time, each if it is there.
fn prefix<'a>(line: &'a [u8], clock: &Clock) -> (Head, &'a [u8]) {
    let (level, rest) = priority(line).or_else(|| leading_level(line)).unwrap_or((Level::Unknown, line));
    let bracketed = rest.strip_prefix(b"[");
    match clock.leading(bracketed.unwrap_or(rest)) {
        Some((time, after)) => (Head { time: Some(time), level }, after.strip_prefix(b"]").unwrap_or(after)),
        None => (Head { time: None, level }, rest),
    }
}

/// `<11>`, or `<11>1 ` in RFC 5424.
fn priority(line: &[u8]) -> Option<(Level, &[u8])> {
    let inside = line.strip_prefix(b"<")?;
    let (number, rest) = inside.split_at(inside.iter().take(4).position(|byte| *byte == b'>')?);
    let level = Level::numbered(str::from_utf8(number).ok()?.parse::<u32>().ok()? % 8)?;
    Some((level, rest.strip_prefix(b">1 ").unwrap_or(&rest[1..])))
}

fn leading_level(line: &[u8]) -> Option<(Level, &[u8])> {
    let line = line.strip_prefix(b"[").unwrap_or(line);
    let (word, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_uppercase()).count());
    let gap = rest.iter().take_while(|byte| b"]: \t".contains(byte)).count();
    Some((label_level(word).filter(|_| gap > 0)?, &rest[gap..]))
}

/// In lower case, a level must be set off as one: `[error]`, `error:` or between tabs.
fn find_label(text: &[u8]) -> Option<Label> {
    let mut start = 0;
    let words = text.split(|byte| b" \t|".contains(byte)).map(|word| {
        start += word.len() + 1;
        (start - word.len() - 1, word)
    });
    words.filter(|(_, word)| !matches!(word, [] | [b'-'])).take(LEVEL_WITHIN).find_map(|(at, word)| {
        let name_end = word.iter().position(|byte| matches!(byte, b']' | b':')).unwrap_or(word.len());
        let name_start = word[..name_end].iter().rposition(|byte| matches!(byte, b'[' | b'.')).map_or(0, |at| at + 1);
        let name = &word[name_start..name_end];
        let is_dotted = word[..name_start].ends_with(b".");
        let is_set_off = word.starts_with(b"[") || word.ends_with(b":") || text.get(at + word.len()) == Some(&b'\t');
        let is_label = name.iter().all(u8::is_ascii_uppercase) || (is_set_off && !is_dotted);
        Some(Label { level: label_level(name).filter(|_| is_label)?, range: at + name_start..at + name_end })
    })
}

/// In running text, these words are far more often part of the message.
fn label_level(word: &[u8]) -> Option<Level> {
    Level::named(word).filter(|_| !word.eq_ignore_ascii_case(b"http") && !word.eq_ignore_ascii_case(b"fine"))
}

fn without_separator(text: &str) -> &str {
    let text = text.trim_start();
    ["- ", "| ", ":", "] "].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text).trim_start()
}
