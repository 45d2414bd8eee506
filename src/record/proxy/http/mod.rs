//! A server at a URL, reached by streamable HTTP. Each of the host's messages is one POST.

mod events;
mod headers;
mod renewal;

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
pub use headers::Headers;
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, Uri};

use super::{Tap, each_line, message};
use events::Events;

const CONNECT_PATIENCE: Duration = Duration::from_secs(30);
/// How long the host's next message waits for one that must arrive before it.
const ORDER_PATIENCE: Duration = Duration::from_secs(30);
/// How long an exit waits for the answers that are still to come, and for the server to hear of it.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);
const INTERNAL_ERROR: i32 = -32603;
const SESSION: &str = "mcp-session-id";

struct Link {
    url: Uri,
    agent: ureq::Agent,
    tap: Tap,
    state: Mutex<State>,
    answered: Condvar,
    /// The host's `initialize`. It is locked while a session is being renewed.
    opening: Mutex<Vec<u8>>,
}

struct State {
    /// The user's, and then those that a handshake sets up.
    headers: HeaderMap,
    /// The ids, as JSON, of the requests that the host is waiting on.
    awaited: HashSet<String>,
    handshake: Option<Value>,
}

pub fn run(url: Uri, Headers(headers): Headers, tap: Tap) -> Result<ExitCode> {
    // A redirect would take the user's headers to wherever it leads.
    let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0);
    let agent = config.timeout_connect(Some(CONNECT_PATIENCE)).build().into();
    let state = Mutex::new(State { headers, awaited: HashSet::new(), handshake: None });
    let link = Arc::new(Link { url, agent, tap, state, answered: Condvar::new(), opening: Mutex::default() });
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
        let (mut signals, link) = (signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM])?, link.clone());
        thread::spawn(move || {
            let signal = signals.forever().next()?;
            link.close();
            signal_hook::low_level::emulate_default_handler(signal).ok()
        });
    }
    let relayed = each_line(io::stdin(), |line| link.tap.host_said(line, &mut |line| link.send(line)));
    link.wait_while(EXIT_PATIENCE, |state| !state.awaited.is_empty());
    link.close();
    relayed?;
    Ok(ExitCode::SUCCESS)
}

impl Link {
    /// Requests run side by side. The handshake, notifications and replies keep their order.
    fn send(self: &Arc<Link>, line: &[u8]) -> io::Result<()> {
        let (text, body) = (String::from_utf8_lossy(line), line.trim_ascii().to_vec());
        let messages = message::parse(&text).unwrap_or_default();
        let ids: Vec<Value> = messages.iter().filter_map(message::Object::asks).collect();
        let has = |method: &str| messages.iter().any(|it| it.text("method").as_deref() == Some(method));
        let derived = messages.first().map(|first| headers::derived(first, &self.tap)).unwrap_or_default();
        let mut state = self.state();
        state.awaited.extend(ids.iter().map(Value::to_string));
        messages.iter().filter_map(message::Object::cancels).for_each(|id| _ = state.awaited.remove(&id.to_string()));
        if has("initialize") {
            state.handshake = ids.first().cloned();
            state.headers.remove(SESSION);
        }
        drop(state);
        if has("initialize") {
            self.opening.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&body);
        }

