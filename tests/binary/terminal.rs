//! The pager, progress, completions and man pages.
#![cfg(unix)]

use std::fs::File;
use std::process::Command;

use crate::support::{Claude, Home, Screen};

#[test]
fn show_pages_and_wraps_only_on_a_terminal() {
    let home = Home::new();
    Claude::new("s", "/p").user("hello").reply(&"several words ".repeat(9)).save(&home);
    home.program("pager", r#"echo "paged with $1"; cat"#);
    let mut command = home.with_programs(&["show", "s"]);
    let mut screen = Screen::start(command.env("PAGER", "pager 'an option'"), 40, 24);
    screen.shows("paged with an option").shows("\n  several words several words several\n  words");
    assert!(screen.end().success());
    assert!(Screen::start(command.env("PAGER", "missing"), 40, 24).shows("several").end().success());
    assert!(home.stdout(&["show", "s"]).contains(&"several words ".repeat(8)));
}

#[test]
fn a_slow_command_shows_progress_and_then_erases_it() {
    let home = Home::new();
    Claude::new("s", "/p").user(&"many words\n".repeat(50_000)).save(&home);
    let pipe = home.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // The export cannot end until the pipe is read.
    let mut screen = Screen::start(&home.command(&["export", "s", "-o", "pipe"]), 80, 24);
    let mut pipe = File::open(pipe).unwrap();
    screen.shows("Reading sessions: ");
    std::io::copy(&mut pipe, &mut std::io::sink()).unwrap();
    assert!(screen.end().success());
    assert_eq!(screen.text().trim(), "");
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(home.stdout(&["completions", shell]).contains("dry-run"));
    }
    assert!(home.stdout(&["man"]).contains(".TH aisessions 1"));
    home.stdout(&["man", "--dir", "man1"]);
    assert!(home.read("man1/aisessions-upload.1").contains(r"dry\-run"));
}
