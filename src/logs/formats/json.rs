//! JSON lines: pino, bunyan, zap, slog, tracing, structlog and Serilog.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::{Map, Value};

use super::keys::{self, HeadReader};
use super::{Clock, Head};
use crate::logs::Record;
use crate::scan::{Json, Peek, json};

pub const TEMPLATE_KEYS: [&str; 2] = ["@mt", "MessageTemplate"];
/// Whatever walks a record's fields recurses.
const DEPTH_LIMIT: usize = 32;

pub fn head(line: &[u8], clock: &Clock) -> Option<Head> {
    if !(line.starts_with(b"{") && line.ends_with(b"}")) {
        return None;
    }
    peek_head(line, clock).or_else(|| {
        parse(line, |record| {
            let mut reader = HeadReader::default();
            record.entries().for_each(|(key, value)| _ = read(&mut reader, key, value, clock));
            reader.finish()
        })
    })
}

pub fn decode(line: &str, clock: &Clock) -> Option<Record> {
    let mut fields: Map<String, Value> = parse(with_exact_numbers(line).as_bytes(), |record| {
        let mut reader = HeadReader::default();
        let others = record.entries().filter(|(key, value)| !read(&mut reader, key, *value, clock));
        others.map(|(key, value)| (key.to_owned(), to_value(value, 0))).collect()
    })?;
    // tracing keeps an event's own fields, its message among them, one level down.
    if let Some(Value::Object(own)) = fields.get("fields")
        && own.keys().all(|key| !fields.contains_key(key))
        && fields.contains_key("target") | own.contains_key("message")
        && let Some(Value::Object(own)) = fields.shift_remove("fields")
    {
        fields = own.into_iter().chain(fields).collect();
    }
    let mut record = keys::record(fields);
    if record.message.is_empty()
        && let Some(template) = keys::take_text(&mut record.fields, &TEMPLATE_KEYS)
    {
        (record.message, record.is_template) = (template, true);
    }
    Some(record)
}

pub fn is_json(line: &[u8]) -> bool {
    parse(line, |_| ()).is_some()
}

/// Puts quotes around each number that 64 bits would round, such as a long id.
pub fn with_exact_numbers(json: &str) -> Cow<'_, str> {
    const LONG: usize = 19;
    static TOKEN: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).expect("a valid pattern"));
    if json.as_bytes().split(|byte| !matches!(byte, b'0'..=b'9' | b'.')).all(|number| number.len() < LONG) {
        return json.into();
    }
    TOKEN.replace_all(json, |found: &regex::Captures| {
        let token = &found[0];
        let is_exact = token.starts_with('"')
            || token.trim_start_matches(['-', '0', '.']).len() < LONG
            || token.contains(['e', 'E'])
            || token.parse::<u64>().is_ok()
            || token.parse::<i64>().is_ok();
        if is_exact { token.to_owned() } else { format!("\"{token}\"") }
    })
}

/// Python writes `NaN` and `Infinity`, which JSON does not have.
fn parse<T>(line: &[u8], read: impl Fn(Json) -> T) -> Option<T> {
    static NOT_FINITE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(": ?)(NaN|-?Infinity)(?-u:\b)"#).expect("a valid pattern"));
    json::parse(line, &read).or_else(|| json::parse(&NOT_FINITE.replace_all(line, br#"$1"$2""#), &read))
}

/// Most loggers put the time and the level first. Gives up at anything nested or escaped.
fn peek_head(line: &[u8], clock: &Clock) -> Option<Head> {
    let (mut peek, mut reader) = (Peek::object(line)?, HeadReader::default());
    while !reader.is_complete() && peek.rest() != b"}" {
        let key = peek.key()?;
        let rest = peek.rest();
        let value = if rest.starts_with(b"\"") {
            peek.string()?
        } else {
            peek.skip_scalar()?;
            rest[..rest.len() - peek.rest().len()].trim_ascii_end()
        };
        // PHP writes the slashes of a date as `\/`.
        if !reader.read(key, value, clock) && value.get(..5).is_some_and(|start| start.contains(&b'\\')) {
            return None;
        }
    }
    Some(reader.finish())
}

fn read(reader: &mut HeadReader, key: &str, value: Json, clock: &Clock) -> bool {
    value.scalar().is_some_and(|text| reader.read(key.as_bytes(), text.as_bytes(), clock))
}

fn to_value(json: Json, depth: usize) -> Value {
    match json.scalar() {
        Some(text) if text == json.str() => text.into(),
        Some(literal) => literal.parse().unwrap_or_default(),
        None if depth == DEPTH_LIMIT => "...".into(),
        None if json.is_array() => json.items().map(|item| to_value(item, depth + 1)).collect(),
        None if json.is_object() => json.entries().map(|(key, value)| (key, to_value(value, depth + 1))).collect(),
        None => Value::Null,
    }
}