        if !ids.is_empty() {
            let link = self.clone();
            thread::Builder::new().spawn(move || link.post(&body, derived, &ids))?;
            self.wait_while(ORDER_PATIENCE, |state| state.handshake.is_some());
        } else if !body.is_empty() {
            self.post(&body, derived, &ids);
            if has("notifications/initialized") {
                self.start_listening()?;
            }
        }
        Ok(())
    }

    /// Whatever goes wrong, each request gets an answer.
    fn post(self: &Arc<Link>, body: &[u8], headers: HeaderMap, ids: &[Value]) {
        let outcome = self.exchange(body, headers, ids);
        if let (Err(error), []) = (&outcome, ids) {
            let _ = writeln!(io::stderr(), "aisessions proxy: {error:#}");
        }
        let error = outcome.err().unwrap_or_else(|| anyhow!("the server gave no answer"));
        for id in ids.iter().filter(|id| self.awaits(std::slice::from_ref(id))) {
            let reply = message::error(id, INTERNAL_ERROR, &format!("aisessions proxy: {error:#}"));
            let _ = self.deliver(reply.to_string().as_bytes());
        }
    }

    fn exchange(self: &Arc<Link>, body: &[u8], headers: HeaderMap, ids: &[Value]) -> Result<()> {
        let session = self.state().headers.get(SESSION).cloned();
        let post = || self.request(Method::POST, headers.clone(), body, ids.is_empty().then_some(ORDER_PATIENCE));
        let mut response = post()?;
        if let (StatusCode::NOT_FOUND, Some(ended), [_, ..]) = (response.status(), session, ids) {
            self.renew(&ended)?;
            response = post()?;
        }
        let (status, mut state) = (response.status(), self.state());
        if let (Some(session), Some(_)) = (response.headers().get(SESSION), &state.handshake) {
            state.headers.insert(SESSION, session.clone());
        }
        drop(state);
        if status.is_success() && is_stream(&response) {
            let (mut events, is_wanted) = (Events::default(), || self.awaits(ids));
            let read = self.relay_stream(response, &mut events, &is_wanted);
            // A server may close a stream early, for the client to pick up where it ended.
            return if events.last_id.is_some() { self.listen(&mut events, &is_wanted) } else { Ok(read?) };
        }
        let mut reply = Vec::new();
        response.into_body().into_reader().read_to_end(&mut reply)?;
        let text = String::from_utf8_lossy(&reply);
        let answers_us = |it: &message::Object| it.answers().is_some_and(|id| ids.contains(&id));
        if message::parse(&text)
            .is_some_and(|all| (status.is_success() && !ids.is_empty()) || all.iter().any(answers_us))
        {
            return Ok(self.deliver(&reply)?);
        }
        let said = serde_json::from_str::<Value>(&text).ok();
        let said = said.and_then(|it| Some(format!(": {}", it["error"]["message"].as_str()?))).unwrap_or_default();
        match status {
            StatusCode::UNAUTHORIZED => {
                bail!("HTTP {status}{said}. Give a token with --header: the proxy has no OAuth")
            }
            _ if status.is_redirection() => bail!("HTTP {status}. Redirects are not followed: give the final URL"),
            _ => ensure!(status.is_success(), "HTTP {status}{said}"),
        }
        Ok(())
    }

    /// For what the server sends of its own accord, until the session ends.
    fn start_listening(self: &Arc<Link>) -> io::Result<()> {
        let (link, session) = (self.clone(), self.state().headers.get(SESSION).cloned());
        let listen =
            move || link.listen(&mut Events::default(), &|| link.state().headers.get(SESSION) == session.as_ref());
        thread::Builder::new().spawn(listen).map(drop)
    }

    /// Opens a stream, or picks one up, for as long as it is wanted and offered.
    fn listen(&self, events: &mut Events, is_wanted: &dyn Fn() -> bool) -> Result<()> {
        while is_wanted() {
            let mut headers = HeaderMap::new();
            if let Some(id) = &events.last_id {
                thread::sleep(events.retry);
                headers.insert("last-event-id", id.parse()?);
            }
            let response = self.request(Method::GET, headers, b"", None)?;
            ensure!(response.status().is_success() && is_stream(&response), "HTTP {}", response.status());
            let _ = self.relay_stream(response, events, is_wanted);
            if events.last_id.is_none() {
                thread::sleep(events.retry);
            }
        }
        Ok(())
    }

    /// Dropping a stream that nobody waits on is also how the stateless era cancels a request.
    fn relay_stream(
        &self,
        response: Response<ureq::Body>,
        events: &mut Events,
        is_wanted: &dyn Fn() -> bool,
    ) -> io::Result<()> {
        events.read(response.into_body().into_reader(), |data| {
            if is_wanted() { self.deliver(data) } else { Err(io::ErrorKind::ConnectionAborted.into()) }
        })
    }

    fn deliver(&self, json: &[u8]) -> io::Result<()> {
        // In JSON a line break can only be white space, and on stdio it would end the message.
        let on_one_line = |&byte: &u8| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte };
        let line: Vec<u8> = json.trim_ascii().iter().map(on_one_line).chain(*b"\n").collect();
        let text = String::from_utf8_lossy(&line);
        let messages = message::parse(&text).unwrap_or_default();
        let mut state = self.state();
        if let Some(reply) = messages.iter().find(|it| state.handshake.is_some() && it.answers() == state.handshake) {
            let revision = reply.object("result").text("protocolVersion").and_then(|text| text.parse().ok());
            revision.into_iter().for_each(|revision| _ = state.headers.insert(headers::REVISION, revision));
            state.handshake = None;
        }
        drop(state);
        let told = self.tap.server_said(&line);
        messages
            .iter()
            .filter_map(message::Object::answers)
            .for_each(|id| _ = self.state().awaited.remove(&id.to_string()));
        self.answered.notify_all();
        told
    }

    fn request(
        &self,
        method: Method,
        own: HeaderMap,
        body: &[u8],
        limit: Option<Duration>,
    ) -> Result<Response<ureq::Body>> {
        let mut headers = self.state().headers.clone();
        headers.extend(own);
        self.request_with(method, headers, body, limit)
    }

    fn request_with(
        &self,
        method: Method,
        headers: HeaderMap,
        body: &[u8],
        limit: Option<Duration>,
    ) -> Result<Response<ureq::Body>> {
        let mut request = Request::builder().method(&method).uri(&self.url).body(())?;
        *request.headers_mut() = headers;
        if method == Method::POST {
            request.headers_mut().insert("content-type", HeaderValue::from_static("application/json"));
        }
        request.headers_mut().insert("accept", HeaderValue::from_static("application/json, text/event-stream"));
        let request = self.agent.configure_request(request).timeout_global(limit).build();
        let response =
            if method == Method::POST { self.agent.run(request.map(|()| body)) } else { self.agent.run(request) };
        // The rest of the URL may hold a key.
        response.map_err(|error| anyhow!("{} could not be reached: {error}", self.url.host().unwrap_or_default()))
    }

    fn close(&self) {
        self.tap.finish();
        if self.state().headers.contains_key(SESSION) {
            let _ = self.request(Method::DELETE, HeaderMap::new(), b"", Some(EXIT_PATIENCE));
        }
    }

    fn awaits(&self, ids: &[Value]) -> bool {
        ids.iter().any(|id| self.state().awaited.contains(&id.to_string()))
    }

    fn wait_while(&self, patience: Duration, condition: impl FnMut(&mut State) -> bool) {
        drop(self.answered.wait_timeout_while(self.state(), patience, condition));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_stream(response: &Response<ureq::Body>) -> bool {
    response.body().mime_type().is_some_and(|kind| kind.eq_ignore_ascii_case("text/event-stream"))
}
