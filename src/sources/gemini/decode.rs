//! What a Gemini message means.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::{Chat, project};
use crate::model::{Body, Identity, Kind, Origin, Time, Usage, fingerprint};
use crate::scan::Ballast::{self, All, Under};
use crate::scan::{self, Json, json};
use crate::sources::reading::Reading;
use crate::sources::{calls, content};

const INJECTED: [&str; 5] =
    ["[Function Response:", "<session_context>", "<loaded_context>", "<hook_context>", "[System: "];
const CANNED_REPLIES: [&str; 2] =
    ["Got it. Thanks for the additional context!", "[The previous response was interrupted before it completed.]"];
const SHELL_ESCAPE: &str = "I ran the following shell command:";
/// A custom command's message follows its entry in `logs.json` within this many milliseconds.
const COMMAND_DELAY: i64 = 2000;

const PART: Ballast = Under(&[("inlineData", Under(&[("data", All)]))]);
const CALL: Ballast = Under(&[("resultDisplay", All), ("result", PART)]);
const CALL_AND_RESULT: Ballast = Under(&[("resultDisplay", All), ("result", All)]);

pub struct Decoder<'a> {
    id: &'a str,
    chat: &'a Chat,
    /// What was typed in this session, and when.
    typed_log: OnceCell<Vec<(Time, String)>>,
}

/// What this read has no use for in a message.
pub fn ballast(reading: &Reading) -> &'static Ballast {
    reading.want.leaving_out(if reading.wants(Kind::ToolOutput) {
        &Under(&[("content", PART), ("toolCalls", CALL)])
    } else {
        &Under(&[("content", PART), ("toolCalls", CALL_AND_RESULT)])
    })
}

