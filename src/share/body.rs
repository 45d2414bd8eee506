//! Rewriting a session as the request that publishes it.
//!
//! Anyone with the link can fetch every byte that was sent, so nothing is copied from the agent's file: each line is
//! built afresh. The lines are Claude Code's, the one form in which the service shows any agent's session.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use serde_json::{Value, json};

use super::redact::Redactor;
use crate::catalog::Catalog;
use crate::model::{Body, Call, Effect, Kind, Kinds, Message, Seq};
use crate::output::text;
use crate::pages::{CALL_LINE_BYTES, Layout, NAME_BYTES};
use crate::scrub::Scrub;
use crate::sources::Transcript;

/// The service's host refuses a larger request, which comes before the service's own limit.
const BODY_LIMIT: usize = 4_500_000;
const TITLE_BYTES: usize = 200;
/// More than a title and the braces around everything take.
const ENVELOPE_BYTES: usize = 1000;

/// What to publish of a session.
pub struct Selection<'a> {
    pub include: Kinds,
    /// Earlier messages are left out.
    pub from: Seq,
    pub title: Option<&'a str>,
}

pub struct Upload {
    /// Exactly what is sent.
    pub body: String,
    pub title: String,
    pub messages: BTreeMap<Kind, u64>,
    pub masked: BTreeMap<&'static str, u64>,
}

struct Rewrite {
    include: Kinds,
    redactor: Redactor,
    /// Stops growing at the limit.
    lines: String,
    /// Each line's message, and the bytes that it takes in the body.
    sizes: Vec<(Seq, Kind, usize)>,
    /// The id given to each call that awaits its output.
    calls: HashMap<String, String>,
    first_prompt: Option<String>,
    project: Option<String>,
    model: Option<String>,
}

impl Upload {
    pub fn prepare(transcript: &Transcript, catalog: &Catalog, selection: &Selection) -> Result<Upload> {
        let context = catalog.context;
        let layout = Layout::read(transcript, Kinds::NONE, None, &context.job);
        let (facts, project) = (&layout.facts, catalog.project_of(&layout.facts));
        let mut redactor = Redactor::new(&context.home.folder.to_string_lossy(), project.as_deref())?;
        let mut rewrite = Rewrite {
            include: selection.include,
            project: project.map(|project| redactor.text(&project)),
            model: facts.model.as_deref().map(|model| redactor.line(model, NAME_BYTES)),
            redactor,
            lines: String::new(),
            sizes: Vec::new(),
            calls: HashMap::default(),
            first_prompt: None,
        };
        let mut drops_a_prompt = false;
        layout.stream(selection.include, &context.job, |message, is_undone| {
            let is_kept = !is_undone && message.seq >= selection.from;
            drops_a_prompt |= !is_kept && matches!(message.body, Body::Prompt(_));
            if is_kept {
                rewrite.add(message);
            }
            ControlFlow::Continue(())
        });
        ensure!(!rewrite.sizes.is_empty(), "there is nothing to upload: no prompt, reply or call is left");

        // An agent's title may tell of any turn, even one that is left out.
        let recorded = facts.title.as_deref().filter(|_| !drops_a_prompt);
        let title = match selection.title.or(recorded) {
            Some(title) => rewrite.redactor.line(title, TITLE_BYTES),
            None => rewrite.first_prompt.take().unwrap_or_default(),
        };
        let body = json!({"fileData": rewrite.lines, "title": title}).to_string();
        if body.len() > BODY_LIMIT {
            bail!("{}", rewrite.too_large());
        }
        let mut messages = BTreeMap::new();
        rewrite.sizes.iter().for_each(|(_, kind, _)| *messages.entry(*kind).or_default() += 1);
        Ok(Upload { body, title, messages, masked: rewrite.redactor.masked })
    }
}

