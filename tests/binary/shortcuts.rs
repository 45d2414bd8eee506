//! What the ways of reading less must not lose.

use aisessions::scan::{Needle, Peek};
use serde_json::{Value, json};

use crate::sources::opencode;
use crate::support::{Claude, Codex, Home, Ran, each, time};

fn long(word: &str) -> String {
    format!("{} {word}", "filler ".repeat(500))
}

#[test]
fn a_literal_and_a_closing_quote_are_found_at_every_place_and_length() {
    let needle = Needle::new("quartz");
    for length in 6..400 {
        for at in 0..=length - 6 {
            // Starting at another byte moves the text against the cache lines.
            let mut padded = vec![b'q'; length + length % 64];
            let text = &mut padded[length % 64..];
            text[at..at + 6].copy_from_slice(b"QuaRtz");
            assert_eq!(needle.find(text, |_| true), Some(at));
            assert!(!needle.is_in(&text[..at + 5]));
        }
        for ending in ["", r#"\""#, r"\\", r#"\\\""#, r#"\"\\"#] {
            let inside = "x".repeat(length - 6) + ending;
            assert_eq!(Peek::at(format!(r#""{inside}","b""#).as_bytes()).string(), Some(inside.as_bytes()));
            assert_eq!(Peek::at(format!(r#""{inside}"#).as_bytes()).string(), None);
        }
    }
}

#[test]
fn a_spliced_record_is_found_wherever_a_read_ends() {
    let home = Home::new();
    for shift in 0..24 {
        let session = Claude::new(&format!("s{shift}"), "/p").user("go");
        let lines = session.clone().call("Bash", json!({}), &"x".repeat(300_000)).user("walrus").lines;
        let before = format!("{}\n{}\n{}", lines[0], lines[1], lines[2]);
        home.write(
            format!(".claude/projects/-p/s{shift}.jsonl"),
            format!("{}{}\n", &before[..(256 << 10) - shift], lines[3]),
        );
    }
    assert_eq!(home.call("search_sessions", json!({"query": "walrus", "in": ["user"]}))["total_hits"], 24);
}

#[test]
fn an_argument_is_searched_even_if_it_is_named_like_what_is_left_out() {
    let home = Home::new();
    let names = ["output", "source", "signature", "resultDisplay", "toolUseResult", "image_url", "result", "metadata"];
    let arguments: Value = names.into_iter().map(|name| (name, long("walrus"))).collect();
    Claude::new("claude", "/p").user("go").call("Make", arguments.clone(), &long("heron")).save(&home);
    Codex::new("codex", "/p", 1, json!({})).user("go").call("make", arguments.clone(), &long("heron")).save(&home);
    let result = json!([{"functionResponse": {"response": {"output": long("heron")}}}]);
    let call = json!({"id": "c", "name": "make", "args": arguments, "result": result, "resultDisplay": long("heron")});
    let message = json!({"id": "1", "timestamp": time(1, 0), "type": "gemini", "toolCalls": [call]});
    home.write(".gemini/tmp/p/chats/session-g.jsonl", format!("{}\n{message}\n", json!({"sessionId": "g"})));
    let state = json!({"status": "completed", "input": arguments, "output": long("heron"), "metadata": {"output": long("heron")}});
    let part =
        (opencode::said("assistant", "").0, json!({"type": "tool", "callID": "c", "tool": "make", "state": state}));
    opencode::add_v1(&opencode::database(&home, "opencode.db"), "o", 0, &[opencode::said("user", "go"), part]);

    assert_eq!((home.hits("walrus"), home.hits("heron")), (4 * names.len() as u64, 4));
    let in_calls = home.call("search_sessions", json!({"query": "walrus heron", "in": ["tool_input"]}));
    assert_eq!(in_calls["terms"], json!({"walrus": 4 * names.len(), "heron": 0}));
}

#[test]
fn a_word_that_is_also_a_key_is_found_where_it_was_said() {
    let home = Home::new();
    let session = Claude::new("s", "/p").user("go").reply("nothing").reply("the cache");
    session.reply(r#"{"cache": 1}"#).reply("cache\":").save(&home);
    assert_eq!(home.hits("cache"), 3);
}

#[test]
fn a_character_is_found_in_each_form_that_unicode_holds_equal() {
    let home = Home::new();
    Claude::new("s", "/p").user("go").reply("καλ\u{1F71}").reply("\u{F9D1}月").reply("a\u{1FFD}b").save(&home);
    for query in ["καλ\u{3AC}", "ΚΑΛ\u{386}", "καλ\u{1F71}", "\u{516D}月", "\u{F9D1}月", "a\u{B4}b"] {
        assert_eq!(home.hits(query), 1, "{query}");
    }
}

#[test]
fn a_rare_phrase_is_found_across_the_parts_of_a_message() {
    let home = Home::new();
    let said = |id: usize, content: Value| json!({"id": id.to_string(), "timestamp": time(1, id), "type": "gemini", "content": content});
    let mut messages: Vec<Value> = (0..30).map(|id| said(id, json!("ok"))).collect();
    let far_apart = json!([{"text": "walrus"}, {"thought": true, "text": "x".repeat(600_000)}, {"text": "heron"}]);
    messages.push(said(30, far_apart));
    let document = json!({"sessionId": "g", "messages": messages});
    home.write(".gemini/tmp/p/.project_root", "/p");
    home.write(".gemini/tmp/p/chats/session-g.json", format!("{document:#}"));
    assert_eq!(home.hits("\"walrus heron\""), 1);
}

#[test]
fn a_command_that_only_geminis_log_holds_is_found_late_in_a_session() {
    let home = Home::new();
    let said =
        |id: usize| json!({"id": id.to_string(), "timestamp": time(1, 10 * id), "type": "user", "content": "expanded"});
    let document = json!({"sessionId": "g", "messages": (0..5).map(said).collect::<Vec<_>>()});
    home.write(".gemini/tmp/p/.project_root", "/p");
    home.write(".gemini/tmp/p/chats/session-g.json", document.to_string());
    let typed = json!([{"sessionId": "g", "timestamp": time(1, 40), "message": "/walrus"}]);
    home.write(".gemini/tmp/p/logs.json", typed.to_string());
    assert_eq!(home.hits("walrus"), 1);
}

#[test]
fn a_long_session_ranks_the_same_on_any_number_of_threads() {
    let home = Home::new();
    let turn = |session: Claude, turn: usize| {
        session.user(&format!("{} heron", "walrus ".repeat(turn % 7))).call("Bash", json!({}), &long("heron walrus"))
    };
    (0..2000).fold(Claude::new("s", "/p"), turn).save(&home);
    let [alone, shared] = ["1", "4"].map(|threads| {
        let mut command = home.command(&["search", "--json", "walrus heron"]);
        serde_json::from_str::<Value>(&Ran::of(command.env("RAYON_NUM_THREADS", threads)).stdout).unwrap()
    });
    assert_eq!(alone["terms"], json!({"walrus": 2000 + (0..2000).map(|turn| turn % 7).sum::<usize>(), "heron": 4000}));
    assert_eq!(alone, shared);
}

#[test]
fn a_handoff_reaches_a_quiet_project_behind_busy_ones() {
    let home = Home::new();
    Codex::new("earlier", r"C:\quiet", 1, json!({})).user("walrus").save(&home);
    Codex::new("quiet", r"C:\quiet", 2, json!({})).user("walrus").save(&home);
    for number in 0..20 {
        Claude::new(&format!("s{number}"), "/busy").on(5).user("walrus").save(&home);
    }
    assert_eq!(home.call("get_handoff", json!({"project_path": r"C:\quiet"}))["session"]["id"], "quiet");
    let listed = home.call("list_sessions", json!({"project_path": r"C:\quiet"}));
    assert_eq!(each(&listed["sessions"], "/id"), ["quiet", "earlier"]);
}

#[cfg(unix)]
#[test]
fn linked_folders_are_entered_at_any_level() {
    let (home, elsewhere) = (Home::new(), Home::new());
    for number in 0..40 {
        Claude::new(&format!("s{number}"), &format!("/p{number}")).user("walrus").save(&home);
    }
    let linked = Claude::new("linked", "/q").user("walrus").save(&elsewhere);
    let subagents = elsewhere.write("subagents/agent-a.jsonl", Claude::new("a", "/p7").user("walrus").text());
    let projects = home.path().join(".claude/projects");
    std::fs::create_dir(projects.join("-p7/s7")).unwrap();
    for (target, link) in [(linked, "-q"), (subagents, "-p7/s7/subagents")] {
        std::os::unix::fs::symlink(target.parent().unwrap(), projects.join(link)).unwrap();
    }
    assert_eq!(home.hits("walrus"), 42);
}

#[test]
fn a_handoff_leaves_out_its_caller_while_another_project_is_asking_too() {
    let home = Home::new();
    let asking = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "aisessions handoff"}});
    Claude::new("earlier", "/a").user("go").save(&home);
    for (id, project) in [("caller", "/a"), ("other", "/b")] {
        Claude::new(id, project).on(2).user("go on").block(asking.clone()).save(&home);
    }
    let reply: Value = serde_json::from_str(&home.stdout(&["handoff", "--json", "-p", "/a"])).unwrap();
    assert_eq!((&reply["session"]["id"], &reply["excluded_current"]), (&json!("earlier"), &json!("caller")));
}

#[test]
fn a_fork_of_an_excluded_session_is_hidden_even_if_its_first_record_is_its_own() {
    let home = Home::new();
    let parent = Claude::new("parent", "/secret").user("walrus");
    parent.save(&home);
    let note = json!({"type": "user", "isMeta": true, "message": {"role": "user", "content": "Caveat"}});
    Claude::new("fork", "/open").record(note).line(&parent.lines[0]).save(&home);
    assert_eq!(home.hits("walrus"), 1);
    home.write(".aisessions/settings.toml", "exclude = ['/secret']");
    assert_eq!(home.hits("walrus"), 0);
}

#[test]
fn a_gemini_session_survives_many_notices_and_a_zeroed_rewrite() {
    let home = Home::new();
    let said = |id: usize, kind: &str, text: &str| {
        json!({"id": id.to_string(), "timestamp": time(1, id), "type": kind, "content": [{"text": text}]}).to_string()
    };
    let mut lines = vec![json!({"sessionId": "g"}).to_string()];
    lines.extend((0..12).map(|id| said(id, "info", "update available")));
    lines.extend([
        said(12, "user", "go"),
        said(13, "gemini", "walrus"),
        said(13, "gemini", "walrus @").replace('@', "\0"),
    ]);
    home.write(".gemini/tmp/p/.project_root", "/p");
    home.write(".gemini/tmp/p/chats/session-g.jsonl", lines.join("\n") + "\n");
    assert_eq!(home.call("search_sessions", json!({"query": "heron"}))["searched"]["sessions"], 1);
    assert_eq!(home.call("list_sessions", json!({}))["sessions"][0]["first_message"], "go");
    assert_eq!(home.hits("walrus"), 1);
}
