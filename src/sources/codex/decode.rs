//! What Codex's records mean.

use chrono::NaiveDateTime;
use foldhash::HashSet;

use super::classify::{self, Prompts};
use super::{output, typed};
use crate::model::{Body, Call, Effect, Field, Identity, Origin, Seq, Time, Usage, fingerprint};
use crate::scan::Ballast::{self, All, Under};
use crate::scan::{Json, json};
use crate::sources::reading::{Class, Reading};
use crate::sources::{calls, content, jsonl};

const BLOCK: Ballast = Under(&[("image_url", All)]);
const PAYLOAD: Ballast = Under(&[
    ("content", BLOCK),
    ("output", BLOCK),
    ("images", All),
    ("encrypted_content", All),
    ("base_instructions", All),
    ("replacement_history", All),
]);
const RECORD: Ballast = Under(&[("payload", PAYLOAD)]);

pub struct Decoder<'a> {
    thread: &'a str,
    has_header: bool,
    pub in_inherited_file: bool,
    /// Inside the copy of its parent with which a fork may begin.
    copy: Option<ParentCopy>,
    prompts: Prompts,
    /// Prompts seen as items, held until it is clear whether events repeat them.
    held: Vec<(Seq, Option<Time>, String)>,
    /// Where each turn that still stands begins.
    turns: Vec<Seq>,
    /// How the outputs of a script's calls begin. The script usually prints them again.
    scripted_outputs: HashSet<u64>,
    last_total: Usage,
}

/// The start of another rollout, which this one continues.
pub struct HistoryBase {
    pub rollout: String,
    pub bytes: u64,
}

struct ParentCopy {
    ends_at_ordinal: Option<i64>,
    /// Copied lines carry the time of the fork. The turn's id tells when they were really said.
    turn_time: Option<Time>,
}

impl<'a> jsonl::Decoder for Decoder<'a> {
    const ENVELOPE: usize = 150;

    fn ballast(_: &Reading) -> &'static Ballast {
        &RECORD
    }

    fn classifier(&self) -> impl Fn(&[u8]) -> Class + Sync + use<'a> {
        let prompts = self.prompts;
        move |line| classify::classify(line, prompts).unwrap_or(Class::Unknown)
    }

    fn decode(&mut self, record: Json, reading: &mut Reading) {
        let payload = record.get("payload");
        self.leave_copy(record, payload);
        let turn_time = self.copy.as_ref().and_then(|copy| copy.turn_time);
        reading.time = turn_time.or_else(|| record.get("timestamp").time()).or(reading.facts.created);
        let origin = if self.copy.is_some() || self.in_inherited_file { Origin::Copied } else { Origin::Here };
        reading.identity = Identity { key: None, origin };
        // What a subagent was given to read is its parent's conversation, not its own.
        if self.copy.is_some() && reading.facts.parent_id.is_some() {
            return;
        }
        match record.get("type").str() {
            "event_msg" => self.event(payload, reading),
            "response_item" if record.get("metadata").get("compaction_output").is_true() => {}
            "response_item" => self.item(payload, reading),
            "turn_context" => {
                reading.set_model(payload.get("model").str());
                reading.facts.project = reading.facts.project.take().or_else(|| payload.get("cwd").owned());
            }
            "compacted" => reading.emit(Body::Summary(typed::summary(payload.get("message").str()))),
            "" => {}
            _ => self.item(record, reading),
        }
    }

    fn jumped(&mut self) {
        self.copy = None;
    }
}

