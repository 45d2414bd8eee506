//! Masking what only a name gives away. A log holds values, never code, so here the name alone decides.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

use super::echoes::Secrets;
use crate::scrub::{self, MASK, Scrub};

/// Headers and the like, which hold a secret though no variable of that name would.
const SECRET_ENDINGS: [&str; 4] = ["authorization", "cookie", "cookies", "jwt"];
/// The cookies that frameworks keep a login in. A `session_id` or `sessionId` is more often there to be searched for.
const SESSION_COOKIES: [&str; 3] = ["sessionid", "PHPSESSID", "JSESSIONID"];
const SCHEMES: [&str; 4] = ["bearer ", "basic ", "token ", "negotiate "];
const NAME_LIMIT: usize = 80;
const QUOTES: [&str; 3] = ["\\\"", "\"", "'"];
pub const NOT_SECRETS: [&str; 7] = ["", "true", "false", "null", "True", "False", "None"];

/// What a name says of everything under it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    Open,
    /// `tokens` are secrets, or else a count.
    ExceptNumbers,
    Secret,
}

/// `secrecy` is that of the field which these are inside. What a name gives away is added to `secrets`.
pub fn clean_fields(fields: &mut Map<String, Value>, secrecy: Secrecy, scrub: Scrub, secrets: &mut Secrets) {
    if fields.keys().any(|name| matches!(scrub.clean(name), Cow::Owned(_))) {
        let renamed = |(name, value): (String, Value)| (scrub.clean(&name).into_owned(), value);
        *fields = std::mem::take(fields).into_iter().map(renamed).collect();
    }
    for (name, value) in fields {
        clean_value(value, if scrub.reveal { secrecy } else { secrecy.max(secrecy_of(name)) }, scrub, secrets);
    }
}

/// Text has fields too: `name=value` in a message or a URL, and `"name": "value"` in a body or a damaged record.
pub fn clean_text(text: &mut String, scrub: Scrub) {
    if let Cow::Owned(clean) = scrub.clean(text) {
        *text = clean;
    }
    let (mut masked, mut end) = (String::new(), 0);
    for separator in memchr::memchr2_iter(b'=', b':', text.as_bytes()).filter(|_| !scrub.reveal) {
        if let Some(value) = (separator >= end).then(|| secret_after(text, separator)).flatten() {
            masked.extend([&text[end..value.start], MASK]);
            end = value.end;
        }
    }
    if end > 0 {
        *text = masked + &text[end..];
    }
}

