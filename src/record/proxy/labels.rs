//! What the user says about a server, which goes into each of its events.

use std::str::FromStr;

use anyhow::{Context, Result};
use chrono::{SecondsFormat, Utc};
use globset::GlobMatcher;

use super::rules::glob;
use crate::record::ledger::{Action, Event};

pub struct Labels {
    /// The fields that every event shares.
    pub shared: Event,
    pub tool_classes: Vec<ToolClass>,
}

/// `PATTERN=CLASS`, or several classes with commas between them.
#[derive(Clone)]
pub struct ToolClass {
    tools: GlobMatcher,
    classes: Vec<String>,
}

impl Labels {
    /// The event of a call that starts now.
    pub(super) fn event(&self, tool: String, action: Action) -> Event {
        let own = self.tool_classes.iter().filter(|it| it.tools.is_match(&tool)).flat_map(|it| &it.classes);
        let mut classes: Vec<String> = self.shared.classes.iter().chain(own).map(|it| it.trim().to_owned()).collect();
        classes.retain(|class| !class.is_empty());
        classes.sort();
        classes.dedup();
        let started = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
        Event { started, tool, action, classes, ..self.shared.clone() }
    }
}

impl FromStr for ToolClass {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<ToolClass> {
        let is_sound =
            |(tools, classes): &(&str, &str)| !tools.is_empty() && !classes.is_empty() && !classes.contains('=');
        let parts = text.split_once('=').filter(is_sound);
        let (tools, classes) = parts.context("write one PATTERN=CLASS for each flag, such as 'customer_*=pii'")?;
        Ok(ToolClass { tools: glob(tools)?, classes: classes.split(',').map(str::to_owned).collect() })
    }
}
