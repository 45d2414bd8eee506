//! What Claude Code's records mean.

use foldhash::{HashMap, HashSet};

use super::typed::{self, UserText};
use super::{File, classify};
use crate::model::{Body, Call, Identity, Kind, Origin, Seq, Usage, fingerprint};
use crate::scan::Ballast::{self, All, Under};
use crate::scan::{Json, Pair};
use crate::sources::reading::{Class, Reading};
use crate::sources::{calls, content, jsonl};

const RESULT: Ballast = Under(&[("source", All)]);
const BLOCK: Ballast = Under(&[("source", All), ("signature", All), ("content", RESULT)]);
const BLOCK_AND_INPUT: Ballast = Under(&[("source", All), ("signature", All), ("content", RESULT), ("input", All)]);

pub struct Decoder<'a> {
    id: &'a str,
    file: &'a File,
    /// A record can be written more than once.
    seen: HashSet<u64>,
    /// Where the turn that follows each record starts.
    turn_after: HashMap<u64, Seq>,
    is_chained: bool,
    /// Mid-turn prompts seen in the queue, which an attachment may repeat.
    absorbed: HashSet<u64>,
    pub custom_title: Option<String>,
    pub ai_title: Option<String>,
    /// The id of the last message that each title describes, and the title.
    pub summaries: Vec<(String, String)>,
}

pub fn relocate(record: Json, reading: &mut Reading) {
    if record.get("type").str() == "relocated" {
        reading.facts.project = record.get("relocatedCwd").owned().or(reading.facts.project.take());
    }
}

impl<'a> jsonl::Decoder for Decoder<'a> {
    const ENVELOPE: usize = 450;
    const OPENING: Option<(&'static str, Pair)> =
        Some((r#"{"parentUuid""#, Pair { first: b'{', second: b'U', distance: 8 }));

    fn classifier(&self) -> impl Fn(&[u8]) -> Class + Sync + use<'a> {
        let has_spills = self.file.spill_folder.is_some();
        move |line| classify::classify(line, has_spills)
    }

    fn can_be_skimmed(&self, reading: &Reading) -> bool {
        self.file.spill_folder.is_none() || !reading.wants(Kind::ToolOutput)
    }

    fn ballast(reading: &Reading) -> &'static Ballast {
        if reading.wants_arguments() {
            &Under(&[("message", Under(&[("content", BLOCK)])), ("toolUseResult", All)])
        } else {
            &Under(&[("message", Under(&[("content", BLOCK_AND_INPUT)])), ("toolUseResult", All)])
        }
    }

    fn decode(&mut self, record: Json, reading: &mut Reading) {
        reading.time = record.get("timestamp").time();
        match record.get("type").str() {
            "user" if self.begin(record, reading) => self.user(record, reading),
            "assistant" if self.begin(record, reading) => self.assistant(record, reading),
            "attachment" if record.get("attachment").get("type").str() == "queued_command" => {
                if self.begin(record, reading) {
                    self.queued(record.get("attachment"), reading);
                }
            }
            "system" if record.get("subtype").str() == "local_command" && self.begin(record, reading) => {
                if let UserText::Command(command) = typed::interpret(record.get("content").str()) {
                    self.open_turn(record, reading.seq, reading);
                    reading.emit(Body::Command(&command));
                }
            }
            "queue-operation" => self.queue_operation(record, reading),
            "custom-title" => self.custom_title = record.get("customTitle").owned(),
            "ai-title" => self.ai_title = record.get("aiTitle").owned(),
            "summary" => {
                let leaf = record.get("leafUuid").str().to_owned();
                self.summaries.extend(record.get("summary").owned().map(|title| (leaf, title)));
            }
            "relocated" => relocate(record, reading),
            "user" | "assistant" | "attachment" | "system" => {}
            other if classify::is_noise(other.as_bytes()) => {}
            other => reading.sink.unknown(other),
        }
    }
}

impl<'a> Decoder<'a> {
    pub fn new(id: &'a str, file: &'a File) -> Decoder<'a> {
        Decoder {
            id,
            file,
            seen: HashSet::default(),
            turn_after: HashMap::default(),
            is_chained: false,
            absorbed: HashSet::default(),
            custom_title: None,
            ai_title: None,
            summaries: Vec::new(),
        }
    }

