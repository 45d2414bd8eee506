//! Masking what only a name gives away. A log holds values, never code, so here the name alone decides.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Map, Value};

use crate::scrub::{self, MASK, Scrub};

/// Headers and the like, which hold a secret though no variable of that name would.
const SECRET_ENDINGS: [&str; 4] = ["authorization", "cookie", "cookies", "jwt"];
const NAME_LIMIT: usize = 80;
const QUOTES: [&str; 3] = ["\\\"", "\"", "'"];
const NOT_SECRETS: [&str; 7] = ["", "true", "false", "null", "True", "False", "None"];

/// `is_secret` says that the fields are inside one with a secret's name.
pub fn clean_fields(fields: &mut Map<String, Value>, is_secret: bool, scrub: Scrub) {
    if fields.keys().any(|name| matches!(scrub.clean(name), Cow::Owned(_))) {
        let renamed = |(name, value): (String, Value)| (scrub.clean(&name).into_owned(), value);
        *fields = std::mem::take(fields).into_iter().map(renamed).collect();
    }
    for (name, value) in fields {
        clean_value(value, is_secret || (!scrub.reveal && is_secret_name(name)), scrub);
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

fn clean_value(value: &mut Value, is_secret: bool, scrub: Scrub) {
    match value {
        Value::Object(fields) => clean_fields(fields, is_secret, scrub),
        Value::Array(items) => items.iter_mut().for_each(|item| clean_value(item, is_secret, scrub)),
        Value::String(_) | Value::Number(_) if is_secret && *value != "" => *value = MASK.into(),
        Value::String(text) => clean_text(text, scrub),
        _ => {}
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
    if !is_secret_name(name) {
        return None;
    }
    let after = after.strip_prefix('[').filter(|list| list.starts_with(['"', '\'', '\\'])).unwrap_or(after);
    let (rest, length) = match QUOTES.iter().find_map(|quote| Some((quote, after.strip_prefix(quote)?))) {
        Some((quote, rest)) => {
            (rest, rest.match_indices(quote).map(|(at, _)| at).find(|&at| !rest[..at].ends_with('\\')))
        }
        None if after.starts_with(['{', '[', '=', '>']) => return None,
        None => (after, after.find(|c: char| c.is_whitespace() || "&,;)}\"'".contains(c))),
    };
    let (start, value) = (text.len() - rest.len(), &rest[..length.unwrap_or(rest.len())]);
    (!NOT_SECRETS.contains(&value)).then_some(start..start + value.len())
}

fn is_secret_name(name: &str) -> bool {
    let name = name.rsplit('.').next().unwrap_or(name);
    let ends_with = |ending: &&str| {
        let start = name.len().saturating_sub(ending.len());
        name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
    };
    SECRET_ENDINGS.iter().any(ends_with) || scrub::is_secret_name(name)
}