impl<'a> Decoder<'a> {
    pub fn new(id: &'a str, chat: &'a Chat) -> Decoder<'a> {
        Decoder { id, chat, typed_log: OnceCell::new() }
    }

    pub fn decode(&mut self, message: Json, reading: &mut Reading) {
        reading.time = message.get("timestamp").time();
        reading.facts.created = reading.facts.created.or(reading.time);
        // An imported session keeps the ids and times of the messages it copies.
        let key = fingerprint((message.get("id").text().unwrap_or(self.id), reading.time));
        reading.identity = Identity { key: Some(key), origin: Origin::Unknown };
        match message.get("type").str() {
            "user" => self.user(message, reading),
            "gemini" | "model" => self.model(message, key, reading),
            "info" | "warning" | "error" => {}
            other => reading.sink.unknown(other),
        }
    }

    fn user(&self, message: Json, reading: &mut Reading) {
        let parts = message.get("displayContent").or(message.get("content"));
        if parts.items().next().is_some_and(|part| part.get("functionResponse").exists()) {
            return;
        }
        let is_typed = |text: &&str| !INJECTED.iter().any(|opening| text.trim_start().starts_with(opening));
        let joined = content::join(parts.one_or_many().map(part_text).filter(is_typed));
        let text = joined.split("\n--- Content from referenced files ---").next().unwrap_or_default();
        if let Some(escape) = text.strip_prefix(SHELL_ESCAPE) {
            let mut fenced = escape.split("```").skip(1).step_by(2);
            let command = fenced.next().unwrap_or_default();
            reading.emit(Body::Command(&format!("!{}", command.strip_prefix("sh").unwrap_or(command).trim())));
            reading.emit(Body::Output { call_id: "", text: fenced.next().unwrap_or_default().trim(), failed: false });
        } else if text.trim_start().starts_with("<state_snapshot>") {
            reading.emit(Body::Summary(content::tagged(text, "state_snapshot").unwrap_or(text).trim()));
        } else if text.starts_with("User steering update:") {
            let typed = content::tagged(text, "user_input").or(text.split_once(':').map(|(_, typed)| typed));
            reading.emit(Body::Prompt(typed.unwrap_or(text).trim()));
        } else {
            let is_old = parts.text().is_some() && !text.is_empty();
            let command = reading.time.filter(|_| is_old).and_then(|time| self.command_typed_before(time));
            reading.emit(Body::Prompt(command.unwrap_or(text.trim_end())));
        }
    }

    fn model(&self, message: Json, key: u64, reading: &mut Reading) {
        reading.set_model(message.get("model").str());
        let thoughts =
            message.get("thoughts").items().flat_map(|it| [it.get("subject").str(), it.get("description").str()]);
        reading.emit(Body::Thinking(&content::join(thoughts)));
        let parts = message.get("content").one_or_many().filter(|part| !part.get("thought").is_true());
        let reply = content::join(parts.map(part_text));
        reading.emit(Body::Reply(if CANNED_REPLIES.contains(&&*reply) { "" } else { &reply }));
        for call in message.get("toolCalls").items() {
            let (id, arguments) = (call.get("id").str(), call.get("args"));
            if let (None, Some(hash)) = (&reading.facts.project, &reading.facts.project_hash) {
                reading.facts.project = project::project_in(arguments, hash);
            }
            reading.emit(Body::Call(&calls::call(id, call.get("name").str(), arguments)));
            self.result(call, reading);
        }
        let count = |name| message.get("tokens").get(name).count();
        let input = count("input").saturating_sub(count("cached")).saturating_add(count("tool"));
        let output = count("output").saturating_add(count("thoughts"));
        reading.usage(Usage { input, cache_read: count("cached"), cache_write: 0, output }, key);
    }

    fn result(&self, call: Json, reading: &mut Reading) {
        let (call_id, status) = (call.get("id").str(), call.get("status").str());
        if !call.get("result").exists() && status != "error" {
            return reading.skip();
        }
        // After a patch, each of several parallel calls holds the responses to all of them.
        let responses = call.get("result").one_or_many().map(|part| part.get("functionResponse"));
        let own = responses.clone().find(|it| it.get("id").str() == call_id).or(responses.clone().next());
        let response = own.unwrap_or_default().get("response");
        let recorded = match response.get("output").or(response.get("error")).or(response.get("content")) {
            text if text.exists() => content::text(text),
            _ => content::join(call.get("result").one_or_many().map(part_text)),
        };
        let spilled = content::after(&recorded, "For full output see: ")
            .and_then(|rest| content::spilled(&self.chat.spill_folder, rest.lines().next()?, reading));
        let recorded = spilled.map_or(recorded, Cow::from);
        let (text, exit_failed) = unwrap_output(&recorded);
        reading.emit(Body::Output { call_id, text, failed: exit_failed || status == "error" });
    }

    /// Old versions store a custom command's expansion, and the command itself only in `logs.json`.
    fn command_typed_before(&self, time: Time) -> Option<&str> {
        let log = self.typed_log.get_or_init(|| {
            let text = scan::read_text(&self.chat.typed_log()).unwrap_or_default();
            let entries_in = |log: Json| {
                let own = log.items().filter(|entry| entry.get("sessionId").str() == self.id);
                own.filter_map(|entry| entry.get("timestamp").time().zip(entry.get("message").owned())).collect()
            };
            json::parse(text.as_bytes(), entries_in).unwrap_or_default()
        });
        let (typed_at, text) = log.iter().rfind(|(typed_at, _)| *typed_at <= time)?;
        (text.starts_with('/') && time <= typed_at.plus(COMMAND_DELAY)).then_some(text)
    }
}

fn part_text(part: Json<'_>) -> &str {
    if part.get("inlineData").exists() { content::IMAGE } else { part.get("text").or(part).str() }
}

/// The output without Gemini's wrapping, and whether it reports a failed command.
fn unwrap_output(recorded: &str) -> (&str, bool) {
    let is_wrapped = recorded.starts_with("<untrusted_context>");
    let text = is_wrapped.then(|| content::tagged(recorded, "untrusted_context")).flatten().map_or(recorded, str::trim);
    // Old versions put the command and its folder first.
    let old_form = || text.strip_prefix("Command: ")?.split_once("\nOutput: ").map(|(_, output)| output);
    let Some(mut output) = text.strip_prefix("Output: ").or_else(old_form) else { return (text, false) };
    let mut failed = false;
    while let Some((before, last)) = output.rsplit_once('\n') {
        match last.split_once(": ") {
            Some(("Exit Code", code)) => failed = code != "0" && code != "(none)",
            Some(("Process Group PGID" | "Background PIDs" | "Signal", _) | ("Error", "(none)")) => {}
            _ => break,
        }
        output = before;
    }
    (output, failed)
}
