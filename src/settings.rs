//! The optional `~/.aisessions/settings.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::logs::App;
use crate::record::proxy::Rule;
use crate::scan;
use crate::sources::{self, Home};

/// A misspelt key is an error, since it may have been meant to hide something.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Globs of the projects that are never shown.
    pub exclude: Vec<String>,
    #[serde(rename = "home")]
    pub homes: Vec<ExtraHome>,
    /// Further data folders, by the name of their source.
    pub roots: BTreeMap<String, Vec<PathBuf>>,
    /// The MCP calls that the proxy flags or blocks.
    pub deny: Vec<Rule>,
    #[serde(rename = "app")]
    pub apps: Vec<App>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExtraHome {
    pub path: PathBuf,
    /// The machine that this home is a copy of.
    pub host: Option<String>,
}

/// Where everything that aisessions itself stores is kept.
pub fn folder(home: &Home) -> PathBuf {
    home.folder.join(".aisessions")
}

pub fn path(home: &Home) -> PathBuf {
    folder(home).join("settings.toml")
}

impl Settings {
    pub fn load(home: &Home) -> Result<Settings> {
        let path = path(home);
        let settings = match scan::read_text(&path) {
            // A link to a file that has gone is not the same as having no settings.
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(Settings::default()),
            text => text.map_err(Into::into).and_then(|text| Settings::parse(&text)),
        };
        settings.with_context(|| format!("the settings in {} cannot be used", path.display()))
    }

    pub fn parse(text: &str) -> Result<Settings> {
        let settings: Settings = toml_edit::de::from_str(text)?;
        for source in settings.roots.keys() {
            sources::by_name(source).context("in [roots]")?;
        }
        for host in settings.homes.iter().filter_map(|home| home.host.as_deref()) {
            let is_plain = !host.is_empty() && host.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
            ensure!(
                is_plain,
                "the host {host:?} is part of refs, so it may only have letters, digits, `-`, `_` and `.`"
            );
        }
        // In double quotes, TOML reads the `\t` of `C:\temp` as a tab.
        let paths = settings.homes.iter().map(|home| &home.path).chain(settings.roots.values().flatten());
        for text in paths.filter_map(|path| path.to_str()).chain(settings.exclude.iter().map(String::as_str)) {
            ensure!(
                !text.contains(char::is_control),
                "{text:?} has an escape in it. Put a Windows path in single quotes"
            );
        }
        settings.apps.iter().try_for_each(App::check)?;
        Ok(settings)
    }
}
