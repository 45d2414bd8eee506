//! The same JSON as other programs write it.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// A style is any combination of the bits below.
pub const STYLES: u8 = 16;
const SPACED: u8 = 1;
const REORDERED: u8 = 2;
/// Non-ASCII text, `<`, `&` and `/` as escapes.
const ESCAPED: u8 = 4;
const DECOMPOSED: u8 = 8;

pub fn json(value: &Value, style: u8) -> String {
    let (colon, comma) = if style & SPACED == 0 { (":", ",") } else { (": ", ", ") };
    match value {
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            if style & REORDERED != 0 {
                fields.sort_by_key(|(key, _)| *key);
            }
            let fields: Vec<_> = fields
                .iter()
                .map(|(key, it)| format!("{}{colon}{}", Value::from(key.as_str()), json(it, style)))
                .collect();
            format!("{{{}}}", fields.join(comma))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| json(item, style)).collect::<Vec<_>>().join(comma))
        }
        Value::String(text) => {
            let written = if style & DECOMPOSED == 0 {
                value.to_string()
            } else {
                Value::from(text.nfd().collect::<String>()).to_string()
            };
            let escape = |c: char| match c {
                '/' => r"\/".to_owned(),
                '<' | '&' | '\u{80}'.. => {
                    c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
                }
                c => c.to_string(),
            };
            if style & ESCAPED == 0 { written } else { written.chars().map(escape).collect() }
        }
        other => other.to_string(),
    }
}
