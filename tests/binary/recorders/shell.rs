//! Real shells, recorded under a PTY.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::{Value, json};

use super::pty::{PROMPT, Terminal, settings_of, with_shells};
use super::{json_lines, stored};
use crate::support::{Home, each};

const SHELLS: &[&str] = &["bash", "zsh", "fish"];
const TOKEN: &str = concat!("ghp_", "R7mK2vQ9xL4nB8cT1wZ6yH3jD5fG0sA2eU9p");

/// Oldest first.
pub fn commands(home: &Home) -> Value {
    home.every("list_commands", "commands", json!({})).into_iter().rev().collect()
}

fn record(home: &Home, shell: &str, typed: &[&str]) -> Value {
    let mut terminal = Terminal::record(home, shell);
    typed.iter().for_each(|command| drop(terminal.run(command)));
    assert_eq!(terminal.exit(0).code(), Some(0));
    commands(home)
}

#[test]
fn a_command_is_stored_with_its_folder_branch_status_and_output() {
    with_shells(SHELLS, |home, shell| {
        home.write("a;b %41/.git/HEAD", "ref: refs/heads/fix/login\n");
        // Commands in different folders are ordered by the millisecond in which they started.
        let typed = ["echo $own", "cd 'a;b %41'; sleep 0.002", "sh -c 'echo é 100% >&2; exit 3'", "", "printf bare"];
        let found = record(home, shell, &typed);
        assert_eq!(each(&found, "/command"), [typed[0], typed[1], typed[2], typed[4]]);
        assert_eq!(each(&found, "/output"), [json!("from-rc"), json!(null), json!("é 100%"), json!("bare")]);
        assert_eq!(each(&found, "/exit_code"), [0, 0, 3, 0]);
        assert_eq!(found[1]["folder"], home.path().to_str().unwrap());
        assert_eq!(found[2]["folder"], home.path().join("a;b %41").to_str().unwrap());
        assert_eq!(found[2]["git_branch"], "fix/login");
    });
}

#[test]
fn a_leading_space_hides_a_command_and_a_repeat_is_kept() {
    with_shells(SHELLS, |home, shell| {
        let found = record(home, shell, &["echo one", "echo one", " echo one", " echo hidden", "\x15echo one"]);
        assert_eq!(each(&found, "/command"), ["echo one"; 3]);
        assert!(!stored(home).contains("hidden"));
    });
}

#[test]
fn bash_is_recorded_under_any_history_and_prompt_settings() {
    for settings in ["HISTCONTROL=", "HISTCONTROL=erasedups:ignorespace", "set -u; HISTTIMEFORMAT='%F '"] {
        with_shells(&["bash"], |home, shell| {
            home.write(".bashrc", format!("{settings}\nPROMPT_COMMAND='PS1=\"[$?]{PROMPT} \"; echo banner'\n"));
            let mut terminal = Terminal::record(home, shell);
            for command in ["echo a", "echo b", " echo c", "echo a", "source ~/.bashrc"] {
                terminal.run(command);
            }
            assert!(terminal.run("false").contains("[1]"));
            terminal.exit(0);
            let found = commands(home);
            assert_eq!(each(&found, "/command"), ["echo a", "echo b", "echo a", "source ~/.bashrc", "false"]);
            assert_eq!((&found[0]["output"], &found[4]["exit_code"]), (&json!("a"), &json!(1)));
        });
    }
}

#[test]
fn each_line_pasted_into_bash_is_a_command() {
    with_shells(&["bash"], |home, shell| {
        home.write(".bashrc", home.read(".bashrc") + "HISTCONTROL=erasedups:ignorespace");
        let mut terminal = Terminal::record(home, shell);
        terminal.run("false");
        terminal.press("\x1b[200~true\nfalse\n echo hidden\nexit 3\x1b[201~\r");
        assert_eq!(terminal.process.wait().unwrap().code(), Some(3));
        assert_eq!(each(&commands(home), "/command"), ["false", "true", "false", "exit 3"]);
        assert_eq!(each(&commands(home), "/exit_code"), [1, 0, 1, 3]);
    });
}

