//! Reading and pruning terminal recordings.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::pty::Terminal;
use super::{call, converse, lines};
use crate::support::{Claude, Home, Ran, Server, each, files_in};

/// Each command is its minute, its text, its status and its output.
fn save(home: &Home, id: &str, folder: &str, commands: &[(u32, &str, i32, &str)]) {
    let record = |&(minute, command, exit_code, output): &(u32, &str, i32, &str)| {
        json!({"v": 1, "started": format!("2026-03-01T10:{minute:02}:00.000Z"), "duration_ms": 5, "exit_code": exit_code,
               "folder": folder, "git_branch": null, "command": command, "output": output})
    };
    home.write(format!(".aisessions/terminal/{id}.jsonl"), lines(&commands.iter().map(record).collect::<Vec<_>>()));
}

/// Each command is how many minutes ago it started, its text and its status.
fn save_recent(home: &Home, id: &str, folder: &str, commands: &[(i64, &str, i32)]) {
    let record = |&(minutes, command, exit_code): &(i64, &str, i32)| {
        let started = (chrono::Utc::now() - chrono::Duration::minutes(minutes)).to_rfc3339();
        json!({"v": 1, "started": started, "duration_ms": 5, "exit_code": exit_code, "folder": folder,
               "git_branch": null, "command": command, "output": ""})
    };
    home.write(format!(".aisessions/terminal/{id}.jsonl"), lines(&commands.iter().map(record).collect::<Vec<_>>()));
}

fn sample() -> Home {
    let home = Home::new();
    let log = format!("first line\n{}bucket walrus is missing", "uploading\n".repeat(1000));
    save(&home, "aaaa", "/work/shop", &[(1, "make", 0, "built"), (3, "./deploy", 2, &log)]);
    save(&home, "bbbb", "/work/client/api", &[(2, "cat contract", 1, "penguin terms")]);
    home
}

fn listed(home: &Home, arguments: Value) -> Vec<Value> {
    each(&home.every("list_commands", "commands", arguments).into(), "/command")
}

#[test]
fn commands_come_latest_first_within_their_scope() {
    let home = sample();
    assert_eq!(listed(&home, json!({"limit": 1})), ["./deploy", "cat contract", "make"]);
    assert_eq!(listed(&home, json!({"failed": true})), ["./deploy", "cat contract"]);
    assert_eq!(listed(&home, json!({"project_path": "/work/client"})), ["cat contract"]);
    assert_eq!(listed(&home, json!({"until": "2026-03-01T10:01:30Z"})), ["make"]);
    assert!(home.stdout(&["commands", "--failed", "-p", "shop"]).contains("exit 2\n  $ ./deploy"));
}

#[test]
fn a_list_has_the_end_of_the_output_and_a_ref_to_the_rest() {
    let home = sample();
    let latest = &home.call("list_commands", json!({}))["commands"][0];
    let output = latest["output"].as_str().unwrap();
    assert!(output.ends_with("is missing") && output.starts_with("uploading\n") && latest["output_clipped"] == true);
    let whole = &home.call("get_session", json!({"session_id": latest["ref"]}))["messages"][0];
    assert!(whole["content"].as_str().unwrap().starts_with("first line") && whole["failed"] == true);
}

#[test]
fn the_terminal_is_searched_but_only_listed_by_name() {
    let home = sample();
    Claude::new("agent", "/work/shop").user("hello").save(&home);
    assert_eq!((home.hits("walrus"), home.hits("deploy")), (1, 1));
    assert_eq!(home.hits("\"(exit 2)\""), 1);
    assert_eq!(home.call("get_session", json!({"session_id": "aaaa"}))["source"], "terminal");
    assert_eq!(each(&home.call("list_sessions", json!({}))["sessions"], "/id"), ["agent"]);
    let named = home.call("list_sessions", json!({"source": "terminal"}));
    assert_eq!(each(&named["sessions"], "/first_message"), ["make", "cat contract"]);
}

#[test]
fn an_exclusion_hides_the_commands_run_in_its_folder() {
    let home = sample();
    assert_eq!(home.hits("penguin"), 1);
    home.write(".aisessions/settings.toml", "exclude = ['/work/client']");
    assert_eq!(home.hits("penguin"), 0);
    assert_eq!(listed(&home, json!({})), ["./deploy", "make"]);
    assert!(home.error("get_session", json!({"session_id": "terminal:bbbb"})).contains("not found"));
}

#[test]
fn the_tool_is_only_offered_where_there_are_recordings() {
    let offers = |home: &Home| Server::start(home.command(&[])).tool_names().contains(&json!("list_commands"));
    assert_eq!((offers(&Home::new()), offers(&sample())), (false, true));
}

#[test]
fn a_torn_or_later_record_costs_only_itself() {
    let home = sample();
    let path = ".aisessions/terminal/aaaa.jsonl";
    let whole = home.read(path);
    home.write(path, format!("{{\"v\":2}}\n{whole}{}", &whole[..100]));
    let reply = home.call("list_commands", json!({}));
    assert_eq!(reply["count"], 3);
    assert!(reply["warnings"][0].as_str().unwrap().contains("this release does not know"));
}

#[test]
fn prune_deletes_only_old_recordings_and_only_when_told() {
    let home = sample();
    Claude::new("agent", "/work/shop").user("hello").save(&home);
    converse(&home, &[], &[call(1, "x")]);
    home.write(".aisessions/terminal/notes.jsonl", "{\"mine\":true}\n");
    save_recent(&home, "aaaa", "/work/shop", &[(60 * 24 * 50, "make", 0), (1, "./deploy", 2)]);
    // The files' own times say the opposite of their commands'.
    let before = files_in(home.path());
    for file in before.iter().filter(|file| !file.ends_with("bbbb.jsonl")) {
        File::open(file).unwrap().set_modified(SystemTime::now() - Duration::from_secs(40 * 86_400)).unwrap();
    }
    let preview = home.stdout(&["prune", "--older-than", "30d"]);
    assert!(preview.contains("bbbb.jsonl") && preview.lines().count() == 1, "{preview}");
    assert!(home.run(&["prune", "--older-than", "30", "--yes"]).stderr.contains("not a time"));
    for (answer, deleted) in [("\r", 0), ("y\r", 1)] {
        let mut terminal = Terminal::start(home.command(&["prune", "--older-than", "30d"]));
        terminal.expect("[y/N]");
        terminal.press(answer);
        assert!(terminal.process.wait().unwrap().success());
        assert_eq!(files_in(home.path()).len(), before.len() - deleted);
    }
    assert_eq!(listed(&home, json!({})), ["./deploy", "make"]);
}

#[test]
fn context_names_a_recent_failure_in_the_project_until_it_passes() {
    let home = Home::new();
    let shop = home.write("shop/file", "").with_file_name("");
    let folder = shop.to_str().unwrap().trim_end_matches('/');
    let context = || Ran::of(home.command(&["context"]).current_dir(folder)).stdout;
    save_recent(&home, "aaaa", folder, &[(3000, "./stale", 1), (9, "./deploy", 2), (8, "make", 1), (7, "make", 0)]);
    save_recent(&home, "bbbb", "/work/other", &[(5, "./elsewhere", 1), (4, "./deploy", 0)]);
    let said = context();
    assert!(said.contains("\"./deploy\" failed") && said.matches("failed").count() == 1, "{said}");
    save_recent(&home, "cccc", folder, &[(2, "./deploy", 0)]);
    assert_eq!(context(), "");
}
