use serde_json::json;

use crate::support::{Codex, Home, each};

fn thread(id: &str) -> Codex {
    Codex::new(id, "/p", 1, json!({}))
}

fn typed(thread: Codex, text: &str) -> Codex {
    let item = json!({"type": "UserMessage", "content": [{"type": "text", "text": text}]});
    thread.message("user", text).record("event_msg", json!({"type": "item_completed", "item": item}))
}

#[test]
fn every_generation_reads_alike() {
    let home = Home::new();
    let context = "<environment_context>injected</environment_context>";
    thread("legacy").message("developer", "injected").message("user", context).user("hi").reply("ho").save(&home);
    typed(thread("paginated").message("user", context), "hi").message("assistant", "ho").save(&home);
    let bare = [
        json!({"id": "bare", "timestamp": "2025-08-01T10:00:00.000Z"}),
        json!({"record_type": "state"}),
        json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "hi"}]}),
        json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "ho"}]}),
    ];
    home.write(
        ".codex/sessions/2025/08/01/rollout-2025-08-01T10-00-00-bare.jsonl",
        bare.map(|it| format!("{it}\n")).concat(),
    );
    for id in ["legacy", "paginated", "bare"] {
        assert_eq!(home.dialogue(id), ["user: hi", "assistant: ho"], "{id}");
    }
    assert_eq!((home.hits("hi ho"), home.hits("injected")), (6, 0));
}

#[test]
fn archived_and_compressed_threads_are_listed_once() {
    let home = Home::new();
    let (twin, archived) = (thread("twin").user("walrus"), thread("archived").user("a").reply("walrus"));
    let compressed = |thread: &Codex| zstd::encode_all(thread.text().as_bytes(), 1).unwrap();
    home.write(format!("{}.zst", twin.save(&home).display()), compressed(&twin));
    home.write(format!(".codex/archived_sessions/{}.zst", archived.file_name()), compressed(&archived));
    home.write(
        ".codex/session_index.jsonl",
        "{\"id\":\"twin\",\"thread_name\":\"old\"}\n{\"id\":\"twin\",\"thread_name\":\"new\"}\n",
    );
    let sessions = &home.call("list_sessions", json!({}))["sessions"];
    assert_eq!(each(sessions, "/archived"), [json!(true), json!(null)]);
    assert_eq!(sessions[1]["summary"], "new");
    assert_eq!(
        each(&home.call("search_sessions", json!({"query": "walrus"}))["matches"], "/snippet"),
        ["walrus", "walrus"]
    );
}

#[test]
fn a_fork_shows_what_it_inherited_and_does_not_count_it() {
    let home = Home::new();
    let parent = typed(thread("parent"), "walrus").message("assistant", "ok");
    let base = json!({"forked_from_id": "parent", "history_base": {"thread_id": "parent", "end_byte_offset": parent.text().len()}});
    typed(parent, "after the fork").save(&home);
    typed(Codex::new("fork", "/p", 2, base), "own").save(&home);
    assert_eq!(home.dialogue("fork"), ["user: walrus", "assistant: ok", "user: own"]);
    assert_eq!(each(&home.call("search_sessions", json!({"query": "walrus"}))["matches"], "/session/id"), ["parent"]);
}

#[test]
fn undone_turns_are_flagged_in_both_forms() {
    let home = Home::new();
    let rolled = thread("legacy")
        .user("a")
        .user("wrong")
        .record("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1}));
    rolled.user("right").save(&home);
    let first = typed(thread("paged"), "a");
    let base = json!({"history_base": {"thread_id": "paged", "end_byte_offset": first.text().len()}});
    typed(first, "wrong").save(&home);
    home.write(
        ".codex/sessions/2026/03/02/rollout-2026-03-02T12-00-00-paged_2.jsonl",
        typed(Codex::new("paged", "/p", 2, base), "right").text(),
    );
    for id in ["legacy", "paged"] {
        assert_eq!(home.dialogue(id), ["user: a", "user (undone): wrong", "user: right"], "{id}");
    }
}

#[test]
fn background_threads_and_compacted_copies_are_not_found() {
    let home = Home::new();
    Codex::new("guardian", "/p", 1, json!({"source": {"subagent": {"other": "guardian"}}})).user("walrus").save(&home);
    thread("main")
        .user("walrus")
        .record("compacted", json!({"message": "summed up", "replacement_history": ["walrus"]}))
        .save(&home);
    assert_eq!(each(&home.call("list_sessions", json!({"include_subagents": true}))["sessions"], "/id"), ["main"]);
    assert_eq!(home.hits("walrus"), 1);
    assert_eq!(home.dialogue("main"), ["user: walrus", "system: summed up"]);
}

#[test]
fn a_script_shows_the_commands_that_it_ran() {
    let home = Home::new();
    let ran = json!({"type": "CommandExecution", "id": "exec-1", "command": ["sh", "-lc", "make walrus"], "aggregated_output": "heron", "exit_code": 2});
    typed(thread("s"), "go")
        .record("response_item", json!({"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": "tools.exec_command({cmd: 'make walrus'})"}))
        .record("event_msg", json!({"type": "item_completed", "item": ran}))
        .record("response_item", json!({"type": "custom_tool_call_output", "call_id": "c", "output": [{"type": "input_text", "text": "heron"}]}))
        .save(&home);
    let calls = &home.call("get_session", json!({"session_id": "s"}))["messages"][1]["tool_calls"];
    assert_eq!(calls[1], json!({"name": "exec_command", "input": "make walrus", "failed": true}));
    assert_eq!((home.hits("walrus"), home.hits("heron")), (1, 1));
    assert_eq!(each(&home.call("get_stats", json!({"group_by": "tool"}))["rows"], "/tool"), ["exec_command"]);
}

#[test]
fn a_broken_header_does_not_hide_the_thread() {
    let home = Home::new();
    let mut broken = thread("s").user("walrus");
    broken.lines[0].truncate(30);
    broken.save(&home);
    assert_eq!(home.dialogue("s"), ["user: walrus"]);
}

#[test]
fn doctor_names_an_event_that_it_has_never_seen() {
    let home = Home::new();
    let item = json!({"type": "item_completed", "item": {"type": "UserMessageV9"}});
    thread("s")
        .user("a")
        .reply("b")
        .record("event_msg", json!({"type": "user_message_v9"}))
        .record("event_msg", item)
        .save(&home);
    assert!(home.stdout(&["doctor"]).contains(": event_msg/user_message_v9 (1), item_completed/UserMessageV9 (1)\n"));
}
