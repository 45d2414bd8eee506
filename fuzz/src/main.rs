//! Guided input for the invariants that the property tests hold to seeded input. `TARGET` chooses which.

#![no_main]

#[path = "../../tests/binary/support/invariants.rs"]
mod invariants;
#[path = "../../tests/binary/support/respell.rs"]
mod respell;

use std::path::Path;
use std::sync::LazyLock;

use aisessions::search::Query;
use serde_json::json;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("TARGET").expect("TARGET is set by fuzz/run"));
static HOME: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

const CLAUDE: &str = ".claude/projects/-p/s.jsonl";
const OPENCODE: &str = ".local/share/opencode/storage";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (first_line, rest) = text.split_once('\n').unwrap_or((&text, &text));
    match TARGET.as_str() {
        "decoders" => decoders(bytes),
        "query" => invariants::query_parses(first_line, rest),
        "prefilter" => prefilter(first_line, rest, bytes.len() as u8 % respell::STYLES),
        "masking" => invariants::masking_is_sound(&text),
        other => panic!("no such target: {other}"),
    }
});

/// The same bytes as every source's file.
fn decoders(bytes: &[u8]) {
    for file in [CLAUDE, ".codex/sessions/rollout-s.jsonl", ".gemini/tmp/p/chats/a.jsonl", ".gemini/tmp/p/chats/b.json"]
    {
        write(file, bytes);
    }
    write(format!("{OPENCODE}/session/global/s.json"), "{}");
    write(format!("{OPENCODE}/message/s/m.json"), r#"{"role":"assistant"}"#);
    write(format!("{OPENCODE}/part/m/p.json"), bytes);
    invariants::every_tool_answers(HOME.path());
}

fn prefilter(typed: &str, text: &str, style: u8) {
    // The Kelvin sign, long s, Greek question mark and varia equal ASCII characters, which the prefilter takes as written.
    if text.contains(['\u{212A}', '\u{17F}', '\u{37E}', '\u{1FEF}']) {
        return;
    }
    let user = |text| json!({"type": "user", "message": {"role": "user", "content": text}});
    write(CLAUDE, format!("{}\n{}\n", user("go"), respell::json(&user(text), style)));
    for query in [Query::parse(typed), Query::regex(typed)].into_iter().flatten() {
        invariants::fast_path_is_exact(HOME.path(), &query, None);
    }
}

fn write(file: impl AsRef<Path>, content: impl AsRef<[u8]>) {
    let path = HOME.path().join(file);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}
