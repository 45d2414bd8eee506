//! Seeded random input. `fuzz/` holds the same invariants to guided input.

use aisessions::model::{Kind, Kinds};
use aisessions::search::Query;
use fastrand::Rng;
use serde_json::json;

use crate::sources::opencode;
use crate::support::{Claude, Codex, Home, files_in, invariants, respell, time};

const WORDS: [&str; 34] = [
    "retry",
    "retries",
    "dying",
    "die",
    "using",
    "use",
    "possibility",
    "Header",
    "parseHttpHeader",
    "café",
    "CAFE\u{301}",
    "Việt",
    "проверка",
    "ПРОВЕРКА",
    "会议",
    "한국어",
    "🦀",
    "don't",
    "don’t",
    "a/b.rs",
    "C:\\new",
    "say(\"hi\")",
    "<a>",
    "x&y",
    "file",
    "object",
    "n",
    "u001b",
    "->",
    "content",
    "\"type\":",
    "output",
    "re\x1b[1m\x1b[31mtry",
    "token=q7Zk2Xw9Rb4T",
];
const GAPS: [&str; 10] = [" ", " ", " ", "\n", "\t", "\r\n", "", "_", "\x1b[0m", "\""];
const PATTERNS: [&str; 6] = [r"retr(y|ies)", r"caf.\s", r"\bdie|会议", r"(a/b)+\.rs", r"file\s+obj", r#""hi"?\)"#];

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(1..4)).flat_map(|_| [rng.choice(WORDS).unwrap(), rng.choice(GAPS).unwrap()]).collect()
}

/// Some are long enough for parts of their record to be left unparsed. In a sparse history, most files are skimmed.
fn message(rng: &mut Rng, is_sparse: bool) -> String {
    let filler = "z ".repeat([1, 1, rng.usize(1..80), 1500][rng.usize(..4)]);
    if is_sparse && rng.u8(..4) > 0 { filler } else { filler + &text(rng) }
}

fn history(rng: &mut Rng) -> Home {
    let (home, is_sparse) = (Home::new(), rng.bool());
    let database = opencode::database(&home, "opencode.db");
    for number in 0..8 {
        let id = format!("s{number}");
        let (mut claude, mut codex) =
            (Claude::new(&id, "/p").user("go"), Codex::new(&id, "/p", 1, json!({})).user("go"));
        let (mut gemini, mut parts) = (vec![json!({"sessionId": id}).to_string()], vec![opencode::said("user", "go")]);
        for turn in 0..rng.usize(1..6) {
            let (said, output) = (message(rng, is_sparse), message(rng, is_sparse));
            let tool = rng.choice(["bash", "bash", "mcp__x__get_session"]).unwrap();
            let (mut message, mut part) = (
                json!({"id": format!("{id}-{turn}"), "timestamp": time(1, turn), "type": "gemini"}),
                opencode::said("assistant", &said),
            );
            match rng.u8(0..4) {
                0 => {
                    (claude, codex, part) = (claude.user(&said), codex.user(&said), opencode::said("user", &said));
                    (message["type"], message["content"]) = (json!("user"), json!([{"text": said}]));
                }
                1 => (claude, codex, message["content"]) = (claude.reply(&said), codex.reply(&said), json!(said)),
                2 => claude = claude.thinking(&said).line(json!({"type": "ai-title", "aiTitle": output})),
                _ => {
                    let input = json!({"command": said});
                    let nested = respell::json(
                        &json!({"output": output, "metadata": {"exit_code": 0}}),
                        rng.u8(0..respell::STYLES),
                    );
                    (claude, codex) =
                        (claude.call(tool, input.clone(), &output), codex.call(tool, input.clone(), &nested));
                    let result = json!([{"functionResponse": {"response": {"output": output}}}]);
                    message["toolCalls"] = json!([{"id": format!("c{turn}"), "name": tool, "args": input, "result": result, "resultDisplay": output}]);
                    part.1 = json!({"type": "tool", "callID": format!("c{turn}"), "tool": tool, "state": {"status": "completed", "input": input, "output": output}});
                }
            }
            gemini.push(message.to_string());
            parts.push(part);
        }
        let style = if rng.bool() { 0 } else { rng.u8(0..respell::STYLES) };
        for line in claude.lines.iter_mut().chain(&mut codex.lines).chain(&mut gemini) {
            *line = respell::json(&serde_json::from_str(line).unwrap(), style);
        }
        claude.save(&home);
        claude.copied_as(&format!("fork{number}")).user(&text(rng)).save(&home);
        codex.save(&home);
        home.write(format!(".gemini/tmp/p/chats/session-{id}.jsonl"), gemini.join("\n") + "\n");
        opencode::add_v1(&database, &id, 0, &parts);
    }
    home
}

#[test]
fn the_fast_path_finds_exactly_what_a_plain_decode_finds() {
    let mut hits = 0;
    for seed in 0..25 {
        let mut rng = Rng::with_seed(seed);
        let home = history(&mut rng);
        for _ in 0..40 {
            let query = match rng.u8(0..6) {
                0 => Query::regex(rng.choice(PATTERNS).unwrap()),
                1 => Query::parse(&format!("\"{}\"", text(&mut rng))),
                2 => Query::parse(&text(&mut rng)),
                _ => Query::parse(rng.choice(WORDS).unwrap()),
            };
            let kinds = rng.bool().then(|| Kind::ALL.into_iter().filter(|_| rng.bool()).collect::<Kinds>());
            hits += invariants::fast_path_is_exact(home.path(), &query.unwrap(), kinds);
        }
    }
    assert!(hits > 1000, "the queries found too little to show anything: {hits}");
}

#[test]
fn mangled_files_never_break_a_tool() {
    for seed in 0..60 {
        let (mut rng, home) = (Rng::with_seed(seed), Home::sample());
        for file in files_in(home.path()) {
            let mut bytes = std::fs::read(&file).unwrap();
            for _ in 0..rng.usize(0..6) {
                let start = rng.usize(0..=bytes.len());
                let insert =
                    rng.choice(["", "\"", "\n", "{", "\\", "null", "99999999999999999999", "長", "\0"]).unwrap();
                bytes.splice(start..bytes.len().min(start + rng.usize(0..8)), insert.bytes());
            }
            home.write(&file, bytes);
        }
        invariants::every_tool_answers(home.path());
    }
}

#[test]
fn any_text_is_a_query_and_can_be_masked() {
    let pieces = [
        "password",
        "--token ",
        "=",
        ": ",
        "\"",
        "'",
        "\\",
        "“",
        "Bearer ",
        "://",
        "@",
        ":",
        "sk-",
        "q7Zk2Xw9Rb4Tm8Vc1Ln5Hp3G",
        "é",
        "İ",
        "\n",
        " ",
        "\x1b",
        "[",
        "?",
    ];
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let mut mixed = || (0..rng.usize(1..9)).map(|_| rng.choice(pieces).unwrap()).collect::<String>();
        let (typed, text) = (mixed(), mixed().repeat(3) + &mixed());
        invariants::query_parses(&typed, &text);
        invariants::masking_is_sound(&text);
    }
}
