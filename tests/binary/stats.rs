//! Counts, with nothing counted twice.

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, Ran, each};

fn counts([sessions, prompts, calls, input, read, write, output]: [u64; 7]) -> Value {
    json!({"sessions": sessions, "prompts": prompts, "tool_calls": calls, "input_tokens": input,
        "cache_read_tokens": read, "cache_write_tokens": write, "output_tokens": output})
}

#[test]
fn repeated_usage_lines_and_forks_count_once() {
    let home = Home::new();
    let part = |output: u64| {
        let usage = json!({"input_tokens": 1, "output_tokens": output});
        json!({"message": {"id": "one", "model": "m", "content": [{"type": "text", "text": "a"}], "usage": usage}, "type": "assistant"})
    };
    let original = Claude::new("original", "/p").user("go").record(part(1)).record(part(7)).call("Bash", json!({}), "");
    original.save(&home);
    original.copied_as("fork").on(2).user("more").save(&home);
    home.write(
        ".claude/projects/-p/original/subagents/agent-a.jsonl",
        Claude::new("a", "/p").user("task").reply("done").text(),
    );
    assert_eq!(home.call("get_stats", json!({}))["total"], counts([2, 2, 1, 21, 40, 60, 87]));
}

#[test]
fn a_cumulative_counter_is_not_added_up() {
    let home = Home::new();
    let tokens = |times: u64| json!({"input_tokens": 1000 * times, "cached_input_tokens": 400 * times, "output_tokens": 50 * times});
    let report = |times| json!({"type": "token_count", "info": {"total_token_usage": tokens(times), "last_token_usage": tokens(1)}});
    let thread = Codex::new("s", "/p", 1, json!({})).record("turn_context", json!({"model": "gpt"})).user("go");
    [1, 1, 2].into_iter().fold(thread, |thread, times| thread.record("event_msg", report(times))).save(&home);
    let reply = home.call("get_stats", json!({"group_by": "model"}));
    assert_eq!(
        (&reply["total"], each(&reply["rows"], "/model")),
        (&counts([1, 1, 0, 1200, 800, 0, 100]), vec![json!("gpt")])
    );
}

#[test]
fn every_grouping_adds_up_to_the_total() {
    let home = Home::sample();
    for (group_by, rows) in [("day", 5), ("project", 2), ("source", 4), ("model", 4), ("tool", 12)] {
        let reply = home.call("get_stats", json!({"group_by": group_by}));
        let calls: u64 = each(&reply["rows"], "/tool_calls").iter().map(|calls| calls.as_u64().unwrap()).sum();
        assert_eq!((&reply["count"], calls, &reply["total"]["sessions"]), (&json!(rows), 14, &json!(5)), "{group_by}");
    }
    assert!(home.stdout(&["stats", "--by", "source"]).contains(&"█".repeat(20)));
}

#[cfg(unix)]
#[test]
fn days_are_local() {
    let home = Home::new();
    Claude::new("s", "/p").on(1).user("at noon in Greenwich").save(&home);
    let printed = Ran::of(home.command(&["stats", "--since", "2026-03-02"]).env("TZ", "NZDT-13")).stdout;
    assert!(printed.contains("2026-03-02"), "{printed}");
}
