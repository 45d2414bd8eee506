//! Carrying on another session, and the digest for a new one.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, each};

#[test]
fn a_handoff_has_what_it_takes_to_carry_on() {
    let home = Home::sample();
    let handoff = home.call("get_handoff", json!({"project_path": "shop"}));
    assert_eq!(handoff["session"]["source"], "codex");
    assert_eq!(handoff["goal"], "Payment webhooks are lost when the order service restarts. Add retries.");
    assert_eq!(handoff["plan"], json!([{"step": "Make the order handler idempotent", "status": "pending"}]));
    assert_eq!(handoff["files_changed"], json!(["src/auth/session.ts", "src/webhooks/deliver.ts"]));
    let failed = &handoff["failed_commands"][0];
    assert!(failed["command"] == "npm test -- webhooks" && failed["output"].as_str().unwrap().ends_with("received 2"));
    let last = home.call("get_session", json!({"session_id": handoff["recent"][1]["ref"]}));
    assert_eq!(last["messages"][0]["content"], handoff["recent"][1]["content"]);
}

#[test]
fn it_reports_how_things_stand_now() {
    let home = Home::new();
    Claude::new("s", "/p")
        .user("goal")
        .call("TaskCreate", json!({"subject": "one", "description": "x"}), "Task #4 created")
        .call("TaskCreate", json!({"subject": "two", "description": "x"}), "")
        .call("TaskUpdate", json!({"taskId": "4", "status": "completed"}), "")
        .failed_call("Edit", json!({"file_path": "/p/refused"}), "The user said no")
        .failed_call("Bash", json!({"command": "make"}), "boom")
        .call("Bash", json!({"command": "make"}), "fine")
        .reply("It builds")
        .record(json!({"type": "user", "isCompactSummary": true, "message": {"role": "user", "content": "so far"}}))
        .save(&home);
    home.write(
        ".claude/projects/-p/s/subagents/agent-a.jsonl",
        Claude::new("a", "/p").user("task").call("Write", json!({"file_path": "/p/b"}), "").text(),
    );
    let handoff = home.call("get_handoff", json!({"session_id": "s"}));
    assert_eq!((&handoff["summary"], &handoff["files_changed"]), (&json!("so far"), &json!(["b"])));
    assert_eq!(each(&handoff["plan"], "/step"), ["two"]);
    assert_eq!(handoff["failed_commands"][0]["passed_later"], true);
}

#[test]
fn a_plan_inside_a_script_is_read() {
    let home = Home::new();
    let script =
        r#"await tools.update_plan({plan: [{step: "one", status: "completed"}, {step: "two", status: "pending"}]})"#;
    let call = json!({"type": "custom_tool_call", "name": "exec", "call_id": "c", "input": script});
    Codex::new("s", "/p", 1, json!({})).user("go").record("response_item", call).save(&home);
    assert_eq!(each(&home.call("get_handoff", json!({"session_id": "s"}))["plan"], "/step"), ["two"]);
}

#[test]
fn a_persons_session_comes_before_a_later_scripts() {
    let home = Home::new();
    Codex::new("script", "/p", 9, json!({"source": "exec"})).user("lint").save(&home);
    let latest = || home.call("get_handoff", json!({"project_path": "/p"}))["session"]["id"].clone();
    assert_eq!(latest(), "script");
    Claude::new("person", "/p").user("work").save(&home);
    assert_eq!(latest(), "person");
    assert!(home.error("get_handoff", json!({})).contains("no other session ran in"));
}

#[test]
fn both_keep_to_their_size_on_long_sessions() {
    let home = Home::new();
    let long = "長い \"文\"\n".repeat(2000);
    let todos: Vec<_> = (0..50).map(|_| json!({"content": &long[..1300], "status": "pending"})).collect();
    for id in ["a", "b", "c", "d", "e"] {
        let turn = |session: Claude, number| {
            let session = session.user(&long).call(
                "Write",
                json!({"file_path": format!("/p/{}{number}", "deep/".repeat(30))}),
                "",
            );
            session.failed_call("Bash", json!({"command": format!("{number}{long}")}), &long).reply(&long)
        };
        (0..20).fold(Claude::new(id, "/p"), turn).call("TodoWrite", json!({"todos": todos}), "").save(&home);
    }
    let handoff = home.stdout(&["call", "get_handoff", r#"{"session_id": "a"}"#]);
    assert!((4000..6000).contains(&handoff.len()) && handoff.contains("more_plan"), "{}", handoff.len());
    let digest = home.stdout(&["context", "-p", "/p"]);
    assert!((1500..2000).contains(&digest.len()) && digest.matches("last asked").count() == 4, "{digest}");
}

#[test]
fn context_takes_the_hooks_input_and_leaves_its_session_out() {
    let home = Home::new();
    Claude::new("before", "/p").user("first").reply("no").user("last question").reply("last reply").save(&home);
    Claude::new("starting", "/p").on(2).user("resumed").save(&home);
    let hook = |input: Value, format| {
        let mut child = home
            .command(&["context", "--format", format])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        write!(child.stdin.take().unwrap(), "{input}").unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    let digest = hook(json!({"session_id": "starting", "cwd": "/p"}), "text");
    assert!(
        digest.contains("\"last question\"") && digest.contains("\"last reply\"") && !digest.contains("resumed"),
        "{digest}"
    );
    let wrapped: Value = serde_json::from_str(&hook(json!({"session_id": "starting", "cwd": "/p"}), "hook")).unwrap();
    assert_eq!(wrapped["hookSpecificOutput"]["additionalContext"], digest.trim_end());
    assert_eq!(hook(json!({"cwd": "/elsewhere"}), "text"), "");
}

#[test]
fn a_command_that_fails_while_it_is_waited_on_has_not_passed() {
    let (home, test) = (Home::new(), json!({"cmd": "cargo test"}));
    Codex::new("s", "/p", 1, json!({}))
        .user("go")
        .call("exec_command", test.clone(), "Process exited with code 1\nOutput:\nold")
        .call("exec_command", test, "Process running with session ID 7\nOutput:\n")
        .reply("Waiting")
        .call("write_stdin", json!({"session_id": 7}), "Process exited with code 101\nOutput:\nnew")
        .reply("Still red")
        .save(&home);
    let failed = &home.call("get_handoff", json!({"session_id": "s"}))["failed_commands"][0];
    assert_eq!(
        (&failed["command"], &failed["output"], &failed["passed_later"]),
        (&json!("cargo test"), &json!("new"), &Value::Null)
    );
}
