use serde_json::{Value, json};

use super::{found, messages, pino, shop};
use crate::support::{Ran, each};

#[rustfmt::skip]
const ERRORS_AT_TEN: [&str; 20] = [
    r#"{"ratio": NaN, "level": 50.0, "time": 1740823200250, "msg": "it broke"}"#,
    r#"{"level":50,"time":1740823200250,"msg":"it broke"}"#,
    r#"{"name":"shop","req":{"level":"info"},"level":50,"msg":"it broke","time":"2025-03-01T10:00:00.250Z","v":0}"#,
    r#"{"level":"error","ts":1740823200.250113,"caller":"main.go:9","msg":"it broke"}"#,
    r#"{"time":"2025-03-01T11:00:00.250999+01:00","level":"ERROR+2","msg":"it broke"}"#,
    r#"{"timestamp":"2025-03-01T10:00:00.250Z","level":"ERROR","fields":{"message":"it broke"},"target":"shop"}"#,
    r#"{"event": "it broke", "level": "error", "timestamp": "2025-03-01 10:00:00.25"}"#,
    r#"{"@t":"2025-03-01T10:00:00.2500000Z","@mt":"it {Verb}","@l":"Error","Verb":"broke"}"#,
    r#"{"message":"it broke","level":400,"datetime":"2025\/03\/01 10:00:00.250"}"#,
    r#"{"log":"{\"level\":50,\"msg\":\"it broke\"}\n","stream":"stdout","time":"2025-03-01T10:00:00.250000001Z"}"#,
    r#"time=2025-03-01T10:00:00.250Z level=error msg="it broke" port=80"#,
    "2025-03-01 10:00:00,250 - shop.db - ERROR - it broke",
    "2025-03-01 10:00:00,250 [ERROR] it broke",
    "ERROR 2025-03-01 10:00:00,250 it broke",
    "[2025-03-01 10:00:00.250] production.ERROR: it broke",
    "2025/03/01 10:00:00.250 [error] it broke",
    "2025-03-01T05:00:00.250-0500\terror\tit broke",
    "<11>1 2025-03-01T10:00:00.250Z it broke",
    "\x1b[2m2025-03-01T10:00:00.250000Z\x1b[0m \x1b[31mERROR\x1b[0m it br\x1b[1moke",
    "\u{FEFF}2025-03-01 10:00:00.250 | ERROR | it broke\r",
];

fn only_event(line: &str) -> Value {
    let reply = shop(format!("{line}\n")).call("tail_logs", json!({}));
    assert_eq!(reply["count"], 1, "{reply}");
    reply["rows"][0].clone()
}

#[test]
fn every_format_gives_the_same_event() {
    for line in ERRORS_AT_TEN {
        let reply = shop(format!("{line}\n")).call("search_logs", json!({"text": "IT BROKE", "level": "error"}));
        let event = ["timestamp", "level", "message"].map(|name| reply["rows"][0][name].clone());
        assert_eq!(event, ["2025-03-01T10:00:00.250Z", "error", "it broke"], "{line}");
    }
}

