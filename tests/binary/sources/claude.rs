use serde_json::json;

use crate::support::{Claude, Home, Ran, each};

#[test]
fn only_what_was_typed_is_a_prompt() {
    let home = Home::new();
    Claude::new("s", "/p")
        .user("<command-name>/clear</command-name><command-args></command-args>")
        .user("<local-command-stdout>injected</local-command-stdout>")
        .record(json!({"type": "user", "isMeta": true, "message": {"role": "user", "content": "injected"}}))
        .user("<bash-input>ls</bash-input>")
        .user(
            "<command-message>greet</command-message><command-name>/greet</command-name><command-args>x</command-args>",
        )
        .user("fix it<system-reminder>injected</system-reminder>")
        .user("[Request interrupted by user]")
        .line(json!({"type": "progress", "data": {"normalizedMessages": ["injected"]}}))
        .line(json!({"type": "never-seen-before", "text": "injected"}))
        .save(&home);
    assert_eq!(home.dialogue("s"), ["user: /clear", "user: !ls", "user: /greet x", "user: fix it"]);
    let session = &home.call("list_sessions", json!({}))["sessions"][0];
    assert_eq!((&session["first_message"], &session["user_message_count"]), (&json!("/greet x"), &json!(2)));
    assert_eq!(home.hits("injected"), 0);
    assert!(home.stdout(&["doctor"]).contains("never-seen-before (1)"));
}

#[test]
fn a_prompt_typed_mid_turn_is_there_once() {
    let home = Home::new();
    let absorbed = |text| json!({"type": "queue-operation", "operation": "remove", "reason": "absorbed_mid_turn", "content": text});
    let queued = |text| json!({"attachment": {"type": "queued_command", "prompt": text}, "type": "attachment"});
    let session = Claude::new("s", "/p").user("go").record(queued("one")).line(absorbed("two"));
    session.line(absorbed("three")).record(queued("three")).save(&home);
    assert_eq!(home.dialogue("s"), ["user: go", "user: one", "user: two", "user: three"]);
}

#[test]
fn the_users_title_wins_and_another_sessions_summary_is_no_title() {
    let home = Home::new();
    let named = Claude::new("named", "/p").on(3).user("a").line(json!({"type": "custom-title", "customTitle": "old"}));
    named
        .line(json!({"type": "custom-title", "customTitle": "walrus"}))
        .line(json!({"type": "ai-title", "aiTitle": "x"}))
        .save(&home);
    Claude::new("own", "/p")
        .on(2)
        .user("a")
        .line(json!({"type": "summary", "summary": "mine", "leafUuid": "own-0"}))
        .save(&home);
    Claude::new("other", "/p")
        .line(json!({"type": "summary", "summary": "theirs", "leafUuid": "far"}))
        .user("a")
        .save(&home);
    assert_eq!(
        each(&home.call("list_sessions", json!({}))["sessions"], "/summary"),
        [json!("walrus"), json!("mine"), json!(null)]
    );
    let found = &home.call("search_sessions", json!({"query": "walrus"}))["matches"][0];
    assert_eq!((&found["kind"], &found["ref"]), (&json!("title"), &json!("claude:named")));
}

#[test]
fn the_last_message_orders_the_list_however_much_follows_it() {
    let home = Home::new();
    Claude::new("late", "/p")
        .user("a")
        .on(9)
        .reply("b")
        .line(json!({"type": "progress", "data": "x".repeat(200_000)}))
        .save(&home);
    Claude::new("early", "/p").on(5).user("a").save(&home);
    let sessions = &home.call("list_sessions", json!({}))["sessions"];
    assert_eq!(each(sessions, "/timestamp"), ["2026-03-09T12:00:01Z", "2026-03-05T12:00:00Z"]);
}

