//! What opencode's messages and parts mean, wherever they are stored.

use std::borrow::Cow;
use std::path::Path;

use memchr::memmem;

use crate::model::{Body, Facts, Identity, Kind, Kinds, Origin, Seq, Time, Usage, fingerprint};
use crate::scan::Ballast::{self, All, Under};
use crate::scan::{Json, Peek, json};
use crate::sources::jsonl::DAMAGED;
use crate::sources::reading::{Class, Reading};
use crate::sources::{calls, content};

/// Room in `seq` for one message's parts, each of which takes two places.
const STRIDE: Seq = 1000;
const ENVELOPE: usize = 60;
const SUBAGENT_PREFIX: &str = "You are a subagent spawned by another session.\n";
const SHELL_ESCAPE: &str = "The following tool was executed by the user";

/// Mostly copies of the output, for display.
const METADATA: Ballast = Under(&[("output", All), ("preview", All), ("diff", All), ("filediff", All), ("files", All)]);
const STATE: Ballast = Under(&[("metadata", METADATA), ("attachments", All)]);
const STATE_AND_OUTPUT: Ballast =
    Under(&[("metadata", METADATA), ("attachments", All), ("output", All), ("content", All)]);

/// Takes a session's messages in order, each followed by its parts.
pub struct Decoder<'a, 'r> {
    pub reading: &'a mut Reading<'r>,
    /// The data folder.
    root: &'a Path,
    /// The first message that was undone.
    reverted: Option<&'a str>,
    total: u64,
    messages: u64,
    parts: u64,
    /// The message before is a `!` escape, whose command this one holds.
    follows_escape: bool,
    escape_seen: bool,
    /// The current message has shown that it is the model's.
    is_in_step: bool,
    /// The typed parts of the current message.
    prompt: Vec<String>,
    damaged: u64,
}

/// What the parts of a version 1 message need to know about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    Compaction,
}

pub fn set_title(facts: &mut Facts, title: Option<String>) {
    let is_placeholder = |title: &str| title.starts_with("New session - ") || title.starts_with("Child session - ");
    facts.title = title.filter(|title| !title.is_empty() && !is_placeholder(title));
}

impl<'a, 'r> Decoder<'a, 'r> {
    /// `total` is the number of messages in the session, which only a read of its ending needs.
    pub fn new(reading: &'a mut Reading<'r>, root: &'a Path, reverted: Option<&'a str>, total: usize) -> Self {
        let (total, prompt) = (total as u64, Vec::new());
        Decoder {
            reading,
            root,
            reverted,
            total,
            messages: 0,
            parts: 0,
            follows_escape: false,
            escape_seen: false,
            is_in_step: false,
            prompt,
            damaged: 0,
        }
    }

    /// Moves to the next message, and says whether to read it.
    pub fn next_message(&mut self, id: &str, time: Time) -> bool {
        self.flush_prompt();
        self.follows_escape = std::mem::take(&mut self.escape_seen);
        (self.messages, self.parts, self.is_in_step) = (self.messages + 1, 0, false);
        let reading = &mut *self.reading;
        reading.start_record(self.messages * STRIDE);
        if self.reverted == Some(id) {
            reading.sink.undo(reading.seq..Seq::MAX);
        }
        reading.time = Some(time);
        // A fork copies messages under new ids and keeps their times.
        let is_copy = reading.facts.created.is_some_and(|created| time < created);
        reading.identity = Identity { key: None, origin: if is_copy { Origin::Copied } else { Origin::Here } };
        // The next message counts too, since this one may announce that it is a `!` escape.
        let is_covered =
            reading.want.span.covers(reading.seq..reading.seq + 2 * STRIDE, self.total.saturating_sub(self.messages));
        let is_read = !reading.is_done() && (reading.in_opening() || is_covered);
        reading.facts.ends_in_gap |= !is_read;
        is_read
    }

    pub fn finish(mut self, path: &Path) {
        self.flush_prompt();
        self.reading.job.warn_times(DAMAGED, path, self.damaged);
    }

