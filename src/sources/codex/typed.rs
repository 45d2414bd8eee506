//! Telling what the user typed from what Codex writes in the user's name.

use std::borrow::Cow;

use crate::scan::Json;
use crate::sources::content;

const INJECTED: [&str; 14] = [
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<environment_context>",
    "<subagent_notification>",
    "<user_action>",
    "<image name=",
    "<image>",
    "</image>",
    "<turn_aborted>",
    "<skill>",
    "<recommended_plugins>",
    "<codex_internal_context",
    "<heartbeat>",
    "<permissions instructions>",
];

/// The typed part of a string or a list of blocks.
pub fn prompt(blocks: Json<'_>) -> Cow<'_, str> {
    let is_typed = |text: &&str| !INJECTED.iter().any(|opening| text.trim_start().starts_with(opening));
    content::join(blocks.one_or_many().map(content::block_text).filter(is_typed).map(after_editor_context))
}

pub fn reply(text: &str) -> Cow<'_, str> {
    content::without(text, "<oai-mem-citation>", "</oai-mem-citation>")
}

/// A compaction summary without the instructions to the model before it.
pub fn summary(text: &str) -> &str {
    match text.split_once('\n') {
        Some((first, rest)) if first.starts_with("Another language model started") => rest,
        _ => text,
    }
}

fn after_editor_context(text: &str) -> &str {
    content::after(text, "## My request for Codex:").map_or(text, str::trim)
}
