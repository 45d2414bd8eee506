use serde_json::json;

use super::{found, gzip, pino, shop};
use crate::support::{Home, Server};

#[test]
fn the_tools_are_offered_once_an_app_exists() {
    let home = Home::new();
    let mut server = Server::start(home.command(&[]));
    let before = server.tool_names();
    assert!(home.error("tail_logs", json!({})).contains("aisessions logs add"));
    home.stdout(&["logs", "add", "shop", "logs/*.log"]);
    assert_eq!(server.tool_names().len(), before.len() + 7);
    assert_eq!(server.call("tail_logs", json!({}), json!({}))["rows"], json!([]));
    home.stdout(&["logs", "remove", "shop"]);
    assert_eq!(server.tool_names(), before);
}

#[test]
fn adding_keeps_the_settings_and_repeats_nothing() {
    let home = Home::new();
    home.write(".aisessions/settings.toml", "# mine\nexclude = ['~/private']\n");
    for paths in [["a.log", "b.log"], ["b.log", "c.log"]] {
        home.stdout(&[&["logs", "add", "shop"][..], &paths].concat());
    }
    let settings = home.read(".aisessions/settings.toml");
    assert!(settings.starts_with("# mine\nexclude = ['~/private']\n"), "{settings}");
    assert_eq!([settings.matches("[[app]]").count(), settings.matches(".log").count()], [1, 3]);
    for bad in [["shop", "logs/[a"], ["a\"b", "a.log"]] {
        assert_eq!(home.run(&[&["logs", "add"][..], &bad].concat()).code, 2);
    }
    assert_eq!(home.read(".aisessions/settings.toml"), settings);
}

#[test]
fn a_relative_path_in_the_settings_is_refused() {
    let home = Home::new();
    home.write(".aisessions/settings.toml", "[[app]]\nname = 'shop'\npaths = ['shop.log']\n");
    assert!(home.error("list_apps", json!({})).contains("must be absolute"));
}

#[test]
fn only_the_named_files_and_their_rotations_are_read_and_each_once() {
    let home = shop(pino(3, 30, "live"));
    home.write("logs/shop.log.1", pino(2, 30, "rotated"));
    home.write("logs/shop.log.1.gz", gzip(&pino(2, 30, "rotated")));
    home.write("logs/shop.log-20250228.gz", gzip(&pino(1, 30, "dated")));
    for other in ["logs/shop.log.key", "logs/other.log", "logs/old/shop.log"] {
        home.write(other, pino(0, 30, other));
    }
    assert_eq!(found(&home, json!({})), ["live", "rotated", "dated"]);
    home.stdout(&["logs", "add", "shop", "logs/**/s*.log"]);
    assert_eq!(found(&home, json!({})), ["live", "rotated", "dated", "logs/old/shop.log"]);
}

#[cfg(unix)]
#[test]
fn a_link_among_the_logs_does_not_lead_to_other_files() {
    let home = shop(pino(0, 30, "live"));
    std::os::unix::fs::symlink(home.write("private.json", pino(1, 30, "private")), home.path().join("logs/x.log"))
        .unwrap();
    std::os::unix::fs::symlink("shop.log", home.path().join("logs/current.log")).unwrap();
    home.stdout(&["logs", "add", "shop", "logs"]);
    let reply = home.call("search_logs", json!({}));
    assert_eq!(super::messages(&reply), ["live"]);
    assert!(reply["warnings"][0].as_str().unwrap().contains("x.log"), "{reply}");
}
