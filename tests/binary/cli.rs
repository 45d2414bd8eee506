//! The commands, as a person or a script meets them.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Claude, Home, Ran};

#[test]
fn search_exits_as_grep_does() {
    let home = Home::sample();
    assert_eq!(home.run(&["search", "authentication", "bugs"]).code, 0);
    assert_eq!(home.run(&["search", "zeppelin"]).code, 1);
    assert_eq!(home.run(&["search", "--regex", "("]).code, 2);
    assert_eq!(home.run(&["search", "--no-such-flag"]).code, 2);
}

#[test]
fn an_empty_search_says_what_was_searched() {
    let ran = Home::sample().run(&["search", "zeppelin"]);
    assert_eq!(ran.stdout, "");
    assert!(ran.stderr.contains("No match in 6 sessions back to 2026-11-04"), "{ran:?}");
}

#[test]
fn a_printed_ref_can_be_pasted() {
    let home = Home::new();
    Claude::new("0123456789-aaaa", "/p").user("first").reply("a walrus").save(&home);
    Claude::new("0123456789-abbb", "/p").user("other").save(&home);
    let found = home.stdout(&["search", "walrus"]);
    let reference = found.split_whitespace().find(|word| word.contains('#')).unwrap();
    assert!(reference.starts_with("claude:0123456789-aa#"), "{found}");
    assert!(home.stdout(&["show", reference]).contains("a walrus"));
}

#[test]
fn json_is_the_tools_reply() {
    let home = Home::sample();
    let printed: Value = serde_json::from_str(&home.stdout(&["list", "--json", "-s", "codex"])).unwrap();
    assert_eq!(printed, home.call("list_sessions", json!({"source": "codex"})));
    assert_eq!(printed["sessions"][0]["summary"], "Retry payment webhooks");
}

#[test]
fn colour_is_only_for_terminals() {
    let home = Home::sample();
    assert!(!home.stdout(&["search", "retry"]).contains('\x1b'));
    assert!(Ran::of(home.command(&["search", "retry"]).env("CLICOLOR_FORCE", "1")).stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = Home::new();
    Claude::new("long", "/p").user(&"many words\n".repeat(50_000)).save(&home);
    let mut child = home.command(&["show", "long"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn home_flag_ignores_the_environment() {
    let (named, other) = (Home::new(), Home::new());
    Claude::new("named", "/p").user("hello").save(&named);
    Claude::new("other", "/p").user("hello").save(&other);
    let mut command = other.command(&["--home", named.path().to_str().unwrap(), "list"]);
    let listed = Ran::of(command.env("CLAUDE_CONFIG_DIR", other.path().join(".claude"))).stdout;
    assert!(listed.contains("claude:named") && !listed.contains("other"), "{listed}");
    assert!(other.run(&["--home", "missing", "list"]).stderr.contains("missing is not a folder"));
}

#[test]
fn sources_counts_each_agents_sessions() {
    let printed = Home::sample().stdout(&["sources"]);
    let counts: Vec<_> = printed.lines().map(|line| line.split_whitespace().rev().nth(3).unwrap()).collect();
    assert_eq!(counts, ["2", "1", "1", "1"], "{printed}");
}

#[test]
fn version_is_the_crates() {
    assert_eq!(Home::new().stdout(&["version"]), format!("aisessions {}\n", env!("CARGO_PKG_VERSION")));
}
