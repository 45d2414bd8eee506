//! Parsing JSON as agents really write it, and reading the result without a schema.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};
use simd_json::{Buffers, INPUT_PADDING, Node, StaticNode, Tape};

use super::{Ballast, Peek};
use crate::model::Time;

/// Parsers grow to their largest input. One past this size is not kept for reuse.
const REUSE_LIMIT: usize = 1 << 20;
/// Each value takes 28 bytes to parse, however few it takes to write.
const VALUE_LIMIT: usize = 4_000_000;
/// How many places in a damaged line are tried as the start of a record.
const SALVAGE_ATTEMPTS: usize = 32;

thread_local! {
    static SPARE_PARSERS: RefCell<Vec<Parser>> = const { RefCell::new(Vec::new()) };
}

/// A value on simd-json's tape. Whatever is missing or of another type reads as empty, so that a decoder can
/// follow a path without a check at each step.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(&'a [Node<'a>]);

struct Parser {
    /// simd-json unescapes in place, even when it fails, so it works on a copy.
    copy: Vec<u8>,
    buffers: Buffers,
    tape: Tape<'static>,
}

/// Parses one document and hands it to `read`. Bad UTF-8 and half surrogate pairs become U+FFFD.
pub fn parse<T>(document: &[u8], read: impl FnOnce(Json) -> T) -> Option<T> {
    parse_without(document, &Ballast::NONE, read)
}

/// Like `parse`, but the ballast may be read as null.
pub fn parse_without<T>(document: &[u8], ballast: &Ballast, read: impl FnOnce(Json) -> T) -> Option<T> {
    let mut read = Some(read);
    let mut read_once = |json: Json| read.take().map(|read| read(json));
    parse_strictly(document, ballast, &mut read_once).or_else(|| match repair(document) {
        Cow::Owned(repaired) => parse_strictly(&repaired, ballast, &mut read_once),
        Cow::Borrowed(_) => None,
    })
}

/// The whole records in a line that is not one document: those it starts with, and one that it ends with.
pub fn salvage(line: &[u8]) -> Vec<Range<usize>> {
    let mut records = Vec::new();
    let mut start = 0;
    while let Some(record) = first_object(&line[start..]) {
        records.push(start + record.start..start + record.end);
        start += record.end;
    }
    // Inside a record, a brace follows one of these. Trying the others first finds a splice in few attempts.
    let is_nested = |at: &usize| matches!(line[..*at].trim_ascii_end().last(), Some(b':' | b'[' | b','));
    let braces = || memmem::find_iter(&line[start..], b"{\"").map(|at| start + at);
    let likely = braces().filter(|at| !is_nested(at)).take(SALVAGE_ATTEMPTS);
    let last = likely.chain(braces().filter(is_nested).take(SALVAGE_ATTEMPTS)).find(|&at| is_object(&line[at..]));
    records.extend(last.map(|at| at..line.len()));
    records
}

/// Whether `text` is exactly one JSON object.
pub fn is_object(text: &[u8]) -> bool {
    first_object(text).is_some_and(|object| text[object.end..].trim_ascii().is_empty())
}

fn first_object(text: &[u8]) -> Option<Range<usize>> {
    let start = text.iter().position(|&byte| byte > b' ').filter(|&at| text[at] == b'{')?;
    let mut stream = serde_json::Deserializer::from_slice(&text[start..]).into_iter::<serde::de::IgnoredAny>();
    stream.next()?.ok()?;
    Some(start..start + stream.byte_offset())
}

fn parse_strictly<T>(document: &[u8], ballast: &Ballast, read: &mut dyn FnMut(Json) -> Option<T>) -> Option<T> {
    let fresh = || Parser { copy: Vec::new(), buffers: Buffers::default(), tape: Tape(Vec::new()) };
    let mut parser = SPARE_PARSERS.with_borrow_mut(Vec::pop).unwrap_or_else(fresh);
    let Parser { copy, buffers, tape: spare_tape } = &mut parser;
    copy.clear();
    ballast.strip(document, copy);
    let length = copy.len();
    if length > VALUE_LIMIT && has_too_many_values(copy) {
        return None;
    }
    copy.reserve_exact(INPUT_PADDING);
    copy.extend_from_slice(&[0; INPUT_PADDING]);
    let mut tape = std::mem::replace(spare_tape, Tape(Vec::new())).reset();
    let parsed = simd_json::fill_tape_padded(copy, length, buffers, &mut tape);
    let result = parsed.ok().and_then(|()| read(Json(&tape.0)));
    *spare_tape = tape.reset();
    if length <= REUSE_LIMIT {
        SPARE_PARSERS.with_borrow_mut(|spare| spare.push(parser));
    }
    result
}

fn has_too_many_values(mut rest: &[u8]) -> bool {
    let mut values = 0;
    loop {
        let (between, next) = rest.split_at(memchr(b'"', rest).unwrap_or(rest.len()));
        values += between.iter().filter(|byte| matches!(byte, b',' | b':' | b'[')).count();
        let Some(text) = Peek::at(next).string() else { return values > VALUE_LIMIT };
        rest = &next[text.len() + 2..];
    }
}

