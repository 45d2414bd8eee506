//! Recognising our own lookups. They repeat a question and its answers, and would outrank both.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::bytes::{Regex, RegexBuilder};

use crate::model::{Body, Call, Effect, Kinds, Message, Time, fingerprint};
use crate::scan::Needle;

const TOOLS: [&str; 9] = [
    "list_available_sources",
    "list_sessions",
    "search_sessions",
    "get_session",
    "list_projects",
    "list_memories",
    "get_handoff",
    "get_stats",
    "list_commands",
];
/// The output of a `!` escape is recorded within this many milliseconds of it.
const ESCAPE_DELAY: i64 = 2000;

/// In a script, a command is inside quotes and a tool is a method.
static IN_SCRIPT: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r#"tools[.\[][\w."'\[\]-]*(?:{})["'\]]*\(|["'`]aisessions "#, TOOLS.join("|"))));
static IN_SHELL: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?:^|[;&|(`\n])\s*(?:\w+=\S*\s+|(?:time|sudo|env|exec|command)\s+|timeout\s+\S+\s+)*(?:[^\s;&|]*[/\\])?aisessions(?:\.exe)?"?(?:\s|$)"#,
    )
});

/// A here-document, or a quoted text of several words.
static PROSE: LazyLock<Regex> = LazyLock::new(|| compile(r#"(?s)<<.*|"[^"\s]*\s[^"]*"|'[^'\s]*\s[^']*'"#));

/// Follows one session's messages.
#[derive(Default)]
pub struct Lookups {
    calls: HashSet<u64>,
    last_escape: Option<Time>,
}

/// Tells from undecoded JSON that a record has no lookup.
pub struct Mentions {
    /// The end of our own name and of some tools', then the starts of the others.
    needles: [Needle; 3],
}

impl Mentions {
    pub fn new() -> Mentions {
        Mentions { needles: ["sessions", "list_", "get_"].map(Needle::new) }
    }

    pub fn may_be_in(&self, kinds: Kinds, raw: &[u8]) -> bool {
        let is_tool = |at: usize| TOOLS.iter().any(|tool| raw[at..].starts_with(tool.as_bytes()));
        let is_ours = |at: usize| raw[..at].ends_with(b"ai") || raw[..at].ends_with(b"search_");
        if kinds.meets(Kinds::TOOL_INPUT) {
            Needle::any(self.needles.each_ref(), raw, |at, needle| if needle == 0 { is_ours(at) } else { is_tool(at) })
        } else {
            kinds.meets(Kinds::USER) && self.needles[0].find(raw, is_ours).is_some()
        }
    }
}

impl Lookups {
    /// Whether the message is a lookup or the result of one.
    pub fn includes(&mut self, message: &Message) -> bool {
        match message.body {
            Body::Call(call) if is_lookup(call) => {
                self.calls.insert(fingerprint(call.id));
                true
            }
            Body::Command(typed) if typed.strip_prefix('!').is_some_and(runs_us) => {
                self.last_escape = message.time;
                true
            }
            Body::Output { call_id: "", .. } => {
                self.last_escape.zip(message.time).is_some_and(|(typed, time)| time <= typed.plus(ESCAPE_DELAY))
            }
            Body::Output { call_id, .. } => self.calls.contains(&fingerprint(call_id)),
            _ => false,
        }
    }
}

fn is_lookup(call: &Call) -> bool {
    match call.effect {
        Effect::Shell => runs_us(&call.gist()),
        Effect::Script => call.fields.iter().any(|it| IN_SCRIPT.is_match(it.value.as_bytes())),
        _ => TOOLS.iter().any(|tool| call.name.ends_with(tool)),
    }
}

fn runs_us(command: &str) -> bool {
    command.contains("aisessions") && IN_SHELL.is_match(&PROSE.replace_all(command.as_bytes(), b""))
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
}