    /// Takes in what every message's record has, and says whether the record is new.
    fn begin(&mut self, record: Json, reading: &mut Reading) -> bool {
        let key = record.get("uuid").text().map(fingerprint);
        let forked_from = record.get("forkedFrom").get("sessionId");
        let origin = match key {
            None => Origin::Here,
            Some(_) if forked_from.exists() => Origin::Copied,
            Some(_) => Origin::Unknown,
        };
        reading.identity = Identity { key, origin };
        self.is_chained |= record.get("parentUuid").exists();
        if reading.in_opening() {
            self.note_facts(record, forked_from, reading);
        }
        key.is_none_or(|key| self.seen.insert(key))
    }

    fn note_facts(&self, record: Json, forked_from: Json, reading: &mut Reading) {
        let facts = &mut reading.facts;
        facts.created = facts.created.or(reading.time);
        facts.project = facts.project.take().or_else(|| record.get("cwd").owned());
        facts.git_branch = record.get("gitBranch").owned().filter(|branch| branch != "HEAD");
        facts.automated =
            record.get("entrypoint").str().starts_with("sdk") || record.get("promptSource").str() == "sdk";
        let other_session = forked_from.or(record.get("sessionId")).owned().filter(|id| id != self.id);
        if self.file.is_subagent {
            facts.parent_id = facts.parent_id.take().or(other_session);
        } else if !record.get("isSidechain").is_true() {
            facts.forked_from = other_session;
        }
    }

    /// Version 2.0.22 writes subagents into their parent's file. Their task and answer are in the parent's own
    /// call and its result, so only their tool use is new.
    fn is_inline_subagent(&self, record: Json) -> bool {
        !self.file.is_subagent && record.get("isSidechain").is_true()
    }

    fn user(&mut self, record: Json, reading: &mut Reading) {
        let blocks = record.get("message").get("content");
        let is_result = |block: &Json| block.get("type").str() == "tool_result";
        for block in blocks.items().filter(is_result) {
            self.tool_result(block, reading);
        }
        let opens_with_result = blocks.items().next().is_some_and(|block| is_result(&block));
        if opens_with_result || self.is_inline_subagent(record) {
            return;
        }
        if record.get("isMeta").is_true() {
            if typed::is_caveat(blocks.str()) {
                self.open_turn(record, reading.seq, reading);
            }
            return;
        }
        if record.get("isCompactSummary").is_true() {
            return reading.emit(Body::Summary(typed::summary(&typed::without_reminders(&content::text(blocks)))));
        }
        if self.file.is_subagent && reading.in_opening() && content::text(blocks) == "Warmup" {
            reading.facts.background = true;
        }
        let seq = reading.seq;
        if emit_typed(blocks, reading) {
            self.open_turn(record, seq, reading);
        }
    }

    /// A second turn after the same record means that the first was rewound.
    fn open_turn(&mut self, record: Json, seq: Seq, reading: &mut Reading) {
        let parent = record.get("parentUuid").str();
        if let Some(abandoned) = self.turn_after.insert(fingerprint(parent), seq)
            // In a file where no record has a parent, having none says nothing.
            && self.is_chained
        {
            reading.sink.undo(abandoned..seq);
        }
    }

    fn tool_result(&self, block: Json, reading: &mut Reading) {
        let recorded = content::text(block.get("content"));
        let spilled = self.file.spill_folder.as_deref().and_then(|folder| {
            let (_, path) = recorded.strip_prefix("<persisted-output>")?.split_once("saved to: ")?;
            content::spilled(folder, path.lines().next()?, reading)
        });
        let text = spilled.map_or_else(|| typed::without_reminders(typed::report(&recorded)), Into::into);
        let (call_id, failed) = (block.get("tool_use_id").str(), block.get("is_error").is_true());
        reading.emit(Body::Output { call_id, text: &text, failed });
    }