    /// Reads a version 1 message, which holds no text.
    pub fn header(&mut self, raw: &[u8]) -> Role {
        let role = json::parse_without(raw, self.reading.want.leaving_out(&Under(&[("summary", All)])), |message| {
            if message.get("role").str() == "user" {
                return Role::User;
            }
            self.reading.set_model(message.get("modelID").str());
            self.usage(message.get("tokens"), output_has_reasoning(message.get("tokens")));
            if message.get("summary").is_true() { Role::Compaction } else { Role::Assistant }
        });
        self.damaged += u64::from(role.is_none());
        role.unwrap_or(Role::Assistant)
    }

    /// Moves to the next part, and says whether to decode it.
    pub fn next_part(&mut self, raw: &[u8]) -> bool {
        self.reading.job.count_read(raw.len());
        self.reading.seq = self.messages * STRIDE + (self.parts * 2).min(STRIDE - 2);
        self.parts += 1;
        let class = match Peek::object(raw).and_then(|mut peek| peek.find("type")?.string()) {
            Some(b"text") if self.is_in_step => Class::Holds(Kinds::ASSISTANT),
            // A prompt is made of all its message's parts, so none of them can be left out.
            Some(b"text" | b"file") => Class::Unknown,
            Some(b"reasoning") => Class::Holds(Kinds::THINKING),
            Some(b"tool") if self.follows_escape || is_spilled(raw) => Class::Unknown,
            Some(b"tool") => Class::Holds(Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT),
            Some(b"step-start") => {
                self.is_in_step = true;
                Class::Noise
            }
            Some(b"step-finish" | b"patch" | b"snapshot") => Class::Noise,
            _ => Class::Unknown,
        };
        self.reading.admits(class, raw, ENVELOPE)
    }

    pub fn part(&mut self, raw: &[u8], role: Role) {
        self.damaged +=
            u64::from(json::parse_without(raw, self.ballast(), |part| self.parsed_part(part, role)).is_none());
    }

    /// Reads a version 2 message, which holds its parts.
    pub fn whole_message(&mut self, message_type: &str, raw: &[u8]) {
        self.reading.job.count_read(raw.len());
        let class = match message_type {
            "assistant" if !is_spilled(raw) => {
                Class::Holds(Kinds::ASSISTANT | Kinds::THINKING | Kinds::TOOL_INPUT | Kinds::TOOL_OUTPUT | Kinds::USAGE)
            }
            "assistant" | "user" | "shell" | "compaction" => Class::Unknown,
            "synthetic" | "system" | "idle" | "skill" | "agent-switched" | "model-switched" | "location-switched" => {
                return;
            }
            other => return self.reading.sink.unknown(other),
        };
        if self.reading.admits(class, raw, ENVELOPE) {
            let parsed = json::parse_without(raw, self.ballast(), |message| self.parsed_message(message_type, message));
            self.damaged += u64::from(parsed.is_none());
        }
    }

