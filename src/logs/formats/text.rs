//! Plain text that leads with a time, a level or both: Python logging, Laravel, syslog, nginx's errors, tracing.

use serde_json::Map;

use super::crashes::{after_exception, is_crash};
use super::json::with_exact_numbers;
use super::label::{Label, find_label, label_level};
use super::{Clock, Head};
use crate::logs::{Level, Record};

const SEPARATORS: [char; 5] = [' ', '\t', '-', '|', ':'];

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
        && let Ok(fields) =
            serde_json::from_str::<Map<_, _>>(&with_exact_numbers(record.message[start..].trim_end_matches(" []")))
        && record.message[..start].ends_with([' ', '\t'])
    {
        record.message.truncate(record.message[..start].trim_end().len());
        record.fields.extend(fields);
    }
    Some(record)
}

/// Of a line that fits no format.
pub fn level_of_stray(line: &[u8]) -> Level {
    let is_error = is_crash(line) || after_exception(line).is_some();
    if is_error { Level::Error } else { leading_level(line).map(|(level, _)| level).unwrap_or_default() }
}

fn message_and_logger(line: &str, clock: &Clock) -> Record {
    let (head, rest) = prefix(line.as_bytes(), clock);
    let rest = &line[line.len() - rest.len()..];
    let label = (head.level == Level::Unknown).then(|| find_label(rest.as_bytes())).flatten();
    let Some(Label { range, .. }) = label else { return Record::of_text(without_separator(rest)) };
    let (before, after) = (rest[..range.start].trim_end_matches('['), rest[range.end..].trim_start_matches(']'));
    // Celery names its process after the level: `ERROR/Worker-1] message`.
    let process = after.strip_prefix('/').and_then(|after| after.split_once("] "));
    let (before, after) = process.filter(|_| before.trim_matches(SEPARATORS).is_empty()).unwrap_or((before, after));
    // What stands before the level is a logger only in `- name - ERROR`, `name:ERROR` and Laravel's `local.ERROR`.
    let logger = before.trim_matches(SEPARATORS).trim_end_matches('.');
    let is_joined = process.is_some() || (before.ends_with(':') && !logger.contains('['));
    let is_logger = !logger.contains(' ') && (is_joined || before.trim_end().ends_with(['-', '|', '.']));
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

fn without_separator(text: &str) -> &str {
    let text = text.trim_start();
    ["- ", "| ", ":", "] "].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text).trim_start()
}
