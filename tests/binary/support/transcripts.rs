//! Builders that write records as the agents do, key order included, since the fast path depends on it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Home;

/// Noon on a day of March 2026, plus some seconds.
pub fn time(day: u32, seconds: usize) -> String {
    format!("2026-03-{day:02}T{:02}:{:02}:{:02}.000Z", 12 + seconds / 3600, seconds / 60 % 60, seconds % 60)
}

#[derive(Clone)]
pub struct Claude {
    pub id: String,
    pub lines: Vec<String>,
    project: String,
    day: u32,
    parent: Option<String>,
}

#[derive(Clone)]
pub struct Codex {
    pub id: String,
    pub lines: Vec<String>,
    day: u32,
}

impl Claude {
    pub fn new(id: &str, project: &str) -> Claude {
        Claude { id: id.to_owned(), lines: Vec::new(), project: project.to_owned(), day: 1, parent: None }
    }

    /// Later records are on this day.
    pub fn on(self, day: u32) -> Claude {
        Claude { day, ..self }
    }

    /// A fork: the same records under another id.
    pub fn copied_as(&self, id: &str) -> Claude {
        Claude { id: id.to_owned(), ..self.clone() }
    }

    pub fn user(self, text: &str) -> Claude {
        self.record(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    pub fn reply(self, text: &str) -> Claude {
        self.block(json!({"type": "text", "text": text}))
    }

    pub fn thinking(self, text: &str) -> Claude {
        self.block(json!({"type": "thinking", "thinking": text, "signature": "c2ln"}))
    }

    pub fn call(self, name: &str, input: Value, output: &str) -> Claude {
        self.call_ending(name, input, output, false)
    }

    pub fn failed_call(self, name: &str, input: Value, output: &str) -> Claude {
        self.call_ending(name, input, output, true)
    }

    /// One block of a response, which used 10, 20, 30 and 40 tokens.
    pub fn block(self, block: Value) -> Claude {
        let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 30, "output_tokens": 40});
        let id = format!("msg_{}_{}", self.id, self.lines.len());
        let message =
            json!({"id": id, "role": "assistant", "model": "claude-opus", "content": [block], "usage": usage});
        self.record(json!({"message": message, "type": "assistant"}))
    }

    /// A record in the chain, with these fields in it.
    pub fn record(mut self, fields: Value) -> Claude {
        let uuid = format!("{}-{}", self.id, self.lines.len());
        let mut record = json!({"parentUuid": self.parent.replace(uuid.clone()), "isSidechain": false});
        let common = json!({"uuid": uuid, "timestamp": time(self.day, self.lines.len()), "cwd": self.project, "sessionId": self.id});
        for (key, value) in fields.as_object().unwrap().iter().chain(common.as_object().unwrap()) {
            record[key] = fields.get(key).unwrap_or(value).clone();
        }
        self.line(record)
    }

    pub fn line(mut self, line: impl ToString) -> Claude {
        self.lines.push(line.to_string());
        self
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    pub fn save(&self, home: &Home) -> PathBuf {
        let folder = self.project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        home.write(format!(".claude/projects/{folder}/{}.jsonl", self.id), self.text())
    }

    fn call_ending(self, name: &str, input: Value, output: &str, failed: bool) -> Claude {
        let id = format!("toolu_{}_{}", self.id, self.lines.len());
        let result = json!({"tool_use_id": id, "type": "tool_result", "content": output, "is_error": failed});
        self.block(json!({"type": "tool_use", "id": id, "name": name, "input": input}))
            .record(json!({"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": output}))
    }
}

impl Codex {
    /// `meta` adds to the header.
    pub fn new(id: &str, project: &str, day: u32, meta: Value) -> Codex {
        let mut header = json!({"id": id, "timestamp": time(day, 0), "cwd": project, "source": "cli"});
        header.as_object_mut().unwrap().extend(meta.as_object().unwrap().clone());
        Codex { id: id.to_owned(), lines: Vec::new(), day }.record("session_meta", header)
    }

    pub fn user(self, text: &str) -> Codex {
        self.message("user", text).record("event_msg", json!({"type": "user_message", "message": text}))
    }

    pub fn reply(self, text: &str) -> Codex {
        self.record("event_msg", json!({"type": "agent_message", "message": text})).message("assistant", text)
    }

    pub fn message(self, role: &str, text: &str) -> Codex {
        let content = json!([{"type": if role == "assistant" { "output_text" } else { "input_text" }, "text": text}]);
        self.record("response_item", json!({"type": "message", "role": role, "content": content}))
    }

    pub fn call(self, name: &str, arguments: Value, output: &str) -> Codex {
        let id = format!("call_{}_{}", self.id, self.lines.len());
        self.record(
            "response_item",
            json!({"type": "function_call", "name": name, "arguments": arguments.to_string(), "call_id": id}),
        )
        .record("response_item", json!({"type": "function_call_output", "call_id": id, "output": output}))
    }

    pub fn record(mut self, record_type: &str, payload: Value) -> Codex {
        self.lines.push(
            json!({"timestamp": time(self.day, self.lines.len()), "type": record_type, "payload": payload}).to_string(),
        );
        self
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    pub fn file_name(&self) -> String {
        format!("rollout-2026-03-{:02}T12-00-00-{}.jsonl", self.day, self.id)
    }

    pub fn save(&self, home: &Home) -> PathBuf {
        home.write(format!(".codex/sessions/2026/03/{:02}/{}", self.day, self.file_name()), self.text())
    }
}
