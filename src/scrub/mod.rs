//! Making recorded text safe to show: no control codes, and no secrets.

mod assignments;
mod controls;
mod names;
mod secrets;
mod triggers;

use std::borrow::Cow;

pub use assignments::is_secret_name;
pub use controls::{without_controls, without_escapes};
pub use secrets::{Secret, find_secrets, may_be_secret};

use crate::model::Call;

pub const MASK: &str = "[REDACTED]";

#[derive(Clone, Copy, Debug, Default)]
pub struct Scrub {
    /// Leaves secrets in place. Control codes go regardless.
    pub reveal: bool,
}

impl Scrub {
    /// Must see the whole text: half a secret is not recognised.
    pub fn clean(self, text: &str) -> Cow<'_, str> {
        let plain = without_controls(text);
        match self.mask(&plain) {
            Cow::Owned(masked) => masked.into(),
            Cow::Borrowed(_) => plain,
        }
    }

    /// The text on one line, cleaned and then cut to `bytes`.
    pub fn line(self, text: &str, bytes: usize) -> String {
        let cleaned = self.clean(text);
        let mut line = String::new();
        for word in cleaned.split_whitespace() {
            if line.len() > bytes {
                break;
            }
            line.extend([if line.is_empty() { "" } else { " " }, &word[..word.ceil_char_boundary(bytes + 1)]]);
        }
        cut(&line, bytes).into_owned()
    }

    pub fn mask(self, text: &str) -> Cow<'_, str> {
        let secrets = if self.reveal { Vec::new() } else { find_secrets(text) };
        if secrets.is_empty() {
            return text.into();
        }
        let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
        for Secret { range, .. } in secrets {
            masked.extend([&text[end..range.start], MASK]);
            end = range.end;
        }
        (masked + &text[end..]).into()
    }

    /// Masks the arguments that only their name gives away, such as `{"password": "…"}`.
    pub fn arguments<'a, 'c>(self, call: &'a Call<'c>) -> Cow<'a, Call<'c>> {
        let mut masked = Cow::Borrowed(call);
        for (place, field) in call.fields.iter().enumerate() {
            // A list of settings often has pairs of `name` and `value`.
            let name = if field.name == "value" && place > 0 { &call.fields[place - 1].value } else { field.name };
            if !self.reveal && assignments::is_secret_field(name, &field.value) {
                masked.to_mut().fields[place].value = MASK.into();
            }
        }
        masked
    }
}

/// At most `bytes` of the text, with `...` after it if that is not all.
pub fn cut(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes { text.into() } else { format!("{}...", &text[..text.floor_char_boundary(bytes)]).into() }
}
