//! The browser, driven on a terminal.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Claude, Codex, Home, Screen, Service};

const DOWN: &str = "\x1b[B";
const QUIT: &str = "\x03";

fn home() -> Home {
    let home = Home::new();
    let mut long = Claude::new("long", "/work/shop").on(1).user("Tidy the basket");
    for step in 0..200 {
        long = long.reply(&if step % 100 == 50 { format!("a walrus at step {step}") } else { format!("step {step}.") });
    }
    long.save(&home);
    Claude::new("wide", "/work/notes")
        .on(2)
        .user(&"日本語の見出し".repeat(20))
        .reply("\x1b]0;owned\x07done")
        .save(&home);
    Codex::new("latest", "/work/shop", 3, serde_json::json!({}))
        .user("Retry webhooks")
        .reply("They retry now")
        .save(&home);
    home
}

fn browse(home: &Home, arguments: &[&str]) -> Screen {
    Screen::start(&home.with_programs(arguments), 120, 24)
}

#[test]
fn it_opens_on_the_latest_sessions_with_its_keys() {
    let home = home();
    let mut screen = browse(&home, &["browse"]);
    screen.shows("▌ Retry webhooks").shows("They retry now").shows("3 sessions");
    screen.shows("enter read  ^R resume  ^X export  ^S upload  tab agent  ^F project  esc quit");
    screen.press(DOWN).shows("▌ 日本語").shows("done").press(DOWN).shows("step 199.");
    assert!(screen.press("\x1b").end().success());
    assert!(!screen.raw.contains("owned"));
}

#[test]
fn typing_searches_and_the_preview_opens_at_the_hit() {
    let home = home();
    let mut screen = browse(&home, &["browse"]);
    screen.shows("3 sessions").press("walr").shows("1 of 3 sessions").shows("│ a walrus at step 50").shows("step 51.");
    screen.press("zz").shows("No match in 3 sessions back to 2026-03-01");
    screen.press("\x15").shows("▌ Retry webhooks");
}

#[test]
fn enter_straight_after_typing_reads_the_match() {
    let home = home();
    let mut screen = browse(&home, &["browse"]);
    screen.shows("3 sessions").press("walrus\r").shows("% · Tidy the basket").shows("a walrus at step 50");
    screen.press("n").shows("a walrus at step 150").press("G").shows("step 199.").press("g").shows(" step 0.");
    screen.press("q").shows("> walrus");
}

#[test]
fn filters_narrow_the_list() {
    let home = home();
    let mut screen = browse(&home, &["browse"]);
    screen.shows("3 sessions").press("\x06").shows("2 sessions · shop");
    screen.press("\t").shows("1 session · claude · shop").shows("▌ Tidy the basket");
    screen.press("\x06").shows("2 sessions · claude ").press("\x1b[Z").shows("3 sessions");
    browse(&home, &["browse", "-p", "nowhere"]).shows("no project is named");
}

#[test]
fn the_list_grows_as_it_is_scrolled() {
    let home = Home::new();
    for day in 1..=30 {
        Claude::new(&format!("s{day}"), "/p").on(day).user(&format!("task {day}.")).save(&home);
    }
    let mut screen = browse(&home, &["browse"]);
    screen.shows("latest sessions").press(&DOWN.repeat(9)).shows("30 sessions").shows("▌ task 21.");
    screen.press(&DOWN.repeat(30)).shows("▌ task 1.");
}

#[test]
fn it_fits_any_window() {
    let home = home();
    let mut screen = browse(&home, &["browse", "見出し"]);
    screen.shows("1 of 3 sessions");
    for (columns, rows) in [(1, 1), (3, 40), (200, 2), (9, 5)] {
        screen.resize(columns, rows).press(DOWN);
    }
    screen
        .resize(41, 20)
        .until(|text| text.lines().nth(2).is_some_and(|it| it.ends_with(" 2026-03-02") && it.contains('…')));
    assert!(screen.shows("esc quit").press(QUIT).end().success());
}

#[test]
fn a_signal_leaves_the_terminal_restored() {
    let home = home();
    let mut screen = browse(&home, &["browse"]);
    kill_process(Pid::from_child(&screen.shows("3 sessions").child), Signal::TERM).unwrap();
    assert_eq!(screen.end().signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn export_saves_a_page_and_replaces_none() {
    let home = home();
    home.write("codex-latest.html", "mine");
    browse(&home, &["browse"]).shows("3 sessions").press("\x18").shows("Saved codex-latest-2.html");
    assert!(home.read("codex-latest-2.html").contains("They retry now"));
    assert_eq!(home.read("codex-latest.html"), "mine");
}

#[test]
fn resume_starts_the_agent_or_says_why_not() {
    let home = home();
    home.program("claude", r#"echo "claude got $*""#);
    Claude::new("here", home.path().to_str().unwrap()).on(9).user("Still here").save(&home);
    let mut screen = browse(&home, &["resume", "-s", "claude"]);
    screen.shows("enter resume").shows("▌ Still here").press(DOWN).press("\r").shows("/work/notes, no longer exists");
    assert!(screen.press("\x10\r").shows("claude got --resume here").end().success());
}

#[test]
fn upload_chooses_in_the_browser_and_then_asks() {
    let (home, service) = (home(), Service::start());
    let mut screen = browse(&home, &["upload", "--url", &service.url]);
    screen.shows("enter upload").press("basket\x13").shows("Title    Tidy the basket").shows("Publish it? [y/N]");
    assert_eq!(screen.press("\r").shows("nothing was sent").end().code(), Some(2));
    assert!(service.bodies().is_empty());
}

#[test]
fn no_color_is_respected_and_a_pipe_is_refused() {
    let home = home();
    let colours = |screen: &mut Screen| screen.shows("They retry now").raw.contains("38;5;");
    assert!(colours(&mut browse(&home, &["browse"])));
    assert!(!colours(&mut Screen::start(home.command(&["browse"]).env("NO_COLOR", "1"), 80, 24)));
    assert!(home.run(&["browse"]).stderr.contains("needs a terminal"));
}
