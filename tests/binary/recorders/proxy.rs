//! The proxy in front of a server on stdio.

use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{call, converse, events, feed, json_lines, lines, result, stored};
use crate::support::{Home, Server, each};

const BINARY: &str = env!("CARGO_BIN_EXE_aisessions");

/// Sends a message to `cat`, and waits until it has come back as the server's.
fn say(server: &mut Server, message: Value) -> Value {
    server.send_line(&message.to_string());
    server.receive()
}

fn hang_up(mut server: Server) {
    drop(server.process.stdin.take());
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn bytes_stderr_and_the_exit_status_pass_unchanged() {
    let home = Home::new();
    let long = format!("{}\n", call(2, &"x".repeat(3 << 20)));
    let input = [b"{ \"id\" : 1.0,\"a\":\"\\ud83d\" }\r\nnot json \xff\n\n[]\n", long.as_bytes(), b"no end"].concat();
    let output = feed(home.command(&["proxy", "--", "sh", "-c", "cat; echo log >&2; exit 9"]), input.clone());
    assert!(output.stdout == input);
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(9), &b"log\n"[..]));
    assert!(home.run(&["proxy", "--", "no-such-server"]).stderr.contains("no-such-server could not be started"));
}

#[test]
fn a_signal_reaches_the_server_and_open_calls_are_closed() {
    let home = Home::new();
    let mut server = Server::spawn(home.command(&["proxy", "--", "cat"]));
    say(&mut server, call(1, "slow"));
    let _open = server.process.stdin.take();
    kill_process(Pid::from_child(&server.process), Signal::TERM).unwrap();
    assert_eq!(server.process.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(each(&events(&home), "/reason"), ["no reply"]);
}

#[test]
fn each_call_is_one_event_with_no_content() {
    let home = Home::new();
    let flags = "proxy --label crm --classes internal --tool-classes get_*=pii --acting-for ops --task T-1 -- cat";
    let mut server = Server::spawn(home.command(&flags.split(' ').collect::<Vec<_>>()));
    let tool = |name, annotations| json!({"name": name, "annotations": annotations});
    let tools = [
        tool("get_user", json!({"readOnlyHint": true})),
        tool("add", json!({"destructiveHint": false})),
        tool("drop", json!({"destructiveHint": true})),
    ];
    let mut retry = call(6, "ask");
    retry["params"]["requestState"] = json!("s");
    for message in [
        json!({"jsonrpc": "2.0", "id": 8, "method": "initialize", "params": {"clientInfo": {"name": "host"}}}),
        json!({"jsonrpc": "2.0", "id": 9, "method": "tools/list"}),
        result(9, json!({"tools": tools})),
        call(1, "get_user"),
        call("1", "add"),
        result("1", json!({"isError": true, "content": "result-text"})),
        result(1, json!({"content": "result-text"})),
        call(3, "drop"),
        json!({"jsonrpc": "2.0", "id": 3, "error": {"code": 1, "message": "result-text"}}),
        call(4, "slow"),
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 4}}),
        call(5, "ask"),
        result(5, json!({"resultType": "input_required"})),
        retry,
        result(6, json!({"resultType": "complete"})),
    ] {
        assert_eq!(say(&mut server, message.clone()), message);
    }
    hang_up(server);
    let mut found = events(&home).as_array().unwrap().clone();
    found.sort_by_key(|event| event["tool"].to_string());
    let brief = |event: &Value| ["tool", "action", "outcome"].map(|key| event[key].as_str().unwrap()).join(" ");
    assert_eq!(
        found.iter().map(brief).collect::<Vec<_>>(),
        [
            "add write failed",
            "ask unknown completed",
            "drop destructive failed",
            "get_user read completed",
            "slow unknown failed"
        ]
    );
    let labels = ["agent", "server", "counterparty", "acting_for", "task", "classes"].map(|key| &found[3][key]);
    assert_eq!(json!(labels), json!(["host", "crm", "cat", "ops", "T-1", ["internal", "pii"]]));
    assert!(!stored(&home).contains("-text"));
    assert!(home.stdout(&["ledger", "show"]).ends_with("5 calls: 1 destructive, 3 failed, 0 blocked, 0 flagged.\n"));
}

#[test]
fn the_ledger_is_only_reached_by_name() {
    let home = Home::new();
    converse(&home, &[], &[call(1, "walrus")]);
    assert_eq!((home.hits("walrus"), &home.call("list_sessions", json!({}))["count"]), (0, &json!(0)));
    let reference = &home.call("search_sessions", json!({"query": "walrus", "source": "mcp"}))["matches"][0]["ref"];
    assert_eq!(home.call("search_sessions", json!({"query": "walrus", "session_id": reference}))["total_hits"], 1);
    assert_eq!(home.call("get_session", json!({"session_id": reference}))["messages"][0]["name"], "walrus");
    home.write(".aisessions/settings.toml", "exclude = ['~']");
    assert_eq!(events(&home), json!([]));
}

