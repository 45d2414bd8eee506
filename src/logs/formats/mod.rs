//! The formats of log lines, as a table.

mod access;
mod clock;
mod crashes;
mod docker;
mod json;
mod keys;
mod label;
mod logfmt;
mod text;

use std::borrow::Cow;

pub use clock::Clock;
pub use crashes::{is_crash, is_panic, is_traceback};
pub use json::is_json;
use memchr::{memchr, memmem};
pub use text::level_of_stray;

use super::{Level, Record};
use crate::model::Time;
use crate::scrub::without_escapes;

static FORMATS: [Format; 5] = [
    Format { name: "json", head: json::head, decode: json::decode, is_multiline: false },
    Format { name: "text", head: text::timed_head, decode: text::decode, is_multiline: true },
    Format { name: "access", head: access::head, decode: access::decode, is_multiline: false },
    Format { name: "logfmt", head: logfmt::head, decode: logfmt::decode, is_multiline: false },
    Format { name: "text without times", head: text::untimed_head, decode: text::decode, is_multiline: true },
];

pub struct Format {
    name: &'static str,
    /// Says whether a line is in this format. It runs on every line, so it reads no more than it must.
    head: fn(&[u8], &Clock) -> Option<Head>,
    pub decode: fn(&str, &Clock) -> Option<Record>,
    /// Whether a message's line feeds are written as they are, so that any line may go on from the one before.
    pub is_multiline: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Head {
    pub time: Option<Time>,
    pub level: Level,
}

/// How one file is written.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    format: Option<&'static Format>,
    is_docker: bool,
    /// Messages are put together from fields, so their words are not in the file as they are shown.
    pub has_templates: bool,
}

/// A line as the application wrote it, out of Docker's wrapper and without colours.
#[derive(Default)]
pub struct Line<'a> {
    pub text: Cow<'a, [u8]>,
    /// `None` for a line that fits nothing.
    pub format: Option<&'static Format>,
    pub head: Head,
    /// Docker's `stdout` or `stderr`.
    pub stream: Option<&'static str>,
    /// Docker cut a long line here.
    pub is_partial: bool,
    /// Milliseconds until the clock shows this time again, if it is about to be put back. Otherwise 0.
    pub repeats_after: i64,
}

impl Layout {
    /// The first line that has a time decides, so the answer stays as the file grows.
    pub fn recognise(start: &[u8], clock: &Clock) -> Layout {
        let raw_lines = || start.split(|byte| *byte == b'\n');
        let is_docker = raw_lines().take(2).any(|raw| docker::unwrap(trimmed(raw), clock).is_some());
        let has_templates = json::TEMPLATE_KEYS.iter().any(|key| memmem::find(start, key.as_bytes()).is_some());
        let layout = Layout { format: None, is_docker, has_templates };
        let lines = || raw_lines().map(|raw| layout.line(raw, clock));
        let fits = |line: Line| FORMATS.iter().find(|format| (format.head)(&line.text, clock).is_some());
        Layout { format: lines().find_map(|line| line.format).or_else(|| lines().find_map(fits)), ..layout }
    }

    pub fn name(&self) -> &'static str {
        if self.is_docker { "docker" } else { self.format.map_or("unknown", |format| format.name) }
    }

    pub fn is_multiline(&self) -> bool {
        self.format.is_some_and(|format| format.is_multiline)
    }

    pub fn line<'a>(&self, raw: &'a [u8], clock: &Clock) -> Line<'a> {
        let raw = trimmed(raw);
        let unwrapped = self.is_docker.then(|| docker::unwrap(raw, clock)).flatten();
        let mut line = unwrapped.unwrap_or(Line { text: raw.into(), ..Line::default() });
        if !line.text.starts_with(b"{") && memchr(0x1b, &line.text).is_some() {
            line.text = without_escapes(&String::from_utf8_lossy(&line.text)).into_owned().into_bytes().into();
        }
        self.classify(&mut line, clock);
        line
    }

    /// Several programs may write to one file, so a line in another format counts too, if it has a time.
    pub fn classify(&self, line: &mut Line, clock: &Clock) {
        let read = |format: &'static Format| Some((format, (format.head)(&line.text, clock)?));
        let other = || FORMATS.iter().filter_map(read).find(|(_, head)| head.time.is_some());
        if let Some((format, head)) = self.format.and_then(read).or_else(other) {
            line.format = Some(format);
            if let (None, Some(time)) = (line.head.time, head.time) {
                line.repeats_after = clock.repeats_after(time);
            }
            line.head = Head { time: line.head.time.or(head.time), ..head };
        }
    }
}

impl Line<'_> {
    /// Whether it starts an event whatever comes before it.
    pub fn is_landmark(&self) -> bool {
        self.format.is_some() && self.head.time.is_some()
    }
}

/// A file that is truncated under its writer starts with zeros.
fn trimmed(raw: &[u8]) -> &[u8] {
    let raw = raw.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(raw);
    raw[raw.iter().take_while(|byte| **byte == 0).count()..].trim_ascii_end()
}
