//! The rules of search.

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, each};

fn found(home: &Home, arguments: Value) -> Vec<Value> {
    each(&home.call("search_sessions", arguments)["matches"], "/session/id")
}

#[test]
fn what_matches_what() {
    let base64 = format!("QUJD{}/File/{}", "WFla".repeat(10), "RGVm".repeat(10));
    let cases = [
        ("header", "parseHttpHeader MAX_HEADER_SIZE HTTPHeaders", 3),
        ("log", "catalog login", 0),
        ("httpHeader", "parseHttpHeader, and an http header", 1),
        ("url", "two URLs", 1),
        ("retries", "retry retrying retrieve", 2),
        ("using", "use user", 1),
        ("what is the socket for?", "the socket is what it is", 1),
        ("what is it", "what is it", 3),
        ("CAFÉ", "café cafe\u{301} cafe", 2),
        ("проверка", "ПРОВЕРКА", 1),
        ("সম\u{9DF}", "সম\u{9DF}", 1),
        ("hunter2xyz", "password:\r\"hunter2xyz\"", 0),
        ("youer", "修改youer服务端", 1),
        ("会议", "开项目评审会议讨论", 1),
        ("useEffect(", "React.useEffect(() => useEffect", 1),
        ("src/sync.rs.", "see ./src/sync.rs", 1),
        ("--force", "push --force, not force", 1),
        ("61.2%", "61.2% 61x2%", 1),
        (r#"say("hi")"#, r#"say("hi")"#, 1),
        (r"C:\temp\new", r"in c:\temp\new", 1),
        ("\"you're absolutely right\"", "You’re  absolutely\nright. You're right.", 1),
        ("“file object”", "profile objects, a file object", 1),
        ("\"unclosed", "unclosed", 1),
        ("foo", "x\nfoo\tfoo", 2),
        ("crimson", "\x1b[31mcrim\x1b[0m\x1b[1mson", 1),
        ("add", "3f7add91 add", 1),
        ("3f7add9", "commit 3f7add91c0", 1),
        ("file", &base64, 0),
        ("redacted image", "password=hunter2x [image]", 0),
    ];
    for (query, text, hits) in cases {
        let home = Home::new();
        Claude::new("s", "/p").user("hello").reply(text).save(&home);
        assert_eq!(home.hits(query), hits, "{query} in {text}");
    }
}

#[test]
fn a_phrase_is_required_and_words_are_not() {
    let home = Home::new();
    Claude::new("both", "/p").user("green walrus").reply("heron").save(&home);
    Claude::new("word", "/p").user("heron").save(&home);
    assert_eq!(found(&home, json!({"query": "walrus heron"})), ["both", "word"]);
    let reply = home.call("search_sessions", json!({"query": "\"green walrus\" heron ibis"}));
    assert_eq!(reply["terms"], json!({"\"green walrus\"": 1, "heron": 1, "ibis": 0}));
}

#[test]
fn a_regex_runs_on_decoded_text() {
    let home = Home::new();
    Codex::new("s", "/p", 1, json!({}))
        .user("go")
        .call("exec_command", json!({"cmd": "echo \"a\"\nSocket.bind(1)"}), "")
        .save(&home);
    for pattern in [r"^socket\.\w+\(", r#""a"\s"#, "(?i)nothing|ECHO", r"\(\d\)"] {
        assert_eq!(
            home.call("search_sessions", json!({"query": pattern, "regex": true}))["total_hits"],
            1,
            "{pattern}"
        );
    }
    assert!(home.error("search_sessions", json!({"query": "(", "regex": true})).contains("not a valid regex"));
}

#[test]
fn only_a_rare_term_reaches_tool_output() {
    let home = Home::new();
    Claude::new("output", "/p").user("go").call("Bash", json!({"command": "make"}), "common rare").save(&home);
    (0..9).for_each(|number| drop(Claude::new(&format!("s{number}"), "/p").user("common").save(&home)));
    assert_eq!(home.hits("common"), 10);
    Claude::new("tenth", "/p").user("common").save(&home);
    let reply = home.call("search_sessions", json!({"query": "common rare"}));
    assert_eq!(
        (&reply["terms"], &reply["searched"]["tool_output_for"]),
        (&json!({"common": 10, "rare": 1}), &json!(["rare"]))
    );
    assert_eq!(found(&home, json!({"query": "common", "in": ["tool_output"]})), ["output"]);
}

#[test]
fn our_own_lookups_and_their_results_never_match() {
    let home = Home::new();
    Claude::new("s", "/p")
        .user("go")
        .call("mcp__history__search_sessions", json!({"query": "walrus"}), "walrus")
        .call("mcp__aisessions__get_handoff", json!({}), "walrus")
        .call("Bash", json!({"command": "cd /p && ~/bin/aisessions list | head"}), "walrus")
        .user("<bash-input>aisessions search walrus</bash-input>")
        .user("<bash-stdout>walrus</bash-stdout>")
        .call("Bash", json!({"command": "cd aisessions && make"}), "walrus")
        .call("Bash", json!({"command": "git commit -m \"Fix\n\naisessions finds a walrus\""}), "")
        .call("Bash", json!({"command": "sudo aisessions search 'a walrus'"}), "")
        .save(&home);
    assert_eq!(home.hits("walrus"), 2);
}

#[test]
fn a_message_that_forks_repeat_counts_once() {
    let home = Home::new();
    let original = Claude::new("original", "/p").user("walrus").reply("walrus walrus");
    let mut repeated = original.clone();
    repeated.lines.push(repeated.lines[1].clone());
    repeated.save(&home);
    original.copied_as("fork").on(2).user("walrus").save(&home);
    let reply = home.call("search_sessions", json!({"query": "walrus"}));
    assert_eq!(
        (each(&reply["matches"], "/session/id"), each(&reply["matches"], "/hits")),
        (vec![json!("original"), json!("fork")], vec![json!(3), json!(1)])
    );
    assert_eq!(home.call("search_sessions", json!({"query": "walrus", "session_id": "fork"}))["total_hits"], 4);
}

#[test]
fn counts_go_by_each_messages_time_and_kind() {
    let home = Home::new();
    Claude::new("s", "/p")
        .on(1)
        .user("right")
        .on(2)
        .reply("right, right")
        .thinking("right")
        .on(3)
        .reply("right")
        .save(&home);
    let count = |arguments: Value| home.call("search_sessions", arguments)["total_hits"].clone();
    assert_eq!(count(json!({"query": "right", "since": "2026-03-02", "until": "2026-03-02", "in": ["assistant"]})), 2);
    assert_eq!(count(json!({"query": "right", "until": "2026-03-02T11:00:00Z"})), 1);
    assert_eq!(count(json!({"query": "right", "since": "2 weeks ago"})), 0);
}

#[test]
fn a_short_old_answer_beats_a_long_new_ramble() {
    let home = Home::new();
    Claude::new("answer", "/p").on(1).user("the socket timeout is too short").save(&home);
    let ramble = (0..200).fold(Claude::new("ramble", "/p").on(20).user("hi"), |session, number| {
        session.reply(&format!("{} {}", ["socket", "other", "timeout", "thing"][number % 4], "and so on ".repeat(60)))
    });
    ramble.save(&home);
    assert_eq!(found(&home, json!({"query": "socket timeout", "limit": 1})), ["answer"]);
}

#[test]
fn recency_settles_a_tie() {
    let home = Home::new();
    for (id, day) in [("a", 2), ("b", 9), ("c", 5)] {
        Claude::new(id, "/p").on(day).user("walrus").save(&home);
    }
    assert_eq!(
        each(&home.every("search_sessions", "matches", json!({"query": "walrus", "limit": 2})).into(), "/session/id"),
        ["b", "c", "a"]
    );
}

#[test]
fn the_snippet_is_around_the_densest_match() {
    let home = Home::new();
    let filler = "lorem ipsum ".repeat(100);
    Claude::new("s", "/p").user(&format!("walrus {filler} the walrus met a heron {filler}")).save(&home);
    let reply = home.call("search_sessions", json!({"query": "walrus heron"}));
    let snippet = reply["matches"][0]["snippet"].as_str().unwrap();
    assert!(snippet.contains("walrus met a heron") && snippet.starts_with("...") && snippet.len() <= 310, "{snippet}");
}

#[test]
fn terms_in_neighbouring_messages_beat_the_same_terms_far_apart() {
    let (home, filler) = (Home::new(), "and so on ".repeat(300));
    Claude::new("near", "/p").on(1).user("walrus").reply("heron").reply(&filler).save(&home);
    Claude::new("far", "/p").on(9).user("walrus").reply(&filler).reply("heron").save(&home);
    assert_eq!(found(&home, json!({"query": "walrus heron"})), ["near", "far"]);
}

#[test]
fn terms_side_by_side_beat_the_same_terms_at_either_end() {
    let (home, filler) = (Home::new(), "and so on ".repeat(100));
    Claude::new("near", "/p").on(1).user(&format!("connection pool {filler}")).save(&home);
    Claude::new("far", "/p").on(9).user(&format!("connection {filler} pool")).save(&home);
    assert_eq!(found(&home, json!({"query": "connection pool"})), ["near", "far"]);
}

#[test]
fn forks_do_not_make_a_rare_term_common() {
    let home = Home::new();
    let original = Claude::new("original", "/p").user("walrus");
    (0..12).for_each(|number| drop(original.copied_as(&format!("fork{number}")).save(&home)));
    Claude::new("output", "/p").user("go").call("Bash", json!({}), "walrus").save(&home);
    assert_eq!(home.hits("walrus"), 2);
}
