//! Finding files.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Job;
use crate::model::Time;

const BRANCHES_PER_THREAD: usize = 4;

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub bytes: u64,
    pub modified: Time,
}

impl Entry {
    /// The file's name, or nothing where that is not UTF-8.
    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }
}

/// The regular files that are not empty, at most `depth` levels below `root`, in order of path.
///
/// `wanted` sees the name of each file, and of the file that a link leads to, so that a link cannot pass off
/// another kind of file as a transcript.
pub fn walk(root: &Path, mut depth: usize, job: &Job, wanted: impl Fn(&str) -> bool + Sync) -> Vec<Entry> {
    let (mut entries, mut branches) = (Vec::new(), vec![root.to_owned()]);
    while depth > 0 && !branches.is_empty() {
        // One level at a time, until there are enough branches to share out. The walker's own threads take longer to
        // start than most walks do.
        let levels = if branches.len() < BRANCHES_PER_THREAD * rayon::current_num_threads() { 1 } else { depth };
        let below = |branch: &PathBuf| {
            let (mut files, folders) = list(branch, levels, false, job, &wanted);
            files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
            (files.into_par_iter().with_min_len(128).filter_map(|path| describe(path, job)).collect(), folders)
        };
        let (files, folders): (Vec<Vec<Entry>>, Vec<_>) = branches.par_iter().with_max_len(1).map(below).unzip();
        entries.extend(files.into_iter().flatten());
        (branches, depth) = (folders.into_iter().flatten().collect(), depth - levels);
    }
    // Each branch is in order already, so this only merges them.
    entries.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    entries
}

fn describe(path: PathBuf, job: &Job) -> Option<Entry> {
    let metadata = fs::metadata(&path).inspect_err(|error| job.warn_io(error, &path)).ok()?;
    let modified = metadata.modified().map_or(Time(i64::MAX), Time::from);
    (metadata.len() > 0 && !job.is_cancelled()).then_some(Entry { path, bytes: metadata.len(), modified })
}

/// The wanted files down to `depth`, and the folders at that depth. Following links costs every walk a look at each
/// folder above its root, so that only starts once there is a link.
fn list(
    root: &Path,
    depth: usize,
    follows: bool,
    job: &Job,
    wanted: &dyn Fn(&str) -> bool,
) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let is_wanted = |path: &Path| path.file_name().is_some_and(|name| wanted(&name.to_string_lossy()));
    let (mut files, mut branches) = (Vec::new(), Vec::new());
    let steps =
        ignore::WalkBuilder::new(root).standard_filters(false).follow_links(follows).max_depth(Some(depth)).build();
    for step in steps.take_while(|_| !job.is_cancelled()) {
        match step {
            Ok(entry) if !follows && entry.depth() > 0 && entry.path_is_symlink() => {
                return list(root, depth, true, job, wanted);
            }
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) && is_wanted(entry.path()) => {
                if !entry.path_is_symlink() || fs::canonicalize(entry.path()).is_ok_and(|target| is_wanted(&target)) {
                    files.push(entry.into_path());
                }
            }
            Ok(entry) if entry.depth() == depth && entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                branches.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => report(&error, root, job),
        }
    }
    (files, branches)
}

/// The folders directly inside `root`, in order of name.
pub fn folders(root: &Path, job: &Job) -> Vec<PathBuf> {
    let entries = fs::read_dir(root).inspect_err(|error| job.warn_io(error, root)).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort_unstable();
    folders
}

fn report(error: &ignore::Error, path: &Path, job: &Job) {
    match error {
        ignore::Error::WithPath { path, err } => report(err, path, job),
        ignore::Error::WithDepth { err, .. } => report(err, path, job),
        // The walker's own message repeats the path, which would make each file a cause of its own.
        ignore::Error::Io(error) => job.warn_io(&error.kind().into(), path),
        // What a loop leads to has been seen already.
        ignore::Error::Loop { .. } => {}
        other => job.warn(other, path),
    }
}
