//! The sessions that touched a file.

use serde_json::{Value, json};

use crate::support::{Claude, Home, each};

fn touchers(home: &Home, arguments: Value) -> Vec<Value> {
    each(&home.call("search_sessions", arguments)["matches"], "/session/source")
}

#[test]
fn every_agents_spelling_is_one_file() {
    let home = Home::sample();
    for file in ["/home/dev/shop/src/auth/session.ts", "src/auth/session.ts", "session.ts"] {
        assert_eq!(touchers(&home, json!({"file": file})), ["codex", "claude"], "{file}");
    }
    assert_eq!(touchers(&home, json!({"file": "./src/orders/list.ts", "project_path": "shop"})), ["gemini"]);
    assert_eq!(touchers(&home, json!({"file": "notes/sync.py"})), ["opencode"]);
    assert_eq!(touchers(&home, json!({"file": "session.ts", "query": "redis"})), ["claude"]);
    assert!(touchers(&home, json!({"file": "ion.ts"})).is_empty());
}

#[test]
fn changes_come_first_and_a_mention_or_a_failure_is_no_touch() {
    let home = Home::new();
    let file = json!({"file_path": "/p/a.rs"});
    let changed = Claude::new("changed", "/p").on(1).user("go").call("Edit", file.clone(), "ok");
    changed.save(&home);
    changed.copied_as("fork").on(2).user("more").save(&home);
    Claude::new("read", "/p").on(5).user("go").call("Read", file.clone(), "text").save(&home);
    Claude::new("failed", "/p").user("go").failed_call("Edit", file, "no").save(&home);
    Claude::new("mention", "/p")
        .user("/p/a.rs")
        .call("Write", json!({"file_path": "/p/b", "content": "/p/a.rs"}), "")
        .save(&home);
    Claude::new("other", "/q").user("go").call("Edit", json!({"file_path": "a.rs"}), "").save(&home);
    let matches = &home.call("search_sessions", json!({"file": "/p/a.rs"}))["matches"];
    assert_eq!(
        (each(matches, "/session/id"), each(matches, "/touch")),
        (vec![json!("changed"), json!("read")], vec![json!("changed"), json!("read")])
    );
    assert_eq!(home.call("get_session", json!({"session_id": matches[0]["ref"]}))["messages"][0]["name"], "Edit");
}
