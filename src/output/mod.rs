//! Turning replies into bytes. Nothing here knows a source.

pub mod entry;
pub mod html;
pub mod json;
pub mod markdown;
pub mod text;
pub mod wrap;

use crate::scan::Job;
use crate::scrub::Scrub;

const CAUSES_SHOWN: usize = 5;
const PATHS_SHOWN: usize = 3;
const WARNING_BYTES: usize = 500;

/// What could not be read: a line for each cause, with a count and a few paths.
pub fn warnings(job: &Job) -> Vec<String> {
    let problems = job.problems();
    let mut lines: Vec<String> = problems
        .iter()
        .take(CAUSES_SHOWN)
        .map(|problem| {
            let times: u64 = problem.places.iter().map(|(_, times)| times).sum();
            let paths: Vec<_> =
                problem.places.iter().take(PATHS_SHOWN).map(|(path, _)| path.to_string_lossy()).collect();
            let files = text::count(problem.places.len() as u64, "file");
            let line = format!("{} ({times} in {files}): {}", problem.cause, paths.join(", "));
            Scrub::default().line(&line, WARNING_BYTES)
        })
        .collect();
    if problems.len() > CAUSES_SHOWN {
        lines.push(format!("and {} more causes, which `aisessions doctor` lists", problems.len() - CAUSES_SHOWN));
    }
    lines
}