    /// What this read has no use for in a part, or in the parts of a version 2 message.
    fn ballast(&self) -> &'static Ballast {
        self.reading.want.leaving_out(if self.reading.wants(Kind::ToolOutput) {
            &Under(&[("url", All), ("state", STATE), ("content", Under(&[("state", STATE)]))])
        } else {
            &Under(&[("url", All), ("state", STATE_AND_OUTPUT), ("content", Under(&[("state", STATE_AND_OUTPUT)]))])
        })
    }

    fn parsed_message(&mut self, message_type: &str, message: Json) {
        match message_type {
            "user" => {
                let images =
                    message.get("files").items().filter(|file| is_image(*file)).map(|_| content::IMAGE.to_owned());
                self.prompt = images.chain([typed(message.get("text").str()).into_owned()]).collect();
            }
            "shell" => {
                let failed = message.get("exit").int().is_some_and(|code| code != 0);
                self.reading.emit(Body::Command(&format!("!{}", message.get("command").str())));
                self.reading.emit(Body::Output {
                    call_id: "",
                    text: message.get("output").get("output").str(),
                    failed,
                });
            }
            "compaction" => self.reading.emit(Body::Summary(message.get("summary").str())),
            _ => {
                self.reading.set_model(message.get("model").get("id").str());
                for (place, part) in (0..).zip(message.get("content").items()) {
                    self.reading.seq = self.messages * STRIDE + (place * 2).min(STRIDE - 2);
                    self.parsed_part(part, Role::Assistant);
                }
            }
        }
        self.usage(message.get("tokens"), false);
    }

    fn parsed_part(&mut self, part: Json, role: Role) {
        let text = part.get("text").str();
        match (part.get("type").str(), role) {
            ("text", _) if part.get("synthetic").is_true() => self.escape_seen |= text.starts_with(SHELL_ESCAPE),
            ("text", _) if part.get("ignored").is_true() => {}
            ("text", Role::User) => self.prompt.push(typed(text).into_owned()),
            ("text", Role::Assistant) => self.reading.emit(Body::Reply(text)),
            ("text", Role::Compaction) => self.reading.emit(Body::Summary(text)),
            ("file", Role::User) if is_image(part) => self.prompt.push(content::IMAGE.to_owned()),
            ("subtask", Role::User) => self.prompt.push(part.get("prompt").str().to_owned()),
            ("reasoning", _) => self.reading.emit(Body::Thinking(text)),
            ("tool", _) => self.tool(part),
            (
                "file" | "subtask" | "step-start" | "step-finish" | "patch" | "snapshot" | "compaction" | "agent"
                | "retry",
                _,
            ) => {}
            (other, _) => self.reading.sink.unknown(other),
        }
    }

    fn tool(&mut self, part: Json) {
        let (state, call_id) = (part.get("state"), part.get("callID").or(part.get("id")).str());
        let call = calls::call(call_id, part.get("tool").or(part.get("name")).str(), state.get("input"));
        if self.follows_escape {
            self.reading.emit(Body::Command(&format!("!{}", call.gist())));
        } else {
            self.reading.emit(Body::Call(&call));
        }
        let (status, metadata, error) = (state.get("status").str(), state.get("metadata"), state.get("error"));
        if !matches!(status, "completed" | "error") {
            return;
        }
        let recorded =
            [content::text(state.get("output").or(state.get("content"))), error.get("message").or(error).str().into()];
        let spilled = metadata.get("outputPath").text();
        let spilled = spilled.and_then(|path| content::spilled(&self.root.join("tool-output"), path, self.reading));
        let text = spilled.map_or_else(|| content::join(recorded), Cow::from);
        let failed = status == "error" || metadata.get("exit").int().is_some_and(|code| code != 0);
        self.reading.emit(Body::Output {
            call_id: if self.follows_escape { "" } else { call_id },
            text: &text,
            failed,
        });
    }

    fn flush_prompt(&mut self) {
        if !self.prompt.is_empty() {
            self.reading.start_record(self.messages * STRIDE);
            self.reading.emit(Body::Prompt(&content::join(self.prompt.drain(..))));
        }
    }

    fn usage(&mut self, tokens: Json, output_has_reasoning: bool) {
        let reasoning = if output_has_reasoning { 0 } else { tokens.get("reasoning").count() };
        let cache = tokens.get("cache");
        let usage = Usage {
            input: tokens.get("input").count(),
            cache_read: cache.get("read").count(),
            cache_write: cache.get("write").count(),
            output: tokens.get("output").count().saturating_add(reasoning),
        };
        self.reading.usage(usage, fingerprint((self.reading.time, usage)));
    }
}

/// Early versions count reasoning as output too. They give no total, or one that leaves no room for it.
fn output_has_reasoning(tokens: Json) -> bool {
    let counts =
        [tokens.get("input"), tokens.get("output"), tokens.get("cache").get("read"), tokens.get("cache").get("write")];
    tokens.get("total").count() <= counts.map(Json::count).into_iter().fold(0, u64::saturating_add)
}

pub fn is_spilled(raw: &[u8]) -> bool {
    // Output is only moved to a file when it is long.
    raw.len() > 8 << 10 && memmem::find(raw, b"\"outputPath\"").is_some()
}

fn is_image(file: Json) -> bool {
    file.get("mime").str().starts_with("image/")
}

/// `opencode run "two words"` stores its prompt in quotes, and a subagent's task has a preamble.
fn typed(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix(SUBAGENT_PREFIX).unwrap_or(text);
    let text = text.split("\n\n[Attachment unavailable after migration").next().unwrap_or(text).trim_matches('\n');
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) if inside.contains(' ') && !inside.replace("\\\"", "").contains('"') => {
            inside.replace("\\\"", "\"").into()
        }
        _ => text.into(),
    }
}