/// How far the unquoted value of a header goes, where it has spaces in it: `a=1; b=2` or `Bearer abc`.
pub fn header_length(name: &[u8], value: &[u8]) -> Option<usize> {
    let word_end = |from: usize| from + value[from..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
    if ends_with(name, "authorization") {
        let scheme = SCHEMES.iter().find(|it| value.get(..it.len()).is_some_and(|start| ends_with(start, it)))?;
        return Some(word_end(scheme.len()));
    }
    let mut end = (ends_with(name, "cookie") || ends_with(name, "cookies")).then(|| word_end(0))?;
    while value[..end].ends_with(b";") && value[end..].starts_with(b" ") {
        end = word_end(end + 1);
    }
    Some(end)
}

fn clean_value(value: &mut Value, secrecy: Secrecy, scrub: Scrub, secrets: &mut Secrets) {
    match value {
        Value::Object(fields) => clean_fields(fields, secrecy, scrub, secrets),
        Value::Array(items) => items.iter_mut().for_each(|item| clean_value(item, secrecy, scrub, secrets)),
        Value::Number(number) if secrecy == Secrecy::Secret => {
            secrets.add(number.to_string());
            *value = MASK.into();
        }
        Value::String(text) if secrecy.covers(text) => secrets.add(std::mem::replace(text, MASK.to_owned())),
        Value::String(text) => clean_text(text, scrub),
        _ => {}
    }
}

impl Secrecy {
    fn covers(self, value: &str) -> bool {
        let has_word = || value.contains(|c: char| !c.is_ascii_digit() && !"[]., ".contains(c));
        (self == Secrecy::Secret && !value.is_empty()) || (self == Secrecy::ExceptNumbers && has_word())
    }
}

fn secret_after(text: &str, separator: usize) -> Option<Range<usize>> {
    let (before, after) = (&text[..separator], &text[separator + 1..]);
    // In prose, such as `bad token: expired`, a colon assigns nothing.
    let (before, after) = match QUOTES.iter().find_map(|quote| before.strip_suffix(quote)) {
        Some(before) => (before, after.trim_start_matches(' ')),
        None if text.as_bytes()[separator] == b'=' => (before, after),
        None => return None,
    };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let name = &before[before.len() - before.bytes().rev().take(NAME_LIMIT).take_while(is_in_name).count()..];
    let secrecy = Some(secrecy_of(name)).filter(|secrecy| *secrecy != Secrecy::Open)?;
    let (rest, length) = match quoted(after) {
        Some((quote, length)) => (&after[quote..], length),
        None if after.starts_with(['=', '>']) => return None,
        None if after.starts_with(['[', '{', '(']) && !after.starts_with(MASK) => (after, bracketed_length(after)),
        None => {
            let word = || after.find(|c: char| c.is_whitespace() || "&,;)}\"'".contains(c)).unwrap_or(after.len());
            // After a quoted name, a bare value is a number or a constant.
            let header =
                header_length(name.as_bytes(), after.as_bytes()).filter(|_| text.as_bytes()[separator] == b'=');
            (after, header.unwrap_or_else(word))
        }
    };
    let (start, value) = (text.len() - rest.len(), &rest[..length]);
    let is_tally = secrecy == Secrecy::ExceptNumbers && value.starts_with('{') && holds_only_numbers(value);
    (secrecy.covers(value) && !is_tally && !NOT_SECRETS.contains(&value)).then_some(start..start + length)
}

/// `{"input": 5, "output": 7}`
fn holds_only_numbers(object: &str) -> bool {
    let is_flat = object.contains(':') && !object[1..].contains('{');
    is_flat && object.split(':').skip(1).all(|value| value.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}

/// The lengths of the quote that `text` starts with and of what it encloses, which may be cut short.
fn quoted(text: &str) -> Option<(usize, usize)> {
    let (quote, rest) = QUOTES.iter().find_map(|quote| Some((quote, text.strip_prefix(quote)?)))?;
    let end = rest.match_indices(quote).map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\'));
    Some((quote.len(), end.unwrap_or(rest.len())))
}

/// Of the list or object that `text` starts with, which may be cut short.
fn bracketed_length(text: &str) -> usize {
    let (mut at, mut depth) = (0, 0);
    while let Some(next) = text.get(at..).and_then(|rest| rest.chars().next()) {
        at += quoted(&text[at..]).map_or(next.len_utf8(), |(quote, length)| 2 * quote + length);
        depth += i32::from("[{(".contains(next)) - i32::from("]})".contains(next));
        if depth == 0 {
            return at;
        }
    }
    text.len()
}

/// A name for many, such as `api_keys` or `passwordList`, is as secret as the name for one.
fn secrecy_of(name: &str) -> Secrecy {
    let name = name.rsplit('.').next().unwrap_or(name);
    let is_secret =
        |name: &str| SECRET_ENDINGS.iter().any(|it| ends_with(name.as_bytes(), it)) || scrub::is_secret_name(name);
    let plural = ["s", "list"].into_iter().find(|ending| ends_with(name.as_bytes(), ending));
    if is_secret(name) || SESSION_COOKIES.contains(&name) {
        Secrecy::Secret
    } else if !plural.is_some_and(|ending| is_secret(&name[..name.len() - ending.len()])) {
        Secrecy::Open
    } else if ends_with(name.as_bytes(), "tokens") {
        Secrecy::ExceptNumbers
    } else {
        Secrecy::Secret
    }
}

fn ends_with(name: &[u8], ending: &str) -> bool {
    name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
}
