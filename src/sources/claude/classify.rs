//! What the first keys of a Claude Code line tell about it.

use crate::model::Kinds;
use crate::scan::Peek;
use crate::sources::reading::Class;

/// Record types that hold no conversation, or only a copy of it.
pub fn is_noise(record_type: &[u8]) -> bool {
    matches!(
        record_type,
        b"progress"
            | b"file-history-snapshot"
            | b"api-request"
            | b"api-request-blob"
            | b"api-request-shape"
            | b"api-request-route"
            | b"call-started"
            | b"tools-used"
            | b"last-prompt"
            | b"cost-state"
            | b"atis-latch"
            | b"mode"
            | b"permission-mode"
            | b"agent-name"
            | b"agent-color"
            | b"agent-setting"
            | b"tag"
            | b"pr-link"
    )
}

/// In a session with spilled output, a line may stand for text that it does not hold.
pub fn classify(line: &[u8], has_spills: bool) -> Class {
    match class_of(line) {
        Some(Class::Holds(Kinds::TOOL_OUTPUT)) if has_spills && is_spilled(line) => Class::Elsewhere,
        Some(Class::Holds(kinds)) if has_spills && kinds.meets(Kinds::TOOL_OUTPUT) && is_spilled(line) => {
            Class::Unknown
        }
        class => class.unwrap_or(Class::Unknown),
    }
}

fn is_spilled(line: &[u8]) -> bool {
    memchr::memmem::find(line, b"persisted-output").is_some()
}

fn class_of(line: &[u8]) -> Option<Class> {
    let mut peek = Peek::object(line)?;
    peek.skip_usual(["parentUuid", "isSidechain", "promptId", "agentId"])?;
    loop {
        match peek.key()? {
            b"type" => match peek.string()? {
                b"user" | b"attachment" => {}
                b"assistant" => return Some(model_output()),
                b"system" | b"queue-operation" => return Some(Class::Holds(Kinds::USER | Kinds::TOOL_OUTPUT)),
                b"custom-title" | b"ai-title" | b"summary" | b"relocated" => return Some(Class::Structure),
                other => return is_noise(other).then_some(Class::Noise),
            },
            b"message" => return message(peek),
            b"attachment" => {
                peek.enter(b'{')?;
                let is_queued = peek.find("type")?.string()? == b"queued_command";
                return Some(if is_queued { Class::Holds(Kinds::USER | Kinds::TOOL_OUTPUT) } else { Class::Noise });
            }
            _ => peek.skip_scalar()?,
        }
    }
}

fn message(mut peek: Peek) -> Option<Class> {
    peek.enter(b'{')?;
    match peek.key()? {
        // Only a model's response has these.
        b"model" | b"id" => return Some(model_output()),
        b"role" if peek.string()? == b"user" => {}
        _ => return None,
    }
    let mut opens_with_result = || {
        peek.find("content")?.enter(b'[')?;
        peek.enter(b'{')?;
        let key = peek.key()?;
        Some(key == b"tool_use_id" || (key == b"type" && peek.string()? == b"tool_result"))
    };
    Some(Class::Holds(match opens_with_result() {
        Some(true) => Kinds::TOOL_OUTPUT,
        // A compaction summary and a background agent's report are user records too.
        _ => Kinds::USER | Kinds::ASSISTANT | Kinds::TOOL_OUTPUT,
    }))
}

fn model_output() -> Class {
    Class::Holds(Kinds::ASSISTANT | Kinds::THINKING | Kinds::TOOL_INPUT | Kinds::USAGE)
}
