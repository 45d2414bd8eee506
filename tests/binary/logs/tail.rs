use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{append, gzip, messages, pino, shop};
use crate::support::Home;

/// Calls `tail_logs` with the last cursor that it gave.
struct Follower<'a>(&'a Home, Value);

impl Follower<'_> {
    #[track_caller]
    fn news(&mut self, limit: usize) -> Vec<Value> {
        let reply = self.0.call("tail_logs", json!({"cursor": self.1, "limit": limit}));
        self.1 = reply["cursor"].clone();
        messages(&reply)
    }
}

#[test]
fn a_cursor_gives_only_what_is_new_even_if_it_is_late() {
    let home = shop([pino(1, 30, "a"), pino(2, 30, "b"), pino(3, 30, "c")].concat());
    let mut follower = Follower(&home, Value::Null);
    assert_eq!(follower.news(2), ["b", "c"]);
    assert_eq!(follower.news(2).len(), 0);
    append(&home, "logs/shop.log", &[pino(4, 30, "d"), pino(0, 30, "late"), pino(5, 30, "e")].concat());
    assert_eq!(follower.news(2), ["d", "late"]);
    assert_eq!(follower.news(2), ["e"]);
    assert_eq!(follower.news(2).len(), 0);
}

#[test]
fn a_cursor_crosses_every_kind_of_rotation() {
    let home = shop("banner\n".to_owned() + &pino(0, 30, "a"));
    let mut follower = Follower(&home, Value::Null);
    follower.news(9);
    append(&home, "logs/shop.log", &pino(1, 30, "b"));
    std::fs::rename(home.path().join("logs/shop.log"), home.path().join("logs/shop.log.1")).unwrap();
    home.write("logs/shop.log", "banner\n".to_owned() + &pino(2, 30, "c"));
    assert_eq!(follower.news(9), ["b", "banner", "c"]);

    append(&home, "logs/shop.log", &[pino(3, 30, "d"), pino(4, 30, "e")].concat());
    home.write("logs/shop.log.2.gz", gzip(&home.read("logs/shop.log")));
    home.write("logs/shop.log", pino(5, 30, "f"));
    assert_eq!(follower.news(1), ["d"]);
    assert_eq!(follower.news(9), ["e", "f"]);

    home.write("logs/shop.log", pino(6, 30, "g"));
    assert_eq!(follower.news(9), ["g"]);
    assert_eq!(follower.news(9).len(), 0);
}

#[test]
fn a_cursor_stays_short_among_many_files() {
    let home = shop(pino(999, 30, "live"));
    for number in 1..400 {
        home.write(format!("logs/shop.log.{number}"), pino(400 - number, 30, "old"));
    }
    let mut follower = Follower(&home, Value::Null);
    assert_eq!(follower.news(1), ["live"]);
    assert!(follower.1.as_str().unwrap().len() < 600);
    append(&home, "logs/shop.log", &pino(1000, 30, "new"));
    assert_eq!(follower.news(9), ["new"]);
}

#[test]
fn an_event_caught_half_written_comes_whole_later() {
    let (line, home) = (pino(1, 30, "whole"), shop(pino(0, 30, "a")));
    append(&home, "logs/shop.log", &line[..20]);
    let mut follower = Follower(&home, Value::Null);
    assert_eq!(follower.news(9), ["a"]);
    append(&home, "logs/shop.log", &line[20..]);
    assert_eq!(follower.news(9), ["whole"]);

    let home = shop("2025-03-01 10:00:00 ERROR failed\n");
    let mut follower = Follower(&home, Value::Null);
    assert_eq!(follower.news(9), ["failed"]);
    append(&home, "logs/shop.log", "  at pay\n");
    assert_eq!(follower.news(9), ["failed\n  at pay"]);
}

#[test]
fn follow_prints_events_as_they_come() {
    let home = shop(pino(0, 50, "first"));
    let mut child = home.command(&["logs", "tail", "-f", "-l", "error"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = lines.next().unwrap().unwrap();
    append(&home, "logs/shop.log", &[pino(1, 30, "quiet"), pino(2, 50, "second")].concat());
    let second = lines.next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.contains("ERROR first") && second.contains("ERROR second"), "{first}\n{second}");
}
