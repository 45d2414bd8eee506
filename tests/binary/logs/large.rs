//! Files of many chunks, where reading skips about. The answers must be those of reading every line.

use serde_json::{Value, json};

use super::{append, found, gzip, messages, pino, shop};

const EVENTS: usize = 20_000;

fn time(second: usize) -> String {
    format!("2025-03-01 {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
}

/// Some have traces of many lines, which cross the edges of chunks.
fn message(second: usize) -> String {
    let mut random = fastrand::Rng::with_seed(second as u64);
    let frames = if second.is_multiple_of(7) { random.usize(..40) } else { 0 };
    let word = if second.is_multiple_of(501) { "needle" } else { "hay" };
    format!("event {second} {}{}\n{word}", "x".repeat(random.usize(1..200)), "\n  at some.frame(File:1)".repeat(frames))
}

fn log(seconds: impl Iterator<Item = usize>) -> String {
    seconds.map(|second| format!("{} INFO {}\n", time(second), message(second))).collect()
}

fn expected(seconds: impl Iterator<Item = usize>) -> Vec<String> {
    seconds.map(message).collect()
}

#[test]
fn skipping_changes_no_answer() {
    let compressed = shop("");
    compressed.write("logs/shop.log.1.gz", gzip(&log(0..EVENTS)));
    let swapped_in_runs = (0..EVENTS).map(|second| second / 500 * 500 + (499 - second % 500));
    let two_files_joined = (EVENTS / 2..EVENTS).chain(0..EVENTS / 2);
    for home in [shop(log(0..EVENTS)), compressed, shop(log(swapped_in_runs)), shop(log(two_files_joined))] {
        assert_eq!(messages(&home.call("tail_logs", json!({"limit": 20}))), expected(EVENTS - 20..EVENTS));
        let needles = home.every("search_logs", "rows", json!({"text": "needle", "limit": 25}));
        assert_eq!(messages(&json!({"rows": needles})), expected((0..EVENTS).step_by(501).rev()));
        for (since, until) in [(0, EVENTS - 1), (9000, 9003), (17_001, 19_000), (40, 2100)] {
            let period = json!({"since": time(since), "until": time(until), "limit": 3});
            assert_eq!(home.call("aggregate_logs", period.clone())["total"], until - since + 1);
            assert_eq!(found(&home, period), expected((until - 2..=until).rev()));
        }
        let around = home.call("get_context", json!({"event_id": needles[20]["event_id"], "before": 9, "after": 9}));
        assert_eq!(messages(&around), expected(19 * 501 - 9..=19 * 501 + 9));
    }
}

#[test]
fn a_cursor_misses_nothing_at_the_edge_of_a_chunk() {
    let home = shop(log(0..1000));
    let cursor = home.call("tail_logs", json!({}))["cursor"].clone();
    append(&home, "logs/shop.log", &log(1000..3000));
    let rows = home.every("tail_logs", "rows", json!({"cursor": cursor, "limit": 500}));
    assert_eq!(messages(&json!({"rows": rows})), expected(1000..3000));
}

#[test]
fn a_giant_line_hides_no_other_event() {
    for (bytes, is_cut) in [(700_000, false), (6_000_000, true)] {
        let home = shop([pino(0, 30, "before"), pino(1, 30, &"y".repeat(bytes)), pino(2, 30, "after")].concat());
        let reply = home.call("tail_logs", json!({}));
        let shown = messages(&reply);
        assert_eq!((shown.len(), &shown[0], &shown[2]), (3, &Value::from("before"), &Value::from("after")));
        assert_eq!(reply["warnings"].to_string().contains("over the limit"), is_cut);
    }
}

#[test]
fn a_stray_line_after_a_giant_one_is_reached() {
    let home = shop(pino(0, 30, &"y".repeat(700_000)));
    let cursor = home.call("tail_logs", json!({}))["cursor"].clone();
    append(&home, "logs/shop.log", "Killed\n");
    assert_eq!(messages(&home.call("tail_logs", json!({"cursor": cursor}))), ["Killed"]);
}

#[test]
fn a_file_with_no_times_is_read_line_by_line() {
    let home = shop((0..60_000).map(|number| format!("line {number}\n")).collect::<String>());
    assert_eq!(home.call("aggregate_logs", json!({}))["total"], 60_000);
    assert_eq!(messages(&home.call("tail_logs", json!({"limit": 2}))), ["line 59998", "line 59999"]);
}
