//! The headers that the user gives, and those that the stateless era derives from a request.

use anyhow::{Context, Result};
use base64::Engine;
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use crate::record::proxy::Tap;
use crate::record::proxy::message::Object;

pub const REVISION: &str = "mcp-protocol-version";

#[derive(Default)]
pub struct Headers(pub(super) HeaderMap);

impl Headers {
    /// An error never repeats what it was given, which may be a secret.
    pub fn add(&mut self, name: &str, value: &str) -> Result<()> {
        let name: HeaderName = name.trim().parse().ok().context("a header's name has a character that HTTP forbids")?;
        let value =
            HeaderValue::from_str(value.trim()).with_context(|| format!("the header {name} is not one line"))?;
        self.0.append(name, value);
        Ok(())
    }
}

pub fn derived(request: &Object, tap: &Tap) -> HeaderMap {
    let mut headers = Headers::default();
    let (Some(revision), Some(method)) = (request.revision(), request.text("method")) else { return headers.0 };
    let params = request.object("params");
    let name = params.text(match method.as_str() {
        "resources/read" => "uri",
        _ if method.starts_with("tasks/") => "taskId",
        _ => "name",
    });
    let mut add = |name: &str, value: &str| drop(headers.add(name, &encode(value)));
    add(REVISION, &revision);
    add("mcp-method", &method);
    name.iter().for_each(|name| add("mcp-name", name));
    let tool = name.filter(|_| method == "tools/call").and_then(|name| tap.tool(&name));
    for (header, keys) in tool.unwrap_or_default().mirrored {
        let Some((last, outer)) = keys.split_last() else { continue };
        let value = match outer.iter().fold(params.object("arguments"), |object, key| object.object(key)).get(last) {
            Some(Value::String(text)) => text,
            Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
            _ => continue,
        };
        add(&format!("mcp-param-{header}"), &value);
    }
    headers.0
}

fn encode(value: &str) -> String {
    let is_printable = value.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_printable && !value.is_empty() && value == value.trim() && !value.starts_with("=?base64?") {
        return value.to_owned();
    }
    format!("=?base64?{}?=", base64::engine::general_purpose::STANDARD.encode(value))
}