#[test]
fn subagents_belong_to_their_parent_and_warm_ups_are_nothing() {
    let home = Home::new();
    Claude::new("parent", "/p").user("delegate").save(&home);
    home.write(
        ".claude/projects/-p/parent/subagents/workflows/w/agent-deep.jsonl",
        Claude::new("parent", "/p").on(2).user("walrus").text(),
    );
    home.write(".claude/projects/-p/parent/subagents/journal.jsonl", Claude::new("j", "/p").user("walrus").text());
    home.write(
        ".claude/projects/-p/agent-warm.jsonl",
        Claude::new("parent", "/p").user("Warmup").reply("walrus").text(),
    );
    home.write(".claude/projects/-p/empty.jsonl", "");
    assert_eq!(each(&home.call("list_sessions", json!({}))["sessions"], "/id"), ["parent"]);
    let all = home.call("list_sessions", json!({"include_subagents": true}));
    assert_eq!(each(&all["sessions"], "/parent_id"), [json!("parent"), json!(null)]);
    assert_eq!(each(&home.call("get_session", json!({"session_id": "parent"}))["subagents"], "/id"), ["deep"]);
    assert_eq!(home.hits("walrus"), 1);
}

#[test]
fn a_rewound_turn_stays_and_is_flagged() {
    let home = Home::new();
    let again = json!({"parentUuid": "s-1", "type": "user", "message": {"role": "user", "content": "right"}});
    Claude::new("s", "/p").user("a").reply("b").user("wrong").reply("c").record(again).save(&home);
    assert_eq!(
        home.dialogue("s"),
        ["user: a", "assistant: b", "user (undone): wrong", "assistant (undone): c", "user: right"]
    );
}

#[test]
fn spilled_output_is_read_from_beside_the_session_and_nowhere_else() {
    let home = Home::new();
    let pointer = |path: &str| format!("<persisted-output>\nFull output saved to: {path}\n\nPreview");
    let secret = home.write(".claude/.credentials.json", "heron");
    let session = Claude::new("s", "/p").user("a").call("Bash", json!({}), &pointer("/moved/tool-results/big.txt"));
    session.call("Bash", json!({}), &pointer(secret.to_str().unwrap())).save(&home);
    home.write(".claude/projects/-p/s/tool-results/big.txt", "walrus");
    assert_eq!((home.hits("walrus"), home.hits("heron")), (1, 0));
}

#[test]
fn the_project_comes_from_the_records() {
    let home = Home::new();
    let moved = Claude::new("s", "/old").user("a").line(json!({"type": "relocated", "relocatedCwd": "/x/deja-vu"}));
    home.write(".claude/projects/-x-deja-vu/s.jsonl", moved.text());
    assert_eq!(
        home.call("list_sessions", json!({"project_path": "deja-vu"}))["sessions"][0]["project_path"],
        "/x/deja-vu"
    );
}

#[test]
fn its_variable_moves_the_root() {
    let home = Home::new();
    Claude::new("default", "/p").user("a").save(&home);
    home.write("moved/projects/-p/moved.jsonl", Claude::new("moved", "/p").user("a").text());
    let listed = Ran::of(home.command(&["list"]).env("CLAUDE_CONFIG_DIR", home.path().join("moved"))).stdout;
    assert!(listed.contains("claude:moved") && !listed.contains("default"), "{listed}");
}

#[test]
fn a_rewind_to_the_start_or_before_a_command_is_seen_too() {
    let home = Home::new();
    let after = |parent: Option<&str>, text| json!({"parentUuid": parent, "type": "user", "message": {"role": "user", "content": text}});
    Claude::new("start", "/p").user("wrong").reply("a").record(after(None, "right")).save(&home);
    Claude::new("bang", "/p")
        .user("a")
        .user("wrong")
        .record(after(Some("bang-0"), "<bash-input>ls</bash-input>"))
        .save(&home);
    Claude::new("flat", "/p").user("a").record(after(None, "b")).save(&home);
    assert_eq!(home.dialogue("start"), ["user (undone): wrong", "assistant (undone): a", "user: right"]);
    assert_eq!(home.dialogue("bang"), ["user: a", "user (undone): wrong", "user: !ls"]);
    assert_eq!(home.dialogue("flat"), ["user: a", "user: b"]);
    assert_eq!(home.call("get_handoff", json!({"session_id": "start"}))["goal"], "right");
}
