//! A look into JSON-RPC messages. Only the few fields asked for are decoded, so arguments and results never are.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// The keys of `_meta` that the protocol itself defines, since 2026-07-28.
pub const META_PREFIX: &str = "io.modelcontextprotocol/";

/// A JSON object. Anything else looks like an empty one. Of repeated keys the last counts, as it does in the SDKs.
#[derive(Default)]
pub struct Object<'a> {
    pub raw: &'a str,
    fields: BTreeMap<String, &'a RawValue>,
}

/// The messages in a line: one, or a batch. `None` if it is not JSON.
pub fn parse(line: &str) -> Option<Vec<Object<'_>>> {
    if is_batch(line) {
        let items: Vec<&RawValue> = serde_json::from_str(line).ok()?;
        return items.iter().map(|item| Object::parse(item.get())).collect();
    }
    Some(vec![Object::parse(line)?])
}

pub fn is_batch(line: &str) -> bool {
    line.trim_start().starts_with('[')
}

pub fn error(id: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

impl<'a> Object<'a> {
    fn parse(raw: &'a str) -> Option<Object<'a>> {
        Some(Object { raw, fields: serde_json::from_str(raw).ok()? })
    }

    pub fn object(&self, key: &str) -> Object<'a> {
        self.fields.get(key).and_then(|value| Object::parse(value.get())).unwrap_or_default()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.fields.get(key)?.get()).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    pub fn id(&self) -> Option<Value> {
        self.get("id").filter(|id: &Value| !id.is_null())
    }

    /// The id that this message answers. Each side numbers its own requests, so those are told apart first.
    pub fn answers(&self) -> Option<Value> {
        self.id().filter(|_| !self.has("method"))
    }

    pub fn asks(&self) -> Option<Value> {
        self.id().filter(|_| self.has("method"))
    }

    /// The id of the request that this message cancels.
    pub fn cancels(&self) -> Option<Value> {
        self.text("method").filter(|method| method == "notifications/cancelled")?;
        self.object("params").get("requestId")
    }

    /// The revision that a request names, which only those of the stateless era do.
    pub fn revision(&self) -> Option<String> {
        self.object("params").object("_meta").text(&format!("{META_PREFIX}protocolVersion"))
    }
}
