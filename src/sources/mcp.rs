//! The ledger that `aisessions proxy` keeps: a session is one run of the proxy.

use std::path::PathBuf;

use super::reading::Reading;
use super::recorded::{self, Format};
use super::{Home, Reach, Source};
use crate::model::{Body, Call, Effect, Field};
use crate::scan::Json;

pub const VERSION: u64 = 1;
/// What describes a call, in place of the arguments that are never stored.
const FIELDS: [&str; 10] =
    ["tool", "server", "action", "outcome", "agent", "counterparty", "classes", "acting_for", "task", "rule"];

pub static SOURCE: Source = Source {
    name: "mcp",
    full_name: "MCP calls",
    roots: |home| vec![folder(home)],
    find: |root, _, job| recorded::find(&SOURCE, Format { version: VERSION, adds_words: None, decode }, root, job),
    resume: &[],
    reach: Reach::Named,
};

pub fn folder(home: &Home) -> PathBuf {
    crate::settings::folder(home).join("ledger")
}

fn decode(record: Json, reading: &mut Reading) {
    let (id, text) = (reading.seq.to_string(), |name| record.get(name).str());
    reading.facts.first_prompt.get_or_insert_with(|| format!("Calls to {}", text("server")));
    let values = |name| record.get(name).one_or_many().filter_map(Json::text).map(move |value| (name, value));
    let fields = FIELDS.into_iter().flat_map(values).map(|(name, value)| Field { name, value: value.into() }).collect();
    let (name, effect) = (text("tool"), Effect::Other);
    reading.emit(Body::Call(&Call { id: &id, name, effect, fields, paths: Vec::new(), folder: None, nested: false }));
    reading.emit(Body::Output { call_id: &id, text: text("reason"), failed: text("outcome") != "completed" });
}