#[test]
fn other_fields_are_kept() {
    let event = only_event(r#"{"level":30,"time":1740823200250,"msg":"paid","order":{"id":7,"ok":false},"n":"7"}"#);
    assert_eq!(event["fields"], json!({"order": {"id": 7, "ok": "false"}, "n": "7"}));
    let event = only_event(r#"level=info msg="say \"hi\"" tag=a tag=b path="a b""#);
    assert_eq!(
        (&event["message"], &event["fields"]),
        (&json!("say \"hi\""), &json!({"tag": ["a", "b"], "path": "a b"}))
    );
    let event = only_event(r#"[2025-03-01 10:00:00] local.INFO: paid {"order":7,"token":"a"} []"#);
    assert_eq!(event["message"], "paid");
    assert_eq!(event["fields"], json!({"logger": "local", "order": 7, "token": "[REDACTED]"}));
    assert_eq!(only_event(r#"{"@t":"2025-03-01T10:00:00Z","@m":"up"}"#)["level"], "info");
}

#[test]
fn an_access_log_takes_its_level_from_the_status() {
    let home = shop(r#"10.0.0.7 - - [01/Mar/2025:12:00:00 +0200] "GET /cart HTTP/1.1" 502 157 "-" "curl/8.5""#);
    let event = &home.call("search_logs", json!({"text": "status=502"}))["rows"][0];
    assert_eq!([&event["timestamp"], &event["level"]], ["2025-03-01T10:00:00.000Z", "error"]);
    assert_eq!(event["message"], "GET /cart HTTP/1.1 502");
    assert_eq!(
        event["fields"],
        json!({"status": 502, "remote_addr": "10.0.0.7", "bytes": 157, "user_agent": "curl/8.5"})
    );
}

#[test]
fn a_word_in_a_message_is_no_level() {
    let event = only_event("2025-03-01 10:00:00 no error in the HTTP reply");
    assert_eq!([&event["level"], &event["message"]], ["unknown", "no error in the HTTP reply"]);
}

#[cfg(unix)]
#[test]
fn a_time_with_no_zone_is_local_and_syslog_has_its_files_year() {
    let home = shop("Dec 31 23:59:58 web cron[9]: old\nJan  1 00:00:02 web sshd[7]: error: new\n");
    let written = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_735_800_000);
    std::fs::File::open(home.path().join("logs/shop.log")).unwrap().set_modified(written).unwrap();
    let reply: Value = Ran::of(home.command(&["call", "tail_logs"]).env("TZ", "JST-9")).stdout.parse().unwrap();
    assert_eq!(each(&reply["rows"], "/timestamp"), ["2024-12-31T14:59:58.000Z", "2024-12-31T15:00:02.000Z"]);
    assert_eq!(each(&reply["rows"], "/level"), ["unknown", "error"]);
}

#[test]
fn a_stack_trace_belongs_to_its_event() {
    let trace = "failed\nTraceback (most recent call last):\n  File \"a.py\", line 1\n\nKeyError: 'sku'";
    let log = format!("2025-03-01 10:00:00,000 ERROR {trace}\n2025-03-01 10:00:01,000 INFO next\n");
    let wrap = |line| format!("{}\n", json!({"log": line, "stream": "stderr", "time": "2025-03-01T10:00:00Z"}));
    for log in [log.clone(), log.replace('\n', "\r\n"), log.split_inclusive('\n').map(wrap).collect()] {
        let home = shop(log);
        assert_eq!(messages(&home.call("tail_logs", json!({}))), [trace, "next"]);
        assert_eq!(found(&home, json!({"text": "keyerror", "level": "error"})), [trace]);
    }
}

#[test]
fn a_panic_is_an_error_of_its_own() {
    let rust = "thread 'main' panicked at src/main.rs:4:7:\nno cart\nstack backtrace:\n   0: shop::main";
    let go = "panic: no cart\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:4 +0x18";
    for panic in [rust, go] {
        let home = shop(format!("2025-03-01 10:00:00 INFO up\n{panic}\n"));
        assert_eq!(messages(&home.call("recent_errors", json!({}))), [panic]);
    }
}

#[test]
fn docker_lines_that_were_cut_are_joined() {
    let line = pino(0, 50, &format!("start {}end", "x ".repeat(20_000)));
    let wrap = |part| json!({"log": str::from_utf8(part).unwrap(), "stream": "stdout", "time": "2025-03-01T10:00:00Z"});
    let home = shop(line.as_bytes().chunks(16_384).map(|part| format!("{}\n", wrap(part))).collect::<String>());
    let reply = home.call("tail_logs", json!({}));
    let (event, message) = (&reply["rows"][0], reply["rows"][0]["message"].as_str().unwrap());
    assert_eq!((&reply["count"], &event["level"], &event["clipped"]), (&json!(1), &json!("error"), &json!(true)));
    assert!(message.starts_with("start x") && message.ends_with("x end"), "{message}");
}

#[test]
fn a_line_that_fits_nothing_is_kept_as_text() {
    let crash = "TypeError: x is undefined\n    at pay (cart.js:9)";
    let home = shop(format!("> shop@1.0 start\n{}{{\"cut\n{crash}\n{}", pino(5, 30, "up"), pino(9, 30, "again")));
    let reply = home.call("tail_logs", json!({}));
    assert_eq!(messages(&reply), ["> shop@1.0 start", "up", "{\"cut", crash, "again"]);
    assert_eq!(reply["rows"][3]["timestamp"], "2025-03-01T10:00:05.000Z");
    assert_eq!(messages(&home.call("recent_errors", json!({}))), [crash]);
    assert_eq!(home.call("ingest_health", json!({}))["rows"][0]["lines_not_understood"], 4);
}

#[test]
fn an_uncaught_exception_is_an_error_of_its_own() {
    let python = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 1";
    let chained =
        format!("{python}\n\nDuring handling of the above exception, another exception occurred:\n\n{python}");
    let thread = format!("Exception in thread Thread-1:\n{python}");
    let java = "Exception in thread \"main\" java.io.EOFException\n\tat Shop.main(Shop.java:3)";
    for before in ["2025-03-01 10:00:00,000 INFO serving\n", "INFO:root:serving\n", &pino(0, 30, "serving")] {
        for crash in [python, &chained, &thread, java, "TypeError: x\n    at pay (cart.js:9)"] {
            assert_eq!(messages(&shop(format!("{before}{crash}\n")).call("recent_errors", json!({}))), [crash]);
        }
    }
    let home = shop(format!("2025-03-01 10:00:00 WARNING retry\n{chained}\n{python}\n"));
    assert_eq!(messages(&home.call("tail_logs", json!({}))), [&format!("retry\n{chained}"), python]);
    assert_eq!(only_event("2025-03-01 10:00:00 INFO report\nError rate is 0")["level"], "info");
}

#[test]
fn a_level_is_found_among_names_but_not_in_prose() {
    for (line, level, message) in [
        ("2025-03-01 10:00:02,123:ERROR:app:msg", "error", "app:msg"),
        ("2025-03-01 10:00:03,123 app:ERROR:msg", "error", "msg"),
        ("[2025-03-01 10:00:04,123: ERROR/ForkPoolWorker-1] failed", "error", "failed"),
        ("2025-03-01 10:00:04 [core:error] failed", "error", "[core:error] failed"),
        ("2025-03-01 10:00:04 shop ERROR failed", "error", "shop ERROR failed"),
        ("[2025-03-01 10:00:04] local.ALERT: failed", "fatal", "failed"),
        ("Jan  4 10:00:02 host cron[1]: ALERT disk", "fatal", "host cron[1]: ALERT disk"),
        ("Jan  4 10:00:02 host cron[1]: Sent ALERT email", "unknown", "host cron[1]: Sent ALERT email"),
        ("Jan  4 10:00:02 host cron[1]: no ERROR found", "unknown", "host cron[1]: no ERROR found"),
        ("2025-03-01 10:00:04 Sent ALERT email", "unknown", "Sent ALERT email"),
        ("2025-03-01 10:00:04 GET /api/ERROR", "unknown", "GET /api/ERROR"),
    ] {
        let event = only_event(line);
        assert_eq!([&event["level"], &event["message"]], [level, message], "{line}");
    }
}

#[test]
fn a_twelve_hour_clock_is_read() {
    for (written, hour) in
        [("01:00:02 PM", 13), ("1:00:02 pm", 13), ("12:00:02 AM", 0), ("12:00:02 PM", 12), ("01:00:02 AMQP", 1)]
    {
        let event = only_event(&format!("2025-03-01 {written} INFO up"));
        assert_eq!(event["timestamp"], format!("2025-03-01T{hour:02}:00:02.000Z"), "{written}");
    }
}

#[cfg(unix)]
#[test]
fn the_hour_that_comes_twice_keeps_its_order() {
    let times = ["01:59", "02:00", "02:50", "02:10", "02:55", "03:00"];
    // Each pass of the hour spans chunks that hold nothing of the other.
    let lines = |time| {
        format!("2024-10-27 {time}:00 INFO mark\n")
            + &format!("2024-10-27 {time}:01 INFO {}\n", "x".repeat(900)).repeat(700)
    };
    let home = shop(times.map(lines).concat());
    let marks = |since: &str| {
        let arguments = json!({"text": "mark", "since": since}).to_string();
        let ran = Ran::of(home.command(&["call", "search_logs", &arguments]).env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3"));
        each(&ran.stdout.parse::<Value>().unwrap()["rows"], "/timestamp")
    };
    let utc = ["27T02:00", "27T01:55", "27T01:10", "27T00:50", "27T00:00", "26T23:59"]
        .map(|it| format!("2024-10-{it}:00.000Z"));
    assert_eq!(marks("2024-10-01"), utc);
    assert_eq!(marks("2024-10-27T01:05:00Z"), utc[..3]);
}

#[test]
fn serilogs_properties_are_not_its_level_or_message() {
    let event =
        only_event(r#"{"@t":"2025-03-01T10:00:00Z","@mt":"Difficulty {Level} {Message}","Level":3,"Message":"up"}"#);
    assert_eq!([&event["level"], &event["message"]], ["info", "Difficulty 3 up"]);
    assert_eq!(event["fields"], json!({"Level": 3, "Message": "up"}));
}

#[test]
fn a_long_number_keeps_its_digits() {
    let id = "12345678901234567890123";
    let fields = format!(r#""id":{id},"in":[-{id}],"text":"a:{id}","fits":18446744073709551615}}"#);
    for line in [format!(r#"{{"level":30,{fields}"#), format!("[2025-03-01 10:00:00] INFO: paid {{{fields}")] {
        let reply = shop(line).call("search_logs", json!({"text": format!("id={id}")}));
        let expected = json!({"id": id, "in": [format!("-{id}")], "text": format!("a:{id}"), "fits": u64::MAX});
        assert_eq!(reply["rows"][0]["fields"], expected);
    }
}
