//! What structured loggers call an event's time, level and message.

use serde_json::{Map, Value};

use super::{Clock, Head};
use crate::logs::{Level, Record};

/// In order of preference.
const MESSAGE_KEYS: [&str; 6] = ["msg", "message", "@m", "RenderedMessage", "Message", "event"];

/// Takes a record's fields in order. The first usable time and the first usable level count.
#[derive(Default)]
pub struct HeadReader {
    head: Head,
    /// Serilog's compact format leaves out the level of an ordinary event.
    implies_info: bool,
    has_template: bool,
}

impl HeadReader {
    /// Says whether the field was used.
    #[inline]
    pub fn read(&mut self, key: &[u8], value: &[u8], clock: &Clock) -> bool {
        match key {
            b"time" | b"timestamp" | b"ts" | b"t" | b"@t" | b"@timestamp" | b"Timestamp" | b"datetime" | b"asctime"
                if self.head.time.is_none() =>
            {
                self.implies_info = key == b"@t";
                self.head.time = clock.value(value);
                self.head.time.is_some()
            }
            b"level" | b"lvl" | b"severity" | b"@l" | b"Level" | b"LogLevel" | b"levelname" | b"log.level"
                if self.head.level == Level::Unknown && !self.is_property(key, value) =>
            {
                self.head.level = Level::parse(value).unwrap_or_default();
                self.head.level != Level::Unknown
            }
            b"@mt" => {
                self.has_template = true;
                false
            }
            _ => false,
        }
    }

    /// Serilog's compact format puts an event's own properties, whatever their names, beside its `@` keys.
    fn is_property(&self, key: &[u8], value: &[u8]) -> bool {
        let is_odd = || key == b"Level" || value.first().is_some_and(u8::is_ascii_digit);
        (self.has_template || (self.implies_info && is_odd())) && key != b"@l"
    }

    pub fn is_complete(&self) -> bool {
        self.head.time.is_some() && self.head.level != Level::Unknown
    }

    pub fn finish(self) -> Head {
        let is_implied = self.implies_info && self.head.level == Level::Unknown;
        Head { level: if is_implied { Level::Info } else { self.head.level }, ..self.head }
    }
}

/// Takes the message out of the fields.
pub fn record(mut fields: Map<String, Value>) -> Record {
    let is_compact = fields.keys().any(|key| key == "@m" || key == "@mt");
    let message = take_text(&mut fields, if is_compact { &["@m"] } else { &MESSAGE_KEYS });
    Record { message: message.unwrap_or_default(), fields, ..Record::default() }
}

pub fn take_text(fields: &mut Map<String, Value>, keys: &[&str]) -> Option<String> {
    let key = keys.iter().find(|key| fields.get(**key).is_some_and(Value::is_string))?;
    if let Value::String(text) = fields.shift_remove(*key)? { Some(text) } else { None }
}
