//! Which sessions belong to a project.

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, each};

fn in_project(home: &Home, project: &str) -> Vec<Value> {
    each(&home.call("list_sessions", json!({"project_path": project}))["sessions"], "/id")
}

#[test]
fn whole_paths_match_and_names_must_be_unique() {
    let home = Home::new();
    for (id, project) in [("a", "/work/api"), ("b", "/work/api/src"), ("c", "/work/api2"), ("d", "/acme/api")] {
        Claude::new(id, project).user("hi").save(&home);
    }
    assert_eq!(in_project(&home, "/work/api/"), ["a", "b"]);
    assert_eq!(in_project(&home, "api2"), ["c"]);
    assert!(home.error("list_sessions", json!({"project_path": "api"})).contains("one of: /acme/api, /work/api"));
    assert!(home.error("list_sessions", json!({"project_path": "web"})).contains("no project is named"));
}

#[test]
fn dot_tilde_and_windows_paths_work() {
    let home = Home::new();
    Claude::new("here", home.path().join("app").to_str().unwrap()).user("hi").save(&home);
    Claude::new("windows", r"C:\Users\Dev\Shop").user("hi").save(&home);
    for (asked, id) in [(".", "here"), ("~/app", "here"), ("c:/users/dev", "windows"), ("Shop", "windows")] {
        assert_eq!(in_project(&home, asked), [id], "{asked}");
    }
}

#[test]
fn a_worktree_is_part_of_its_repository() {
    let home = Home::new();
    let [repository, worktree] = ["shop", "trees/shop"].map(|it| home.path().join(it).to_str().unwrap().to_owned());
    home.write("shop/.git/worktrees/fix/commondir", "../..\n");
    home.write("trees/shop/.git", format!("gitdir: {repository}/.git/worktrees/fix\n"));
    Claude::new("main", &repository).user("hi").save(&home);
    Claude::new("gone", &format!("{repository}/.claude/worktrees/x")).on(2).user("hi").save(&home);
    Codex::new("tree", &worktree, 3, json!({})).user("hi").save(&home);
    assert_eq!(in_project(&home, "shop"), ["tree", "gone", "main"]);
    let projects = &home.call("list_projects", json!({}))["projects"];
    assert_eq!(each(projects, "/project_path"), [json!(repository)]);
    assert_eq!((&projects[0]["sessions"], &projects[0]["sources"]), (&json!(3), &json!(["claude", "codex"])));
    assert_eq!(projects[0]["timestamp"], "2026-03-03T12:00:02Z");
    for folder in [&repository, &worktree] {
        Claude::new(&folder.len().to_string(), folder)
            .user("go")
            .call("Edit", json!({"file_path": "a.rs"}), "")
            .save(&home);
    }
    for folder in [&repository, &worktree] {
        assert_eq!(home.call("search_sessions", json!({"file": format!("{folder}/a.rs")}))["count"], 2);
    }
}

#[test]
fn a_list_keeps_the_sessions_whose_span_overlaps() {
    let home = Home::new();
    Claude::new("long", "/a").on(1).user("hi").on(9).reply("ho").save(&home);
    Claude::new("short", "/b").on(2).user("hi").save(&home);
    let period = json!({"since": "2026-03-04", "until": "2026-03-05"});
    assert_eq!(each(&home.call("list_sessions", period.clone())["sessions"], "/id"), ["long"]);
    assert_eq!(each(&home.call("list_projects", period)["projects"], "/project_path"), ["/a"]);
}
