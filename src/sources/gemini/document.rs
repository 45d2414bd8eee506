//! Taking the messages out of a session in the old format, which is one JSON document of up to hundreds of megabytes.

use memchr::memmem::{self, Finder};
use serde::de::IgnoredAny;

use crate::scan::{Peek, json};

/// How a message opens and closes in the indented form that Gemini writes. No string can hold a raw line feed.
const INDENTED: (&[u8], &[u8]) = (b"\n    {\n      \"", b"\n    }");

/// Takes a document a stretch at a time.
#[derive(Default)]
pub struct Splitter {
    pub title: Option<String>,
    stage: Stage,
}

/// With regard to the list of messages.
#[derive(Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Before,
    Inside,
    After,
}

impl Splitter {
    /// Gives `each` the whole messages in `text`, and says how many of its bytes need not be given again.
    pub fn take(&mut self, text: &[u8], each: &mut dyn FnMut(&[u8])) -> usize {
        let mut rest = text;
        if self.stage == Stage::Before {
            let Some(list) = value_of(text, "messages").and_then(|list| list.strip_prefix(b"[")) else { return 0 };
            self.note_title(&text[..text.len() - list.len()]);
            (self.stage, rest) = (Stage::Inside, list);
        }
        let closing = Finder::new(INDENTED.1);
        while self.stage == Stage::Inside {
            rest = rest.trim_ascii_start().strip_prefix(b",").unwrap_or(rest);
            if rest.trim_ascii_start().starts_with(b"]") {
                self.stage = Stage::After;
                break;
            }
            let indented = rest.starts_with(INDENTED.0).then(|| closing.find(rest).map(|at| at + INDENTED.1.len()));
            let Some(length) = indented.unwrap_or_else(|| value_length(rest)) else { break };
            each(rest[..length].trim_ascii_start());
            rest = &rest[length..];
        }
        if self.is_whole() {
            self.note_title(rest);
        }
        text.len() - rest.len()
    }

    /// False if the list of messages broke off.
    pub fn is_whole(&self) -> bool {
        self.stage == Stage::After
    }

    fn note_title(&mut self, keys: &[u8]) {
        let read = |title: &[u8]| json::parse(&title[..value_length(title)?], |title| title.owned())?;
        self.title = value_of(keys, "summary").and_then(read).or(self.title.take());
    }
}

/// The text from the value of the first such key on.
fn value_of<'a>(text: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let quoted = format!("\"{key}\"");
    let value_at = |start: usize| {
        let mut peek = Peek::at(&text[start..]);
        peek.key().map(|_| peek.rest())
    };
    memmem::find_iter(text, quoted.as_bytes()).find_map(value_at)
}

fn value_length(text: &[u8]) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}
