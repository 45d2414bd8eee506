//! Secrets that only a name gives away: `password = …`, `"api_key": …`, `--token …`.
//!
//! Source code assigns to such names all the time, so the value decides.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::MASK;
use super::secrets::{Secret, looks_random};

pub const KEYWORDS: [&str; 7] = ["pass", "pwd", "secret", "token", "key", "auth", "credential"];
const NAME_LIMIT: usize = 80;
const VALUE_LIMIT: usize = 8 << 10;

/// The words that make a `key` a secret one.
const KEY_KINDS: [&str; 16] = [
    "api",
    "secret",
    "access",
    "private",
    "auth",
    "signing",
    "encryption",
    "master",
    "account",
    "license",
    "service",
    "role",
    "app",
    "subscription",
    "client",
    "admin",
];
/// Words that may follow the telling one in a name, as in `SECRET_KEY_BASE`.
const SUFFIXES: [&str; 9] = ["base", "value", "data", "prod", "production", "staging", "dev", "test", "string"];
const NOT_VALUES: [&str; 24] = [
    "string",
    "str",
    "text",
    "bytes",
    "none",
    "null",
    "nil",
    "undefined",
    "true",
    "false",
    "bool",
    "boolean",
    "any",
    "required",
    "optional",
    "secret",
    "password",
    "token",
    "hidden",
    "prompt",
    "input",
    "value",
    "empty",
    "unknown",
];

/// What follows the keyword: the rest of the name, a separator, and a quoted or bare value.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r#"^([\w-]{0,30})\\?["']?\]?([ \t]*(?::=|=>|=|: ?&?[sS]tr\w* ?=|:)[ \t]*| )"#,
        r#"(?:\\"([^"\n]*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s"'`,;&\\]+))"#,
    );
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    /// Chosen by a person, so it may be any short word.
    Password,
    /// Generated.
    Token,
}

pub fn secret_after(text: &str, keyword: Range<usize>) -> Option<Secret> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let bytes = text.as_bytes();
    let name_start =
        keyword.start - bytes[..keyword.start].iter().rev().take(NAME_LIMIT).take_while(is_in_name).count();
    let name_end = keyword.end + bytes[keyword.end..].iter().take(NAME_LIMIT).take_while(is_in_name).count();
    let name = &text[name_start..name_end];
    // Most keywords stand in prose or in a call, which this tells without the pattern.
    let next = bytes[name_end..].iter().take(NAME_LIMIT).find(|byte| !b" \t\\\"']".contains(byte))?;
    let is_flag = name.starts_with("--");
    let kind = (is_flag || matches!(next, b':' | b'=')).then(|| classify(name))??;

    let rest = &bytes[keyword.end..bytes.len().min(keyword.end + VALUE_LIMIT)];
    let groups = ASSIGNMENT.captures(rest)?;
    let (group, value) = (3..=6).find_map(|group| Some((group, groups.get(group)?)))?;
    let separator = &groups[2];
    let range = keyword.end + value.start()..text.floor_char_boundary(keyword.end + value.end());
    let is_secret = match group {
        _ if separator == b" " && !is_flag => false,
        6 => is_secret_when_bare(kind, name, separator, text.get(range.clone())?, &text[range.end..]),
        _ => is_secret_when_quoted(kind, text.get(range.clone())?),
    };
    is_secret.then_some(Secret { range, kind: if kind == Name::Password { "password" } else { "assigned secret" } })
}

pub fn is_secret_field(name: &str, value: &str) -> bool {
    let has =
        |keyword: &&str| name.as_bytes().windows(keyword.len()).any(|it| it.eq_ignore_ascii_case(keyword.as_bytes()));
    KEYWORDS.iter().any(has) && classify(name).is_some_and(|kind| is_secret_when_quoted(kind, value))
}

/// A variable, a template or an example, where a secret would stand.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    is_variable
        || value.contains(MASK)
        || (value.starts_with(['<', '{', '%', '[']) && value.ends_with(['>', '}', '%', ']', 's']))
        || ["your_", "your-", "your ", "xxx", "***", "..."].iter().any(|opening| lower.starts_with(opening))
        || NOT_VALUES.contains(&lower.as_str())
}

