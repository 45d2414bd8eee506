//! The access logs of nginx and Apache: `10.0.0.7 - - [04/Jan/2027:11:22:00 +0000] "GET / HTTP/1.1" 200 615 "-" "curl"`.

use memchr::memchr;
use serde_json::Value;

use super::{Clock, Head};
use crate::logs::{Level, Record};
use crate::model::Time;
use crate::scan::Peek;

struct Request<'a> {
    /// The address, and the two words for a user.
    client: &'a [u8],
    time: Time,
    line: &'a [u8],
    status: u16,
    rest: &'a [u8],
}

/// The status stands in for a level.
pub fn head(line: &[u8], clock: &Clock) -> Option<Head> {
    let request = split(line, clock)?;
    let level = match request.status {
        500.. => Level::Error,
        400..500 => Level::Warn,
        _ => Level::Info,
    };
    Some(Head { time: Some(request.time), level })
}

pub fn decode(line: &str, clock: &Clock) -> Option<Record> {
    let request = split(line.as_bytes(), clock)?;
    let mut record = Record::of_text(&format!("{} {}", String::from_utf8_lossy(request.line), request.status));
    record.fields.insert("status".to_owned(), request.status.into());
    let mut add = |name: &str, value: &[u8]| {
        let text = String::from_utf8_lossy(value);
        if !text.is_empty() && text != "-" {
            record.fields.insert(name.to_owned(), text.parse::<u64>().map_or_else(|_| text.into(), Value::from));
        }
    };
    let mut client = request.client.rsplitn(3, |byte| *byte == b' ');
    add("remote_user", client.next()?);
    add("remote_addr", client.last().unwrap_or_default());
    let mut rest = request.rest.splitn(2, |byte| *byte == b' ');
    add("bytes", rest.next()?);
    let mut rest = Peek::at(rest.next().unwrap_or_default());
    for name in ["referer", "user_agent"] {
        let mut ahead = rest;
        if let Some(value) = ahead.string() {
            add(name, value);
            rest = ahead;
        }
    }
    add("extra", rest.rest());
    Some(record)
}

fn split<'a>(line: &'a [u8], clock: &Clock) -> Option<Request<'a>> {
    let bracket = memchr(b'[', line).filter(|_| !line[0].is_ascii_whitespace())?;
    let (time, rest) = clock.leading(&line[bracket + 1..])?;
    let mut rest = Peek::at(rest.strip_prefix(b"] ")?);
    let request = rest.string()?;
    let (status, rest) = rest.rest().split_at_checked(3)?;
    let status = str::from_utf8(status).ok()?.parse().ok()?;
    Some(Request { client: line[..bracket].trim_ascii(), time, line: request, status, rest: rest.trim_ascii() })
}
