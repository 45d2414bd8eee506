use serde_json::json;

use super::{append, found, gzip, messages, pino, shop};
use crate::support::{Home, each};

/// `api` in two environments, and `web`.
fn three_logs() -> Home {
    let home = Home::new();
    home.write("live.log", [pino(0, 30, "live up"), pino(3600, 50, "live down")].concat());
    home.write("test.log", pino(1, 40, "test slow"));
    home.write("web.log", pino(2, 50, "web down"));
    home.stdout(&["logs", "add", "api", "live.log", "--environment", "production"]);
    home.stdout(&["logs", "add", "api", "test.log", "--environment", "staging"]);
    home.stdout(&["logs", "add", "web", "web.log"]);
    home
}

#[test]
fn search_narrows_by_app_environment_level_and_time() {
    let home = three_logs();
    assert_eq!(found(&home, json!({"all_apps": true})), ["live down", "web down", "test slow", "live up"]);
    assert_eq!(found(&home, json!({"app": "api", "level": "WARNING"})), ["live down", "test slow"]);
    assert_eq!(found(&home, json!({"app": "api", "environment": "staging"})), ["test slow"]);
    assert_eq!(found(&home, json!({"all_apps": true, "regex": "^w.b|up$"})), ["web down", "live up"]);
    let period = json!({"all_apps": true, "since": "2025-03-01 10:00:01", "until": "2025-03-01T10:00:02Z"});
    assert_eq!(found(&home, period), ["web down", "test slow"]);
}

