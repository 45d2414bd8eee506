//! Taking a tool's output and exit status out of the wrappers that Codex puts around them.

use std::borrow::Cow;

use crate::scan::{Json, json};
use crate::sources::content;

const HEADERS: [&str; 9] = [
    "Chunk ID: ",
    "Wall time",
    "Duration: ",
    "Process ",
    "Exit code: ",
    "Original token count: ",
    "Total output lines: ",
    "Script ",
    "Command: ",
];
/// Codex has no error flag. It reports a call that it could not run in these words.
pub const FAILURES: [&str; 5] = [
    "apply_patch verification failed",
    "failed to parse function",
    "unsupported call",
    "exec command rejected",
    "aborted",
];

pub struct Output<'a> {
    pub text: Cow<'a, str>,
    pub failed: bool,
}

pub fn unwrap(recorded: &str) -> Output<'_> {
    let nested = || json::parse(recorded.as_bytes(), nested_json).flatten();
    recorded.starts_with('{').then(nested).flatten().or_else(|| headed(recorded)).unwrap_or_else(|| Output {
        text: recorded.into(),
        failed: FAILURES.iter().any(|opening| recorded.starts_with(opening)),
    })
}

pub fn exit_failed(status: Json) -> bool {
    status.int().is_some_and(|code| code != 0)
}

fn nested_json(wrapper: Json) -> Option<Output<'static>> {
    let status = wrapper.get("metadata").get("exit_code").or(wrapper.get("exit_code"));
    let text = if wrapper.get("output").exists() && (status.exists() || wrapper.get("chunk_id").exists()) {
        wrapper.get("output").str().to_owned()
    } else if wrapper.get("content").is_array() {
        content::text(wrapper.get("content")).into_owned()
    } else if wrapper.entries().next().is_none() {
        String::new()
    } else {
        return None;
    };
    Some(Output { text: text.into(), failed: exit_failed(status) || wrapper.get("isError").is_true() })
}

fn headed(recorded: &str) -> Option<Output<'_>> {
    let (mut rest, mut failed) = (recorded, false);
    loop {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        if line == "Output:" {
            return Some(Output { text: after.into(), failed });
        }
        HEADERS.iter().find(|header| line.starts_with(**header))?;
        let status = line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code "));
        failed |= status.is_some_and(|code| code != "0") || line == "Script failed";
        rest = after;
    }
}
