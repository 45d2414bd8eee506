//! Logging in, and sending an upload.

use serde_json::{Value, json};

use crate::support::{Claude, Home, LINK, Ran, Service, TOKEN};

const CONFIG: &str = ".aisessions/config.json";

fn home() -> Home {
    let home = Home::new();
    Claude::new("s", "/p").user("hello").reply("hi").save(&home);
    home
}

fn logged_in() -> Home {
    let home = home();
    home.write(CONFIG, format!("\u{FEFF}{}\r\n", json!({"token": TOKEN})));
    home
}

fn upload(home: &Home, service: &Service, options: &[&str]) -> Ran {
    home.run(&[&["upload", "s", "--url", &service.url], options].concat())
}

#[test]
fn what_is_sent_is_what_a_dry_run_prints() {
    let (home, service) = (logged_in(), Service::start());
    let ran = upload(&home, &service, &["--yes"]);
    assert_eq!((ran.code, ran.stdout), (0, format!("{LINK}\n")));
    assert!(ran.stderr.contains("1 prompt, 1 answer") && ran.stderr.contains("anyone with the link"));
    assert_eq!(service.bodies(), [upload(&home, &service, &["--dry-run"]).stdout]);
}

#[test]
fn nothing_goes_without_consent_or_a_token() {
    let service = Service::start();
    assert!(upload(&logged_in(), &service, &[]).stderr.contains("pass --yes"));
    assert!(upload(&home(), &service, &["--yes"]).stderr.contains("aisessions login"));
    let with_user = service.url.replace("//", "//name@");
    assert!(logged_in().run(&["upload", "s", "--yes", "--url", &with_user]).stderr.contains("the token only goes to"));
    assert!(service.bodies().is_empty());
}

#[test]
fn every_refusal_is_explained_and_not_retried() {
    let error = |error: &str, message: &str| json!({"error": error, "message": message});
    for (status, answer, advice) in [
        ("401 X", error("Invalid or expired token", "Token has been revoked"), "revoked. Run `aisessions login`"),
        ("401 X", error("Invalid or expired token", "System error: unable to verify"), "not the token's"),
        ("415 X", error("Invalid Content-Type", ""), "did not understand"),
        ("429 X", json!({"error": "Rate limit exceeded", "limit": 7}), "7 uploads an hour"),
        ("503 X", error("Rate limit service unavailable", ""), "Try again later"),
        ("400 X", error("Invalid JSON", &format!("\x1b[2J{TOKEN}")), "Invalid JSON: [REDACTED]. It did not"),
        ("400 X", error("File too large", ""), "Send less"),
        ("400 X", json!({"error": "Sensitive data detected", "findings": [{"type": "US_PASSPORT"}]}), "US_PASSPORT"),
        ("413 X", Value::Null, "Send less"),
        ("500 X", error("Internal server error", ""), "may have been published"),
        ("200 OK", Value::Null, "has no link"),
        ("", Value::Null, "did not answer in time"),
    ] {
        let service = Service::answering(status, answer);
        let ran = upload(&logged_in(), &service, &["--yes", "--timeout", if status.is_empty() { "2" } else { "60" }]);
        assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains(advice), "{ran:?}");
        assert_eq!(service.bodies().len(), 1);
    }
}

#[test]
fn the_token_follows_no_redirect_and_meets_no_proxy() {
    let other = Service::start();
    for status in [302, 307] {
        let service = Service::answering(&format!("{status} X\r\nLocation: {}/api/cli/upload", other.url), Value::Null);
        let home = logged_in();
        let ran = Ran::of(home.command(&["upload", "s", "--yes", "--url", &service.url]).env("ALL_PROXY", &other.url));
        assert!(ran.code == 2 && ran.stderr.contains("redirect"), "{ran:?}");
    }
    assert!(other.bodies().is_empty());
}

#[cfg(unix)]
#[test]
fn login_saves_a_private_file_and_keeps_its_other_keys() {
    use std::os::unix::fs::PermissionsExt;

    let (home, service) = (home(), Service::start());
    let config = home.write(CONFIG, r#"{"token": "o.l.d", "other": 1}"#);
    let login = |typed: String| {
        let stdin = std::fs::File::open(home.write("typed", typed)).unwrap();
        Ran::of(home.command(&["login", "--url", &service.url]).stdin(stdin))
    };
    let refused = login("hunter2\n".to_owned());
    assert!(refused.code == 2 && !refused.stderr.contains("hunter2") && home.read(CONFIG).contains("o.l.d"));
    assert_eq!(login(format!(" {TOKEN}\r\n")).code, 0);
    assert_eq!(serde_json::from_str::<Value>(&home.read(CONFIG)).unwrap(), json!({"token": TOKEN, "other": 1}));
    assert_eq!(config.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(service.bodies().is_empty());
}

#[cfg(unix)]
#[test]
fn a_first_upload_asks_then_logs_in_without_echo() {
    let (home, service) = (home(), Service::start());
    let mut screen = crate::support::Screen::start(&home.command(&["upload", "s", "--url", &service.url]), 120, 24);
    screen.shows("Publish it?").press("y\r").shows("Paste it here").press(TOKEN).press("\r").shows(LINK);
    assert!(screen.end().success() && !screen.raw.contains(TOKEN));
    assert_eq!(service.bodies().len(), 1);
}