#[test]
fn a_repeat_code_cannot_fill_the_memory() {
    with_shells(&["bash"], |home, shell| {
        assert_eq!(record(home, shell, &[r"printf 'x\033[65535b'"])[0]["output"], "x".repeat(100));
    });
}

#[test]
fn output_is_stored_as_it_finally_appeared() {
    with_shells(SHELLS, |home, shell| {
        let script =
            r"printf '10%%\r50%%\r\033[32mdone\033[0m\nold\n\033[A\033[Knew\n\033[?1049hdrawn\033[?1049l%0100d' 7";
        home.write("draw", script);
        assert_eq!(record(home, shell, &["sh draw"])[0]["output"], format!("done\nnew\n{:0100}", 7));
    });
}

#[test]
fn long_output_keeps_its_start_and_its_end() {
    with_shells(&["bash"], |home, shell| {
        record(home, shell, &["seq 200000", "seq -f %060.0f 200000"]);
        for (record, width) in json_lines(stored(home)).iter().zip([1, 60]) {
            let output = record["output"].as_str().unwrap();
            assert!((990_000..=1_000_000).contains(&output.len()) && output.contains("output left out"));
            assert!(output.starts_with(&format!("{:0width$}\n", 1)) && output.ends_with("200000"));
        }
    });
}

#[test]
fn no_secret_or_keystroke_reaches_the_disk() {
    with_shells(SHELLS, |home, shell| {
        home.write("ask", format!("printf '%070d %s\\n' 0 {TOKEN}; stty -echo; echo say-it; read word; stty echo"));
        let mut terminal = Terminal::record(home, shell);
        terminal.press(&format!("sh ask {TOKEN}\r"));
        terminal.expect("say-it");
        terminal.press("opensesame\r");
        terminal.expect(PROMPT);
        terminal.exit(0);
        let stored = stored(home);
        assert_eq!(stored.matches("[REDACTED]").count(), 2, "{stored}");
        assert!(!stored.contains(&TOKEN[20..]) && !stored.contains("opensesame"));
    });
}

#[test]
fn a_password_typed_before_its_prompt_is_not_stored() {
    with_shells(SHELLS, |home, shell| {
        home.write(
            "ask",
            "echo begun; until [ -e go ]; do sleep 0.01; done; stty -echo; read word; stty echo; echo ${#word}",
        );
        let mut terminal = Terminal::record(home, shell);
        terminal.press("sh ask\r");
        terminal.expect("begun\r\n");
        for keys in ["open", "s", "esame"] {
            terminal.press(keys);
            terminal.expect(keys);
        }
        terminal.press("\r");
        terminal.expect("\n");
        home.write("go", "");
        terminal.expect(PROMPT);
        terminal.exit(0);
        assert_eq!(commands(home)[0]["output"], "begun\n\n10");
    });
}

#[test]
fn what_is_typed_at_an_inner_prompt_is_not_stored() {
    with_shells(SHELLS, |home, shell| {
        let found = record(home, shell, &[shell, " true opensesame", "echo $own", "exit"]);
        assert!(found[0]["output"].as_str().unwrap().contains("from-rc"), "{found}");
        assert!(!stored(home).contains("opensesame"));
    });
}

#[test]
fn output_cannot_forge_a_command() {
    with_shells(SHELLS, |home, shell| {
        home.write("fake", "\x1b]133;D;0\x07\x1b]6973;;end;0\x07\x1b]6973;0123456789abcdef;start;/;forged\x07real");
        let found = record(home, shell, &["sh -c 'cat fake; exit 4'"]);
        assert_eq!((each(&found, "/output"), each(&found, "/exit_code")), (vec![json!("real")], vec![json!(4)]));
    });
}

