//! The hooks among the user's own settings: neither may disturb the other.

use super::pty::{PROMPT, Terminal, with_shells};
use super::shell::commands;
use crate::support::{Home, each};

fn start(home: &Home, shell: &str, rc: &str, settings: &str) -> Terminal {
    home.write(rc, home.read(rc) + settings);
    Terminal::record(home, shell)
}

#[test]
fn bash_sees_no_failure_in_the_hooks() {
    for settings in ["", "export PROMPT_COMMAND=:"] {
        with_shells(&["bash"], |home, shell| {
            let mut terminal = start(home, shell, ".bashrc", settings);
            terminal.run("set -E; trap 'echo TRAP' ERR");
            assert_eq!(terminal.run("false").matches("TRAP").count(), 1);
            terminal.run("set -e");
            terminal.run("false && true");
            assert!(terminal.run("echo was $?").contains("was 1"));
            assert_eq!(terminal.exit(4).code(), Some(4));
            assert_eq!(each(&commands(home), "/exit_code"), [0, 1, 0, 1, 0]);
        });
    }
}

#[test]
fn a_prompt_command_added_in_front_hides_no_status() {
    for settings in ["", "export PROMPT_COMMAND=:"] {
        with_shells(&["bash"], |home, shell| {
            let mut terminal = start(home, shell, ".bashrc", settings);
            terminal.run("PROMPT_COMMAND=\"true; $PROMPT_COMMAND\"");
            terminal.run("false");
            terminal.exit(0);
            assert_eq!(each(&commands(home), "/exit_code"), [0, 1]);
        });
    }
}

#[test]
fn exported_prompts_work_in_child_shells() {
    with_shells(&["bash"], |home, shell| {
        let mut terminal = start(home, shell, ".bashrc", "export PS0 PS1 PROMPT_COMMAND='echo \"own $?\"'");
        for child in ["sh", "bash --norc"] {
            terminal.run(child);
            let shown = terminal.run("false") + &terminal.run("true");
            assert!(!shown.contains("6973") && !shown.contains("aisessions"), "{shown}");
            assert!(child == "sh" || shown.contains("own 1"), "{shown}");
            terminal.run("exit");
        }
        terminal.exit(0);
        assert_eq!(each(&commands(home), "/command"), ["sh", "bash --norc"]);
    });
}

#[test]
fn a_login_bash_is_as_it_would_be_unrecorded() {
    with_shells(&["bash"], |home, shell| {
        home.write(".bashrc", home.stdout(&["init", shell]) + &home.read(".bashrc"));
        home.write(".bash_logout", "echo farewell");
        let describe = "{ shopt; set -o; echo $HISTFILE $MAILCHECK ${ENV-none}; } >state";
        let states = [format!("PS1='{PROMPT} '"), ". ~/.bashrc".to_owned()].map(|profile| {
            home.write(".bash_profile", profile);
            let mut command = std::process::Command::new(shell);
            command
                .arg("-l")
                .current_dir(home.path())
                .env_clear()
                .env("HOME", home.path())
                .env("PATH", "/usr/bin:/bin");
            let mut terminal = Terminal::start(command).at_prompt();
            terminal.run(describe);
            terminal.press(" logout\r");
            terminal.expect("farewell");
            terminal.process.wait().unwrap();
            home.read("state")
        });
        assert_eq!(states[0], states[1]);
        assert_eq!(each(&commands(home), "/command"), [describe]);
    });
}

#[test]
fn bash_says_once_why_it_cannot_be_recorded() {
    for (settings, count) in [("", 0), ("HISTSIZE=0", 1), ("shopt -u promptvars", 1)] {
        with_shells(&["bash"], |home, shell| {
            home.write(".bashrc", home.read(".bashrc") + settings);
            let mut terminal = Terminal::start(home.command(&["shell", shell]));
            let shown = terminal.expect(PROMPT) + &terminal.run("true") + &terminal.run("true");
            assert_eq!(shown.matches("not recording").count(), count, "{shown}");
        });
    }
}

#[test]
fn zsh_is_recorded_when_its_lists_of_hooks_are_replaced() {
    with_shells(&["zsh"], |home, shell| {
        let settings = "mine() { : }; precmd_functions=(mine); preexec_functions=(mine)";
        let mut terminal = start(home, shell, ".zshrc", settings);
        let typed = ["echo a", "source ~/.zshrc", "false", "echo b"];
        typed.iter().for_each(|command| drop(terminal.run(command)));
        terminal.exit(0);
        assert_eq!(each(&commands(home), "/command"), typed);
        assert_eq!(each(&commands(home), "/exit_code"), [0, 0, 1, 0]);
    });
}
