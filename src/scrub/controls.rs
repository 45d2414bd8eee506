//! Taking out what a terminal would act on, or what makes text read other than it is.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// A control sequence, a string command such as a title or a link, or a short escape.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
        .expect("a valid pattern")
});

pub fn without_escapes(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() { text.into() } else { ESCAPE.replace_all(text, "") }
}

/// Keeps tabs and line feeds. A carriage return on its own becomes a line feed.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    // Whole blocks are tested, with no early exit, so that the loop becomes vector instructions.
    let may_open_one =
        |byte: &u8| (*byte < b' ' && *byte != b'\n' && *byte != b'\t') | matches!(byte, 0x7F | 0xC2 | 0xE2 | 0xF3);
    let is_suspect = |block: &[u8]| block.iter().fold(false, |any, byte| any | may_open_one(byte));
    if !text.as_bytes().chunks(256).any(is_suspect) || !text.contains(is_control) {
        return text.into();
    }
    let text = without_escapes(text).replace("\r\r\n", "\n").replace("\r\n", "\n");
    text.chars().map(|c| if c == '\r' { '\n' } else { c }).filter(|&c| !is_control(c)).collect()
}

fn is_control(c: char) -> bool {
    match c {
        '\t' | '\n' => false,
        // Direction overrides reorder what is shown, and tag characters hide text from people but not from models.
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{E0000}'..='\u{E007F}' => true,
        _ => c.is_control(),
    }
}