fn classify(name: &str) -> Option<Name> {
    let lower = name.to_ascii_lowercase();
    let mut stem = lower.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    if let Some(shorter) = SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix)) {
        stem = shorter.trim_end_matches(['_', '-']);
    }
    let ends = |words: &[&str]| words.iter().any(|word| stem.ends_with(word));
    let is_variable = name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase());
    if ends(&["password", "passwd", "passphrase", "_pass", "-pass", "_pwd"]) || matches!(name, "Pwd" | "pwd" | "pass") {
        Some(Name::Password)
    } else if let Some(before) = stem.strip_suffix("key") {
        let before = before.trim_end_matches(['_', '-']);
        let is_public = ["public", "publishable", "cache", "primary", "foreign"].iter().any(|it| before.ends_with(it));
        (KEY_KINDS.iter().any(|kind| before.ends_with(kind)) || (is_variable && !is_public)).then_some(Name::Token)
    } else {
        let is_auth = stem == "auth" || stem.ends_with("_auth");
        (is_auth || ends(&["secret", "token", "credential", "credentials"])).then_some(Name::Token)
    }
}

fn is_secret_when_quoted(kind: Name, value: &str) -> bool {
    let has_space = value.contains(char::is_whitespace);
    !is_placeholder(value)
        && match kind {
            // A label or an error message names the thing itself.
            Name::Password => value.len() >= 3 && !(has_space && value.to_ascii_lowercase().contains("password")),
            Name::Token => {
                value.len() >= 8 && !has_space && !is_location(value) && (looks_random(value) || is_long_word(value))
            }
        }
}

fn is_secret_when_bare(kind: Name, name: &str, separator: &[u8], value: &str, after: &str) -> bool {
    let is_variable = separator == b"=" && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_name = |part: &str| {
        part.trim_end_matches(|c: char| c.is_ascii_digit())
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    };
    let word = value.trim_end_matches([')', '}', ']', '.', ':', '?', '!']);
    let is_code = value.starts_with(['=', ':', '>', '*', '-', '|', '{', '['])
        || word.split_once(['(', '[', '<']).is_some_and(|(head, _)| {
            head.split(['.', ':']).all(|part| {
                part.len() < 40 && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_!".contains(&byte))
            })
        })
        || (word.contains('.') && word.split('.').all(|part| is_name(part.trim_end_matches('?'))));
    if is_placeholder(word)
        || is_placeholder(value)
        || is_location(value)
        || (is_code && !is_variable)
        || word.len() < 4
    {
        return false;
    }
    let names_a_secret = is_name(word) && KEYWORDS.iter().any(|keyword| word.to_ascii_lowercase().contains(keyword));
    match kind {
        Name::Token => word.len() >= 8 && (is_variable || (looks_random(word) && !names_a_secret)),
        Name::Password if is_variable || !is_name(word) => true,
        Name::Password if word.ends_with(|c: char| c.is_ascii_digit()) => {
            !names_a_secret || word.len() > "password1".len()
        }
        // A plain word is a password in a settings file or a flag, and a variable or a type in code.
        Name::Password => {
            let ends_entry = after.is_empty()
                || after.starts_with(['\n', '\r'])
                || (separator == b"=" && after.starts_with([';', '&', ' ']));
            let is_setting = matches!(separator, b"=" | b": ") && ends_entry && word.len() == value.len();
            !names_a_secret && (is_setting || (name.starts_with("--") && separator == b"="))
        }
    }
}

fn is_location(value: &str) -> bool {
    value.contains("://")
        || ["./", "~/", "../"].iter().any(|opening| value.starts_with(opening))
        || (value.starts_with('/') && !value.contains(|c: char| c.is_ascii_uppercase()))
}

/// Too long for a name, with nothing to divide it into words.
fn is_long_word(value: &str) -> bool {
    value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_lowercase())
}
