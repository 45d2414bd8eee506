//! The upload token, kept in `~/.aisessions/config.json` as `{"token": "…"}`.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use crate::sources::Home;
use crate::{config_file, scan, settings};

/// It has no `Display` or `Debug`, so it cannot be printed by mistake.
pub struct Token(String);

impl Token {
    pub fn parse(pasted: &str) -> Result<Token> {
        let token =
            pasted.trim_start_matches('\u{FEFF}').trim().trim_matches(['"', '\'']).trim_start_matches("Bearer ");
        let is_part =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_=-".contains(c));
        ensure!(
            token.split('.').count() == 3 && token.split('.').all(is_part),
            "that is not a token, which is three runs of letters and digits with dots between them"
        );
        Ok(Token(token.to_owned()))
    }

    /// `None` before the first login.
    pub fn load(home: &Home) -> Result<Option<Token>> {
        let saved = || {
            let config = config(home)?;
            config.get("token").and_then(Value::as_str).filter(|it| !it.is_empty()).map(Token::parse).transpose()
        };
        saved().with_context(|| format!("{} cannot be used. `aisessions login` replaces it", path(home).display()))
    }

    /// Other keys in the file stay. Gives the file's path.
    pub fn save(&self, home: &Home) -> Result<PathBuf> {
        let (path, mut config) = (path(home), config(home).unwrap_or_default());
        config.insert("token".to_owned(), self.0.as_str().into());
        let write = || {
            // A file keeps its mode when it is replaced.
            #[cfg(unix)]
            if path.is_file() {
                std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            }
            config_file::write_atomically(&path, format!("{:#}\n", Value::Object(config)).as_bytes())
        };
        write().with_context(|| format!("{} cannot be written", path.display()))?;
        Ok(path)
    }

    pub(super) fn secret(&self) -> &str {
        &self.0
    }
}

fn path(home: &Home) -> PathBuf {
    settings::folder(home).join("config.json")
}

fn config(home: &Home) -> Result<Map<String, Value>> {
    match scan::read_text(&path(home)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Map::new()),
        // The parser's own message may quote the token.
        text => serde_json::from_str(&text?).ok().context("it is not a JSON object"),
    }
}
