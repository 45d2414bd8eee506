//! Which files one of an app's paths names.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use regex::Regex;

use crate::scan::Job;
use crate::sources::Home;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// What rotation adds to a name: `.1`, `.2.gz`, `-20270104`, `.2027-01-04_11.zst`.
static ROTATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:[._-][0-9][0-9T._-]*)?(?:\.(?:gz|zst|bz2|xz))?$").expect("a valid pattern"));

/// The files that match, and their rotated copies. A folder stands for the `*.log` in it.
pub fn matches(glob: &str, home: &Home, job: &Job) -> Vec<PathBuf> {
    let path = home.expand(glob.into());
    let (folder, pattern) = split(&path);
    let matcher = match compile(&pattern) {
        Ok(matcher) => matcher,
        Err(error) => {
            job.warn(format_args!("not a valid glob: {}", error.kind()), &path);
            return Vec::new();
        }
    };
    let is_wanted = |found: &Path| {
        let name = found.strip_prefix(&folder).unwrap_or(found).to_string_lossy();
        let is_original = |end| matcher.is_match(&name[..end]) && is_rotation(&name[end..]);
        matcher.is_match(&*name) || name.rmatch_indices(['.', '-', '_']).any(|(end, _)| is_original(end))
    };
    let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
    let mut paths = Vec::new();
    for step in ignore::WalkBuilder::new(&folder).standard_filters(false).max_depth(depth).build() {
        match step {
            Ok(entry) if entry.depth() == 0 || !is_wanted(entry.path()) || entry.path().is_dir() => {}
            Ok(entry) if entry.path_is_symlink() && entry.path() != path && !leads_to_log(entry.path(), &folder) => {
                job.warn("not read: a link that leads away from the logs", entry.path());
            }
            Ok(entry) => paths.push(entry.into_path()),
            Err(error) => error.io_error().into_iter().for_each(|error| job.warn_io(&error.kind().into(), &folder)),
        }
        if job.is_cancelled() {
            break;
        }
    }
    paths.sort_unstable();
    paths
}

pub fn check_glob(glob: &str, home: &Home) -> Result<(), globset::Error> {
    compile(&split(&home.expand(glob.into())).1).map(drop)
}

pub fn is_rotated(path: &Path) -> bool {
    ROTATION.find(&path.to_string_lossy()).is_some_and(|suffix| !suffix.is_empty())
}

fn compile(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher())
}

/// The deepest folder that is named outright, and the glob below it. A name that exists is never a glob.
fn split(path: &Path) -> (PathBuf, String) {
    if path.is_dir() {
        return (path.to_owned(), "*.log".to_owned());
    }
    let is_named = |folder: &&Path| folder.is_dir() || !folder.to_string_lossy().contains(WILDCARDS);
    let folder = path.ancestors().skip(1).find(is_named).unwrap_or(path);
    let below: Vec<_> = path.strip_prefix(folder).unwrap_or(path).iter().map(|name| name.to_string_lossy()).collect();
    let pattern = below.join("/");
    (folder.to_owned(), if path.exists() { globset::escape(&pattern) } else { pattern })
}

fn is_rotation(suffix: &str) -> bool {
    ROTATION.find(suffix).is_some_and(|found| found.start() == 0)
}

/// Whoever can write to a log folder must not get any other file read by linking to it.
fn leads_to_log(link: &Path, folder: &Path) -> bool {
    let Ok(target) = link.canonicalize() else { return true };
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    ROTATION.replace(&name, "").ends_with(".log") || folder.canonicalize().is_ok_and(|it| target.starts_with(it))
}
