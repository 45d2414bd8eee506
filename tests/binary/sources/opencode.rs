use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::support::{Home, Ran, each};

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;
    CREATE TABLE session (id, directory, title, parent_id, revert, time_created);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, data);
    CREATE TABLE session_v2 (id, directory, title, parent_id, fork_session_id, time_created);
    CREATE TABLE session_message (id, session_id, type, seq, time_created, data);
    CREATE TABLE credential (value); INSERT INTO credential VALUES ('heron');";

pub fn database(home: &Home, name: &str) -> Connection {
    let connection = Connection::open(home.write(format!(".local/share/opencode/{name}"), "")).unwrap();
    connection.execute_batch(SCHEMA).unwrap();
    connection
}

/// Messages are a millisecond apart, and their ids sort the other way, as they do after the clock in them wraps.
pub fn add_v1(database: &Connection, id: &str, created: i64, messages: &[(Value, Value)]) {
    database
        .execute("INSERT INTO session VALUES (?, '/p', 'New session - now', NULL, NULL, ?)", params![id, created])
        .unwrap();
    for (place, (message, part)) in (0_i64..).zip(messages) {
        let message_id = format!("{id}{}", 999 - place);
        database
            .execute(
                "INSERT INTO message VALUES (?, ?, ?, ?)",
                params![message_id, id, 1000 + place, message.to_string()],
            )
            .unwrap();
        database.execute("INSERT INTO part VALUES ('p', ?, ?)", params![message_id, part.to_string()]).unwrap();
    }
}

pub fn said(role: &str, text: &str) -> (Value, Value) {
    (json!({"role": role}), json!({"type": "text", "text": text}))
}

#[test]
fn rows_that_are_only_in_the_log_are_read() {
    let home = Home::new();
    let open = database(&home, "opencode-beta.db");
    let injected = (json!({"role": "user"}), json!({"type": "text", "text": "injected", "synthetic": true}));
    add_v1(&open, "s", 0, &[said("user", "\"two words\""), injected, said("assistant", "ok"), said("user", "wrong")]);
    open.execute("UPDATE session SET revert = '{\"messageID\":\"s996\"}'", []).unwrap();
    assert_eq!(home.dialogue("s"), ["user: two words", "assistant: ok", "user (undone): wrong"]);
    assert_eq!(home.call("list_sessions", json!({}))["sessions"][0]["summary"], Value::Null);
    assert_eq!(home.hits("heron injected"), 0);
}

#[test]
fn the_newest_store_of_a_session_wins() {
    let home = Home::sample();
    let (open, id) = (database(&home, "opencode.db"), "ses_e41b7c2d9ffeK3mQ8vT1xZr5Lw");
    assert_eq!(home.dialogue(id).len(), 3);
    add_v1(&open, id, 0, &[said("user", "in version 1")]);
    assert_eq!(home.dialogue(id), ["user: in version 1"]);
    open.execute("INSERT INTO session_v2 VALUES (?, '/p', NULL, NULL, NULL, 0)", [id]).unwrap();
    let reply = json!({"content": [{"type": "reasoning", "text": "hm"}, {"type": "text", "text": "ok"}]});
    for (seq, kind, data) in
        [(5, "assistant", reply), (2, "user", json!({"text": "in version 2"})), (3, "system", json!({"text": "x"}))]
    {
        open.execute(
            "INSERT INTO session_message VALUES ('m' || ?1, ?2, ?3, ?1, 1000, ?4)",
            params![seq, id, kind, data.to_string()],
        )
        .unwrap();
    }
    assert_eq!(home.dialogue(id), ["user: in version 2", "assistant: ok"]);
}

#[test]
fn a_fork_does_not_count_its_copies() {
    let home = Home::new();
    let open = database(&home, "opencode.db");
    add_v1(&open, "fork", 1001, &[said("user", "walrus"), said("user", "own")]);
    add_v1(&open, "original", 0, &[said("user", "walrus")]);
    assert_eq!(each(&home.call("search_sessions", json!({"query": "walrus"}))["matches"], "/session/id"), ["original"]);
}

#[test]
fn reasoning_is_counted_once_in_every_version() {
    let home = Home::new();
    let used = |tokens: Value| (json!({"role": "assistant", "tokens": tokens}), json!({"type": "text", "text": "ok"}));
    let (early, late) = (
        json!({"input": 6, "output": 50, "reasoning": 20}),
        json!({"total": 56, "input": 6, "output": 30, "reasoning": 20}),
    );
    add_v1(&database(&home, "opencode.db"), "s", 0, &[said("user", "a"), used(early), used(late)]);
    assert_eq!(home.call("get_stats", json!({}))["total"]["output_tokens"], 100);
}

#[test]
fn a_named_database_is_the_only_one_read() {
    let home = Home::new();
    add_v1(&database(&home, "opencode.db"), "default", 0, &[said("user", "a")]);
    add_v1(&database(&home, "other.db"), "named", 0, &[said("user", "a")]);
    let list = |name| Ran::of(home.command(&["list"]).env("OPENCODE_DB", name).env("XDG_DATA_HOME", "")).stdout;
    assert!(list("other.db").contains("named") && !list("other.db").contains("default"));
    assert_eq!(list("missing.db"), "");
}

#[test]
fn a_locked_database_is_a_warning() {
    let home = Home::sample();
    let open = database(&home, "opencode.db");
    open.execute_batch("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE").unwrap();
    let reply = home.call("list_sessions", json!({}));
    assert_eq!(reply["count"], 5);
    assert!(reply["warnings"][0].as_str().unwrap().contains("database is locked"), "{reply}");
}

#[test]
fn a_scan_never_blocks_the_agent() {
    let home = Home::new();
    let open = database(&home, "opencode.db");
    add_v1(&open, "first", 0, &[said("user", "walrus")]);
    open.busy_timeout(std::time::Duration::ZERO).unwrap();
    std::thread::scope(|scope| {
        let scans = scope.spawn(|| (0..20).for_each(|_| assert_eq!(home.hits("walrus"), 1)));
        for number in (0..200).take_while(|_| !scans.is_finished()) {
            add_v1(&open, &format!("s{number}_"), 0, &[said("user", "more")]);
            open.execute_batch("PRAGMA wal_checkpoint(PASSIVE)").unwrap();
        }
    });
}
