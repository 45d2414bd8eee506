//! logfmt: `time=2027-01-04T11:22:00Z level=info msg="listening" port=8080`.

use serde_json::{Map, Value};

use super::keys::{self, HeadReader};
use super::{Clock, Head};
use crate::logs::masking::header_length;
use crate::logs::{Level, Record};
use crate::scan::Peek;

struct Pair<'a> {
    key: &'a [u8],
    /// Without its quotes, but with its escapes. `None` for a bare word.
    value: Option<&'a [u8]>,
    is_quoted: bool,
}

pub fn head(line: &[u8], clock: &Clock) -> Option<Head> {
    // Prose may have an assignment in it, but does not start with one.
    pairs(line).next().filter(|first| line.starts_with(first.key))?.value?;
    let (mut reader, mut has_message) = (HeadReader::default(), false);
    for pair in pairs(line) {
        reader.read(pair.key, pair.value.unwrap_or_default(), clock);
        has_message |= pair.key == b"msg";
        if reader.is_complete() {
            break;
        }
    }
    Some(reader.finish()).filter(|head| has_message || head.time.is_some() || head.level != Level::Unknown)
}

pub fn decode(line: &str, clock: &Clock) -> Option<Record> {
    let (mut reader, mut fields, mut words) = (HeadReader::default(), Map::new(), Vec::new());
    for pair in pairs(line.as_bytes()) {
        let key = String::from_utf8_lossy(pair.key);
        match pair.value {
            None => words.push(key),
            Some(value) if reader.read(pair.key, value, clock) => {}
            Some(value) => {
                let written = String::from_utf8_lossy(value);
                let unescaped = pair.is_quoted.then(|| serde_json::from_str(&format!("\"{written}\"")).ok()).flatten();
                add(&mut fields, &key, unescaped.unwrap_or_else(|| written.into()));
            }
        }
    }
    let mut record = keys::record(fields);
    words.splice(..0, (!record.message.is_empty()).then(|| record.message.as_str().into()));
    record.message = words.join(" ");
    Some(record)
}

/// A key may come more than once.
fn add(fields: &mut Map<String, Value>, key: &str, value: Value) {
    match fields.get_mut(key) {
        None => _ = fields.insert(key.to_owned(), value),
        Some(Value::Array(earlier)) => earlier.push(value),
        Some(earlier) => *earlier = vec![earlier.take(), value].into(),
    }
}

fn pairs(mut rest: &[u8]) -> impl Iterator<Item = Pair<'_>> {
    let until = |text: &[u8], ends: fn(&u8) -> bool| text.iter().position(ends).unwrap_or(text.len());
    std::iter::from_fn(move || {
        rest = Some(rest.trim_ascii_start()).filter(|rest| !rest.is_empty())?;
        let key;
        (key, rest) = rest.split_at(until(rest, |byte| *byte == b'=' || byte.is_ascii_whitespace()));
        let Some(after) = rest.strip_prefix(b"=") else { return Some(Pair { key, value: None, is_quoted: false }) };
        let quoted = after.starts_with(b"\"").then(|| Peek::at(after).string()).flatten();
        let bare = || header_length(key, after).unwrap_or_else(|| until(after, u8::is_ascii_whitespace));
        let value = quoted.unwrap_or_else(|| &after[..bare()]);
        rest = &after[value.len() + if quoted.is_some() { 2 } else { 0 }..];
        Some(Pair { key, value: Some(value), is_quoted: quoted.is_some() })
    })
}
