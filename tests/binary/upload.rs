//! What an upload holds.

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, Ran, Service, each, files_in};

fn attempt(home: &Home, arguments: &[&str]) -> Ran {
    let service = Service::start();
    let ran = home.run(&[&["upload", "--dry-run", "--url", &service.url], arguments].concat());
    assert!(service.bodies().is_empty());
    ran
}

#[track_caller]
fn body(home: &Home, arguments: &[&str]) -> String {
    let ran = attempt(home, arguments);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

fn lines(body: &str) -> Value {
    let body: Value = serde_json::from_str(body).unwrap();
    body["fileData"].as_str().unwrap().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

fn contents(body: &str) -> Vec<Value> {
    each(&lines(body), "/message/content")
}

#[test]
fn only_the_conversation_goes_unless_more_is_asked_for() {
    let home = Home::new();
    let retyped = |text| json!({"type": "user", "parentUuid": "root", "message": {"content": text}});
    Claude::new("s", "/p")
        .record(retyped("taken back"))
        .reply("also taken back")
        .line(json!({"type": "ai-title", "aiTitle": "Of what was taken back"}))
        .record(json!({"type": "user", "isMeta": true, "message": {"content": "injected"}}))
        .record(retyped("go<system-reminder>injected</system-reminder>"))
        .thinking("hmm")
        .call("Write", json!({"file_path": "/p/a", "content": "whole"}), "written")
        .reply("done")
        .save(&home);
    let plain = body(&home, &["s"]);
    let call = json!([{"type": "tool_use", "id": "call_1", "name": "Write", "input": {"file_path": "/p/a"}}]);
    assert_eq!(contents(&plain), [json!("go"), call, json!([{"type": "text", "text": "done"}])]);
    assert!(plain.ends_with(r#""title":"go"}"#));
    assert_eq!(lines(&plain)[0].get("parentUuid"), Some(&Value::Null));

    let full = body(&home, &["s", "--include", "thinking,tool_input,tool_output"]);
    let blocks = contents(&full);
    assert_eq!((&blocks[1][0]["thinking"], &blocks[2][0]["input"]["content"]), (&json!("hmm"), &json!("whole")));
    assert_eq!((&blocks[3][0]["tool_use_id"], &blocks[3][0]["content"]), (&blocks[2][0]["id"], &json!("written")));
    assert!(!full.contains("taken back") && !full.contains("injected"));
}

#[test]
fn secrets_are_masked_whatever_the_options() {
    let (home, key) = (Home::new(), format!("ghp_{}", "a1B2".repeat(9)));
    let long = format!("{} {key}", "x".repeat(140));
    let session = Claude::new("s", "/p").user(&key).thinking(&key).call("Bash", json!({"command": long}), &key);
    session.call("login", json!({"password": "hunter2hunter2"}), "").save(&home);
    for include in ["thinking", "tool_input,tool_output"] {
        let ran = attempt(&home, &["s", "--reveal", "--title", &key, "--include", include]);
        assert!(ran.stderr.contains("GitHub token (4), secret argument (1)"), "{ran:?}");
        assert!(!format!("{ran:?}").contains("ghp_") && !ran.stdout.contains("hunter2"), "{ran:?}");
    }
}

#[test]
fn the_home_folders_name_is_replaced_and_the_word_is_not() {
    let home = Home::new();
    let text = "I will read /home/will/a, C:\\Users\\Will\\b, -home-will-app, /home/willow and ~will\n\
                will@box\n-rw-r--r-- 1 will will 0 a";
    Claude::new("s", "/home/will/app").user(text).reply(&format!("in {}/x", home.path().display())).save(&home);
    let body = body(&home, &["s"]);
    let expected = "I will read /home/user/a, C:\\Users\\user\\b, -home-user-app, /home/willow and ~user\n\
                    user@box\n-rw-r--r-- 1 user user 0 a";
    assert_eq!((&contents(&body)[0], &lines(&body)[0]["cwd"]), (&json!(expected), &json!("/home/user/app")));
    assert!(!body.contains(home.path().file_name().unwrap().to_str().unwrap()), "{body}");
}

#[test]
fn a_file_from_anywhere_is_read_as_its_agent_reads_it() {
    let (home, elsewhere) = (Home::sample(), Home::new());
    for id in ["5f0c2b1e", "a3d91c07", "01a1c58f", "9b7e6a14"] {
        let file = files_in(home.path()).into_iter().find(|it| it.file_name().unwrap().to_str().unwrap().contains(id));
        let (file, by_id) = (file.unwrap(), contents(&body(&home, &[id])));
        let copy = elsewhere.write("a copy.jsonl", home.read(&file));
        assert_eq!(contents(&body(&home, &[file.to_str().unwrap()])), by_id);
        assert_eq!(contents(&body(&elsewhere, &[copy.to_str().unwrap()])), by_id);
    }
    assert!(!contents(&body(&home, &["ses_e41b"])).is_empty());
    let message = |id, role, text| json!({"info": {"id": id, "role": role}, "parts": [{"type": "text", "text": text}]});
    let info = json!({"id": "ses_1", "directory": "/p", "revert": {"messageID": "m2"}});
    elsewhere.write(
        "x.json",
        json!({"info": info, "messages": [message("m1", "user", "go"), message("m2", "user", "undone")]}).to_string(),
    );
    assert_eq!(contents(&body(&elsewhere, &["x.json"])), ["go"]);
}

#[test]
fn a_file_that_is_no_transcript_is_refused() {
    let home = Home::new();
    home.write(".env", "PASSWORD=1\n");
    home.write("auth.json", r#"{"id": "me", "token": "x"}"#);
    home.write("empty.jsonl", "");
    for (file, cause) in [
        (".env", "no conversation"),
        ("auth.json", "no conversation"),
        ("empty.jsonl", "is empty"),
        ("gone.jsonl", "cannot be read"),
    ] {
        let ran = attempt(&home, &[file]);
        assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn exclusions_hold_for_a_file_and_its_copy() {
    let home = Home::new();
    home.write(".aisessions/settings.toml", "exclude = ['/private']");
    let stored = Claude::new("s", "/private/app").user("hidden").save(&home);
    let copy = home.write("copy.jsonl", Codex::new("t", "/private", 1, json!({})).user("hidden").reply("yes").text());
    for file in [stored, copy] {
        let ran = attempt(&home, &[file.to_str().unwrap()]);
        assert!(ran.stdout.is_empty() && ran.stderr.contains("the settings exclude"), "{ran:?}");
    }
}

#[test]
fn the_limit_counts_escapes_and_the_advice_works() {
    let home = Home::new();
    // A quote takes four bytes once it has been escaped twice.
    let session = Claude::new("s", "/p").user("first").call("Bash", json!({"command": "ls"}), &"\"".repeat(1_130_000));
    session.user("second").reply("done").save(&home);
    let ran = attempt(&home, &["s", "--include", "tool_output"]);
    assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains("Leave tool_output out"), "{}", ran.stderr);
    let from = ran.stderr.split("--from ").nth(1).unwrap().split(':').next().unwrap();
    assert_eq!(contents(&body(&home, &["s", "--include", "tool_output", "--from", from]))[0], "second");
    assert_eq!(contents(&body(&home, &[&format!("s#{from}")]))[0], "second");
}
