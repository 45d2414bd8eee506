//! The proxy in front of a server at a URL.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{call, events, feed, json_lines, lines, result, stored};
use crate::support::{Home, Server, each};

const STREAM: &str = "200 OK\r\ncontent-type: text/event-stream";
const JSON: &str = "200 OK\r\ncontent-type: application/json\r\nmcp-session-id: s1";

/// Gives its URL, and the head of each request. `answer` sees the head and the body.
fn serve(answer: fn(&str, Value) -> (&'static str, String)) -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, heads) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (url, seen) = (format!("http://{}/mcp?key=url-text", listener.local_addr().unwrap()), heads.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let mut head = String::new();
            while stream.read_line(&mut head).is_ok_and(|length| length > 2) {}
            // The proxy may exit while it is opening a stream.
            if !head.ends_with("\r\n\r\n") {
                continue;
            }
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            stream.read_exact(&mut body).unwrap();
            let (status, body) = answer(&head, serde_json::from_slice(&body).unwrap_or_default());
            seen.lock().unwrap().push(head);
            let _ = write!(stream.get_mut(), "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}");
        }
    });
    (url, heads)
}

#[test]
fn a_session_is_kept_and_a_cut_stream_is_resumed() {
    let (url, heads) = serve(|head, message| match message["method"].as_str() {
        Some("initialize") => (JSON, format!("{:#}", result(0, json!({"protocolVersion": "2025-11-25"})))),
        Some("tools/call") => {
            (STREAM, ": hi\r\nid: e1\r\nretry: 1\r\ndata: {\"method\":\r\ndata: \"progress\"}\r\n\r\n".into())
        }
        Some(_) => ("202 Accepted", String::new()),
        None if head.contains("last-event-id: e1") => (STREAM, format!("data: {}\n\n", result(1, json!({})))),
        None => ("405 Method Not Allowed", String::new()),
    });
    let home = Home::new();
    let mut command = home.command(&["proxy", "--url", &url, "--header", "A: header-text", "--bearer-env", "TOKEN"]);
    command.env("TOKEN", "token-text");
    let opening = [json!({"id": 0, "method": "initialize"}), json!({"method": "notifications/initialized"})];
    let replies = json_lines(feed(command, lines(&[&opening[..], &[call(1, "look")]].concat())).stdout);
    assert_eq!(replies[1..], [json!({"method": "progress"}), result(1, json!({}))]);
    let heads = heads.lock().unwrap();
    assert!(heads.iter().all(|head| head.contains("a: header-text") && head.contains("Bearer token-text")));
    assert!(heads[1..].iter().all(|it| it.contains("mcp-session-id: s1") && it.contains("version: 2025-11-25")));
    assert!(heads.iter().any(|head| head.starts_with("DELETE")));
    let event = &events(&home)[0];
    assert_eq!((&event["outcome"], &event["counterparty"]), (&json!("completed"), &json!("127.0.0.1")));
    assert!(!stored(&home).contains("-text"));
}

#[test]
fn a_session_that_the_server_has_ended_is_renewed() {
    static IS_RESTARTED: AtomicBool = AtomicBool::new(false);
    let (url, _) = serve(|head, message| {
        let reply = result(message["id"].clone(), json!({})).to_string();
        match (message["method"].as_str(), head.contains("session-id: s1")) {
            (Some("initialize"), _) if IS_RESTARTED.swap(true, Relaxed) => ("200 OK\r\nmcp-session-id: s2", reply),
            (Some("tools/call"), true) => ("404 Not Found", String::new()),
            _ => (JSON, reply),
        }
    });
    let messages = [json!({"id": 0, "method": "initialize"}), call(1, "look")];
    let replies = json_lines(feed(Home::new().command(&["proxy", "--url", &url]), lines(&messages)).stdout);
    assert_eq!(replies, [result(0, json!({})), result(1, json!({}))]);
}

#[test]
fn a_stateless_request_is_mirrored_in_headers() {
    let (url, heads) = serve(|_, message| {
        let schema = json!({"properties": {"region": {"x-mcp-header": "Region"}}});
        (JSON, result(message["id"].clone(), json!({"tools": [{"name": "look", "inputSchema": schema}]})).to_string())
    });
    let home = Home::new();
    let mut proxy = Server::spawn(home.command(&["proxy", "--url", &url]));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    proxy.request("tools/list", json!({"_meta": meta}));
    proxy.request("tools/call", json!({"_meta": meta, "name": "look", "arguments": {"region": "é"}}));
    let head = &heads.lock().unwrap()[1];
    for header in ["version: 2026-07-28", "mcp-method: tools/call", "mcp-name: look", "region: =?base64?w6k=?="] {
        assert!(head.contains(header), "{head}");
    }
}

#[test]
fn a_request_that_fails_still_gets_an_answer() {
    let (url, heads) = serve(|_, message| match message["id"].as_u64() {
        Some(1) => ("401 Unauthorized", "<html>".into()),
        Some(2) => ("307 Temporary Redirect\r\nlocation: /elsewhere", String::new()),
        Some(3) => ("400 Bad Request", json!({"id": 3, "error": {"message": "its own"}}).to_string()),
        _ => (STREAM, "data: {\"id\":".into()),
    });
    let home = Home::new();
    let calls: Vec<_> = (1..=4).map(|id| call(id, "look")).collect();
    let mut replies = json_lines(feed(home.command(&["proxy", "--url", &url]), lines(&calls)).stdout);
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!((replies.len(), heads.lock().unwrap().len()), (4, 4));
    for (reply, expected) in replies.iter().zip(["401", "Redirects are not followed", "its own", "no answer"]) {
        assert!(reply["error"]["message"].as_str().unwrap().contains(expected), "{reply}");
    }
    assert_eq!(each(&events(&home), "/outcome"), ["failed"; 4]);
}
