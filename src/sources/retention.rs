//! Which agents delete their own old sessions.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use crate::scan;

const DEFAULT_AGE: &str = "30d";
/// Ten years is as good as never.
const FOREVER_DAYS: u64 = 3650;

pub struct Retention {
    /// Such as `30d`.
    pub age: String,
    pub settings_file: PathBuf,
    /// What to put in that file to keep them.
    pub remedy: &'static str,
}

/// `None` if the agent keeps its sessions under this root.
pub fn retention(source: &str, root: &Path) -> Option<Retention> {
    let settings_file = root.join("settings.json");
    let text = scan::read_text(&settings_file).unwrap_or_default();
    let settings: Value =
        CstRootNode::parse(&text, &Default::default()).ok().and_then(|root| root.to_serde_value()).unwrap_or_default();
    let (age, remedy) = match source {
        "claude" => match settings["cleanupPeriodDays"].as_u64() {
            Some(FOREVER_DAYS..) => return None,
            days => (days.map(|days| format!("{days}d")), r#""cleanupPeriodDays": 36500"#),
        },
        "gemini" => match &settings["general"]["sessionRetention"] {
            rule if rule["enabled"] == false => return None,
            rule => {
                (rule["maxAge"].as_str().map(str::to_owned), r#""general": {"sessionRetention": {"enabled": false}}"#)
            }
        },
        _ => return None,
    };
    Some(Retention { age: age.unwrap_or(DEFAULT_AGE.to_owned()), settings_file, remedy })
}
