//! A home folder, and the variables with which agents move their data out of it.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Home {
    pub folder: PathBuf,
    /// Only the user's own home follows the environment; one named on purpose stands alone.
    pub follows_environment: bool,
}

impl Home {
    pub fn of_user() -> anyhow::Result<Home> {
        let folder = std::env::home_dir().ok_or_else(|| anyhow::anyhow!("no home folder: set HOME or pass --home"))?;
        Ok(Home { folder, follows_environment: true })
    }

    pub fn at(folder: PathBuf) -> Home {
        Home { folder, follows_environment: false }
    }

    /// An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.follows_environment.then(|| std::env::var_os(name))??;
        (!value.is_empty()).then(|| self.expand(value.into()))
    }

    /// The folder that `variable` names, or else `default` in this home.
    pub fn locate(&self, variable: &str, default: &str) -> PathBuf {
        self.variable(variable).unwrap_or_else(|| self.folder.join(default))
    }

    /// Replaces a leading `~`.
    pub fn expand(&self, path: PathBuf) -> PathBuf {
        path.strip_prefix("~").map(|rest| self.folder.join(rest)).unwrap_or(path)
    }
}
