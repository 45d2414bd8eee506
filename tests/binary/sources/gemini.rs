use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Claude, Home, time};

fn said(id: &str, kind: &str, text: &str) -> Value {
    json!({"id": id, "timestamp": time(1, 0), "type": kind, "content": text})
}

fn save(home: &Home, name: &str, records: &[Value]) {
    let header = json!({"sessionId": "s", "projectHash": hex::encode(Sha256::digest("/work/api"))});
    let lines: Vec<_> = [&header].into_iter().chain(records).map(|record| format!("{record}\n")).collect();
    home.write(format!(".gemini/tmp/api/chats/{name}"), lines.concat());
}

#[test]
fn history_keeps_what_the_context_drops() {
    let home = Home::new();
    let records = [
        json!({"$set": {"messages": [said("0", "user", "<session_context>injected")]}}),
        said("1", "user", "first"),
        said("2", "gemini", "draft"),
        said("2", "gemini", "final"),
        said("3", "user", "wrong"),
        json!({"$rewindTo": "3"}),
        json!({"$patch": {"removeIds": ["1", "2"]}}),
        said("4", "user", "<state_snapshot>so far</state_snapshot>"),
        said("5", "gemini", "Got it. Thanks for the additional context!"),
        json!({"$set": {"summary": "Named"}}),
    ];
    save(&home, "session-1.jsonl", &records);
    assert_eq!(home.dialogue("s"), ["user: first", "assistant: final", "user (undone): wrong", "system: so far"]);
    assert_eq!((home.hits("draft injected"), home.hits("named")), (0, 1));
}

#[test]
fn one_session_in_several_files_is_one_session() {
    let home = Home::new();
    let old = json!({"sessionId": "s", "messages": [said("1", "user", "walrus"), said("2", "gemini", "old")]});
    for folder in ["0a1b", "api"] {
        home.write(format!(".gemini/tmp/{folder}/chats/session-1.json"), format!("{old:#}"));
    }
    save(&home, "session-1.jsonl", &[said("1", "user", "walrus"), said("3", "user", "new")]);
    save(&home, "session-2.jsonl", &[said("0", "user", "<session_context>stub")]);
    assert_eq!(home.dialogue("s"), ["user: walrus", "assistant: old", "user: new"]);
    assert_eq!(home.hits("walrus"), 1);
}

#[test]
fn a_hashed_project_is_recovered_from_another_agent() {
    let home = Home::new();
    save(&home, "session-1.jsonl", &[said("1", "user", "hi")]);
    let project = || home.call("list_sessions", json!({"source": "gemini"}))["sessions"][0]["project_path"].clone();
    assert_eq!(project(), Value::Null);
    Claude::new("c", "/work/api/src").user("hi").save(&home);
    assert_eq!(project(), "/work/api");
    assert_eq!(home.call("list_sessions", json!({"project_path": "/work", "source": "gemini"}))["count"], 1);
}

#[test]
fn a_document_that_breaks_off_keeps_the_messages_before_the_break() {
    let home = Home::new();
    let old = json!({"sessionId": "s", "messages": [said("1", "user", "kept"), said("2", "gemini", "cut")], "summary": "Named"});
    for text in [format!("{old:#}"), old.to_string()] {
        home.write(".gemini/tmp/api/chats/session-1.json", &text);
        assert_eq!((home.hits("kept cut"), home.hits("named")), (2, 1));
        home.write(".gemini/tmp/api/chats/session-1.json", &text[..text.find("cut").unwrap()]);
        assert_eq!(home.dialogue("s"), ["user: kept"]);
    }
}

#[test]
fn a_cut_rewrite_and_a_nested_id_change_nothing() {
    let home = Home::new();
    let lines = [json!({"sessionId": "s"}), said("1", "user", "go"), said("2", "gemini", "walrus")];
    let cut = r#"{"id":"2","type":"gemini","tokens":{"input":1}"#;
    home.write(".gemini/tmp/api/chats/session-1.jsonl", format!("{}\n{}\n{}\n{cut}\n", lines[0], lines[1], lines[2]));
    let call = json!({"id": "1", "type": "gemini", "content": "ok", "toolCalls": [{"args": {"sessionId": "tab"}}]});
    let sorted = json!({"summary": "messages", "messages": [call], "sessionId": "sorted"});
    home.write(".gemini/tmp/api/chats/session-2.json", sorted.to_string());
    assert_eq!((home.hits("walrus"), home.dialogue("sorted")), (1, vec!["assistant: ok".to_owned()]));
}
