//! Grouping a chunk's lines into events, so that a stack trace stays with its message.

use std::ops::Range;

use memchr::memchr;

use super::{Chunk, digest};
use crate::logs::formats::{Format, Line, is_crash, is_json, is_panic, is_traceback, level_of_stray};
use crate::logs::{Level, Record};
use crate::model::Time;
use crate::scrub::Scrub;

/// Enough of an event to hold its time, and little enough to be there while the rest is being written.
const CHECKED_BYTES: usize = 40;
/// Lines of a trace that are not indented.
const TRACE_OPENINGS: [&str; 6] =
    ["Caused by", "goroutine ", "stack backtrace:", "note: run with", "Stack trace:", "[stacktrace]"];
/// What Python puts between the tracebacks of one exception.
const CHAIN_LINKS: [&str; 2] = ["During handling of the above exception", "The above exception was the direct cause"];

/// An event whose time and level are known, and whose text has not been decoded.
pub struct Event<'a> {
    chunk: &'a Chunk<'a>,
    pub offset: u64,
    pub bytes: &'a [u8],
    /// Its own, or else that of the event before it.
    pub time: Time,
    pub level: Level,
    format: Option<&'static Format>,
}

pub struct Events<'a> {
    chunk: &'a Chunk<'a>,
    /// Where the next line starts.
    at: usize,
    /// The line that ended the last event, and so starts the next.
    ahead: Option<(Range<usize>, Line<'a>)>,
    last_time: Time,
}

impl Chunk<'_> {
    pub fn events(&self) -> Events<'_> {
        let last_time = self.file.first_time.filter(|_| self.offset == 0).unwrap_or(self.file.modified);
        Events { chunk: self, at: 0, ahead: None, last_time }
    }

    fn line<'a>(&self, raw: &'a [u8]) -> Line<'a> {
        self.file.layout.line(raw, self.clock)
    }

    /// Whether `line` belongs to the event that runs from `first` to `last`.
    fn continues(&self, first: &Line, last: &Line, has_traceback: bool, line: &Line) -> bool {
        if last.is_partial || line.format.is_some() || line.is_partial || is_panic(&line.text) {
            return last.is_partial;
        }
        let is_indented = |line: &Line| line.text.first().is_some_and(u8::is_ascii_whitespace);
        let opens_with = |line: &Line, opening: &str| line.text.starts_with(opening.as_bytes());
        let is_link = |line: &Line| CHAIN_LINKS.iter().any(|link| opens_with(line, link));
        let is_multiline = first
            .format
            .map_or_else(|| self.file.layout.is_multiline() && is_crash(&first.text), |format| format.is_multiline);
        // A logger adds one traceback to a warning or an error. Any other is an exception that nothing caught.
        let may_have_trace = || is_multiline && level_of(first) >= Level::Warn;
        if is_traceback(&line.text) {
            return is_link(last) || (!has_traceback && (may_have_trace() || is_panic(&first.text)));
        }
        // Python names the exception after its frames, Rust gives a panic's message a line, and Go indents only files.
        (has_traceback && (is_indented(last) || is_link(line)))
            || (opens_with(last, "thread '") && last.text.ends_with(b":"))
            || (is_panic(&first.text) && !opens_with(first, "thread '") && line.text.ends_with(b")"))
            || is_indented(line)
            || (is_multiline && (may_have_trace() || !is_crash(&line.text)))
            || *line.text == *b"}"
            || TRACE_OPENINGS.iter().any(|opening| opens_with(line, opening))
            // A key is only recognised whole.
            || (opens_with(first, "-----BEGIN") && !opens_with(last, "-----END"))
    }
}

impl<'a> Events<'a> {
    /// The next line that is not blank.
    pub(super) fn next_line(&mut self) -> Option<(Range<usize>, Line<'a>)> {
        let bytes = self.chunk.bytes;
        while self.at < bytes.len() {
            let range = self.at..memchr(b'\n', &bytes[self.at..]).map_or(bytes.len(), |length| self.at + length);
            self.at = bytes.len().min(range.end + 1);
            let line = self.chunk.line(&bytes[range.clone()]);
            if !line.text.is_empty() {
                return Some((range, line));
            }
        }
        None
    }
}

