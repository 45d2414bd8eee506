//! A reply as an agent gets it: compact JSON, one array element a line, with nothing empty in it.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::scrub::without_controls;

/// Room for the notice, the warnings and a reply's own few fields.
pub const ENVELOPE_BYTES: usize = 4000;
/// One client passes on no more than 2,000 lines.
const MOST_ITEMS: usize = 1400;

/// `main_list` stays even when it is empty.
pub fn render(reply: Map<String, Value>, main_list: &str) -> String {
    let field = |(key, mut value): (String, Value)| {
        let is_kept = prune(&key, &mut value) || key == main_list;
        let text = match value {
            Value::Array(items) if items.first().is_some_and(Value::is_object) => {
                format!("[\n{}\n]", items.iter().map(Value::to_string).collect::<Vec<_>>().join(",\n"))
            }
            value => value.to_string(),
        };
        is_kept.then(|| format!("{}:{text}", Value::String(key)))
    };
    format!("{{{}}}", reply.into_iter().filter_map(field).collect::<Vec<_>>().join(","))
}

/// The bytes that a value takes as an element of a list.
pub fn size(value: &impl Serialize) -> usize {
    let mut value = serde_json::to_value(value).unwrap_or_default();
    prune("", &mut value);
    value.to_string().len() + ",\n".len()
}

/// Keeps as many leading items as `room` bytes hold, and always the first.
pub fn fit<T: Serialize>(items: &mut Vec<T>, room: usize) {
    if room < usize::MAX / 2 {
        let mut left = room;
        let count = items.iter().map_while(|item| left.checked_sub(size(item)).map(|rest| left = rest)).count();
        items.truncate(count.clamp(1, MOST_ITEMS));
    }
}

/// The longest start of `text` that takes at most `room` bytes inside a JSON string.
pub fn clip(text: &str, room: usize) -> &str {
    let mut left = room;
    let width = |c: char| if matches!(c, '"' | '\\' | '\n' | '\t') { 2 } else { c.len_utf8() };
    let cut = text.char_indices().find(|(_, c)| left.checked_sub(width(*c)).map(|rest| left = rest).is_none());
    &text[..cut.map_or(text.len(), |(at, _)| at)]
}

/// Says whether anything is left. In the arguments under `next`, `false` means something.
fn prune(key: &str, value: &mut Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(_) => true,
        Value::String(text) => {
            if let std::borrow::Cow::Owned(plain) = without_controls(text) {
                *text = plain;
            }
            !text.is_empty()
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| _ = prune("", item));
            !items.is_empty()
        }
        Value::Object(fields) => {
            fields.retain(|name, field| if key == "next" { !field.is_null() } else { prune(name, field) });
            !fields.is_empty() || key == "next"
        }
    }
}
