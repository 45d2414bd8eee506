//! Starting an agent where it left off.
#![cfg(unix)]

use std::process::Command;

use crate::support::{Claude, Home, Ran};

const AWKWARD: &str = "it's a $(touch owned) folder";

fn home() -> (Home, String) {
    let home = Home::new();
    let project = home.write(format!("{AWKWARD}/file"), "").parent().unwrap().to_str().unwrap().to_owned();
    Claude::new("abc", &project).user("hello").save(&home);
    home.program("claude", r#"pwd; printf '[%s]' "$@"; exit 7"#);
    (home, project)
}

#[test]
fn the_agent_runs_in_the_project_and_gives_the_exit_status() {
    let (home, project) = home();
    let ran = Ran::of(&mut home.with_programs(&["resume", "ab"]));
    assert_eq!((ran.code, ran.stdout), (7, format!("{project}\n[--resume][abc]")));
}

#[test]
fn a_shell_reads_the_printed_command_as_the_same() {
    let (home, project) = home();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &home.stdout(&["resume", "abc", "--print"])]).current_dir(home.path());
    let ran = Ran::of(shell.env_clear().env("PATH", home.path().join("bin")));
    assert_eq!(ran.stdout, format!("{project}\n[--resume][abc]"));
}

#[test]
fn each_agent_has_its_command_and_a_subagent_its_parents() {
    let home = Home::sample();
    for (id, start) in [
        ("a3d91c07", "claude --resume 5f0c2b1e-"),
        ("01a1c58f", "codex resume 01a1c58f-"),
        ("9b7e6a14", "gemini --resume 9b7e6a14-"),
        ("ses_e41b", "opencode --session ses_e41b"),
    ] {
        let printed = home.stdout(&["resume", "--print", id]);
        assert!(printed.starts_with("cd /home/dev/") && printed.contains(&format!(" && {start}")), "{printed}");
    }
}

#[test]
fn what_is_missing_is_named() {
    let (home, project) = home();
    let error = |command: &mut Command| {
        let ran = Ran::of(command);
        assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
        ran.stderr
    };
    assert!(error(home.command(&["resume", "abc"]).env("PATH", "bin")).contains("`claude` is not on PATH"));
    std::fs::remove_dir_all(&project).unwrap();
    assert!(error(&mut home.with_programs(&["resume", "abc"])).contains(&format!("{project}, no longer exists")));
    Claude::new("--dangerous", "/").user("hello").save(&home);
    assert!(error(&mut home.with_programs(&["resume", "claude:--dangerous"])).contains("no command that resumes"));
}
