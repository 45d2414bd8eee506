//! Reading a session, and paging through lists.

use serde_json::{Value, json};

use crate::support::{Claude, Home, each};

fn numbered(home: &Home, count: usize) {
    (0..count).fold(Claude::new("s", "/p"), |session, number| session.user(&number.to_string())).save(home);
}

/// Each message's content and calls, with the clipped ones made whole.
fn whole(home: &Home, arguments: Value) -> Vec<(String, usize)> {
    let complete = |mut part: Value| {
        let (mut content, mut calls) = (String::new(), 0);
        loop {
            content += part["content"].as_str().unwrap_or("");
            calls += part["tool_calls"].as_array().map_or(0, Vec::len);
            if part["next"].is_null() {
                return (content, calls);
            }
            part = home.call("get_session", part["next"].clone())["messages"][0].clone();
        }
    };
    home.every("get_session", "messages", arguments).into_iter().map(complete).collect()
}

#[test]
fn pages_go_forward_and_back() {
    let home = Home::new();
    numbered(&home, 5);
    let contents = |arguments| each(&home.every("get_session", "messages", arguments).into(), "/content");
    assert_eq!(contents(json!({"session_id": "s", "page_size": 2})), ["0", "1", "2", "3", "4"]);
    assert_eq!(contents(json!({"session_id": "s", "page_size": 2, "from_end": true})), ["3", "4", "1", "2", "0"]);
    let past = home.call("get_session", json!({"session_id": "s", "page": i64::MAX}));
    assert_eq!((&past["messages"], &past["count"], &past["total_messages"]), (&json!([]), &json!(0), &json!(5)));
}

#[test]
fn calls_fold_onto_the_reply_before_them() {
    let home = Home::new();
    let session = Claude::new("s", "/p").user("go").reply("looking").call("Read", json!({"file_path": "/p/a"}), "text");
    session.thinking("hm").failed_call("Bash", json!({"command": "make\ntest"}), "boom").reply("done").save(&home);
    let messages = &home.call("get_session", json!({"session_id": "s"}))["messages"];
    assert_eq!(each(messages, "/content"), ["go", "looking", "done"]);
    assert_eq!(
        messages[1]["tool_calls"],
        json!([{"name": "Read", "input": "/p/a"}, {"name": "Bash", "input": "make test", "failed": true}])
    );
    let all =
        home.call("get_session", json!({"session_id": "s", "include": ["thinking", "tool_input", "tool_output"]}));
    assert_eq!(
        each(&all["messages"], "/content"),
        ["go", "looking", "file_path: /p/a", "text", "hm", "command: make\ntest", "boom", "done"]
    );
}

#[test]
fn a_ref_opens_at_its_message_whatever_its_kind_and_as_the_session_grows() {
    let home = Home::new();
    let session = Claude::new("s", "/p").user("go").call("Bash", json!({"command": "make"}), "walrus").reply("done");
    session.save(&home);
    let reference = home.call("search_sessions", json!({"query": "walrus"}))["matches"][0]["ref"].clone();
    session.user("more").save(&home);
    let page = home.call("get_session", json!({"session_id": reference}));
    assert_eq!(each(&page["messages"], "/content"), ["walrus", "done", "more"]);
    assert_eq!(page["session"]["resume"], "cd /p && claude --resume s");
}

#[test]
fn every_character_and_call_can_be_reached() {
    let home = Home::new();
    let huge = "長い\"文\"\n".repeat(9000);
    let mut session = Claude::new("s", "/p").user(&huge);
    for _ in 0..12 {
        let reply = session.reply(&"word ".repeat(500));
        session = (0..40).fold(reply, |session, _| session.call("Bash", json!({"command": "x ".repeat(100)}), ""));
    }
    session.save(&home);
    let messages = whole(&home, json!({"session_id": "s", "page_size": 100}));
    assert_eq!(messages[0].0, huge);
    assert_eq!(messages.iter().map(|(content, _)| content.len()).sum::<usize>(), huge.len() + 12 * 2500);
    assert_eq!(messages.iter().map(|(_, calls)| calls).sum::<usize>(), 480);
}

#[test]
fn a_list_that_does_not_fit_goes_on() {
    let home = Home::new();
    (0..200)
        .for_each(|number| drop(Claude::new(&format!("s{number}"), "/p").user(&"長い walrus ".repeat(60)).save(&home)));
    for (tool, list, mut arguments) in [
        ("list_sessions", "sessions", json!({"automated": false})),
        ("search_sessions", "matches", json!({"query": "walrus"})),
    ] {
        arguments["limit"] = json!(-1);
        assert!(home.call(tool, arguments.clone())["next"].is_object());
        assert_eq!(home.every(tool, list, arguments).len(), 200);
    }
    assert_eq!(
        home.call("list_sessions", json!({"automated": false}))["next"],
        json!({"offset": 10, "automated": false})
    );
}

#[test]
fn an_id_must_name_one_session() {
    let home = Home::new();
    ["abc", "abcd", "abx"].iter().for_each(|id| drop(Claude::new(id, "/p").user(id).save(&home)));
    assert_eq!(home.dialogue("abc"), ["user: abc"]);
    assert!(home.error("get_session", json!({"session_id": "ab"})).contains("3 sessions start with"));
    assert!(home.error("get_session", json!({"session_id": "../abc"})).contains("session not found"));
}

#[test]
fn a_bad_argument_is_named_with_what_would_work() {
    let home = Home::new();
    let cases = [
        ("list_sessions", json!({"project": "x"}), "unknown argument `project`. This tool takes source, project_path"),
        ("list_sessions", json!({"source": "nope"}), "one of claude, codex"),
        ("list_sessions", json!({"since": "whenever"}), "`since` is not a time"),
        ("list_sessions", json!({"since": "today", "until": "2020-01-01"}), "is after `until`"),
        ("list_sessions", json!({"limit": "many"}), "`limit` must be a whole number"),
        ("search_sessions", json!({"query": " "}), "`query` is required"),
        ("search_sessions", json!({"query": "a", "in": ["body"]}), "any of title, user"),
        ("get_session", json!({}), "`session_id` is required"),
        ("get_session", json!({"session_id": "s", "page": -1}), "`page` must be a whole number, 0 or more"),
    ];
    for (tool, arguments, message) in cases {
        let error = home.error(tool, arguments);
        assert!(error.contains(message), "{error}");
    }
    let lenient = json!({"source": "", "limit": "5", "include_subagents": "true", "wait_for_previous": true});
    assert_eq!(home.call("list_sessions", lenient)["sessions"], json!([]));
}