impl<'a> Iterator for Events<'a> {
    type Item = Event<'a>;

    fn next(&mut self) -> Option<Event<'a>> {
        let (mut range, mut first) = self.ahead.take().or_else(|| self.next_line())?;
        let (mut last, mut has_traceback) = (None::<Line>, first.format.is_none() && is_traceback(&first.text));
        while let Some((next, line)) = self.next_line() {
            if first.is_partial {
                first.text.to_mut().extend_from_slice(&line.text);
                first.is_partial = line.is_partial;
                if !first.is_partial {
                    self.chunk.file.layout.classify(&mut first, self.chunk.clock);
                }
            } else if self.chunk.continues(&first, last.as_ref().unwrap_or(&first), has_traceback, &line) {
                has_traceback |= is_traceback(&line.text);
                last = Some(line);
            } else {
                self.ahead = Some((next, line));
                break;
            }
            range.end = next.end;
        }
        let offset = self.chunk.offset + range.start as u64;
        self.last_time = first.head.time.unwrap_or(self.last_time);
        if first.repeats_after != 0 && self.chunk.file.is_second_pass(self.last_time, offset) {
            self.last_time = self.last_time.plus(first.repeats_after);
        }
        Some(Event {
            chunk: self.chunk,
            offset,
            bytes: self.chunk.bytes[range].trim_ascii_end(),
            time: self.last_time,
            level: level_of(&first),
            format: first.format,
        })
    }
}

impl Event<'_> {
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }

    /// Tells it from an event at the same offset of another file that starts with the same line.
    pub fn check(&self) -> u16 {
        let start = &self.bytes[..self.bytes.len().min(CHECKED_BYTES)];
        digest(&[start.split(|byte| matches!(byte, b'\r' | b'\n')).next().unwrap_or(start).trim_ascii_end()]) as u16
    }

    /// Half a JSON record at the end of the file, whose writer is probably still at it.
    pub fn is_unfinished(&self) -> bool {
        self.end() == self.chunk.file.bytes && self.bytes.starts_with(b"{") && !self.is_understood()
    }

    /// A JSON line is taken for one by its first keys, so here the rest is checked too.
    pub fn is_understood(&self) -> bool {
        let first = self.chunk.line(&self.bytes[..memchr(b'\n', self.bytes).unwrap_or(self.bytes.len())]);
        let is_sound = || !first.text.starts_with(b"{") || is_json(&first.text);
        first.stream.is_some() || (self.format.is_some() && is_sound())
    }

    /// As the application wrote it, secrets included, and the stream that Docker took it from.
    pub fn text(&self) -> (String, Option<&'static str>) {
        let (mut text, mut stream) = (Vec::with_capacity(self.bytes.len() + 1), None);
        for line in self.bytes.split(|byte| *byte == b'\n').map(|raw| self.chunk.line(raw)) {
            text.extend_from_slice(&line.text);
            text.extend((!line.is_partial).then_some(b'\n'));
            stream = stream.or(line.stream);
        }
        text.truncate(text.trim_ascii_end().len());
        (String::from_utf8(text).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned()), stream)
    }

    /// What fits no format is kept as text.
    pub fn record(&self, scrub: Scrub) -> Record {
        let (text, stream) = self.text();
        let (first, trace) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let decoded = self.format.and_then(|format| (format.decode)(first, self.chunk.clock));
        let mut record = decoded.unwrap_or_else(|| Record::of_text(first));
        record.message += trace;
        if let Some(stream) = stream {
            record.fields.entry("stream").or_insert(stream.into());
        }
        record.cleaned(scrub)
    }
}

fn level_of(first: &Line) -> Level {
    if first.format.is_some() { first.head.level } else { level_of_stray(&first.text) }
}
