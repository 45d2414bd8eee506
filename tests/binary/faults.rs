//! Damaged, odd, changing and oversized input.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Claude, Codex, Home, each, files_in, respell};

fn warnings(reply: &Value) -> String {
    reply["warnings"].to_string()
}

#[test]
fn a_damaged_line_costs_at_most_itself() {
    let home = Home::new();
    let texts =
        ["first", "half @", "spliced", "glued", "twice", "zeroed", "bytes #", "a\u{2028}b", "into output", "cut"];
    let lines = texts.iter().fold(Claude::new("s", "/p"), |session, text| session.user(text)).lines;
    let output = Claude::new("o", "/p").call("Bash", json!({}), "long output").lines.remove(1);
    let damaged = [
        lines[0].clone(),
        lines[1].replace('@', r"\ud83d"),
        format!(r#"{{"type":"pr-link","prNu{}"#, lines[2]),
        format!("{}{}", lines[3], lines[4]),
        format!("\0\0\0{}", lines[5]),
        "not json at all".to_owned(),
        lines[6].clone(),
        lines[7].clone(),
        format!("{}{}", &output[..output.find("output").unwrap()], lines[8]),
        lines[9][..lines[9].len() - 9].to_owned(),
    ];
    let bytes: Vec<u8> = damaged.join("\n").bytes().map(|byte| if byte == b'#' { 0xFF } else { byte }).collect();
    home.write(".claude/projects/-p/s.jsonl", bytes);
    let page = home.call("get_session", json!({"session_id": "s"}));
    let expected = [
        "first",
        "half \u{FFFD}",
        "spliced",
        "glued",
        "twice",
        "zeroed",
        "bytes \u{FFFD}",
        "a\u{2028}b",
        "into output",
    ];
    assert_eq!(each(&page["messages"], "/content"), expected);
    assert!(warnings(&page).contains("damaged record"), "{page}");
    assert_eq!(home.hits("spliced twice zeroed \"into output\""), 4);
}

#[test]
fn long_lines_and_large_files_lose_nothing() {
    let home = Home::new();
    let picture = json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD".repeat(300_000)}});
    let opening =
        json!({"type": "user", "message": {"role": "user", "content": [picture, {"type": "text", "text": "walrus"}]}});
    let session = Claude::new("s", "/p").record(opening).call("Read", json!({}), &"filler ".repeat(1_000_000));
    (0..3000)
        .fold(session, |session, _| session.reply(&format!("{} walrus", "filler ".repeat(400))))
        .reply("heron")
        .save(&home);
    assert_eq!((home.hits("walrus"), home.hits("heron"), home.hits("ibis")), (3001, 1, 0));
    assert_eq!(home.call("list_sessions", json!({}))["sessions"][0]["first_message"], "walrus");
}

#[test]
fn a_copy_through_windows_or_an_editor_answers_the_same() {
    let questions = [
        ("search_sessions", json!({"query": "café retry \"absolutely right\" ECONNREFUSED"})),
        ("search_sessions", json!({"query": "orders webhooks offline", "in": ["user", "tool_output"]})),
        ("get_stats", json!({"group_by": "source"})),
        ("list_projects", json!({})),
    ];
    let answers = |home: &Home| {
        let answer = |(tool, arguments): &(&str, Value)| {
            let reply = home.call(tool, arguments.clone());
            ["terms", "total_sessions", "rows", "projects", "warnings"].map(|key| reply[key].clone())
        };
        questions.iter().map(answer).collect::<Vec<_>>()
    };
    let clean = answers(&Home::sample());
    for style in 1..respell::STYLES {
        let home = Home::sample();
        for file in files_in(home.path()) {
            let text = home.read(&file);
            let documents: Vec<&str> = match file.extension().and_then(|it| it.to_str()) {
                Some("jsonl") => text.lines().collect(),
                Some("json") => vec![&text],
                _ => continue,
            };
            let lines: Vec<_> =
                documents.iter().map(|it| respell::json(&serde_json::from_str(it).unwrap(), style)).collect();
            home.write(&file, format!("\u{FEFF}{}\r\n", lines.join("\r\n\r\n")));
        }
        assert_eq!(answers(&home), clean, "style {style}");
    }
}

#[test]
fn a_transcript_saved_as_utf_16_is_read() {
    let home = Home::new();
    let text = format!("\u{FEFF}{}", Claude::new("s", "/p").user("café").reply("walrus").text());
    home.write(".claude/projects/-p/s.jsonl", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(home.dialogue("s"), ["user: café", "assistant: walrus"]);
    assert_eq!(home.hits("walrus"), 1);
}

#[test]
fn a_record_past_a_limit_is_refused_by_name_and_the_rest_is_answered() {
    let home = Home::new();
    let deep = format!(r#"{{"walrus":{}{}}}"#, "[".repeat(5000), "]".repeat(5000));
    Claude::new("deep", "/p")
        .line(deep)
        .line(format!(r#"{{"walrus":[{}0]}}"#, "0,".repeat(20_000_000)))
        .user("walrus")
        .save(&home);

    let mut long = std::fs::File::create(home.write(".claude/projects/-p/long.jsonl", "")).unwrap();
    long.set_len(130 << 20).unwrap();
    std::io::Seek::seek(&mut long, std::io::SeekFrom::End(0)).unwrap();
    write!(long, "\n{}", Claude::new("long", "/p").user("walrus").text()).unwrap();

    let thread = Codex::new("bomb", "/p", 1, json!({})).user("walrus");
    let zeros = zstd::encode_all(&vec![0; 64 << 20][..], 1).unwrap().repeat(64);
    home.write(
        format!(".codex/sessions/{}.zst", thread.file_name()),
        [zstd::encode_all(thread.text().as_bytes(), 1).unwrap(), zeros].concat(),
    );

    std::fs::File::create(home.write(".gemini/tmp/p/chats/session-big.json", "")).unwrap().set_len(600 << 20).unwrap();

    let reply = home.call_within_a_gigabyte("search_sessions", json!({"query": "walrus"}));
    assert_eq!(reply["total_sessions"], 3);
    for limit in ["nested over 1,024", "128 MB", "1000 times its size", "512 MB"] {
        assert!(warnings(&reply).contains(limit), "{limit}: {}", warnings(&reply));
    }
}

#[test]
fn a_query_past_a_limit_is_refused_by_name() {
    let home = Home::new();
    let words: Vec<_> = (0..200).map(|number| format!("w{number}")).collect();
    assert!(home.error("search_sessions", json!({"query": "x".repeat(2001)})).contains("limit of 2000"));
    assert!(home.error("search_sessions", json!({"query": words.join(" ")})).contains("limit of 128"));
    assert!(
        home.error("search_sessions", json!({"query": r"(\w{100}){100}", "regex": true})).contains("limit of 10 MB")
    );
}

#[test]
fn files_may_grow_shrink_vanish_and_be_replaced_during_a_scan() {
    let home = Home::new();
    Claude::new("steady", "/p").user("heron").save(&home);
    let text = (0..2000).fold(Claude::new("busy", "/p"), |session, _| session.user("walrus walrus")).text();
    let busy = home.path().join(".claude/projects/-p/busy.jsonl");
    std::thread::scope(|scope| {
        let scans = scope.spawn(|| {
            for _ in 0..15 {
                assert_eq!(home.call("search_sessions", json!({"query": "walrus heron"}))["terms"]["heron"], 1);
                assert!(each(&home.call("list_sessions", json!({}))["sessions"], "/id").contains(&json!("steady")));
            }
        });
        while !scans.is_finished() {
            let mut file = std::fs::File::create(&busy).unwrap();
            text.as_bytes().chunks(7001).for_each(|chunk| file.write_all(chunk).unwrap());
            file.set_len(1000).unwrap();
            std::fs::rename(home.write("draft", &text), &busy).unwrap();
            std::fs::remove_file(&busy).unwrap();
        }
    });
}

#[cfg(target_os = "linux")]
#[test]
fn loops_pipes_links_and_odd_names_neither_hang_nor_leak() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let home = Home::new();
    let folder = Claude::new("s", "/p").user("walrus").save(&home).parent().unwrap().to_owned();
    symlink(folder.parent().unwrap(), folder.join("loop")).unwrap();
    symlink("nowhere", folder.join("dangling.jsonl")).unwrap();
    symlink(
        home.write(".claude/.credentials.json", Claude::new("c", "/p").user("walrus").text()),
        folder.join("link.jsonl"),
    )
    .unwrap();
    home.write(".codex/sessions/keep", "");
    for pipe in [
        folder.join("pipe.jsonl"),
        home.path().join(".codex/session_index.jsonl"),
        home.path().join(".claude/CLAUDE.md"),
    ] {
        assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
    }
    let odd = folder.with_file_name(std::ffi::OsStr::from_bytes(b"caf\xE9"));
    home.write(odd.join("odd.jsonl"), Claude::new("odd", "/p").user("walrus").text());
    assert_eq!(home.hits("walrus"), 2);
}

#[cfg(unix)]
#[test]
fn a_read_only_home_is_read_and_an_unreadable_folder_is_a_warning() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    use crate::sources::opencode;

    let home = Home::sample();
    opencode::add_v1(&opencode::database(&home, "opencode.db"), "in-database", 0, &[opencode::said("user", "hi")]);
    // Root may read anything, so there the scan runs as nobody, from a place that nobody can reach.
    let program = home.path().join("aisessions");
    assert!(
        std::process::Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_aisessions"))
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    let chmod = |mode: &str| {
        assert!(std::process::Command::new("chmod").args(["-R", mode]).arg(home.path()).status().unwrap().success())
    };
    chmod("a=rX");
    std::fs::set_permissions(home.path().join(".codex/sessions/2026"), PermissionsExt::from_mode(0o000)).unwrap();
    let mut command = std::process::Command::new(&program);
    command.env_clear().env("HOME", home.path()).current_dir(home.path()).args(["list", "--json"]);
    if home.path().metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    let ran = crate::support::Ran::of(&mut command);
    chmod("u+rwX");
    let reply: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(reply["count"], 5, "{reply}");
    assert!(warnings(&reply).contains("permission denied") && !warnings(&reply).contains("opencode"), "{reply}");
}

#[test]
fn nothing_in_the_home_is_written() {
    let home = Home::sample();
    let contents =
        || files_in(home.path()).into_iter().map(|file| (std::fs::read(&file).unwrap(), file)).collect::<Vec<_>>();
    let before = contents();
    for command in
        ["search retry", "list", "show 5f0c", "handoff 5f0c", "projects", "memories", "stats", "doctor", "setup"]
    {
        home.stdout(&command.split(' ').collect::<Vec<_>>());
    }
    assert_eq!(contents(), before);
}
