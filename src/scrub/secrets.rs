//! Finding secrets. One pass looks for every rule's triggers, and a rule only runs where one of its own stands.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use memchr::{memmem, memrchr_iter};
use regex::bytes::{Regex, RegexBuilder};

use super::triggers::Triggers;
use super::{assignments, names};
use crate::model::is_in;

/// No rule looks further than this from its trigger.
const REACH: usize = 32 << 10;
const LONG_WORD: usize = 2 << 10;

static PRIVATE_KEY: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("PRIVATE KEY"));

pub struct Secret {
    pub range: Range<usize>,
    /// What sort of secret it is, for people.
    pub kind: &'static str,
}

struct Rule {
    kind: &'static str,
    /// Found in any letter case, at the start of a word.
    triggers: &'static [&'static str],
    /// Matched at the trigger. The secret is the first group, or else the whole match.
    pattern: &'static str,
    confirms: fn(&str) -> bool,
}

enum Trigger {
    Rule(usize),
    Assignment,
}

const fn key(kind: &'static str, triggers: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, triggers, pattern, confirms: looks_random }
}

const fn value(kind: &'static str, triggers: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, triggers, pattern, confirms: |value| !assignments::is_placeholder(value) }
}

const fn exact(kind: &'static str, triggers: &'static [&'static str], pattern: &'static str) -> Rule {
    Rule { kind, triggers, pattern, confirms: |_| true }
}

#[rustfmt::skip]
const RULES: [Rule; 26] = [
    key("API key", &["sk-"], r"sk-(?:(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20,}|[[:alnum:]]{20,}[\w-]*)"),
    key("API key", &["xai-", "gsk_", "pplx-", "hf_", "r8_", "tvly-", "nvapi-", "fw_", "pcsk_", "lsv2_"],
        r"(?:xai-|gsk_|pplx-|hf_|r8_|tvly-(?:\w+-)?|nvapi-|fw_|pcsk_|lsv2_\w\w_)[[:alnum:]]{24,}[\w-]*"),
    exact("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"gh[pousr]_[[:alnum:]]{30,}|github_pat_\w{30,}"),
    key("GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-"], r"gl[a-z]+-[\w-]{20,}(?:\.[\w-]+)*"),
    exact("AWS key", &["akia", "asia"], r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    exact("Google key", &["aiza", "ya29.", "gocspx-"], r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}"),
    key("Slack token", &["xox", "xapp-"], r"(?:xox[abeprs]|xapp)-[\w-]{10,}"),
    key("payment key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sq0atp-", "sq0csp-"],
        r"(?:[sr]k_(?:live|test)_|whsec_|sq0[a-z]{3}-)[\w+/=-]{16,}"),
    key("registry token", &["npm_", "pypi-age", "dckr_pat_", "rubygems_"],
        r"npm_[[:alnum:]]{36}|pypi-AgE[\w-]{40,}|dckr_pat_[\w-]{20,}|rubygems_[0-9a-f]{48}"),
    key("service token", &["dop_v1_", "doo_v1_", "shpat_", "shpss_", "lin_api_", "ntn_", "sbp_", "sb_secret_", "hvs.",
            "dp.pt.", "dp.st.", "glsa_", "sntrys_", "sntryu_", "atatt3", "pmak-", "figd_", "tskey-", "pscale_", "dapi"],
        r"(?:do[op]_v1_|shp(?:at|ss)_|lin_api_|ntn_|sbp_|sb_secret_|hvs\.|dp\.[ps]t\.|glsa_|sntry[su]_|ATATT3|PMAK-|figd_|tskey-|pscale_)[\w+/=-]{24,}|dapi[0-9a-f]{32}"),
    key("SendGrid key", &["sg."], r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    exact("JSON web token", &["eyj"], r"eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}"),
    exact("private key", &["age-secret-key-1"], r"AGE-SECRET-KEY-1[0-9A-Z]{40,}"),
    // Lines may be numbered, quoted or escaped, and the end may be cut off.
    exact("private key", &["-----begin"], concat!(
        r"-----BEGIN[ A-Z0-9]{0,30}PRIVATE KEY(?: BLOCK)?-----",
        r"(?:(?s:.){0,160}?[[:alnum:]+/]{40,}=*)+(?:(?s:.){0,160}?-----END[ A-Z0-9]{0,40}-----)?")),
    value("password in a URL", &["://"], r#"://[^\s:/@"'<>]*:([^\s/"'<>]+)@"#),
    key("token in a URL", &["://"], r"://([[:alnum:]]{32,})@"),
    key("webhook", &["hooks.slack.com/", "discord.com/api/webhooks/", "api.telegram.org/bot"],
        r"(?:hooks\.slack\.com/\w+/|discord\.com/api/webhooks/|api\.telegram\.org/bot)([\w/:-]{20,})"),
    key("signed URL", &["sig=", "signature="], r"(?i:sig|signature)=([\w%+/=-]{32,})"),
    key("bearer token", &["bearer "], r"(?i:bearer) +([\w.~+/=|:-]{12,})"),
    Rule { confirms: |value| !assignments::is_placeholder(value) && !value.bytes().all(|byte| byte.is_ascii_lowercase()),
        ..exact("authorization header", &["authorization"],
        r#"(?i:authorization)\\?["']? *[:=] *\\?["']?(?i:basic|bearer|token|bot|apikey) +([\w.~+/=|:-]{6,})"#) },
    key("cookie", &["cookie:"], r#"(?i:cookie): *([\w.-]+=[^\r\n"']{12,})"#),
    value("password", &["-u ", "--user "], r#"-(?:u|-user) +["']?[A-Za-z][\w.@-]*:([^\s"'/@:]*[^\s"'/@:a-z][^\s"']*)"#),
    value("password", &["curl "], r#"curl (?:[^\n|;]{0,200}? )?-(?:u|-user) +["']?[\w.@-]+:([^\s"']+)"#),
    Rule { confirms: |value| !assignments::is_placeholder(value) && !is_in("rint rint0 rintf rune", value),
        ..exact("password", &["mysql", "sshpass"], r#"(?:mysql\w*(?: [^\n|;&]{0,200}?)? -p|sshpass -p ?)["']?([^\s"']{4,})"#) },
    value("password", &["docker login", "podman login"], r#"\w+ login(?: [^\n|;&]{0,200}?)? -p +["']?([^\s"']{4,})"#),
    value("password", &["identified by '", "password '"], r"(?i:identified by|password) '([^'\s]{4,})'"),
];

static TRIGGERS: LazyLock<Triggers<Trigger>> = LazyLock::new(|| {
    let of_rule = |(place, rule): (usize, &Rule)| rule.triggers.iter().map(move |word| (*word, Trigger::Rule(place)));
    let assigned = names::KEYWORDS.iter().map(|word| (*word, Trigger::Assignment));
    Triggers::new(RULES.iter().enumerate().flat_map(of_rule).chain(assigned).collect())
});

/// In order, and never overlapping.
pub fn find_secrets(text: &str) -> Vec<Secret> {
    let mut found = triggered_in(text, 0..text.len());
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        kept.range.end = if overlaps { kept.range.end.max(next.range.end) } else { kept.range.end };
        overlaps
    });
    found
}

/// False only if no secret overlaps any of the ranges. It reads no more than the lines that they are on, and the
/// one before where that may hold the name of a value on this one.
pub fn may_be_secret(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> bool {
    let mut clear = 0..0;
    for range in ranges {
        // What is known to be clear is not read again, so that a long line with many matches costs it only once.
        let known = if clear.start <= range.start { clear.end.min(range.start) } else { 0 };
        let mut starts = memrchr_iter(b'\n', &text.as_bytes()[known..range.start]).map(|at| known + at + 1);
        let is_value = |line: &usize| {
            const QUOTES: [char; 4] = ['"', '\'', '`', '\\'];
            let opening = text[*line..].trim_ascii_start();
            opening.strip_prefix(['b', 'r', 'u']).unwrap_or(opening).starts_with(QUOTES) || opening.starts_with("value")
        };
        let start =
            starts.next().and_then(|line| if is_value(&line) { starts.next() } else { Some(line) }).unwrap_or(known);
        if !triggered_in(text, start..range.end).is_empty() {
            return true;
        }
        clear = if start == known && known > 0 { clear.start } else { start }..range.end;
    }
    // The only secret that spans more lines.
    PRIVATE_KEY.find(text.as_bytes()).is_some()
}

fn triggered_in(text: &str, starts: Range<usize>) -> Vec<Secret> {
    let (mut found, mut resting) = (Vec::<Secret>::new(), [0; RULES.len()]);
    TRIGGERS.find(text.as_bytes(), starts, |word, trigger| {
        if !found.last().is_some_and(|last| last.range.contains(&word.start)) {
            found.extend(match trigger {
                Trigger::Rule(place) if word.start < resting[*place] => None,
                Trigger::Rule(place) => {
                    // In one endless word of triggers, each would be matched to its end.
                    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_+/=.%-".contains(byte);
                    let length = text.as_bytes()[word.start..].iter().take(REACH).take_while(is_in_word).count();
                    resting[*place] = if length > LONG_WORD { word.start + length } else { 0 };
                    apply(*place, text, word.start)
                }
                Trigger::Assignment => assignments::secret_after(text, word),
            });
        }
    });
    found
}

fn apply(place: usize, text: &str, start: usize) -> Option<Secret> {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let (rule, bytes) = (&RULES[place], text.as_bytes());
    if bytes[start].is_ascii_alphanumeric() && continues_word(&bytes[..start]) {
        return None;
    }
    let regex = COMPILED[place].get_or_init(|| {
        RegexBuilder::new(&format!("^(?:{})", rule.pattern)).unicode(false).build().expect("a valid pattern")
    });
    let groups = regex.captures(&bytes[start..bytes.len().min(start + REACH)])?;
    let secret = groups.get(1).or(groups.get(0))?;
    let range = text.floor_char_boundary(start + secret.start())..text.ceil_char_boundary(start + secret.end());
    (rule.confirms)(&text[range.clone()]).then_some(Secret { range, kind: rule.kind })
}

/// An escape such as `\n` or `%3D` ends in a letter or digit, but is no part of the word after it.
fn continues_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] => false,
        [.., last] => last.is_ascii_alphanumeric(),
        [] => false,
    }
}

/// Tells a generated key from words, and from a row of `x`.
pub fn looks_random(text: &str) -> bool {
    let count = |class: fn(&u8) -> bool| text.bytes().filter(class).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    (digits > 0 && upper + lower > 0) || (text.len() >= 20 && upper.min(lower) * 4 >= text.len())
}
