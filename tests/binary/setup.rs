//! Changing clients' configuration, and the doctor.

#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::{Home, Ran, files_in};

const PROGRAM: &str = env!("CARGO_BIN_EXE_aisessions");

#[test]
fn writing_is_harmless_to_repeat_and_removing_undoes_it() {
    let home = Home::new();
    let files = [
        (".codex/config.toml", "# mine\r\nmodel = \"x\" # why\r\n\r\n[mcp_servers.other]\r\ncommand = \"other\"\r\n"),
        (".gemini/settings.json", "{\n  // mine\n  \"theme\": \"dark\"\n}\n"),
        (".config/opencode/opencode.jsonc", "\u{FEFF}{\n\t\"mcp\": {\n\t\t\"other\": {}, /* mine */\n\t},\n}\n"),
    ];
    files.iter().for_each(|(file, text)| drop(home.write(file, text)));
    home.stdout(&["setup", "--write", "--hook"]);
    let written = (files.map(|(file, _)| home.read(file)), files_in(home.path()));
    assert!(written.0.iter().all(|text| text.contains(PROGRAM) && text.contains("mine")), "{written:?}");
    assert!(written.0[1].contains("context --format hook") && home.read(".codex/hooks.json").contains("SessionStart"));
    assert!(!home.path().join(".cursor").exists());
    home.stdout(&["setup", "--write", "--hook"]);
    assert_eq!((files.map(|(file, _)| home.read(file)), files_in(home.path())), written);
    home.stdout(&["setup", "--remove"]);
    assert_eq!(files.map(|(file, _)| home.read(file)), files.map(|(_, text)| text));
}

#[test]
fn a_link_and_a_mode_stay_and_the_backup_is_private() {
    let home = Home::new();
    let real = home.write("dotfiles/mcp.json", r#"{"mcpServers": {"aisessions": {"command": "old", "timeout": 5}}}"#);
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    let link = home.write(".cursor/keep", "").with_file_name("mcp.json");
    symlink(&real, &link).unwrap();
    assert_eq!(Ran::of(home.command(&["setup", "cursor", "--write"]).env("CODEX_HOME", "/data/codex")).code, 0);
    let entry = serde_json::from_str::<Value>(&home.read(&real)).unwrap()["mcpServers"]["aisessions"].clone();
    assert_eq!(entry, json!({"command": PROGRAM, "timeout": 5, "env": {"CODEX_HOME": "/data/codex"}}));
    let backup = files_in(home.path()).into_iter().find(|file| file.extension().is_some_and(|it| it == "bak")).unwrap();
    assert_eq!([&real, &backup].map(|file| file.metadata().unwrap().permissions().mode() & 0o777), [0o640, 0o600]);
    assert!(link.is_symlink() && home.read(backup).contains("old"));
}

#[test]
fn a_broken_file_is_left_alone_and_does_not_stop_the_others() {
    let home = Home::new();
    home.write(".gemini/settings.json", "{broken");
    home.write(".cursor/mcp.json", "");
    let ran = home.run(&["setup", "--write"]);
    assert!(ran.code == 2 && ran.stdout.contains("settings.json was left as it is"), "{ran:?}");
    assert_eq!(home.read(".gemini/settings.json"), "{broken");
    assert!(home.read(".cursor/mcp.json").contains(PROGRAM));
}

#[test]
fn claude_code_changes_its_own_file() {
    let home = Home::new();
    assert!(home.run(&["setup", "claude", "--write"]).stdout.contains("run: claude mcp add --scope user aisessions"));
    let claude = home.write("bin/claude", "#!/bin/sh\necho \"$@\" > \"$HOME/asked\"\n");
    std::fs::set_permissions(&claude, PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(Ran::of(home.command(&["setup", "--write", "--hook"]).env("PATH", claude.parent().unwrap())).code, 0);
    assert_eq!(home.read("asked"), format!("mcp add --scope user aisessions -- {PROGRAM}\n"));
    let settings: Value = serde_json::from_str(&home.read(".claude/settings.json")).unwrap();
    assert_eq!(settings["hooks"]["SessionStart"][0]["hooks"][0]["command"], format!("{PROGRAM} context"));
}

#[test]
fn setup_and_doctor_say_which_agents_delete_sessions() {
    let home = Home::sample();
    home.write(".gemini/settings.json", "{\"general\": {\"sessionRetention\": {\"enabled\": false}}} // kept");
    for command in ["setup", "doctor"] {
        let printed = home.stdout(&[command]);
        assert!(
            printed.contains("Claude Code deletes sessions after 30d") && !printed.contains("Gemini CLI deletes"),
            "{printed}"
        );
    }
    let report = home.stdout(&["doctor"]);
    assert!(
        report.contains("~/.config/claude: not there") && report.contains("from 2026-11-04 to 2026-11-09"),
        "{report}"
    );
}
