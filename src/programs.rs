//! Finding the agents' own programs.

use std::path::PathBuf;

/// npm installs a `.cmd` on Windows, which the system doesn't look for by itself.
const PROGRAM_ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };

/// Only absolute folders count: in the project, a relative one would find the project's own files.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).filter(|it| it.is_absolute()).collect();
    let named = |folder: PathBuf| PROGRAM_ENDINGS.iter().map(move |ending| folder.join(format!("{name}{ending}")));
    folders.into_iter().flat_map(named).find(|path| path.is_file())
}
