//! An `[[app]]` in the settings.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

/// Names are repeated in every row of a reply.
const NAME_LIMIT: usize = 40;

/// Several may share a name, one for each environment.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct App {
    pub name: String,
    /// Files, folders or globs.
    pub paths: Vec<String>,
    pub environment: Option<String>,
}

impl App {
    pub fn check(&self) -> Result<()> {
        for name in [&self.name].into_iter().chain(&self.environment) {
            let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_./@: ".contains(c));
            ensure!(
                is_plain && !name.trim().is_empty() && name.len() <= NAME_LIMIT,
                "{name:?} cannot name an app or an environment. Use up to {NAME_LIMIT} letters, digits and `-_./@:`"
            );
        }
        ensure!(!self.paths.is_empty(), "the app {:?} has no `paths`", self.name);
        for path in &self.paths {
            ensure!(
                !path.contains(char::is_control),
                "{path:?} has an escape in it. Put a Windows path in single quotes"
            );
            // A server is started in any folder, so a relative path would name other files each time.
            ensure!(
                Path::new(path).has_root() || Path::new(path).starts_with("~"),
                "the path {path:?} of the app {:?} must be absolute or start with `~/`",
                self.name
            );
        }
        Ok(())
    }

    /// Whether the two are the same app in the same environment.
    pub fn is_same(&self, other: &App) -> bool {
        self.name == other.name && self.environment == other.environment
    }
}