#[test]
fn bad_arguments_say_what_would_work() {
    let home = three_logs();
    for (tool, arguments, advice) in [
        ("search_logs", json!({}), "one of api, web"),
        ("search_logs", json!({"app": "apy"}), "The apps are api, web"),
        ("search_logs", json!({"app": "api", "environment": "dev"}), "production, staging"),
        ("search_logs", json!({"app": "api", "level": "loud"}), "warn, error"),
        ("search_logs", json!({"app": "api", "regex": "("}), "`regex` is not a valid"),
        ("search_logs", json!({"app": "api", "regex": "a", "text": "a"}), "not both"),
        ("tail_logs", json!({"app": "api", "cursor": "c1.0.ab-1-2"}), "`cursor`"),
        ("get_context", json!({"event_id": "7"}), "event_id of a row"),
        ("get_context", json!({"event_id": "1-2-3"}), "no event has the id"),
    ] {
        let error = home.error(tool, arguments);
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn text_is_found_through_escapes_and_in_fields_but_not_in_keys() {
    let home =
        shop(r#"{"level":30,"time":1740823200000,"msg":"caf\u00e9 \"a\/b\"\n\u003cx\u003e","res":{"status":502}}"#);
    for text in ["CAFÉ", "\"a/b\"", "<x>", "502", "status=502", "res.status=502"] {
        assert_eq!(found(&home, json!({"text": text})).len(), 1, "{text}");
    }
    for text in ["status", "u00e9", "code=502"] {
        assert_eq!(found(&home, json!({"text": text})).len(), 0, "{text}");
    }
}

#[test]
fn counts_go_by_any_dimensions() {
    let home = three_logs();
    let rows = |by| home.call("aggregate_logs", json!({"all_apps": true, "group_by": by}))["rows"].clone();
    let by_hour = json!([{"hour": "2025-03-01T11:00:00Z", "count": 1}, {"hour": "2025-03-01T10:00:00Z", "count": 3}]);
    assert_eq!(rows(json!(null)), by_hour);
    assert_eq!(rows(json!(["level"]))[0], json!({"level": "error", "count": 2}));
    assert_eq!(rows(json!(["app", "environment"]))[0], json!({"app": "api", "environment": "production", "count": 2}));
    let (long, short) = ("█".repeat(40), "█".repeat(14));
    assert_eq!(home.stdout(&["logs", "count"]), format!("2025-03-01 10:00  3 {long}\n2025-03-01 11:00  1 {short}\n"));
}

#[test]
fn repeated_errors_are_folded_unless_their_cause_differs() {
    let failed =
        |cause| format!("{}\n", json!({"level": 50, "time": super::START, "msg": "failed", "err": {"message": cause}}));
    let log = [failed("refused"), failed("denied"), pino(1, 50, "order 17 lost"), pino(2, 60, "out of memory")];
    let home = shop(log.concat() + &pino(3, 50, "order 9f3a-77c1 lost") + &pino(4, 40, "slow"));
    let reply = home.call("recent_errors", json!({}));
    assert_eq!(messages(&reply), ["order 9f3a-77c1 lost", "out of memory", "failed", "failed"]);
    assert_eq!(each(&reply["rows"], "/count"), [2, 1, 1, 1]);
    assert_eq!(reply["rows"][0]["first_seen"], "2025-03-01T10:00:01Z");
    assert_eq!(json!(home.every("recent_errors", "rows", json!({"limit": 3}))), reply["rows"]);
}

#[test]
fn an_id_outlives_growth_rotation_and_compression() {
    let home = shop([pino(0, 30, "a"), pino(1, 50, "b")].concat());
    let id = home.call("recent_errors", json!({}))["rows"][0]["event_id"].clone();
    append(&home, "logs/shop.log", &pino(2, 30, "c"));
    assert_eq!(messages(&home.call("get_context", json!({"event_id": id}))), ["a", "b", "c"]);
    home.write("logs/shop.log.2.gz", gzip(&home.read("logs/shop.log")));
    home.write("logs/shop.log.1.zst", zstd::encode_all(pino(3, 30, "d").as_bytes(), 0).unwrap());
    home.write("logs/shop.log", [pino(4, 30, "e"), pino(5, 30, "f")].concat());
    let around = home.call("get_context", json!({"event_id": id, "before": 0, "after": 3}));
    assert_eq!(messages(&around), ["b", "c", "d", "e"]);
}

#[test]
fn context_stays_in_its_app_and_environment() {
    let home = three_logs();
    let id = home.call("search_logs", json!({"app": "api", "text": "up"}))["rows"][0]["event_id"].clone();
    assert_eq!(messages(&home.call("get_context", json!({"event_id": id}))), ["live up", "live down"]);
}

#[test]
fn huge_events_keep_to_the_budget() {
    let wide: serde_json::Map<_, _> = (0..300).map(|n| (format!("field{n}"), json!("\"é\n".repeat(20)))).collect();
    let event = |n| json!({"level": 50, "time": super::START + n, "msg": "\"".repeat(9000), "wide": wide, "n": n});
    let home = shop((0..101).map(|n| format!("{}\n", event(n))).collect::<String>());
    let rows = home.every("search_logs", "rows", json!({"limit": 9999}));
    assert_eq!(each(&json!(rows), "/fields/n"), (0..101).rev().collect::<Vec<_>>());
    let around = home.call("get_context", json!({"event_id": rows[50]["event_id"], "before": 99, "after": 99}));
    assert_eq!(around["count"], 101);
}

#[test]
fn apps_and_their_health_are_listed() {
    let home = three_logs();
    let api = &home.call("list_apps", json!({}))["rows"][0];
    assert_eq!(api["environments"], json!(["production", "staging"]));
    assert_eq!((&api["files"], &api["last_event"]), (&json!(2), &json!("2025-03-01T11:00:00Z")));

    home.write("web.log.1.gz", "this is not gzip at all");
    home.stdout(&["logs", "add", "web", "gone/*.log"]);
    let reply = home.call("ingest_health", json!({}));
    let (api, web) = (&reply["rows"][0], &reply["rows"][1]);
    assert!(api["unreadable_files"].is_null() && api["seconds_since_last_event"].as_i64() > Some(0), "{api}");
    assert!(web["unmatched_globs"][0].as_str().unwrap().ends_with("*.log"), "{web}");
    assert!(web["unreadable_files"][0]["path"].as_str().unwrap().ends_with("web.log.1.gz"), "{web}");
    assert_eq!(found(&home, json!({"app": "web"})), ["web down"]);
}

#[test]
fn codes_and_names_keep_errors_apart_and_ids_do_not() {
    for (one, other, rows) in [
        ("upstream returned 502", "upstream returned 404", 2),
        ("failed s3", "failed ec2", 2),
        ("exit code 1", "exit code 137", 2),
        ("ORA-00942 in query", "ORA-01017 in query", 2),
        ("us-east-1 is down", "eu-west-1 is down", 2),
        ("order 404 lost", "order 17 lost", 1),
        ("waited 502 ms, 1.404 in all", "waited 87 ms, 1.2 in all", 1),
        ("worker-3 lost abc1-77c1", "worker-12 lost 9f3a-beef", 1),
    ] {
        let reply = shop(pino(0, 50, one) + &pino(1, 50, other)).call("recent_errors", json!({}));
        assert_eq!(messages(&reply).len(), rows, "{one}");
    }
}

#[test]
fn text_copied_from_the_file_is_found() {
    let laravel = "[2025-03-01 10:00:00] production.ERROR: it broke";
    let logfmt = r#"time=2025-03-01T10:00:01Z level=error msg=failed token=plum err="x y""#;
    let pino = r#"{"level":30,"time":1740823202000,"msg":"a\tb \"c\"","status":"ok","price":1.50}"#;
    let home = shop(format!("{laravel}\n{logfmt}\n{pino}\n"));
    for text in [laravel, "production.ERROR", "level=error", r#"err="x y""#, pino, r#""status":"ok""#, "1.50"] {
        assert_eq!(found(&home, json!({"text": text})).len(), 1, "{text}");
    }
}
