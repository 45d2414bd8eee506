//! Taking the messages out of a session in the old format, which is one JSON document of up to hundreds of megabytes.

use memchr::memmem;
use serde::de::IgnoredAny;

use crate::scan::{Peek, json};

/// How a message opens and closes in the indented form that Gemini writes. No string can hold a raw line feed.
const INDENTED: (&[u8], &[u8]) = (b"\n    {\n      \"", b"\n    }");

pub struct Document<'a> {
    pub messages: Vec<&'a [u8]>,
    pub title: Option<String>,
    /// False if the list of messages breaks off. Those before the break are still there.
    pub is_whole: bool,
}

pub fn split(text: &[u8]) -> Document<'_> {
    let mut document = Document { messages: Vec::new(), title: None, is_whole: false };
    let Some(mut rest) = value_of(text, "messages").and_then(|list| list.strip_prefix(b"[")) else { return document };
    let (before, closing) = (&text[..text.len() - rest.len()], memmem::Finder::new(INDENTED.1));
    while !rest.trim_ascii_start().starts_with(b"]") {
        let indented = rest.starts_with(INDENTED.0).then(|| closing.find(rest).map(|at| at + INDENTED.1.len()));
        let Some(length) = indented.unwrap_or_else(|| value_length(rest)) else { return document };
        document.messages.push(rest[..length].trim_ascii_start());
        rest = rest[length..].trim_ascii_start();
        rest = rest.strip_prefix(b",").unwrap_or(rest);
    }
    let title = [rest, before].into_iter().find_map(|keys| value_of(keys, "summary"));
    document.title = title.and_then(|title| json::parse(&title[..value_length(title)?], |title| title.owned())?);
    document.is_whole = true;
    document
}

/// The text from the value of the first such key on.
fn value_of<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let start = memmem::find(text, format!("\"{key}\"").as_bytes())?;
    Some(Peek::at(&text[start..]).find(key)?.rest())
}

fn value_length(text: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}
