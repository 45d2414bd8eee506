//! Masking a secret field's value wherever else its event has it: in the message, another field or the line as written.

use std::cmp::Reverse;

use serde_json::Value;

use super::masking::{NOT_SECRETS, clean_text};
use crate::scan::Peek;
use crate::scrub::{MASK, Scrub};

/// Each text is searched for each secret. With more than this, texts are masked whole.
const MOST_SECRETS: usize = 256;
/// A shorter secret is masked only as a whole word.
const DISTINCTIVE: usize = 6;

/// The values of an event's secret fields, the longest first.
#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: String) {
        if self.0.len() > MOST_SECRETS || NOT_SECRETS.contains(&secret.trim()) || self.0.contains(&secret) {
            return;
        }
        // A logger that quotes a value in its message escapes it.
        if secret.contains('"') {
            self.0.push(secret.replace('"', "\\\""));
            self.0.push(secret.replace('\\', "\\\\").replace('"', "\\\""));
        } else if secret.contains('\\') {
            self.0.push(secret.replace('\\', "\\\\"));
        }
        self.0.push(secret);
        self.0.sort_by_key(|secret| Reverse(secret.len()));
    }

    pub fn mask_in(&self, text: &mut String) {
        if self.0.len() > MOST_SECRETS {
            return MASK.clone_into(text);
        }
        for secret in &self.0 {
            if text.contains(secret) {
                *text = text.split(MASK).map(|part| without(part, secret)).collect::<Vec<_>>().join(MASK);
            }
        }
    }

    pub fn mask_in_field(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_in_field(field)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_in_field(item)),
            Value::String(text) => self.mask_in(text),
            _ => {}
        }
    }

    /// An event as it was written, less its secrets. An escape may hide one, so strings that have any are decoded first.
    pub fn masked_source(&self, source: &str, scrub: Scrub) -> String {
        let clean = |mut text: String| {
            clean_text(&mut text, scrub);
            self.mask_in(&mut text);
            text
        };
        let (mut masked, mut rest) = (String::new(), source);
        while let Some(start) = rest.find('"')
            && let Some(inside) = Peek::at(&rest.as_bytes()[start..]).string()
        {
            let end = start + inside.len() + 2;
            let text = serde_json::from_str::<String>(&rest[start..end]).ok();
            let shown = match text {
                Some(text) => Some(clean(text.clone())).filter(|shown| *shown != text),
                // What cannot be decoded cannot be checked.
                None => inside.windows(2).any(|pair| pair == b"\\u").then(|| MASK.to_owned()),
            };
            match shown {
                Some(shown) => masked.extend([&rest[..start], &Value::from(shown).to_string()]),
                None => masked += &rest[..end],
            }
            rest = &rest[end..];
        }
        clean(masked + rest)
    }
}

fn without(text: &str, secret: &str) -> String {
    let (mut masked, mut end) = (String::new(), 0);
    for (at, _) in text.match_indices(secret) {
        let is_in_word =
            text[..at].ends_with(char::is_alphanumeric) || text[at + secret.len()..].starts_with(char::is_alphanumeric);
        if secret.len() >= DISTINCTIVE || !is_in_word {
            masked.extend([&text[end..at], MASK]);
            end = at + secret.len();
        }
    }
    masked + &text[end..]
}
