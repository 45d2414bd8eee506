//! Finding the agents' programs, and this one.

use std::fs::Metadata;
use std::path::PathBuf;

/// npm installs a `.cmd` on Windows, which the system doesn't look for by itself.
const PROGRAM_ENDINGS: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };

/// Only absolute folders count: in the project, a relative one would find the project's own files.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH")?).filter(|it| it.is_absolute()).collect();
    let named = |folder: PathBuf| PROGRAM_ENDINGS.iter().map(move |ending| folder.join(format!("{name}{ending}")));
    folders.into_iter().flat_map(named).find(|path| path.metadata().is_ok_and(|it| can_run(&it)))
}

/// This program, by the path that is most likely to outlive an upgrade: a package manager's link on the `PATH`.
pub fn own_path() -> std::io::Result<PathBuf> {
    let running = std::env::current_exe()?;
    let real = running.canonicalize()?;
    Ok(on_path("aisessions").filter(|path| path.canonicalize().is_ok_and(|it| it == real)).unwrap_or(running))
}

fn can_run(file: &Metadata) -> bool {
    #[cfg(unix)]
    return file.is_file() && std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    file.is_file()
}
