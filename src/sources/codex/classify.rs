//! What the first keys of a Codex line tell about it.

use crate::model::Kinds;
use crate::scan::Peek;
use crate::sources::reading::Class;

/// Where a thread's prompts are taken from. Most threads record each twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompts {
    Undecided,
    /// Events hold only what was typed, so they are the better copy.
    Events,
    Items,
}

/// Record types that hold no conversation, or only a copy of it.
pub fn is_noise(record_type: &[u8]) -> bool {
    matches!(
        record_type,
        b"session_meta"
            | b"world_state"
            | b"token_usage_record"
            | b"inter_agent_communication"
            | b"inter_agent_communication_metadata"
            | b"dynamic_tools_updated"
            | b"security_risk_score"
            | b"realtime_item"
            | b"id_allocation"
            | b"additional_tools"
            | b"tool_search_output"
            | b"image_generation_call"
            | b"compaction"
            | b"context_compaction"
            | b"configuration_update"
            | b"ghost_snapshot"
    )
}

/// Events, and items of `item_completed`, that only show what other records hold.
pub fn is_copy(event_type: &str) -> bool {
    const KNOWN: &str = "agent_message agent_reasoning agent_reasoning_raw_content context_compacted task_started \
        task_complete turn_aborted thread_settings_applied raw_response_completed entered_review_mode exited_review_mode \
        view_image_tool_call error AgentMessage Reasoning CommandExecution FileChange McpToolCall CollabAgentToolCall \
        SubAgentActivity ContextCompaction EnteredReviewMode ExitedReviewMode Plan WebSearch ImageView";
    event_type.ends_with("_begin") || event_type.ends_with("_end") || KNOWN.split(' ').any(|known| known == event_type)
}

pub fn classify(line: &[u8], prompts: Prompts) -> Option<Class> {
    let mut peek = Peek::object(line)?;
    let record_type = peek.skip_usual(["timestamp", "ordinal"])?.find("type")?.string()?;
    match record_type {
        b"response_item" | b"event_msg" => {
            peek.find("payload")?.enter(b'{')?;
            let payload_type = peek.find("type")?.string()?;
            if record_type == b"event_msg" { event(payload_type, peek) } else { item(payload_type, peek, prompts) }
        }
        b"turn_context" => Some(Class::Holds(Kinds::USAGE)),
        b"compacted" => Some(Class::Holds(Kinds::ASSISTANT)),
        // The oldest files have items with no envelope.
        other => item(other, peek, prompts),
    }
}

fn item(item_type: &[u8], mut peek: Peek, prompts: Prompts) -> Option<Class> {
    Some(Class::Holds(match item_type {
        b"message" => match peek.find("role")?.string()? {
            b"assistant" => Kinds::ASSISTANT,
            b"user" if prompts == Prompts::Events && !may_be_shell_escape(peek)? => return Some(Class::Noise),
            b"user" => Kinds::USER | Kinds::TOOL_OUTPUT,
            _ => return Some(Class::Noise),
        },
        b"reasoning" if is_only_encrypted(peek).is_some() => return Some(Class::Noise),
        b"reasoning" => Kinds::THINKING,
        b"function_call" | b"custom_tool_call" | b"local_shell_call" | b"web_search_call" | b"tool_search_call" => {
            Kinds::TOOL_INPUT
        }
        b"function_call_output" | b"custom_tool_call_output" => Kinds::TOOL_OUTPUT,
        b"agent_message" => Kinds::USER | Kinds::TOOL_OUTPUT,
        other => return is_noise(other).then_some(Class::Noise),
    }))
}

fn event(event_type: &[u8], mut peek: Peek) -> Option<Class> {
    Some(match event_type {
        b"user_message" => Class::Holds(Kinds::USER),
        b"token_count" => Class::Holds(Kinds::USAGE),
        b"task_started" | b"thread_rolled_back" | b"thread_name_updated" => Class::Structure,
        b"item_completed" => {
            peek.find("item")?.enter(b'{')?;
            match peek.find("type")?.string()? {
                b"UserMessage" => Class::Holds(Kinds::USER),
                b"CommandExecution" | b"FileChange" | b"McpToolCall" if is_scripted(peek)? => {
                    Class::Holds(Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT)
                }
                _ => Class::Noise,
            }
        }
        _ => Class::Noise,
    })
}

fn is_scripted(mut item: Peek) -> Option<bool> {
    Some(item.find("id")?.string()?.starts_with(b"exec-"))
}

fn may_be_shell_escape(mut message: Peek) -> Option<bool> {
    message.find("content")?.enter(b'[')?;
    message.enter(b'{')?;
    if message.find("type")?.string()? != b"input_text" {
        return Some(false);
    }
    let text = message.find("text")?.rest();
    Some(text.starts_with(b"\"<user_shell_command") || text.starts_with(b"\"\\u003"))
}

fn is_only_encrypted(mut reasoning: Peek) -> Option<()> {
    reasoning.find("summary")?.enter(b'[')?;
    reasoning.enter(b']')?;
    (reasoning.key()? == b"content" && reasoning.rest().starts_with(b"null")).then_some(())
}