impl Rewrite {
    fn add(&mut self, message: &Message) {
        let Some((role, content)) = self.content(&message.body) else { return };
        let place = self.sizes.len();
        let mut line = json!({
            "parentUuid": place.checked_sub(1).map(uuid),
            "uuid": uuid(place),
            "type": role,
            "sessionId": "shared",
            "cwd": self.project.as_deref().unwrap_or_default(),
            "message": {"role": role, "content": content},
        });
        if let Some(time) = message.time {
            line["timestamp"] = json!(time);
        }
        if let Some(model) = self.model.as_ref().filter(|_| role == "assistant") {
            line["message"]["model"] = json!(model);
        }
        let line = format!("{line}\n");
        self.sizes.push((message.seq, message.body.kind(), json!(line).to_string().len() - "\"\"".len()));
        if self.lines.len() <= BODY_LIMIT {
            self.lines += &line;
        }
    }

    fn content(&mut self, body: &Body) -> Option<(&'static str, Value)> {
        Some(match *body {
            // A summary retells what is left out, tool output and injected context too.
            Body::Command(_) | Body::Summary(_) => return None,
            Body::Prompt(text) => {
                let text = self.redactor.text(text);
                let first_line = || Scrub::default().line(text.trim_start().lines().next().unwrap_or(""), TITLE_BYTES);
                self.first_prompt.get_or_insert_with(first_line);
                ("user", text.into())
            }
            Body::Reply(text) => ("assistant", json!([{"type": "text", "text": self.redactor.text(text)}])),
            Body::Thinking(text) => ("assistant", json!([{"type": "thinking", "thinking": self.redactor.text(text)}])),
            Body::Call(call) => ("assistant", json!([self.call(call)])),
            Body::Output { call_id, text, failed } => {
                let (id, text) = (self.calls.remove(call_id)?, self.redactor.text(text));
                ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed}]))
            }
        })
    }

    fn call(&mut self, call: &Call) -> Value {
        let id = format!("call_{}", self.sizes.len());
        self.calls.insert(call.id.to_owned(), id.clone());
        let input = if self.include.has(Kind::ToolInput) {
            json!(self.redactor.arguments(call))
        } else {
            let call = self.redactor.named_secrets(call);
            json!({heading_argument(&call): self.redactor.line(&call.gist(), CALL_LINE_BYTES)})
        };
        json!({"type": "tool_use", "id": id, "name": self.redactor.line(call.name, NAME_BYTES), "input": input})
    }

    /// Says how large, and what could go.
    fn too_large(&self) -> String {
        let bytes_of = |wanted: Kinds| -> String {
            let sizes = self.sizes.iter().filter(|(_, kind, _)| wanted.has(*kind));
            text::bytes(sizes.map(|(.., bytes)| *bytes as u64).sum())
        };
        let mut advice = format!(
            "the upload would be {}, over the service's limit of {}, so nothing was sent.",
            bytes_of(Kinds::MESSAGES),
            text::bytes(BODY_LIMIT as u64)
        );
        for kind in Kind::ALL.into_iter().filter(|kind| self.include.has(*kind)) {
            advice += &format!("\n  Leave {} out of --include: it takes {}.", kind.name(), bytes_of(Kinds::only(kind)));
        }
        let mut room = BODY_LIMIT - ENVELOPE_BYTES;
        let fitting =
            self.sizes.iter().rev().take_while(|(.., bytes)| room.checked_sub(*bytes).map(|it| room = it).is_some());
        match fitting.filter(|(_, kind, _)| *kind == Kind::User).last() {
            Some((seq, ..)) => advice + &format!("\n  Leave out the start with --from {seq}: the rest fits."),
            None => advice + "\n  Even its last turn is too large. `aisessions export` saves a page of any size.",
        }
    }
}

/// The service puts a call's argument in its heading only if it has the name that it expects for that tool.
fn heading_argument(call: &Call) -> &'static str {
    match call.effect {
        Effect::Shell => "command",
        Effect::Read | Effect::Change if !call.paths.is_empty() => "file_path",
        _ => ["pattern", "query", "url"].into_iter().find(|name| call.field(name).is_some()).unwrap_or("description"),
    }
}

/// The agent's own ids say nothing to a reader, so lines are numbered.
fn uuid(place: usize) -> String {
    format!("00000000-0000-4000-8000-{place:012x}")
}
