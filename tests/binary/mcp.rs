//! The server on stdio.

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, Server, each};

fn start(home: &Home) -> Server {
    Server::start(home.command(&[]))
}

#[test]
fn the_tools_are_small_read_only_and_flat() {
    let tools = start(&Home::new()).request("tools/list", json!({}))["result"]["tools"].clone();
    assert_eq!(each(&tools, "/annotations/readOnlyHint"), [true; 8]);
    assert_eq!(each(&tools, "/_meta/anthropic~1alwaysLoad")[..3], [json!(true), json!(true), Value::Null]);
    assert!(tools.to_string().len() < 9000, "{}", tools.to_string().len());
    assert!(!tools.to_string().contains("$ref"));
}

#[test]
fn a_client_with_no_handshake_is_served() {
    let home = Home::sample();
    let mut server = Server::spawn(home.command(&[]));
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let discovered = server.request("server/discover", json!({"_meta": meta}));
    assert!(discovered["result"]["instructions"].as_str().unwrap().contains("search_sessions"), "{discovered}");
    assert_eq!(server.call("list_sessions", json!({}), meta)["count"], 5);
}

#[test]
fn a_reply_is_one_text_block_that_starts_with_the_notice() {
    let home = Home::sample();
    let mut server = start(&home);
    let result = server.request("tools/call", json!({"name": "list_sessions", "arguments": {}}))["result"].clone();
    assert!(result.get("structuredContent").is_none() && result["content"].as_array().unwrap().len() == 1);
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.starts_with(r#"{"notice":"#) && text.lines().count() == 7 && !text.contains("false"), "{text}");
    assert_eq!(
        server.request("tools/call", json!({"name": "get_session", "arguments": {}}))["result"]["isError"],
        true
    );
    assert_eq!(server.request("tools/call", json!({"name": "nope"}))["error"]["code"], -32602);
}

#[test]
fn it_ends_quietly_with_its_input() {
    let ran = Home::new().run(&[]);
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "", ""));
}

#[test]
fn the_calling_session_is_left_out() {
    let home = Home::new();
    let asking =
        json!({"type": "tool_use", "id": "toolu_now", "name": "mcp__h__search_sessions", "input": {"query": "walrus"}});
    Claude::new("claude", "/p").user("walrus").block(asking).save(&home);
    Codex::new("codex", "/p", 1, json!({})).user("walrus").save(&home);
    let mut command = home.command(&[]);
    command.env("CLAUDE_CODE_SESSION_ID", "codex");
    let mut server = Server::start(command);
    let mut excluded = |arguments, meta| {
        let reply = server.call("search_sessions", arguments, meta);
        assert_eq!(reply["count"], if reply["excluded_current"].is_null() { 2 } else { 1 });
        reply["excluded_current"].clone()
    };
    assert_eq!(excluded(json!({"query": "walrus"}), json!({"threadId": "codex"})), "codex");
    assert_eq!(excluded(json!({"query": "walrus"}), json!({"claudecode/toolUseId": "toolu_now"})), "claude");
    assert_eq!(excluded(json!({"query": "walrus"}), json!({})), "claude");
    assert_eq!(excluded(json!({"query": "walrus heron"}), json!({})), Value::Null);
    assert_eq!(excluded(json!({"query": "walrus"}), json!({"claudecode/toolUseId": "toolu_other"})), Value::Null);
    assert_eq!(
        excluded(json!({"query": "walrus", "include_current": true}), json!({"threadId": "codex"})),
        Value::Null
    );
}

#[test]
fn ten_thousand_mixed_calls_leave_it_sound() {
    let home = Home::sample();
    let mut server = start(&home);
    let calls = [
        ("search_sessions", json!({"query": "retry token"})),
        ("list_sessions", json!({"source": "codex"})),
        ("get_session", json!({"session_id": "claude:5f0c"})),
        ("get_stats", json!({"source": "gemini"})),
        ("get_session", json!({"page": "x"})),
        ("no_such_tool", json!(null)),
    ];
    let mut memory = Vec::new();
    for round in 0..1250 {
        let mut send = |(name, arguments): &(&str, Value)| {
            server.send("tools/call", json!({"name": name, "arguments": arguments}))
        };
        let mut awaited: Vec<u64> = calls.iter().map(&mut send).collect();
        let cancelled = send(&calls[0]);
        server.send_line(
            &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": cancelled}})
                .to_string(),
        );
        server.send_line(
            ["{not json", "[]", r#"{"jsonrpc":"2.0","id":"x","method":"tools/call","params":7}"#][round % 3],
        );
        while !awaited.is_empty() {
            let reply = server.receive();
            assert_ne!(reply["error"]["code"], -32603, "{reply}");
            awaited.retain(|id| reply["id"] != *id);
        }
        memory.extend(resident_kilobytes(&server));
    }
    assert_eq!(server.call("list_sessions", json!({}), json!({}))["count"], 5);
    if let (Some(warm), Some(last)) = (memory.get(400), memory.last()) {
        assert!(*last < warm + 8000, "{warm} KB grew to {last} KB");
    }
}

/// Only Linux tells.
fn resident_kilobytes(server: &Server) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).ok()?;
    status.split("VmRSS:").nth(1)?.split_whitespace().next()?.parse().ok()
}

#[cfg(target_os = "linux")]
#[test]
fn a_cancelled_scan_stops() {
    let home = Home::new();
    // Each match of this regex costs a pass over the rest, so left alone it would run for many minutes.
    Claude::new("s", "/p").user("go").reply(&"error ".repeat(400_000)).save(&home);
    let mut server = start(&home);
    let slow = json!({"name": "search_sessions", "arguments": {"query": "error.*timeout|error", "regex": true}});
    let id = server.send("tools/call", slow);
    let tasks = format!("/proc/{}/task", server.process.id());
    let becomes = |busy: bool, looks: usize| {
        let is_running = |task: std::fs::DirEntry| {
            std::fs::read_to_string(task.path().join("stat")).is_ok_and(|it| it.contains(") R "))
        };
        let is_so = |_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            std::fs::read_dir(&tasks).unwrap().flatten().any(is_running) == busy
        };
        (0..1000).any(|_| (0..looks).all(is_so))
    };
    assert!(becomes(true, 30));
    server.send_line(
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}).to_string(),
    );
    assert!(becomes(false, 5));
}
