use serde_json::json;

use super::{START, found, shop};

#[test]
fn secrets_are_masked_and_match_nothing() {
    let key = format!("ghp_{}", "Ab3".repeat(12));
    let fields = json!({
        "level": 50, "time": START, "msg": format!("push with {key} failed"), "user": "ana", key.as_str(): 1,
        "password": 424_242, "req": {"headers": {"Cookie": "sid=plum", "x-api-key": "pear"}},
        "credentials": [{"value": "quince"}],
    });
    let home = shop(format!(
        "{fields}\n{}\n{}\n{}\n{}\n{}\n",
        r#"{"@t":"2025-03-01T10:00:01Z","@mt":"login with {Password}","Password":"mango"}"#,
        r#"time=2025-03-01T10:00:02Z level=error msg=login db.password="lime tree""#,
        "2025-03-01 10:00:03 ERROR no route to postgres://shop:guava@db/shop",
        "2025-03-01 10:00:04 ERROR bad token: expired, GET /?token=fig {'Cookie': 'sid=kiwi'}",
        r#"{"level":50,"body":"{\"secret\":\"papaya\"}","cookie":["sid=lychee"],"token":"cherr"#,
    ));
    let shown = home.call("tail_logs", json!({})).to_string() + &home.stdout(&["logs", "errors"]);
    assert!(shown.contains("untrusted") && shown.contains("push with [REDACTED] failed") && shown.contains("ana"));
    assert!(shown.contains("bad token: expired"));
    let revealed = home.stdout(&["logs", "tail", "--reveal"]);
    for secret in [
        "Ab3Ab3", "424242", "plum", "pear", "quince", "mango", "lime", "guava", "=fig", "kiwi", "papaya", "lychee",
        "cherr",
    ] {
        assert!(!shown.contains(secret) && revealed.contains(secret), "{secret}");
        assert_eq!(found(&home, json!({"text": secret})).len(), 0, "{secret}");
        assert_eq!(home.call("aggregate_logs", json!({"regex": secret}))["total"], 0, "{secret}");
    }
    // A right guess at a secret and a wrong one get the same answer.
    for guess in ["shop:(guava|\\[REDACTED\\])", "shop:(guava|$)"] {
        let wrong = guess.replace("guava", "melon");
        assert_eq!(found(&home, json!({"regex": guess})), found(&home, json!({"regex": wrong})));
    }
}

#[test]
fn logged_text_cannot_drive_the_terminal_or_forge_an_event() {
    let event = json!({"level": 30, "time": START, "msg": "a\x1b]0;title\x07b\rforged", "k\x1b[2J\ney": "v\x08"});
    let printed = shop(event.to_string()).stdout(&["logs", "tail"]);
    assert!(printed.starts_with("2025-03-01 10:00:00.000 INFO  ab k ey=v  "), "{printed:?}");
    assert!(printed.ends_with("\n    forged\n"), "{printed:?}");
}

#[test]
fn lists_cookies_and_echoes_of_secrets_are_masked_and_match_no_pasted_text() {
    for line in [
        r#"{"level":50,"secrets":["hunter2"],"api_keys":["x","hunter3"],"tokens":["hunter4"]}"#,
        r#"{"level":50,"msg":"sent {\"passwordList\":[\"a]\",\"hunter2\"]}"}"#,
        r#"{"level":50,"pass\u0077ord":"\u0068unter2"}"#,
        r#"{"level":50,"msg":"retry\npassword\u003dhunter2"}"#,
        "2025-03-01 10:00:00 ERROR got {'secrets': ['a', 'hunter2'], 'credentials': {'v': 'hunter3'}}",
        "2025-03-01 10:00:00 ERROR cookie=a=1; sid=hunter2; b=hunter3 refused",
        "2025-03-01 10:00:00 ERROR got tokens={'hunter2'}",
        "2025-03-01 10:00:00 ERROR Cookie: a=1; sid=hunter2",
        "2025-03-01 10:00:00 ERROR cookie=a=1; sessionid=8f7a6b5cunter3e2f1a",
        "level=error cookie=a=1; sid=hunter2 authorization=Bearer hunter3 msg=refused",
        r#"{"@t":"2025-03-01T10:00:00Z","@m":"Login with \"hunter3\"","Password":"hunter3","Url":"/u/hunter3"}"#,
        r#"{"@t":"2025-03-01T10:00:00Z","@m":"Login with \"a\\\"hunter3\"","Password":"a\"hunter3"}"#,
    ] {
        let home = shop(format!("{line}\n"));
        let shown = home.call("tail_logs", json!({})).to_string();
        assert!(shown.contains("[REDACTED]") && !shown.contains("unter"), "{shown}");
        for (at, _) in line.match_indices("unter") {
            for text in [&line[at..at + 6], &line[..at + 1], &line[at..]] {
                assert_eq!(found(&home, json!({"text": text})).len(), 0, "{text}");
            }
        }
    }
}

#[test]
fn a_count_of_tokens_is_no_secret() {
    let home = shop(r#"{"level":30,"msg":"used max_tokens=512","input_tokens":7,"tokens":{"output":9},"keys":["a"]}"#);
    let event = &home.call("tail_logs", json!({}))["rows"][0];
    assert_eq!(event["message"], "used max_tokens=512");
    assert_eq!(event["fields"], json!({"input_tokens": 7, "tokens": {"output": 9}, "keys": ["a"]}));
}
