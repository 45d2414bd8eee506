//! An event in a reply.

use chrono::{SecondsFormat, Utc};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::context::Context;
use crate::logs::query::{Found, Place, Query};
use crate::logs::{Level, Record};
use crate::model::Time;
use crate::output::json;

/// What an event's message and fields may take of a list, so that one stack trace does not crowd out the rest.
const LISTED_BYTES: usize = 4000;
/// The same where there is no budget.
const PRINTED_BYTES: usize = 64_000;
/// A field's text is not cut shorter than this. Fields are dropped instead.
const SHORTEST_TEXT: usize = 60;

#[derive(Clone, Serialize)]
pub struct Row {
    pub event_id: String,
    pub app: String,
    pub environment: Option<String>,
    #[serde(serialize_with = "with_milliseconds")]
    pub timestamp: Time,
    pub level: Level,
    #[serde(flatten, serialize_with = "as_message_and_fields")]
    pub record: Record,
    /// `get_context` shows more of it.
    pub clipped: bool,
    #[serde(skip)]
    pub(super) place: Place,
}

impl Row {
    /// The events at `places`, in that order.
    pub(super) fn list(query: &Query, places: &[Place], context: &Context) -> Vec<Row> {
        let room = if context.budget == usize::MAX { PRINTED_BYTES } else { LISTED_BYTES };
        query.fetch(places, |found| Row::new(found, room))
    }

    pub(super) fn new(found: Found, room: usize) -> Row {
        let Found { id, app, place, level, mut record } = found;
        record.fields.values_mut().for_each(spell_false);
        let (app, environment) = (app.name.clone(), app.environment.clone());
        let mut row =
            Row { event_id: id, app, environment, timestamp: place.time, level, record, clipped: false, place };
        row.clip(room);
        row
    }

    /// Shortens the longest texts until the message and fields fit in about `room` bytes.
    pub(super) fn clip(&mut self, room: usize) {
        let size = |record: &Record| json::size(&record.message) + json::size(&record.fields);
        if size(&self.record) <= room {
            return;
        }
        self.clipped = true;
        let mut longest = room * 9 / 10;
        while size(&self.record) > room && longest >= SHORTEST_TEXT {
            shorten(&mut self.record.message, longest.max(room / 3));
            self.record.fields.values_mut().for_each(|value| shorten_value(value, longest));
            longest = longest * 3 / 4;
        }
        shorten(&mut self.record.message, room);
        let mut left = room.saturating_sub(json::size(&self.record.message));
        self.record.fields.retain(|name, value| {
            left.checked_sub(json::size(name) + json::size(value)).map(|rest| left = rest).is_some()
        });
    }
}

/// Replies leave out what is `false`, but in `"ok": false` it is the news.
fn spell_false(value: &mut Value) {
    match value {
        Value::Bool(false) => *value = "false".into(),
        Value::Array(items) => items.iter_mut().for_each(spell_false),
        Value::Object(fields) => fields.values_mut().for_each(spell_false),
        _ => {}
    }
}

fn shorten_value(value: &mut Value, bytes: usize) {
    match value {
        Value::String(text) => shorten(text, bytes),
        Value::Array(items) => {
            items.truncate(bytes / 10);
            items.iter_mut().for_each(|item| shorten_value(item, bytes));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| shorten_value(field, bytes)),
        _ => {}
    }
}

/// Takes out the middle, since some languages put a trace's cause first and some last.
fn shorten(text: &mut String, bytes: usize) {
    if json::clip(text, bytes).len() < text.len() {
        let (start, end) = (json::clip(text, bytes * 2 / 3), text.ceil_char_boundary(text.len() - bytes / 4));
        *text = format!("{start} [...] {}", json::clip(&text[end..], bytes / 3));
    }
}

fn with_milliseconds<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&time.local().with_timezone(&Utc).to_rfc3339_opts(SecondsFormat::Millis, true))
}

fn as_message_and_fields<S: Serializer>(record: &Record, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Shown<'a> {
        message: &'a str,
        fields: &'a Map<String, Value>,
    }
    Shown { message: &record.message, fields: &record.fields }.serialize(serializer)
}
