//! Markdown, HTML and rows.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{Claude, Home, each};

const HOSTILE: [&str; 12] = [
    "<script>alert(1)</script>",
    "a <img src=x onerror=alert(1)> b",
    "[x](javascript:alert(1)) [y](JaVa&#83;cript:alert(1)) <javascript:alert(1)>",
    "![pixel](https://tracker.example/p.png) ![d](data:image/svg+xml,x)",
    "[ref]: javascript:alert(1)\n[pic]: https://tracker.example/p.png",
    "[ref] and ![pic]",
    "<div>\n`<b>\n\n<script>`</div>",
    "<div \\<script>alert(1)</script>",
    "[a [b](javascript:1)](javascript:2) [t](https://example.com \"\\\" onclick=\\\"x\")",
    "```\"><script>\n</code></pre><script>alert(1)</script>",
    "</article></title><!--",
    "| a |\n|-|\n| <iframe src=x> |",
];

fn hostile() -> Home {
    let (home, mut session) = (Home::new(), Claude::new("s", "/p/<script>"));
    for text in HOSTILE {
        session = session.user(text).reply(text).thinking(text).call(text, json!({"command": text}), text);
    }
    session.save(&home);
    home
}

fn rows(home: &Home, arguments: &[&str]) -> Value {
    let lines = home.stdout(&[&["export", "--format", "jsonl"], arguments].concat());
    lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

#[test]
fn nothing_recorded_comes_alive_in_html() {
    let (home, tags) = (hostile(), regex::Regex::new(r#"<(\w+)((?: [\w-]+="[^"]*")*)([^>]*)>"#).unwrap());
    for include in ["thinking", "tool_input,tool_output"] {
        let page = home.stdout(&["export", "s", "-f", "html", "--include", include]);
        assert!(page.contains("&lt;script&gt;alert(1)&lt;/script&gt;") && !page.contains("<!--"));
        for tag in tags.captures_iter(&page) {
            assert!(
                !["script", "img", "iframe", "link"].contains(&&tag[1]) && tag[3].trim_matches([' ', '/']).is_empty(),
                "{}",
                &tag[0]
            );
            let is_harmless = tag[2].starts_with(r##" href="#m"##) || tag[2].starts_with(r#" href="https://"#);
            assert!((&tag[1] != "a" || is_harmless) && !tag[2].contains("\" on"), "{}", &tag[0]);
        }
    }
}

#[test]
fn nothing_recorded_comes_alive_in_markdown() {
    let home = hostile();
    for include in ["thinking", "tool_input,tool_output"] {
        let (page, mut headings) = (home.stdout(&["export", "s", "--include", include]), 0);
        for event in Parser::new(&page) {
            match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => {
                    panic!("{event:?} in {page}")
                }
                Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("https://"), "{dest_url}"),
                Event::Start(Tag::Heading { .. }) => headings += 1,
                _ => {}
            }
        }
        assert_eq!(headings, 1 + 4 * HOSTILE.len(), "{page}");
    }
}

#[test]
fn a_page_renders_markdown_and_folds_calls() {
    let (home, reply) = (Home::new(), "**Done**: `Vec<T>`, see [docs](https://example.com)");
    let session = Claude::new("s", "/p").user("go").reply(reply);
    session.failed_call("Bash", json!({"command": "make"}), "the output").save(&home);
    assert_eq!(home.stdout(&["export", "s", "-o", "out.html"]), "");
    let page = home.read("out.html");
    assert!(page.contains(r#"<strong>Done</strong>: <code>Vec&lt;T&gt;</code>, see <a href="https://example.com">"#));
    assert!(page.contains(r#"<article id="m0""#) && page.contains(r##"href="#m0""##));
    assert!(page.contains("<summary>1 tool call: Bash") && !page.contains("the output"));
    assert!(home.stdout(&["export", "s"]).ends_with(&format!("\n{reply}\n\n+ Bash `make` failed\n")));
}

#[test]
fn secrets_are_masked_in_every_format() {
    let (home, key) = (Home::new(), format!("ghp_{}", "a1B2".repeat(9)));
    Claude::new("s", "/p").user(&key).call("Bash", json!({"command": key}), &key).save(&home);
    for format in ["md", "html", "jsonl"] {
        let arguments = ["export", "s", "-f", format, "--include", "tool_output", "--reveal"];
        assert!(!home.stdout(&arguments[..6]).contains(&key) && home.stdout(&arguments).contains(&key));
    }
}

#[test]
fn a_row_has_every_column() {
    let home = Home::new();
    Claude::new("s", "/p").user("go").failed_call("Bash", json!({"command": "make"}), "no").save(&home);
    assert_eq!(each(&rows(&home, &["s"]), "/content"), ["go", "make"]);
    let all = rows(&home, &["s", "--include", "tool_input,tool_output"]);
    assert_eq!(each(&all, "/content"), ["go", "command: make", "no"]);
    let seq = &all[2]["seq"];
    let expected = json!({
        "version": 1, "ref": format!("claude:s#{seq}"), "source": "claude", "host": null, "session_id": "s",
        "parent_id": null, "project_path": "/p", "seq": seq, "timestamp": "2026-03-01T12:00:02Z", "kind": "tool_output",
        "tool": "Bash", "call_id": "toolu_s_1", "content": "no", "failed": true, "undone": false, "repeated": false,
    });
    assert_eq!(all[2], expected);
}

#[test]
fn all_marks_what_forks_repeat_and_keeps_to_the_scope() {
    let home = Home::new();
    let first = Claude::new("a", "/p").user("shared");
    first.save(&home);
    first.copied_as("b").on(2).user("own").save(&home);
    Claude::new("c", "/private").user("hidden").save(&home);
    home.write(".aisessions/settings.toml", "exclude = ['/private']");
    let all = rows(&home, &["--all"]);
    assert_eq!(each(&all, "/content"), ["shared", "shared", "own"]);
    assert_eq!(each(&all, "/repeated"), [false, true, false]);
    assert_eq!(each(&rows(&home, &["--all", "--since", "2026-03-02"]), "/content"), ["own"]);
    assert!(home.run(&["export", "--all", "-f", "html"]).stderr.contains("--all needs --format jsonl"));
}

#[test]
fn a_failed_export_loses_nothing() {
    let home = Home::new();
    let session = Claude::new("s", "/p").user("go");
    let path = session.save(&home);
    home.write("notes.md", "mine");
    assert_eq!(home.run(&["export", "missing", "-o", "notes.md"]).code, 2);
    assert!(home.run(&["export", "s", "-o", path.to_str().unwrap()]).stderr.contains("agent's own files"));
    assert_eq!((home.read("notes.md"), home.read(path)), ("mine".to_owned(), session.text()));
}

#[test]
fn no_text_is_lost_or_hidden_in_a_table_or_a_prompt() {
    let (home, table) = (Home::new(), "| a |\n|---|\n| `ps | grep` | surplus <img src=x> |");
    Claude::new("s", "/p").user("see /a/__init__.py").reply(table).save(&home);
    let page = home.stdout(&["export", "s", "-f", "html"]);
    assert!(page.contains("surplus") && page.contains(r#""typed">see /a/__init__.py"#), "{page}");
    assert!(home.stdout(&["export", "s"]).contains(r"\<img"));
}
