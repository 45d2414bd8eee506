//! What `ledger verify` catches.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use super::{call, converse, result};
use crate::support::{Home, files_in};

fn run(home: &Home, calls: u32) {
    converse(home, &[], &(0..calls).flat_map(|id| [call(id, "look"), result(id, json!({}))]).collect::<Vec<_>>());
}

fn only_chain(home: &Home) -> PathBuf {
    files_in(&home.path().join(".aisessions/ledger")).remove(0)
}

#[track_caller]
fn assert_fault(home: &Home, flags: &[&str], expected: &str) {
    let ran = home.run(&[&["ledger", "verify"], flags].concat());
    assert!(ran.code == 1 && ran.stdout.contains(&format!(".jsonl: {expected}")), "{ran:?}");
}

#[test]
fn no_event_is_lost_when_several_proxies_run_at_once() {
    let home = Home::new();
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| run(&home, 2500)))));
    assert!(home.stdout(&["ledger", "verify"]).starts_with("Intact: 10,000 events in 4 runs"));
}

#[test]
fn tampering_is_found_and_placed() {
    let home = Home::new();
    run(&home, 4);
    let path = only_chain(&home);
    let original = home.read(&path);
    let lines: Vec<&str> = original.split_inclusive('\n').collect();
    for (order, expected) in [
        (&[1, 2, 3][..], "event 1 was removed before line 1"),
        (&[0, 3], "events 2 to 3 were removed before line 2"),
        (&[0, 2, 1, 3], "line 2 is out of order"),
        (&[0, 1, 1, 2, 3], "line 3 repeats event 2"),
        (&[0, 1, 2], "event 4 was removed from the end"),
    ] {
        home.write(&path, order.iter().map(|&place| lines[place]).collect::<String>());
        assert_fault(&home, &[], expected);
    }
    home.write(&path, original.replace(lines[2], &lines[2].replace("look", "drop")));
    assert_fault(&home, &[], "line 3 was edited");
    assert_eq!(home.run(&["ledger", "head"]).stdout, "");
    fs::remove_file(&path).unwrap();
    assert_fault(&home, &[], "events 1 to 4 were removed");
    home.write(&path, format!("{original}{{\"v\":1,\"ru"));
    assert!(home.stdout(&["ledger", "verify"]).starts_with("Intact: 4 events"));
    fs::remove_file(path.with_extension("tip")).unwrap();
    assert_fault(&home, &[], "its tip was removed");
}

#[test]
fn a_kept_head_outlives_growth_and_catches_a_removed_run() {
    let home = Home::new();
    run(&home, 2);
    let (path, head) = (only_chain(&home), home.stdout(&["ledger", "head"]));
    home.write("kept", format!("\u{FEFF}{}\r\n", head.trim()));
    run(&home, 1);
    assert!(home.stdout(&["ledger", "verify", "--head", "kept"]).starts_with("Intact: 3 events in 2 runs"));
    assert_eq!(home.run(&["ledger", "verify", "--head", &head[..30]]).code, 2);
    let other = format!("{}{}", &head.trim()[..head.trim().len() - 64], "0".repeat(64));
    assert_fault(&home, &["--head", &other], "line 2 is not the one that the head names");
    [path.with_extension("tip"), path].iter().for_each(|file| fs::remove_file(file).unwrap());
    assert_eq!(home.run(&["ledger", "verify"]).code, 0);
    assert_fault(&home, &["--head", &head], "events 1 to 2 were removed from the end, as the head shows");
}

#[test]
fn follow_prints_each_new_call() {
    let home = Home::new();
    run(&home, 1);
    let mut follower = home.command(&["ledger", "show", "--follow"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut shown = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    let summary = shown.nth(1).unwrap();
    converse(&home, &[], &[call(1, "later")]);
    let next = shown.next().unwrap();
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert!(summary.starts_with("1 call:") && next.contains("cat later"), "{summary} {next}");
}
