//! What an event says: its message and its other fields.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::echoes::Secrets;
use super::masking::{Secrecy, clean_fields, clean_text};
use crate::scrub::Scrub;

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub message: String,
    pub fields: Map<String, Value>,
    /// The message names fields in braces, as Serilog's do.
    pub(super) is_template: bool,
    /// What was taken out of its fields.
    pub(super) secrets: Secrets,
}

impl Record {
    pub(super) fn of_text(message: &str) -> Record {
        Record { message: message.to_owned(), ..Record::default() }
    }

    /// Without secrets or control codes. A template is filled in only now, so that it cannot carry a secret field out.
    pub(super) fn cleaned(mut self, scrub: Scrub) -> Record {
        clean_fields(&mut self.fields, Secrecy::Open, scrub, &mut self.secrets);
        self.fields.values_mut().for_each(|field| self.secrets.mask_in_field(field));
        if std::mem::take(&mut self.is_template) {
            self.message = self.filled_template();
        }
        clean_text(&mut self.message, scrub);
        self.secrets.mask_in(&mut self.message);
        self
    }

    /// Calls `each` with the dotted name and the text of every scalar field.
    pub fn leaves(&self, each: &mut dyn FnMut(&str, &str)) {
        let mut path = String::new();
        for (name, value) in &self.fields {
            path.clone_from(name);
            leaves(&mut path, value, each);
        }
    }

    fn filled_template(&self) -> String {
        let properties = self.fields.get("Properties").and_then(Value::as_object).unwrap_or(&self.fields);
        let (mut filled, mut rest) = (String::new(), self.message.as_str());
        // A template that names one long field many times must not multiply it without bound.
        while filled.len() < 1 << 20
            && let Some((before, after)) = rest.split_once('{')
            && let Some((hole, after)) = after.split_once('}')
        {
            let name = hole.trim_start_matches(['@', '$']).split([':', ',']).next().unwrap_or_default();
            filled += before;
            filled += &properties.get(name).map_or_else(|| format!("{{{hole}}}").into(), as_text);
            rest = after;
        }
        filled + rest
    }
}

fn leaves(path: &mut String, value: &Value, each: &mut dyn FnMut(&str, &str)) {
    match value {
        Value::Null => {}
        Value::Array(items) => items.iter().for_each(|item| leaves(path, item, each)),
        Value::Object(fields) => {
            let length = path.len();
            for (name, field) in fields {
                path.extend([".", name]);
                leaves(path, field, each);
                path.truncate(length);
            }
        }
        scalar => each(path, &as_text(scalar)),
    }
}

fn as_text(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}
