//! Further homes and roots, and exclusions.

use serde_json::json;

use crate::support::{Claude, Codex, Home, Server, each};

const SETTINGS: &str = ".aisessions/settings.toml";

#[test]
fn a_mirror_stays_distinct_from_a_local_session_with_its_id() {
    let (home, mirror) = (Home::new(), Home::new());
    Claude::new("same", "/p").user("local").save(&home);
    Claude::new("same", "/p").on(2).line("").user("remote").save(&mirror);
    let thread = Codex::new("extra", "/p", 3, json!({})).user("hi");
    home.write(format!("old-codex/sessions/{}", thread.file_name()), thread.text());
    home.write(
        SETTINGS,
        format!("[roots]\ncodex = ['~/old-codex']\n[[home]]\npath = '{}'\nhost = 'laptop'", mirror.path().display()),
    );
    assert_eq!(
        each(&home.call("list_sessions", json!({}))["sessions"], "/host"),
        [json!(null), json!("laptop"), json!(null)]
    );
    let reference = home.call("search_sessions", json!({"query": "remote"}))["matches"][0]["ref"].clone();
    assert_eq!(reference, "claude@laptop:same#1");
    assert_eq!(
        [home.dialogue(reference.as_str().unwrap()), home.dialogue("same")],
        [["user: remote"], ["user: local"]]
    );
}

#[test]
fn an_excluded_project_is_shown_by_nothing() {
    let home = Home::new();
    let project = home.path().join("clients/acme/api");
    let hidden = Claude::new("hidden", project.to_str().unwrap()).user("walrus").line("damaged");
    let folder = hidden.call("Edit", json!({"file_path": "a.rs"}), "").save(&home).parent().unwrap().to_owned();
    home.write(folder.join("hidden/subagents/agent-child.jsonl"), Claude::new("child", "/tmp").user("walrus").text());
    home.write(folder.join("memory/MEMORY.md"), "walrus");
    home.write(project.join("CLAUDE.md"), "walrus");
    Claude::new("shown", "/p").user("hi").save(&home);
    assert_eq!(home.call("list_memories", json!({}))["count"], 2);
    for glob in ["~/clients/*", "~/clients/acme/", "acme", "**/CLIENTS/**"] {
        home.write(SETTINGS, format!("exclude = ['{glob}']"));
        for command in [
            "list --subagents",
            "search walrus",
            "search -f a.rs",
            "projects",
            "memories",
            "stats --by project",
            "context",
            "doctor",
            "list -p web",
        ] {
            let ran = home.run(&command.split(' ').collect::<Vec<_>>());
            assert!(
                !["acme", "hidden", "child"].iter().any(|word| format!("{ran:?}").contains(word)),
                "{glob}, {command}: {ran:?}"
            );
        }
        for tool in ["get_session", "get_handoff"] {
            assert!(home.error(tool, json!({"session_id": "hidden"})).contains("not found"));
        }
        assert_eq!(home.call("list_sessions", json!({}))["count"], 1);
    }
}

#[test]
fn settings_that_cannot_be_used_stop_everything() {
    let home = Home::sample();
    let cases = [
        ("exclude = [", "line 1"),
        ("excludes = ['x']", "unknown field `excludes`"),
        ("[[home]]\npath = '/x'\nexclude = ['x']", "unknown field `exclude`"),
        ("exclude = ['a[']", "bad glob"),
        ("exclude = [\"C:\\temp\"]", "single quotes"),
        ("[roots]\nclod = ['/x']", "unknown source"),
    ];
    for (text, message) in cases {
        home.write(SETTINGS, text);
        let error = home.error("list_sessions", json!({}));
        assert!(error.contains(message) && error.contains("settings"), "{error}");
    }
}

#[test]
fn the_server_rereads_them_however_they_were_saved() {
    let home = Home::sample();
    let mut server = Server::start(home.command(&[]));
    assert_eq!(server.call("list_sessions", json!({}), json!({}))["count"], 5);
    let text = "\u{FEFF}# mine\r\nexclude = [ 'shop', ]\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        home.write(SETTINGS, bytes);
        assert_eq!(server.call("list_sessions", json!({}), json!({}))["count"], 2);
    }
    assert_eq!(server.tool_names().len(), 8);
}

#[test]
fn what_a_mirror_repeats_counts_once() {
    let (home, mirror) = (Home::sample(), Home::sample());
    let answers = || (home.call("get_stats", json!({}))["total"].clone(), home.hits("retry orders offline token"));
    let alone = answers();
    home.write(SETTINGS, format!("[[home]]\npath = '{}'\nhost = 'laptop'", mirror.path().display()));
    assert_eq!(answers(), alone);
}

#[test]
fn a_project_known_only_by_its_hash_may_be_an_excluded_one() {
    let home = Home::new();
    let session =
        json!({"sessionId": "s", "projectHash": "0a1b", "messages": [{"id": "1", "type": "user", "content": "hi"}]});
    home.write(".gemini/tmp/0a1b/chats/session-1.json", session.to_string());
    assert_eq!(home.hits("hi"), 1);
    home.write(SETTINGS, "exclude = ['/clients/*']");
    assert_eq!(home.hits("hi"), 0);
}
