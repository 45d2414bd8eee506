//! Following the calls that pass, whatever carries them: one event for each, and a refusal for those that are denied.

use std::collections::HashMap;
use std::io;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::message::{self, META_PREFIX, Object};
use super::tool::Tool;
use super::{Labels, Rule, tell_host};
use crate::record::background::Background;
use crate::record::ledger::{Action, Chain, Event, Outcome};
use crate::scrub::Scrub;
use crate::sources::Home;

const NAME_BYTES: usize = 200;
/// The start of the ids of our own requests, whose replies the host never sees.
const OWN_ID: &str = "aisessions-proxy-";
const LISTING_PATIENCE: Duration = Duration::from_secs(10);
const PARSE_ERROR: i32 = -32700;

pub struct Tap {
    labels: Labels,
    rules: Vec<Rule>,
    enforce: bool,
    state: Mutex<State>,
    listed: Condvar,
    ledger: Background<Event>,
}

#[derive(Default)]
struct State {
    /// The host's name for itself.
    client: Option<String>,
    tools: HashMap<String, Tool>,
    /// The host's requests that matter to us, by their id as JSON, in which `1` and `"1"` differ.
    calls: HashMap<String, Call>,
    listings: Vec<Value>,
    /// Calls that the server answered with a question. They go on under a new id.
    paused: Vec<Call>,
    own_requests: u64,
    /// The reply to our own listing, with the cursor to its next page.
    own_page: Option<Option<String>>,
}

struct Call {
    event: Event,
    began: Instant,
}

type ToServer<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

impl Tap {
    pub fn new(home: &Home, labels: Labels, rules: Vec<Rule>, enforce: bool) -> Tap {
        let mut chain = Chain::new(home.clone());
        let ledger = Background::start(move |event: Event| {
            // The host chose these.
            let name = |text: &str| Scrub::default().line(text, NAME_BYTES);
            chain.append(&Event { tool: name(&event.tool), agent: event.agent.as_deref().map(name), ..event })
        });
        Tap { labels, rules, enforce, state: Mutex::default(), listed: Condvar::new(), ledger }
    }

    /// Passes one of the host's lines to `send`, except for the calls in it that are blocked.
    pub(super) fn host_said(&self, line: &[u8], send: ToServer) -> io::Result<()> {
        let text = String::from_utf8_lossy(line);
        let Some(messages) = message::parse(&text) else {
            // A more lenient parser than ours might find a call in it.
            if self.enforce && !self.rules.is_empty() && text.contains("tools") && text.contains("call") {
                let refusal = message::error(&Value::Null, PARSE_ERROR, "aisessions: a call must be valid JSON");
                return tell_host(format!("{refusal}\n").as_bytes());
            }
            return send(line);
        };
        let (mut passed, mut refusals) = (Vec::new(), Vec::new());
        for message in &messages {
            match self.follow(message, send)? {
                None => passed.push(message.raw),
                Some(rule) => refusals.extend(message.id().map(|id| refusal(&id, message, rule))),
            }
        }
        if passed.len() == messages.len() {
            return send(line);
        }
        if let Some(first) = refusals.first() {
            let reply = if message::is_batch(&text) { json!(refusals) } else { first.clone() };
            tell_host(format!("{reply}\n").as_bytes())?;
        }
        if passed.is_empty() { Ok(()) } else { send(format!("[{}]\n", passed.join(",")).as_bytes()) }
    }

    /// Passes one of the server's lines to the host.
    pub(super) fn server_said(&self, line: &[u8]) -> io::Result<()> {
        let text = String::from_utf8_lossy(line);
        for message in message::parse(&text).unwrap_or_default() {
            let Some(id) = message.answers() else { continue };
            let (result, mut state) = (message.object("result"), self.state());
            let is_own = id.as_str().is_some_and(|id| id.starts_with(OWN_ID));
            if state.listings.extract_if(.., |listing| *listing == id).count() > 0 {
                for listed in result.get::<Vec<Value>>("tools").unwrap_or_default() {
                    state.tools.extend(listed["name"].as_str().map(|name| (name.to_owned(), Tool::of(&listed))));
                }
                // The host need not wait for the listing before it calls.
                let State { calls, tools, .. } = &mut *state;
                for call in calls.values_mut().filter(|call| call.event.action == Action::Unknown) {
                    self.judge(&mut call.event, tools);
                }
            }
            if is_own {
                state.own_page = Some(result.text("nextCursor"));
                self.listed.notify_all();
                return Ok(());
            }
            let Some(call) = state.calls.remove(&id.to_string()) else { continue };
            if message.get::<Value>("error").is_some_and(|error| !error.is_null()) {
                self.fail(call, "protocol error");
            } else if result.get("isError") == Some(true) {
                self.fail(call, "tool error");
            } else if result.text("resultType").as_deref() == Some("input_required") {
                state.paused.push(call);
            } else {
                self.close(call, Outcome::Completed);
            }
        }
        tell_host(line)
    }

    pub(super) fn tool(&self, name: &str) -> Option<Tool> {
        self.state().tools.get(name).cloned()
    }

