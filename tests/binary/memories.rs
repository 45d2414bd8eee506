//! Memory and instruction files.

use serde_json::{Value, json};

use crate::support::{Claude, Home, each};

fn with_projects() -> Home {
    let home = Home::new();
    for project in ["shop", "blog"] {
        Claude::new(project, home.path().join(project).to_str().unwrap()).user("hi").save(&home);
    }
    home
}

fn snippets(home: &Home, arguments: Value) -> Vec<String> {
    let memories = home.every("list_memories", "memories", arguments);
    let mut snippets: Vec<_> = memories.iter().map(|it| it["snippet"].as_str().unwrap().to_owned()).collect();
    snippets.sort();
    snippets
}

#[test]
fn every_kind_is_found_and_global_ones_are_in_every_project() {
    let home = with_projects();
    let global = [
        ".claude/CLAUDE.md",
        ".claude/rules/a.md",
        ".codex/AGENTS.md",
        ".codex/memories/MEMORY.md",
        ".config/opencode/AGENTS.md",
        ".gemini/GEMINI.md",
    ];
    let own = [
        "shop/.cursor/rules/a.mdc",
        "shop/.cursorrules",
        "shop/.github/copilot-instructions.md",
        "shop/.kiro/steering/a.md",
        "shop/AGENTS.md",
        "shop/CLAUDE.local.md",
    ];
    for file in global.iter().chain(&own).chain(&["blog/GEMINI.md", "shop/README.md", "unknown/CLAUDE.md"]) {
        home.write(file, file);
    }
    assert_eq!(snippets(&home, json!({"project_path": "shop"})), [global, own].concat());
    assert_eq!(snippets(&home, json!({"source": "gemini"})), [".gemini/GEMINI.md", "blog/GEMINI.md"]);
    assert_eq!(snippets(&home, json!({"query": "steering"})), ["shop/.kiro/steering/a.md"]);
}

#[test]
fn a_search_appends_memories_and_a_ref_reads_one_whole() {
    let home = with_projects();
    let text = format!("walrus {}", "rule\n".repeat(10_000));
    (0..7).for_each(|number| drop(home.write(format!(".claude/rules/{number}.md"), &text)));
    let memories = &home.call("search_sessions", json!({"query": "walrus"}))["memories"];
    assert_eq!(each(memories, "/source"), ["claude"; 5]);
    let first = home.call("get_session", json!({"session_id": memories[0]["ref"]}))["messages"][0].clone();
    let rest = home.call("get_session", first["next"].clone())["messages"][0].clone();
    assert_eq!(format!("{}{}", first["content"].as_str().unwrap(), rest["content"].as_str().unwrap()), text);
    assert!(home.stdout(&["show", memories[0]["ref"].as_str().unwrap()]).contains("walrus"));
}

#[cfg(unix)]
#[test]
fn no_ref_or_link_leads_to_another_kind_of_file() {
    use std::os::unix::fs::symlink;

    let home = with_projects();
    let agents = home.write("shop/AGENTS.md", "shared");
    symlink(&agents, agents.with_file_name("CLAUDE.md")).unwrap();
    symlink(home.write(".ssh/id_ed25519", "key"), agents.with_file_name("GEMINI.md")).unwrap();
    home.write("shop/.claude/keep", "");
    symlink(home.write("private/rules/monday.md", "private").parent().unwrap(), home.path().join("shop/.claude/rules"))
        .unwrap();
    assert_eq!(snippets(&home, json!({})), ["shared"]);
    assert!(home.error("get_session", json!({"session_id": "memory:../.ssh/id_ed25519"})).contains("memory not found"));
}