#[test]
fn resizing_and_job_control_work() {
    with_shells(SHELLS, |home, shell| {
        // A signal that comes just before `read` would wait for a line, so the job spins instead.
        let resize = r#"trap 'resized=1' WINCH; echo begun; until [ "$resized" ]; do :; done; echo "$(stty size)""#;
        home.write("job", format!("{resize}; while read line; do echo \"got $line\"; done"));
        let mut terminal = Terminal::record(home, shell);
        terminal.press("sh job\r");
        terminal.expect("begun");
        tcsetwinsize(&terminal.pty, Winsize { ws_row: 31, ws_col: 101, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        terminal.expect("31 101");
        terminal.press("\x1a");
        terminal.expect(PROMPT);
        terminal.press("fg\r");
        terminal.expect("sh job");
        terminal.press("woken\n");
        terminal.expect("got woken");
        terminal.press("\x03");
        terminal.expect(PROMPT);
        assert_eq!(terminal.exit(7).code(), Some(7));
        assert_eq!(settings_of(&terminal.pty), terminal.settings);
        assert_eq!(each(&commands(home), "/command"), ["sh job", "fg"]);
    });
}

#[test]
fn being_killed_restores_the_terminal_and_keeps_the_running_command() {
    with_shells(SHELLS, |home, shell| {
        home.write("job", "echo begun; exec sleep 60");
        let mut terminal = Terminal::record(home, shell);
        terminal.press("sh job\r");
        terminal.expect("begun");
        kill_process(Pid::from_child(&terminal.process), Signal::TERM).unwrap();
        assert_eq!(terminal.process.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
        assert_eq!(settings_of(&terminal.pty), terminal.settings);
        let found = commands(home);
        assert!(found[0]["output"].as_str().unwrap().starts_with("begun") && found[0]["exit_code"] != 0, "{found}");
    });
}

#[test]
fn a_fault_is_said_once_and_the_shell_goes_on() {
    with_shells(&["bash"], |home, shell| {
        home.write(".aisessions/terminal", "not a folder");
        let mut terminal = Terminal::record(home, shell);
        terminal.press("true\r");
        terminal.expect("not recording");
        terminal.press("true\recho $((6 * 7))\rexit\r");
        let shown = terminal.rest();
        assert!(shown.contains("42") && !shown.contains("not recording"), "{shown}");

        let mut command = home.command(&["shell", shell]);
        command.env("TMPDIR", "/no/such/folder");
        assert_eq!(Terminal::start(command).at_prompt().exit(5).code(), Some(5));
    });
}

#[test]
fn the_rc_line_records_a_new_terminal_once() {
    with_shells(SHELLS, |home, shell| {
        let line = home.stdout(&["init", shell]);
        let rc = [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")];
        let (_, rc) = rc.into_iter().find(|(name, _)| shell.ends_with(name)).unwrap();
        home.write(rc, line + &home.read(rc));
        let start = |arguments: &[&str]| {
            let mut command = Command::new(shell);
            command.args(arguments).current_dir(home.path()).env_clear();
            command.env("HOME", home.path()).env("PATH", "/usr/bin:/bin").env("SHELL", shell);
            Terminal::start(command)
        };
        start(&["-ic", "echo not-replaced"]).expect("not-replaced");
        home.write("script", "echo not-replaced");
        start(&["-i", "script"]).expect("not-replaced");
        let mut terminal = start(&[]).at_prompt();
        terminal.run("echo $own");
        let nested = terminal.run(&format!(" '{}' shell", env!("CARGO_BIN_EXE_aisessions")));
        assert!(nested.contains("being recorded already"), "{nested}");
        assert_eq!(terminal.exit(2).code(), Some(2));
        assert_eq!(settings_of(&terminal.pty), terminal.settings);
        assert_eq!(each(&commands(home), "/output"), ["from-rc"]);
    });
}

#[test]
fn what_cannot_be_recorded_is_refused() {
    let home = Home::new();
    assert!(home.run(&["shell", "bash"]).stderr.contains("no terminal to record"));
    assert!(home.run(&["init", "tcsh"]).stderr.contains("bash, zsh or fish"));
}
