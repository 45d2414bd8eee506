//! What is masked, and what is left alone. Keys are put together here so that no scanner mistakes this file for a leak.

use serde_json::json;

use crate::support::{Claude, Home};

fn random(length: usize) -> String {
    "q7Zk2Xw9Rb4Tm8Vc1Ln5Hp3Gd6Js0Fy".chars().cycle().take(length).collect()
}

fn shown(texts: &[String]) -> Vec<String> {
    let home = Home::new();
    texts.iter().fold(Claude::new("s", "/p"), |session, text| session.user(text)).save(&home);
    home.dialogue("s").iter().map(|line| line["user: ".len()..].to_owned()).collect()
}

#[test]
fn secrets_are_masked() {
    let key = |prefix: &str, length| ("use @ here", format!("{prefix}{}", random(length)));
    let pem = format!("-----BEGIN RSA {0}-----\n{1}\n{1}\nAb==\n-----END RSA {0}-----", "PRIVATE KEY", random(64));
    let cases = [
        key("sk-ant-api03-", 60),
        key("sk-", 48),
        key("ghp_", 36),
        key("github_pat_", 60),
        key("glpat-", 20),
        key("AIza", 35),
        key("xoxb-", 30),
        key("sk_live_", 24),
        key("npm_", 36),
        key("hf_", 34),
        ("id @.", format!("AKIA{}", random(16).to_uppercase())),
        ("@ ok", format!("eyJ{0}.eyJ{0}.{0}", random(20))),
        ("key:\n@\ndone", pem),
        (r"escaped\n@", format!("ghp_{}", random(36))),
        ("postgres://app:@@db/x", "p@ss.word".to_owned()),
        ("Authorization: Bearer @", random(30)),
        ("Authorization: Basic @", "dXNlcjpwYXNz".to_owned()),
        ("export DB_PASSWORD=@", "hunter".to_owned()),
        ("AWS_SECRET_ACCESS_KEY=@\n", format!("{}/+", random(38))),
        ("password: @\nuser: x", "swordfish".to_owned()),
        (r#"password = "@""#, "correct horse battery".to_owned()),
        (r#"{"apiKey": "@"}"#, random(24)),
        (r#"{\"client_secret\":\"@\"}"#, random(24)),
        ("https://x.test/?access_token=@&a=1", random(24)),
        ("Server=db;Password=@;Pooling=true", "Tr0ub4dor!".to_owned()),
        ("login --password @ now", "hunter22".to_owned()),
        ("mysql -u root -p@ shop", "hunter22".to_owned()),
        ("set -gx API_TOKEN @", random(20)),
        ("aws configure set aws_secret_access_key @", random(40)),
        ("machine x login y password @", "Tr0ub4dor3".to_owned()),
        ("SECRET_KEY=\"@\"", "correct horse battery".to_owned()),
        ("API key: @", random(32)),
        ("**Password:** @", "Tr0ub4dor".to_owned()),
        ("password: `@`", "Tr0ub4dor".to_owned()),
        ("const apiKey =\n  \"@\";", random(32)),
        ("SECRET_KEY = b'@'", random(32)),
        ("JWT_SECRET=\"@\"", "my-super-secret-jwt-key".to_owned()),
        ("OPENAI_API_KEY_PERSONAL=@", random(300)),
        ("MAPS_KEY=@", random(32)),
        ("DBPASS=@ run", "ab;c&d,99".to_owned()),
        ("dbPass: \"@\"", "hunter".to_owned()),
        ("- name: DB_PASSWORD\n  value: \"@\"", "hunter".to_owned()),
        (r#"{"name":"API_TOKEN","value":"@"}"#, random(20)),
        ("<password>@</password>", "hunter".to_owned()),
        ("define('DB_PASSWORD', '@');", "hunter".to_owned()),
        ("CREATE ROLE app WITH LOGIN PASSWORD '@';", "hunter".to_owned()),
        ("docker login -u app -p @ host", "hunter".to_owned()),
        ("https://x.test/a?key=@&b=1", random(32)),
        ("curl -u admin:@ host", "correcthorse".to_owned()),
        ("curl -u admin:@ host", "Hunter22".to_owned()),
    ];
    let texts: Vec<_> = cases.iter().map(|(text, secret)| text.replacen('@', secret, 1)).collect();
    for ((text, _), shown) in cases.iter().zip(shown(&texts)) {
        assert_eq!(shown, text.replacen('@', "[REDACTED]", 1));
    }
}

#[test]
fn hashes_ids_and_code_are_left_alone() {
    let texts = [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 5f0c2b1e-7d3a-4c8e-9b61-2a4e8f1d7c35",
        "password = get_password(user)",
        "password: String,",
        "token = self.tokens[0]",
        "const apiKey = process.env.API_KEY;",
        "connect(password=password)",
        "API_KEY=$OTHER_KEY and PASSWORD=${DB_PASSWORD}",
        r#"max_tokens=4096, "token_type": "bearer", cache_key = "user42_profile""#,
        r#""password": "Enter your password""#,
        "if token == other2345678 {",
        "pip install scikit-learn task-management-system-for-2024",
        "https://example.com:8080/a@b and ssh://git@host/x",
        "docker run -u 1000:1000 image",
        "mysql -P3306 -p",
        "PWD=/home/dev/shop and pwd: /Users/dev/x",
        "API_KEY=process.env.API_KEY",
        "privateKey: Ed25519PrivateKey, secret: Uint8Array",
        "SORT_KEY=created_at STORAGE_KEY = 'todos_v1' ACCESS_TOKEN = \"access_token\" TOKEN_TTL=36000000",
        "tests pass: 42/42, and password validation",
        "find /var/lib/mysql -type f -print",
        "if not password:\n    raise Missing",
    ]
    .map(String::from);
    assert_eq!(shown(&texts), texts);
}

#[test]
fn a_secret_is_in_no_reply_and_matches_no_query() {
    let (home, body) = (Home::new(), random(36));
    let straddling = format!("{} walrus ghp_{body}", "x".repeat(175));
    Claude::new("s", "/p")
        .user(&straddling)
        .call("login", json!({"user": "walrus", "password": format!("my {body} (old)")}), "ok")
        .call("fetch", json!({"url": "walrus", "headers": {"Authorization": format!("Basic {body}"), "Cookie": format!("s={body}")}}), "")
        .call("deploy", json!({"walrus": [{"name": "DB_PASSWORD", "value": body}]}), "")
        .failed_call("Bash", json!({"command": format!("TOKEN={body} walrus")}), &straddling)
        .line(json!({"type": "ai-title", "aiTitle": straddling}))
        .save(&home);
    home.write(".claude/CLAUDE.md", &straddling);
    let commands: [&[&str]; 8] = [
        &["list"],
        &["upload", "s", "--dry-run", "--include", "tool_input,tool_output"],
        &["search", "walrus"],
        &["show", "s", "--include", "tool_input,tool_output"],
        &["show", "s"],
        &["handoff", "s"],
        &["context", "-p", "/p"],
        &["memories"],
    ];
    for command in commands {
        let printed = home.stdout(command);
        assert!(!printed.is_empty() && !printed.contains(&body[..6]), "{command:?}: {printed}");
    }
    assert_eq!(home.hits(&format!("ghp_{body} {body}")), 0);
    assert_eq!(home.call("search_sessions", json!({"query": "(ghp_|=)q7", "regex": true}))["total_hits"], 0);
    assert!(home.stdout(&["search", "--reveal", &body]).contains(&body));
}

#[test]
fn control_codes_are_stripped_everywhere() {
    let home = Home::new();
    let hostile = "a\x1b]0;title\x07\x1b[2Jb\u{202e}\u{9b}\u{e0041}\0c";
    let session =
        Claude::new("s", &format!("/p{hostile}")).user(hostile).call(hostile, json!({"command": hostile}), hostile);
    session.line(json!({"type": hostile})).save(&home);
    assert_eq!(home.dialogue("s")[0], "user: abc");
    let commands: [&[&str]; 7] = [
        &["list"],
        &["show", "s"],
        &["search", "-e", "a"],
        &["projects"],
        &["stats", "--by", "tool"],
        &["handoff", "s"],
        &["doctor"],
    ];
    for command in commands {
        let printed = crate::support::Ran::of(home.command(command).env("CLICOLOR_FORCE", "1")).stdout;
        assert!(
            printed.contains("abc")
                && !printed.contains(['\x07', '\u{202e}', '\u{9b}', '\0'])
                && !printed.contains("[2J"),
            "{printed:?}"
        );
    }
}