    fn assistant(&mut self, record: Json, reading: &mut Reading) {
        let message = record.get("message");
        if message.get("model").str() == "<synthetic>" || record.get("isApiErrorMessage").is_true() {
            return;
        }
        reading.set_model(message.get("model").str());
        if record.get("requestSessionId").text().is_some_and(|id| id != self.id) && !self.file.is_subagent {
            reading.identity.origin = Origin::Copied;
            reading.facts.forked_from = record.get("requestSessionId").owned();
        }
        let is_inline = self.is_inline_subagent(record);
        for block in message.get("content").one_or_many() {
            match block.get("type").str() {
                "tool_use" | "server_tool_use" | "mcp_tool_use" => {
                    let arguments = if reading.wants_arguments() { block.get("input") } else { Json::default() };
                    let call = calls::call(block.get("id").str(), block.get("name").str(), arguments);
                    reading.emit(Body::Call(&Call { folder: record.get("cwd").text(), ..call }));
                }
                _ if is_inline => {}
                "thinking" => reading.emit(Body::Thinking(block.get("thinking").str())),
                _ => reading.emit(Body::Reply(content::block_text(block))),
            }
        }
        let tokens = message.get("usage");
        let usage = Usage {
            input: tokens.get("input_tokens").count(),
            cache_read: tokens.get("cache_read_input_tokens").count(),
            cache_write: tokens.get("cache_creation_input_tokens").count(),
            output: tokens.get("output_tokens").count(),
        };
        let request = message.get("id").or(record.get("uuid")).text();
        reading.usage(usage, request.map_or_else(|| fingerprint((self.id, reading.seq)), fingerprint));
    }

    /// What the user typed while the model was working.
    fn queued(&mut self, attachment: Json, reading: &mut Reading) {
        let prompt = attachment.get("prompt");
        if self.absorbed.remove(&fingerprint(content::text(prompt))) {
            return;
        }
        if let Some(id) = attachment.get("source_uuid").text() {
            reading.identity.key = Some(fingerprint(id));
            if !self.seen.insert(fingerprint(("queued", id))) {
                return;
            }
        }
        let is_human = matches!(attachment.get("commandMode").str(), "" | "prompt")
            && matches!(attachment.get("origin").get("kind").str(), "" | "human");
        if is_human || content::text(prompt).starts_with("<task-notification>") {
            emit_typed(prompt, reading);
        }
    }

    fn queue_operation(&mut self, record: Json, reading: &mut Reading) {
        if reading.in_opening() {
            reading.facts.created = reading.facts.created.or(reading.time);
        }
        if record.get("reason").str() != "absorbed_mid_turn" || !record.get("content").exists() {
            return;
        }
        let id = record.get("commandUuid").text();
        reading.identity = match id {
            Some(id) if !self.seen.insert(fingerprint(("queued", id))) => return,
            Some(id) => Identity { key: Some(fingerprint(id)), origin: Origin::Unknown },
            None => Identity::ORIGINAL,
        };
        self.absorbed.insert(fingerprint(content::text(record.get("content"))));
        emit_typed(record.get("content"), reading);
    }
}

/// Emits the typed blocks of a user record as one prompt, and says whether the user typed anything.
fn emit_typed(blocks: Json, reading: &mut Reading) -> bool {
    let (mut typed, mut has_command) = (Vec::new(), false);
    for block in blocks.one_or_many() {
        match typed::interpret(content::block_text(block)) {
            UserText::Prompt(text) => typed.push(text),
            UserText::Command(command) => {
                has_command = true;
                reading.emit(Body::Command(&command));
            }
            UserText::Output(text) => reading.emit(Body::Output { call_id: "", text: &text, failed: false }),
            UserText::Injected => {}
        }
    }
    let prompt = content::join(typed);
    reading.emit(Body::Prompt(&prompt));
    has_command || !prompt.is_empty()
}
