//! Putting the proxy into a host's config, and taking it out.

use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use super::{call, events, feed, lines};
use crate::support::{Home, files_in};

const JSON: &str = r#"{
  // mine
  "mcpServers": {
    "git": {
      "command": "uvx",
      "args": [
        "mcp-server-git", // pinned soon
        "--verbose"
      ]
    },
    "empty": { "command": "server", "args": [] },
    "web": { "type": "http", "url": "https://example.com/mcp", "headers": { "Authorization": "Bearer abc" } },
    "old": { "type": "sse", "url": "https://example.com/sse" }
  },
  "projects": {
    "/work/shop": {
      "mcpServers": {
        "echo": {
          "command": "cat"
        }
      }
    }
  }
}
"#;

const TOML: &str = r#"model = "x" # mine

[mcp_servers.git]
command = "uvx" # fast
args = ["mcp-server-git", '--verbose']

[mcp_servers.git.env]
A = "b"

[mcp_servers.web]
url = "https://example.com/mcp"
bearer_token_env_var = "TOKEN"
http_headers = { X-Key = "abc" }
env_http_headers = { X-Team = "TEAM" }
"#;

fn parsed(home: &Home, file: &str) -> Value {
    match file {
        "config.toml" => toml_edit::de::from_str(&home.read(file)).unwrap(),
        _ => CstRootNode::parse(&home.read(file), &Default::default()).unwrap().to_serde_value().unwrap(),
    }
}

#[test]
fn wrapping_is_harmless_to_repeat_and_unwrapping_restores_every_byte() {
    for (file, original) in [("mcp.json", JSON), ("config.toml", TOML), ("crlf.json", &JSON.replace('\n', "\r\n"))] {
        let home = Home::new();
        home.write(file, original);
        assert!(home.stdout(&["wrap", file]).starts_with("git: wrapped\n"));
        let wrapped = home.read(file);
        assert!(home.stdout(&["wrap", file]).contains("web: left alone: it has a URL"));
        assert_eq!(home.read(file), wrapped);
        let files = files_in(home.path());
        assert_eq!((files.len(), home.read(&files[1]).as_str()), (2, original));
        home.stdout(&["wrap", "--enforce", file]);
        assert!(home.read(file).contains("--enforce"));
        home.stdout(&["unwrap", file]);
        assert_eq!(home.read(file), original);
    }
}

#[test]
fn a_wrapped_entry_runs_and_is_recorded_under_its_name() {
    let home = Home::new();
    home.write("mcp.json", JSON);
    home.stdout(&["wrap", "mcp.json"]);
    let entry = &parsed(&home, "mcp.json")["projects"]["/work/shop"]["mcpServers"]["echo"];
    assert_eq!(entry["command"], env!("CARGO_BIN_EXE_aisessions"));
    let arguments: Vec<_> = entry["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
    assert_eq!(feed(home.command(&arguments), lines(&[call(1, "x")])).stdout, lines(&[call(1, "x")]));
    assert_eq!(events(&home)[0]["server"], "echo");
}

#[test]
fn headers_travel_by_environment_and_come_back() {
    for (file, original, servers) in [("mcp.json", JSON, "mcpServers"), ("config.toml", TOML, "mcp_servers")] {
        let home = Home::new();
        home.write(file, original);
        let before = parsed(&home, file);
        home.stdout(&["wrap", "--urls", file]);
        let after = parsed(&home, file);
        let web = &after[servers]["web"];
        assert!(web["env"]["AISESSIONS_HEADER_1"].as_str().unwrap().ends_with("abc"));
        assert!(!web["args"].to_string().contains("abc") && web["url"].is_null());
        assert_eq!(web["env_vars"], if file == "config.toml" { json!(["TEAM", "TOKEN"]) } else { Value::Null });
        assert_eq!(after[servers]["old"], before[servers]["old"]);
        home.stdout(&["unwrap", file]);
        assert_eq!(parsed(&home, file), before);
    }
}

#[test]
fn a_file_that_is_no_config_is_left_alone() {
    let home = Home::new();
    assert!(home.run(&["wrap", "missing.json"]).stderr.contains("is not a file"));
    for (content, cause) in [("{\"mcpServers\": {", "left as it is"), ("{}", "has no servers")] {
        home.write("mcp.json", content);
        assert!(home.run(&["wrap", "mcp.json"]).stderr.contains(cause));
        assert_eq!((files_in(home.path()).len(), home.read("mcp.json").as_str()), (1, content));
    }
}
