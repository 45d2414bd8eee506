//! The `[[deny]]` rules in the settings.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, bail, ensure};
use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde_json::Value;

use crate::record::ledger::{Action, Event};

/// It denies a call that meets all of its conditions.
#[derive(Debug, Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub struct Rule {
    /// A condition is met if any of its patterns matches.
    conditions: Vec<(Subject, Vec<GlobMatcher>)>,
    written: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Server,
    Counterparty,
    Tool,
    Action,
    Class,
}

impl Rule {
    pub(super) fn denies(&self, event: &Event) -> bool {
        self.conditions.iter().all(|(subject, patterns)| subject.matches(patterns, event))
    }

    /// Whether the call's action alone decides it.
    pub(super) fn hangs_on_action(&self, event: &Event) -> bool {
        let (actions, others): (Vec<_>, Vec<_>) = self.conditions.iter().partition(|(it, _)| *it == Subject::Action);
        !actions.is_empty() && others.iter().all(|(subject, patterns)| subject.matches(patterns, event))
    }
}

impl Subject {
    fn matches(self, patterns: &[GlobMatcher], event: &Event) -> bool {
        let is_match = |text: &str| patterns.iter().any(|pattern| pattern.is_match(text));
        match self {
            Subject::Server => is_match(&event.server),
            Subject::Counterparty => is_match(&event.counterparty),
            Subject::Tool => is_match(&event.tool),
            Subject::Action => is_match(event.action.name()),
            Subject::Class => event.classes.iter().any(|class| is_match(class)),
        }
    }
}

/// A rule that could never match is an error, since it was meant to stop something.
impl TryFrom<BTreeMap<String, Value>> for Rule {
    type Error = anyhow::Error;

    fn try_from(table: BTreeMap<String, Value>) -> Result<Rule> {
        let mut conditions = Vec::new();
        for (key, value) in &table {
            let subject = match key.as_str() {
                "server" => Subject::Server,
                "counterparty" => Subject::Counterparty,
                "tool" => Subject::Tool,
                "action" => Subject::Action,
                "class" => Subject::Class,
                "reason" => continue,
                _ => bail!("[[deny]] has no `{key}`. It takes server, counterparty, tool, action, class and reason"),
            };
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let texts: Vec<&str> = values.iter().filter_map(Value::as_str).filter(|it| !it.trim().is_empty()).collect();
            ensure!(
                !texts.is_empty() && texts.len() == values.len(),
                "`{key}` in [[deny]] must be a pattern or a list of patterns"
            );
            let patterns = texts.into_iter().map(glob).collect::<Result<Vec<_>>>()?;
            let is_action = |pattern: &GlobMatcher| Action::NAMES.iter().any(|name| pattern.is_match(name));
            ensure!(
                subject != Subject::Action || patterns.iter().all(is_action),
                "`action` in [[deny]] is any of {}",
                Action::NAMES.join(", ")
            );
            conditions.push((subject, patterns));
        }
        ensure!(!conditions.is_empty(), "a [[deny]] needs a server, counterparty, tool, action or class");
        let mut keys: Vec<_> = table.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        keys.sort_by_key(|key| key.starts_with("reason"));
        Ok(Rule { conditions, written: keys.join(", ") })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.written)
    }
}

pub(super) fn glob(pattern: &str) -> Result<GlobMatcher> {
    Ok(GlobBuilder::new(pattern.trim()).case_insensitive(true).build()?.compile_matcher())
}