impl<'a> Decoder<'a> {
    pub fn new(thread: &'a str) -> Decoder<'a> {
        Decoder {
            thread,
            has_header: false,
            in_inherited_file: false,
            copy: None,
            prompts: Prompts::Undecided,
            held: Vec::new(),
            turns: Vec::new(),
            scripted_outputs: HashSet::default(),
            last_total: Usage::default(),
        }
    }

    /// Reads a rollout's first line. `None` if that is no header.
    pub fn header(&mut self, line: &[u8], reading: &mut Reading) -> Option<Option<HistoryBase>> {
        json::parse_without(line, reading.want.leaving_out(&RECORD), |record| {
            let meta = match record.get("type").str() {
                "session_meta" => record.get("payload"),
                "" if record.get("id").exists() => record,
                _ => return None,
            };
            let base = meta.get("history_base");
            if !std::mem::replace(&mut self.has_header, true) {
                note_facts(meta, record, reading);
                let ends_at_ordinal = meta.get("subagent_history_start_ordinal").int();
                let is_copy = meta.get("forked_from_id").exists() && !base.exists();
                self.copy = is_copy.then_some(ParentCopy { ends_at_ordinal, turn_time: None });
            }
            let bytes = base.get("end_byte_offset").count();
            Some(base.get("thread_id").owned().map(|rollout| HistoryBase { rollout, bytes }))
        })?
    }

    /// A thread can end on a prompt that nothing followed.
    pub fn finish(&mut self, reading: &mut Reading) {
        self.take_prompts_from_items(reading);
    }

    fn leave_copy(&mut self, record: Json, payload: Json) {
        let Some(copy) = &mut self.copy else { return };
        let turn = payload.get("turn_id").text().filter(|_| payload.get("type").str() == "task_started");
        copy.turn_time = turn.map_or(copy.turn_time, time_in_uuid);
        let is_past = copy.ends_at_ordinal.zip(record.get("ordinal").int()).is_some_and(|(end, at)| at >= end);
        if is_past || turn.is_some_and(|turn| time_in_uuid(turn).is_some() && turn > self.thread) {
            self.copy = None;
        }
    }

    fn event(&mut self, event: Json, reading: &mut Reading) {
        let item = event.get("item");
        match event.get("type").str() {
            "user_message" => {
                let images = event.get("images").items().chain(event.get("local_images").items());
                let text = typed::prompt(event.get("message"));
                self.prompt_event(&content::join(images.map(|_| content::IMAGE).chain([&*text])), reading);
            }
            "item_completed" if item.get("type").str() == "UserMessage" => {
                self.prompt_event(&typed::prompt(item.get("content")), reading);
            }
            "item_completed" if item.get("id").str().starts_with("exec-") => self.scripted_call(item, reading),
            "token_count" => self.tokens(event.get("info"), reading),
            "thread_rolled_back" => {
                let kept = self.turns.len().saturating_sub(event.get("num_turns").count() as usize);
                if let Some(first) = self.turns.drain(kept..).next() {
                    reading.sink.undo(first..reading.seq);
                }
            }
            "thread_name_updated" => {
                reading.facts.title = event.get("thread_name").owned().or(reading.facts.title.take());
            }
            "item_completed" if classify::is_copy(item.get("type").str()) => {}
            "item_completed" => reading.sink.unknown(&format!("item_completed/{}", item.get("type").str())),
            other if classify::is_copy(other) => {}
            other => reading.sink.unknown(&format!("event_msg/{other}")),
        }
    }

    fn prompt_event(&mut self, text: &str, reading: &mut Reading) {
        if self.prompts != Prompts::Items {
            self.prompts = Prompts::Events;
            self.held.clear();
            self.prompt(text, reading);
        }
    }

    fn prompt(&mut self, text: &str, reading: &mut Reading) {
        self.turns.push(reading.seq);
        reading.emit(Body::Prompt(text));
    }

    /// The model has answered, and no event has repeated the prompt.
    fn take_prompts_from_items(&mut self, reading: &mut Reading) {
        let (seq, time) = (reading.seq, reading.time);
        for (seq, time, text) in std::mem::take(&mut self.held) {
            self.prompts = Prompts::Items;
            reading.start_record(seq);
            reading.time = time;
            self.prompt(&text, reading);
        }
        reading.start_record(seq);
        reading.time = time;
    }

    fn item(&mut self, item: Json, reading: &mut Reading) {
        let (item_type, role) = (item.get("type").str(), item.get("role").str());
        if role == "assistant" || item_type.ends_with("_call") || item.get("summary").items().next().is_some() {
            self.take_prompts_from_items(reading);
        }
        match item_type {
            "message" if role == "assistant" => {
                reading.emit(Body::Reply(&typed::reply(&content::text(item.get("content")))));
            }
            "message" if role == "user" => self.user_item(item.get("content"), reading),
            "message" => {}
            "reasoning" => {
                let thoughts = [item.get("summary"), item.get("content")].map(content::text);
                reading.emit(Body::Thinking(&content::join(thoughts)));
            }
            "function_call" | "custom_tool_call" | "local_shell_call" | "web_search_call" | "tool_search_call" => {
                tool_call(item, reading);
            }
            "function_call_output" | "custom_tool_call_output" => self.tool_output(item, reading),
            "agent_message" => self.agent_message(item, reading),
            other if classify::is_noise(other.as_bytes()) => {}
            other => reading.sink.unknown(other),
        }
    }

    fn user_item(&mut self, blocks: Json, reading: &mut Reading) {
        let first = blocks.one_or_many().next().map(content::block_text).unwrap_or_default();
        if first.starts_with("<user_shell_command>") {
            let command = content::tagged(first, "command").unwrap_or_default().trim();
            reading.emit(Body::Command(&format!("!{command}")));
            let result = output::unwrap(content::tagged(first, "result").unwrap_or_default().trim());
            return reading.emit(Body::Output { call_id: "", text: &result.text, failed: result.failed });
        }
        match (self.prompts, typed::prompt(blocks)) {
            (_, text) if text.is_empty() => {}
            (Prompts::Undecided, text) => self.held.push((reading.seq, reading.time, text.into_owned())),
            (Prompts::Items, text) => self.prompt(&text, reading),
            (Prompts::Events, _) => {}
        }
    }

    /// A message between agents: a subagent's task, or its answer to its parent.
    fn agent_message(&mut self, item: Json, reading: &mut Reading) {
        let text = content::text(item.get("content"));
        let (header, body) = text.split_once("Payload:\n").unwrap_or(("", &text));
        if !header.contains("NEW_TASK") {
            reading.emit(Body::Output { call_id: "", text: body, failed: false });
        } else if body.trim().is_empty() {
            self.prompt(&format!("[encrypted task for {}]", item.get("recipient").str()), reading);
        } else {
            self.prompt(body, reading);
        }
    }

    fn tool_output(&mut self, item: Json, reading: &mut Reading) {
        let recorded = item.get("output");
        let blocks = recorded.get("content").or(recorded).one_or_many().map(content::block_text);
        let mut failed = matches!(recorded.get("success").scalar().as_deref(), Some("false"));
        let mut has_text = false;
        let call_id = item.get("call_id").str();
        for block in blocks.map(output::unwrap) {
            failed |= block.failed;
            if block.text.is_empty() || self.scripted_outputs.remove(&opening_of(&block.text)) {
                reading.skip();
            } else {
                has_text = true;
                reading.emit(Body::Output { call_id, text: &block.text, failed });
            }
        }
        if !has_text {
            reading.emit(Body::Output { call_id, text: "", failed });
        }
    }

    /// In code mode only these items tell which commands a script ran, and how they ended.
    fn scripted_call(&mut self, item: Json, reading: &mut Reading) {
        let id = item.get("id").str();
        let mcp_name = format!("mcp__{}__{}", item.get("server").str(), item.get("tool").str());
        let (call, text) = match item.get("type").str() {
            "CommandExecution" => {
                let fields = vec![Field { name: "cmd", value: calls::command_line(item.get("command")).into() }];
                let call = Call { fields, ..calls::call(id, "exec_command", Json::default()) };
                (call, item.get("aggregated_output").str().into())
            }
            "FileChange" => {
                let paths: Vec<_> = item.get("changes").entries().map(|(path, _)| path).collect();
                let fields = paths.iter().map(|&path| Field { name: "path", value: path.into() }).collect();
                let call =
                    Call { paths, fields, effect: Effect::Change, ..calls::call(id, "apply_patch", Json::default()) };
                (call, content::join([item.get("stdout").str(), item.get("stderr").str()]))
            }
            "McpToolCall" => {
                (calls::call(id, &mcp_name, item.get("arguments")), content::text(item.get("result").get("content")))
            }
            _ => return,
        };
        let failed = output::exit_failed(item.get("exit_code")) || item.get("status").str() == "failed";
        self.scripted_outputs.insert(opening_of(&text));
        reading.emit(Body::Call(&Call { nested: true, ..call }));
        reading.emit(Body::Output { call_id: id, text: &text, failed });
    }

    fn tokens(&mut self, info: Json, reading: &mut Reading) {
        let usage_in = |tokens: Json| {
            let (cache_read, cache_write) =
                (tokens.get("cached_input_tokens").count(), tokens.get("cache_write_input_tokens").count());
            let input = tokens.get("input_tokens").count().saturating_sub(cache_read).saturating_sub(cache_write);
            Usage { input, cache_read, cache_write, output: tokens.get("output_tokens").count() }
        };
        let total = usage_in(info.get("total_token_usage"));
        // The event is also sent when only the rate limits have changed.
        if info.exists() && std::mem::replace(&mut self.last_total, total) != total {
            let last = usage_in(info.get("last_token_usage"));
            reading.usage(last, fingerprint((total, last)));
        }
    }
}

fn note_facts(meta: Json, record: Json, reading: &mut Reading) {
    let (facts, source) = (&mut reading.facts, meta.get("source"));
    let spawn = source.get("subagent").get("thread_spawn");
    facts.project = meta.get("cwd").owned();
    facts.git_branch = meta.get("git").get("branch").owned();
    facts.automated = source.str() == "exec" || meta.get("originator").str() == "codex_exec";
    facts.background = (source.is_object() && !spawn.exists() && !source.get("custom").exists())
        || source.str() == "memory_consolidation";
    facts.parent_id = meta.get("parent_thread_id").or(spawn.get("parent_thread_id")).owned();
    facts.forked_from = meta.get("forked_from_id").owned().filter(|_| facts.parent_id.is_none());
    facts.created = if record.get("payload").exists() {
        meta.get("timestamp").or(record.get("timestamp")).time()
    } else {
        // The oldest header has local time with a `Z` after it.
        meta.get("timestamp").str().trim_end_matches('Z').parse::<NaiveDateTime>().ok().and_then(Time::from_local)
    };
}

fn tool_call(item: Json, reading: &mut Reading) {
    let id = item.get("call_id").or(item.get("id")).str();
    let name = item.get("name").text().unwrap_or(item.get("type").str().trim_end_matches("_call"));
    let qualified = item.get("namespace").text().map(|space| format!("{}__{name}", space.trim_end_matches('_')));
    let name = qualified.as_deref().filter(|name| name.starts_with("mcp__")).unwrap_or(name);
    let arguments = item.get("arguments").or(item.get("input")).or(item.get("action"));
    let is_nested = item.get("arguments").text().is_some() && reading.wants_arguments();
    let mut emit = |arguments: Json| reading.emit(Body::Call(&calls::call(id, name, arguments)));
    if !is_nested || json::parse(arguments.str().as_bytes(), &mut emit).is_none() {
        emit(arguments);
    }
}

/// Long output is cut at different lengths in different records, so copies are known by how they begin.
fn opening_of(text: &str) -> u64 {
    fingerprint(&text.as_bytes()[..text.len().min(2000)])
}

fn time_in_uuid(id: &str) -> Option<Time> {
    let digits = format!("{}{}", id.get(..8)?, id.get(9..13)?);
    i64::from_str_radix(&digits, 16).ok().filter(|_| id.as_bytes().get(14) == Some(&b'7')).map(Time)
}