    /// Closes the calls that are still open, and waits for the ledger.
    pub(super) fn finish(&self) {
        let mut state = self.state();
        let mut open = std::mem::take(&mut state.paused);
        open.extend(state.calls.drain().map(|(_, call)| call));
        open.sort_by_key(|call| call.began);
        open.into_iter().for_each(|call| self.fail(call, "no reply"));
        self.ledger.finish();
    }

    /// Gives the rule that blocks the message, if one does.
    fn follow(&self, message: &Object, send: ToServer) -> io::Result<Option<&Rule>> {
        match message.text("method").unwrap_or_default().as_str() {
            "tools/call" => return self.follow_call(message, send),
            "tools/list" => self.state().listings.extend(message.id()),
            "initialize" => self.state().client = message.object("params").object("clientInfo").text("name"),
            _ => {
                let cancelled = message.cancels().and_then(|id| self.state().calls.remove(&id.to_string()));
                cancelled.into_iter().for_each(|call| self.fail(call, "cancelled"));
            }
        }
        Ok(None)
    }

    fn follow_call(&self, message: &Object, send: ToServer) -> io::Result<Option<&Rule>> {
        let (params, began) = (message.object("params"), Instant::now());
        let meta = params.object("_meta");
        let mut event = self.labels.event(params.text("name").unwrap_or_default(), Action::Unknown);
        // A host that has cached the listing, or skips it, must not get past a rule about actions.
        let is_uncertain = self.enforce
            && self.tool(&event.tool).is_none()
            && self.rules.iter().any(|rule| rule.hangs_on_action(&event));
        if is_uncertain {
            self.list_tools(&meta, send)?;
        }
        let mut state = self.state();
        let client = || meta.object(&format!("{META_PREFIX}clientInfo")).text("name").or(state.client.clone());
        event.agent = event.agent.or_else(client);
        let rule = self.judge(&mut event, &state.tools);

        let goes_on = params.has("inputResponses") || params.has("requestState");
        let earlier = state.paused.iter().rposition(|call| goes_on && call.event.tool == event.tool);
        let mut call = Call { event, began };
        if let Some(earlier) = earlier.map(|place| state.paused.remove(place)) {
            (call.event.started, call.began) = (earlier.event.started, earlier.began);
        }
        if rule.is_some() && self.enforce {
            self.close(call, Outcome::Blocked);
            return Ok(rule);
        }
        let unanswerable = match message.id() {
            Some(id) => state.calls.insert(id.to_string(), call),
            None => Some(call),
        };
        unanswerable.into_iter().for_each(|call| self.fail(call, "no reply"));
        Ok(None)
    }

    /// Gives the event its action and its rule. A tool that is not listed may have any action.
    fn judge(&self, event: &mut Event, tools: &HashMap<String, Tool>) -> Option<&Rule> {
        let listed = tools.get(&event.tool).map(|tool| tool.action);
        event.action = listed.unwrap_or_default();
        let possible = || self.rules.iter().find(|rule| listed.is_none() && rule.hangs_on_action(event));
        let rule = self.rules.iter().find(|rule| rule.denies(event)).or_else(possible);
        (event.rule, event.flagged) = (rule.map(Rule::to_string), rule.is_some() && !self.enforce);
        rule
    }

    /// Asks the server itself, in the era of the call whose `_meta` is given.
    fn list_tools(&self, meta: &Object, send: ToServer) -> io::Result<()> {
        let mut meta: Map<String, Value> = serde_json::from_str(meta.raw).unwrap_or_default();
        meta.retain(|key, _| key.starts_with(META_PREFIX));
        let (mut params, deadline) = (json!({"_meta": meta}), Instant::now() + LISTING_PATIENCE);
        while let Some(patience) = deadline.checked_duration_since(Instant::now()) {
            let mut state = self.state();
            (state.own_requests, state.own_page) = (state.own_requests + 1, None);
            let id = json!(format!("{OWN_ID}{}", state.own_requests));
            state.listings.push(id.clone());
            drop(state);
            send(
                format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/list", "params": params}))
                    .as_bytes(),
            )?;
            let waited = self.listed.wait_timeout_while(self.state(), patience, |state| state.own_page.is_none());
            let Some(Some(cursor)) = waited.ok().and_then(|(mut state, _)| state.own_page.take()) else { break };
            params["cursor"] = cursor.into();
        }
        Ok(())
    }

    fn fail(&self, mut call: Call, reason: &str) {
        call.event.reason = Some(reason.to_owned());
        self.close(call, Outcome::Failed);
    }

    fn close(&self, Call { event, began }: Call, outcome: Outcome) {
        self.ledger.send(Event { outcome, duration_ms: began.elapsed().as_micros() as f64 / 1000.0, ..event });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A tool error and not a protocol error, so that the model reads it.
fn refusal(id: &Value, call: &Object, rule: &Rule) -> Value {
    let text =
        format!("The user's aisessions settings block this call, and the server was not called. [[deny]] {rule}");
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true});
    if call.revision().is_some() {
        result["resultType"] = "complete".into();
    }
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}