fn repair(document: &[u8]) -> Cow<'_, [u8]> {
    let mut repaired = match String::from_utf8_lossy(document) {
        Cow::Borrowed(_) => Cow::Borrowed(document),
        Cow::Owned(text) => Cow::Owned(text.into_bytes()),
    };
    let unit = |at: usize| {
        let digits = repaired.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut halves, mut resume) = (Vec::new(), 0);
    for at in memchr_iter(b'\\', &repaired) {
        if at < resume {
            continue;
        }
        resume = at + 2;
        match unit(at) {
            Some(0xD800..0xDC00) if matches!(unit(at + 6), Some(0xDC00..0xE000)) => resume = at + 12,
            Some(0xD800..0xE000) => halves.push(at),
            _ => {}
        }
    }
    for at in halves {
        repaired.to_mut()[at..at + 6].copy_from_slice(b"\\ufffd");
    }
    repaired
}

impl<'a> Json<'a> {
    /// Inlined, so that each key is compared as a constant.
    #[inline(always)]
    pub fn get(self, key: &str) -> Json<'a> {
        let mut rest = if self.is_object() { &self.0[1..] } else { &[] };
        while let [Node::String(name), after @ ..] = rest {
            rest = after;
            let value = split_value(&mut rest).unwrap_or_default();
            if *name == key {
                return value;
            }
        }
        Json::default()
    }

    /// This value, or `other` where this one is missing or null.
    pub fn or(self, other: Json<'a>) -> Json<'a> {
        if self.exists() { self } else { other }
    }

    pub fn exists(self) -> bool {
        !matches!(self.0.first(), None | Some(Node::Static(StaticNode::Null)))
    }

    pub fn is_true(self) -> bool {
        matches!(self.0.first(), Some(Node::Static(StaticNode::Bool(true))))
    }

    pub fn is_object(self) -> bool {
        matches!(self.0.first(), Some(Node::Object { .. }))
    }

    pub fn is_array(self) -> bool {
        matches!(self.0.first(), Some(Node::Array { .. }))
    }

    pub fn str(self) -> &'a str {
        if let Some(Node::String(text)) = self.0.first() { text } else { "" }
    }

    /// A string that is not empty.
    pub fn text(self) -> Option<&'a str> {
        Some(self.str()).filter(|text| !text.is_empty())
    }

    pub fn owned(self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    /// A string, number or boolean as text.
    pub fn scalar(self) -> Option<Cow<'a, str>> {
        match self.0.first()? {
            Node::String(text) => Some(Cow::Borrowed(*text)),
            Node::Static(StaticNode::Null) | Node::Object { .. } | Node::Array { .. } => None,
            Node::Static(value) => Some(value.to_string().into()),
        }
    }

    pub fn int(self) -> Option<i64> {
        match *self.0.first()? {
            Node::Static(StaticNode::I64(number)) => Some(number),
            Node::Static(StaticNode::U64(number)) => number.try_into().ok(),
            Node::Static(StaticNode::F64(number)) => Some(number as i64),
            _ => None,
        }
    }

    pub fn count(self) -> u64 {
        self.int().and_then(|number| number.try_into().ok()).unwrap_or(0)
    }

    /// From RFC 3339 text, or milliseconds since the epoch.
    pub fn time(self) -> Option<Time> {
        self.int().map(Time).or_else(|| Time::parse(self.text()?))
    }

    pub fn items(self) -> impl Iterator<Item = Json<'a>> + Clone {
        let mut rest = if self.is_array() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || split_value(&mut rest))
    }

    /// The items of an array, or else the value itself.
    pub fn one_or_many(self) -> impl Iterator<Item = Json<'a>> + Clone {
        self.items().chain((self.exists() && !self.is_array()).then_some(self))
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Json<'a>)> {
        let mut rest = if self.is_object() { &self.0[1..] } else { &[] };
        std::iter::from_fn(move || Some((split_value(&mut rest)?.str(), split_value(&mut rest)?)))
    }

    /// Every scalar at any depth, with the nearest key above it. The parser's limit on nesting bounds the recursion.
    pub fn leaves(self, key: &'a str, each: &mut impl FnMut(&'a str, Json<'a>)) {
        if self.is_object() {
            self.entries().for_each(|(key, value)| value.leaves(key, each));
        } else if self.is_array() {
            self.items().for_each(|item| item.leaves(key, each));
        } else if self.exists() {
            each(key, self);
        }
    }
}

#[inline(always)]
fn split_value<'a>(nodes: &mut &'a [Node<'a>]) -> Option<Json<'a>> {
    let length = match nodes.first()? {
        Node::Object { count, .. } | Node::Array { count, .. } => count + 1,
        _ => 1,
    };
    let (value, rest) = nodes.split_at_checked(length)?;
    *nodes = rest;
    Some(Json(value))
}