#[test]
fn a_denied_call_is_flagged_or_with_enforce_never_sent() {
    let home = Home::new();
    home.write(
        ".aisessions/settings.toml",
        "[[deny]]\nserver = 'cat'\ntool = ['drop_*', 'rm']\n[[deny]]\nclass = 'pii'",
    );
    let calls = [call(1, "DROP_table")];
    assert_eq!(converse(&home, &[], &calls).stdout, lines(&calls));
    assert_eq!(events(&home)[0]["flagged"], true);
    assert_eq!(converse(&home, &["--enforce", "--label", "other"], &calls).stdout, lines(&calls));

    let replies = json_lines(converse(&home, &["--enforce"], &calls).stdout);
    assert_eq!((replies.len(), &replies[0]["id"], &replies[0]["result"]["isError"]), (1, &json!(1), &json!(true)));
    assert!(replies[0]["result"]["content"][0]["text"].as_str().unwrap().contains(r#"tool = ["drop_*","rm"]"#));
    converse(&home, &["--enforce", "--classes", "pii"], &[call(1, "get")]);
    assert_eq!(each(&events(&home), "/outcome"), ["failed", "failed", "blocked", "blocked"]);

    let batch = json_lines(converse(&home, &["--enforce"], &[json!([call(1, "rm"), call(2, "ls")])]).stdout);
    assert_eq!((&batch[0][0]["result"]["isError"], &batch[1]), (&json!(true), &json!([call(2, "ls")])));
    let lenient = br#"{"id":1,"method":"tools/call","params":{"name":"rm","arguments":{"a":NaN}}}"#;
    let refused = json_lines(feed(home.command(&["proxy", "--enforce", "--", "cat"]), lenient.to_vec()).stdout);
    assert_eq!(each(&refused.into(), "/error/code"), [-32700]);
}

#[test]
fn a_rule_about_actions_holds_when_the_host_lists_no_tools() {
    for (action, outcome) in [("destructive", "completed"), ("read", "blocked")] {
        let home = Home::new();
        home.write(".aisessions/settings.toml", format!("[[deny]]\naction = '{action}'"));
        let mut server = Server::start(home.command(&["proxy", "--enforce", "--", BINARY]));
        for tool in ["list_sessions", "unlisted"] {
            let id = server.send("tools/call", json!({"name": tool}));
            assert_eq!(server.receive()["id"], id);
        }
        hang_up(server);
        assert_eq!(each(&events(&home), "/outcome"), [outcome, "blocked"]);
    }
}

#[test]
fn a_bad_rule_stops_only_a_proxy_that_enforces() {
    let home = Home::new();
    for (rule, cause) in [("tol = 'x'", "no `tol`"), ("", "needs a server"), ("action = 'delete'", "any of read")] {
        home.write(".aisessions/settings.toml", format!("[[deny]]\n{rule}"));
        let ran = home.run(&["proxy", "--enforce", "--", "cat"]);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
        assert_eq!(converse(&home, &[], &[call(1, "x")]).stdout, lines(&[call(1, "x")]));
    }
}

#[test]
fn a_full_disk_is_said_once_and_leaves_a_sound_ledger() {
    let home = Home::new();
    let calls: Vec<_> = (0..50).flat_map(|id| [call(id, "x"), result(id, json!({}))]).collect();
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", "ulimit -f 4; exec \"$0\" proxy -- /bin/cat", BINARY]).env_clear().env("HOME", home.path());
    let output = feed(limited, lines(&calls));
    assert!(output.status.success() && output.stdout == lines(&calls));
    assert_eq!(String::from_utf8(output.stderr).unwrap().matches("not recording").count(), 1);
    assert!(home.stdout(&["ledger", "verify"]).starts_with("Intact"));
}

#[test]
fn without_enforce_a_call_that_may_be_denied_is_flagged_and_nothing_is_added() {
    let home = Home::new();
    home.write(".aisessions/settings.toml", "[[deny]]\naction = 'destructive'");
    let tools = json!({"tools": [{"name": "look", "annotations": {"readOnlyHint": true}}]});
    let mut server = Server::spawn(home.command(&["proxy", "--", "cat"]));
    for message in [
        call(1, "drop"),
        result(1, json!({})),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
        call(3, "look"),
        result(2, tools),
        result(3, json!({})),
    ] {
        assert_eq!(say(&mut server, message.clone()), message);
    }
    hang_up(server);
    let found = events(&home);
    assert_eq!(each(&found, "/action"), ["unknown", "read"]);
    assert!(found[0]["flagged"] == true && found[1]["flagged"] != true, "{found}");
}
