//! A tool's arguments as a table, from which come both its schema and the checks on a call.

use anyhow::{Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};

use crate::scrub;

/// Gemini CLI adds this to every tool.
const ADDED_BY_CLIENTS: [&str; 1] = ["wait_for_previous"];
/// All of a call's arguments as JSON. They are echoed in the reply, which has a budget.
const ARGUMENTS_LIMIT: usize = 6000;

#[derive(Clone, Copy)]
pub struct Parameter(pub &'static str, pub Type, pub &'static str);

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    RequiredText,
    Flag,
    Integer,
    /// An integer that is not negative.
    Count,
    OneOf(&'static [&'static str]),
    AnyOf(&'static [&'static str]),
}

/// Flat, with defaults in words: clients drop or mangle anything more.
pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let describe = |Parameter(name, kind, description): &Parameter| {
        let mut property = match kind {
            Type::Text | Type::RequiredText => json!({"type": "string"}),
            Type::Flag => json!({"type": "boolean"}),
            Type::Integer | Type::Count => json!({"type": "integer"}),
            Type::OneOf(words) => json!({"type": "string", "enum": words}),
            Type::AnyOf(words) => json!({"type": "array", "items": {"type": "string", "enum": words}}),
        };
        if !description.is_empty() {
            property["description"] = json!(description);
        }
        ((*name).to_owned(), property)
    };
    let required: Vec<_> = parameters.iter().filter(|it| matches!(it.1, Type::RequiredText)).map(|it| it.0).collect();
    let mut schema = Map::from_iter([("type".to_owned(), json!("object"))]);
    schema.insert("properties".to_owned(), Value::Object(parameters.iter().map(describe).collect()));
    schema.extend((!required.is_empty()).then(|| ("required".to_owned(), json!(required))));
    schema
}

/// Gives the arguments in their exact types, without those that are empty.
pub fn check(parameters: &[Parameter], arguments: Map<String, Value>) -> Result<Value> {
    let mut checked = Map::new();
    let mut bytes = 0;
    for (name, value) in arguments.into_iter().filter(|(name, _)| !ADDED_BY_CLIENTS.contains(&name.as_str())) {
        let Some(Parameter(_, kind, _)) = parameters.iter().find(|parameter| parameter.0 == name) else {
            let names: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            bail!("unknown argument `{}`. This tool takes {known}", scrub::cut(&name, 80));
        };
        let written = value.to_string();
        bytes += written.len();
        ensure!(bytes <= ARGUMENTS_LIMIT, "`{name}` takes the arguments over the limit of {ARGUMENTS_LIMIT} bytes");
        let is_empty = value.is_null() || value.as_str().is_some_and(|it| it.trim().is_empty()) || value == json!([]);
        if !is_empty {
            let wrong = || anyhow!("`{name}` must be {}, not {}", kind.expectation(), scrub::cut(&written, 80));
            checked.insert(name.clone(), kind.read(&value).ok_or_else(wrong)?);
        }
    }
    if let Some(missing) =
        parameters.iter().find(|it| matches!(it.1, Type::RequiredText) && !checked.contains_key(it.0))
    {
        bail!("`{}` is required. {}", missing.0, missing.2);
    }
    Ok(Value::Object(checked))
}

impl Type {
    /// Models often quote a number or a flag, or give one word for a list. That is not ambiguous, so it is accepted.
    fn read(self, value: &Value) -> Option<Value> {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => String::new(),
        };
        let choose = |words: &[&str], text: &str| {
            words.iter().find(|it| it.eq_ignore_ascii_case(text.trim())).map(|it| json!(it))
        };
        let integer = || text.trim().trim_end_matches(".0").parse::<i64>().ok();
        match self {
            Type::Text | Type::RequiredText => (!text.is_empty()).then(|| json!(text)),
            Type::Flag => text.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
            Type::Integer => integer().map(Value::from),
            Type::Count => integer().filter(|number| *number >= 0).map(Value::from),
            Type::OneOf(words) => choose(words, &text),
            Type::AnyOf(words) => match value {
                Value::Array(items) => items.iter().map(|item| choose(words, item.as_str()?)).collect(),
                _ => text.split(',').map(|item| choose(words, item)).collect(),
            },
        }
    }

    fn expectation(self) -> String {
        match self {
            Type::Text | Type::RequiredText => "a string".to_owned(),
            Type::Flag => "true or false".to_owned(),
            Type::Integer => "a whole number".to_owned(),
            Type::Count => "a whole number, 0 or more".to_owned(),
            Type::OneOf(words) => format!("one of {}", words.join(", ")),
            Type::AnyOf(words) => format!("a list of any of {}", words.join(", ")),
        }
    }
}
