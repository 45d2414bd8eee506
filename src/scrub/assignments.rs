//! Secrets that only a name gives away: `password = …`, `"api_key": …`, `--token …`, `<password>…`.
//!
//! Source code assigns to such names all the time, so the value decides.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::MASK;
use super::names::{self, Holds};
use super::secrets::{Secret, looks_random};
use crate::model::is_in;

const NAME_LIMIT: usize = 80;
/// A value is judged by this much of it, so a text that is all names costs no more than its length times this.
const JUDGED: usize = 200;

const NOT_VALUES: &str = "string str text bytes none null nil undefined true false bool boolean any required optional secret \
                          password token hidden prompt input value empty unknown";

/// From the end of a name to the start of its value. The groups are the forms that need more than a name.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r#"^(?:\\?["']?,?[ \t]*\r?\n?[ \t]*\\?["']?value\\?["']?: ?"#,
        r#"|(?:\\?["'`]|\*\*)?\]?[ \t]*(?::=|=>|=|: ?&?[sS]tr[a-z]* ?=|:(?:\*\*)?)[ \t]*(?P<wrapped>\r?\n[ \t]*)?"#,
        r#"|(?P<tag>>)|(?P<argument>["'], ?)|(?P<flag> ))"#,
    );
    RegexBuilder::new(pattern).unicode(false).build().expect("a valid pattern")
});

pub fn secret_after(text: &str, keyword: Range<usize>) -> Option<Secret> {
    let Range { start, end } = name_around(text, keyword);
    let (name, before, after) = (&text[start..end], &text[..start], &text.as_bytes()[end..]);
    let is_flag = name.starts_with("--");
    // Most keywords stand in prose or in a call, which this tells without the pattern.
    let next = after.iter().take(NAME_LIMIT).find(|byte| !b" \t\\\"'`]*".contains(byte))?;
    let is_followed =
        matches!(next, b':' | b'=' | b'>') || (names::is_variable(name) && matches!(next, b',' | b'\r' | b'\n'));
    // As in `set API_TOKEN …` or a `.netrc`, where only a value that is no word at all tells.
    let word = || {
        after.strip_prefix(b" ").map(|_| &text[up_to(text, end + 1, |c| c.is_whitespace() || "\"'`\\,;".contains(c))])
    };
    let is_spaced = (name.contains('_') || name.len() >= "password".len()) && word().is_some_and(is_no_word);
    let in_address = || (name == "key" && before.ends_with(['?', '&'])).then_some(Holds::AnyKey);
    let holds = (is_flag || is_followed || is_spaced).then(|| names::classify(name).or_else(in_address))??;

    let groups = SEPARATOR.captures(&after[..after.len().min(NAME_LIMIT)])?;
    let (has, start) = (|group| groups.name(group).is_some(), end + groups[0].len());
    let is_tag = has("tag") && before.ends_with('<');
    let (range, is_secret) = match quoted(text, start) {
        _ if (has("flag") && !is_flag && !is_spaced) || (has("tag") && !is_tag) => return None,
        _ if has("argument") && !before.ends_with("('") && !before.ends_with("(\"") => return None,
        _ if is_tag => Some(up_to(text, start, |c| c == '<' || c == '\n'))
            .map(|it| (it.clone(), is_secret_when_quoted(holds, name, &text[it])))?,
        Some(range) => (range.clone(), is_secret_when_quoted(holds, name, &text[range])),
        None if has("wrapped") || has("argument") => return None,
        None => {
            // In an environment file the value runs to the end of the word, whatever is in it.
            let is_whole_word =
                names::is_variable(name) && &groups[0] == b"=" && !before.ends_with(['?', '&', ';', '(']);
            let ends = |c: char| c.is_whitespace() || "\"'`\\".contains(c) || (!is_whole_word && ",;&".contains(c));
            let range = up_to(text, start, ends);
            let is_secret = is_secret_when_bare(holds, name, &groups[0], &text[range.clone()], &text[range.end..]);
            let rest = if is_secret { &text[range.end..] } else { "" };
            (start..range.end + rest.find(ends).unwrap_or(rest.len()), is_secret)
        }
    };
    is_secret.then_some(Secret { range, kind: if holds == Holds::Password { "password" } else { "assigned secret" } })
}

/// For an argument of a tool call.
pub fn is_secret_field(name: &str, value: &str) -> bool {
    let last_word = || value.rsplit(' ').next().unwrap_or(value);
    (is_header(name) && value.len() >= 8 && !is_placeholder(last_word()))
        || classify_field(name).is_some_and(|holds| is_secret_when_quoted(holds, name, value))
}

/// Whether a field of this name is meant for a secret, whatever it holds.
pub fn is_secret_name(name: &str) -> bool {
    is_header(name) || classify_field(name).is_some_and(|holds| holds != Holds::AnyKey)
}

fn is_header(name: &str) -> bool {
    ["authorization", "proxy-authorization", "cookie", "set-cookie"].iter().any(|it| it.eq_ignore_ascii_case(name))
}

fn classify_field(name: &str) -> Option<Holds> {
    (name.len() <= NAME_LIMIT && names::has_keyword(name)).then(|| names::classify(name))?
}

/// A variable, a template or an example, where a secret would stand.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    });
    let opens_with = |opening: &&str| value.get(..opening.len()).is_some_and(|it| it.eq_ignore_ascii_case(opening));
    is_variable
        || value.contains(MASK)
        || (value.starts_with(['<', '{', '%', '[']) && value.ends_with(['>', '}', '%', ']', 's']))
        || ["your_", "your-", "your ", "xxx", "***", "..."].iter().any(opens_with)
        || is_in(NOT_VALUES, value)
}

/// `API key` is one name.
fn name_around(text: &str, keyword: Range<usize>) -> Range<usize> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let word_start =
        |end: usize| end - text.as_bytes()[..end].iter().rev().take(NAME_LIMIT).take_while(is_in_name).count();
    let (start, end) = (
        word_start(keyword.start),
        keyword.end + text.as_bytes()[keyword.end..].iter().take(NAME_LIMIT).take_while(is_in_name).count(),
    );
    let is_spaced = text[start..end].eq_ignore_ascii_case("key") && text[..start].ends_with(' ');
    is_spaced.then(|| word_start(start - 1)).filter(|&kind| names::is_key_kind(&text[kind..start - 1])).unwrap_or(start)
        ..end
}

/// The inside of the string that opens at `start`, on one line.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = text[start..].strip_prefix(['b', 'r', 'u']).unwrap_or(&text[start..]);
    let quote = ["\\\"", "\"", "'", "`"].into_iter().find(|quote| rest.starts_with(quote))?;
    let start = text.len() - rest.len() + quote.len();
    let inside = &text[start..];
    let is_escaped =
        |at: usize| quote.len() == 1 && inside[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    // The search ends at the next such quote, so no stretch of text is searched twice for one kind.
    let (length, closing) =
        inside.match_indices(['\n', quote.chars().last()?]).find(|(at, found)| *found == "\n" || !is_escaped(*at))?;
    (closing != "\n").then(|| {
        start..start + inside[..length].strip_suffix('\\').filter(|_| quote.len() == 2).map_or(length, str::len)
    })
}

fn up_to(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    let judged = &text[start..text.floor_char_boundary(start + JUDGED)];
    start..start + judged.find(ends).unwrap_or(judged.len())
}

fn is_secret_when_quoted(holds: Holds, name: &str, value: &str) -> bool {
    let value = &value[..value.floor_char_boundary(JUDGED)];
    let has_space = value.contains(char::is_whitespace);
    let is_chosen = names::is_variable(name) || names::words(name).contains(&"secret".to_owned());
    let is_phrase = names::is_variable(name) && name.contains("SECRET") && !names::has_keyword(value);
    !is_placeholder(value)
        && !is_location(value)
        && !repeats_name(name, value)
        && match holds {
            // A label or an error message names the thing itself.
            Holds::Password => value.len() >= 3 && !(has_space && value.to_ascii_lowercase().contains("password")),
            Holds::Token => {
                value.len() >= 8
                    && if has_space { is_phrase } else { is_chosen || looks_random(value) || is_long_word(value) }
            }
            Holds::AnyKey => !has_space && is_generated(value),
        }
}

fn is_secret_when_bare(holds: Holds, name: &str, separator: &[u8], value: &str, after: &str) -> bool {
    let word = value.trim_end_matches([')', '}', ']', '.', ':', '?', '!', ';', ',']);
    let is_variable = names::is_variable(name) && (separator == b"=" || name.contains('_') && separator != b" = ");
    let is_path_of_names = word.contains('.') && word.split('.').all(|part| is_identifier(part.trim_end_matches('?')));
    let is_callee = |head: &str| {
        head.split(['.', ':'])
            .all(|part| part.len() < 40 && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"_!".contains(&it)))
    };
    let is_expression = value.starts_with(['=', ':', '>', '*', '-', '|', '{', '['])
        || word.split_once(['(', '[', '<']).is_some_and(|(head, _)| is_callee(head));
    let reads_setting =
        ["process.env", "os.", "env.", "settings.", "config.", "import.meta"].iter().any(|it| word.starts_with(it));
    if word.len() < 4
        || is_placeholder(word)
        || is_placeholder(value)
        || is_location(value)
        || reads_setting
        || (!is_variable && (is_expression || is_path_of_names))
    {
        return false;
    }
    let names_a_secret = is_identifier(word) && names::has_keyword(word);
    match holds {
        Holds::AnyKey => is_generated(word),
        Holds::Token => word.len() >= 8 && (is_variable || (looks_random(word) && !names_a_secret && !is_type(word))),
        // A test runner says this too.
        Holds::Password if name.eq_ignore_ascii_case("pass") && separator != b"=" => false,
        Holds::Password if is_variable || !is_identifier(word) => true,
        Holds::Password if word.ends_with(|c: char| c.is_ascii_digit()) => {
            !names_a_secret || word.len() > "password1".len()
        }
        // A plain word is a password in a settings file or a flag, and a variable or a type in code.
        Holds::Password => {
            let ends_entry = after.is_empty()
                || after.starts_with(['\n', '\r'])
                || (separator == b"=" && after.starts_with([';', '&', ' ']));
            !names_a_secret && ends_entry && word.len() == value.len() && matches!(separator, b"=" | b": " | b":** ")
        }
    }
}

fn is_identifier(word: &str) -> bool {
    word.trim_end_matches(|c: char| c.is_ascii_digit()).bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

fn is_no_word(text: &str) -> bool {
    text.len() >= 8 && !text.contains(['-', '_', '(', '.', ':']) && looks_random(text) && !is_identifier(text)
}

/// Such as `Uint8Array`.
fn is_type(word: &str) -> bool {
    let parts = names::words(word);
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.ends_with(char::is_alphabetic)
        && parts.len() * 3 < parts.concat().len()
}

/// As in `ACCESS_TOKEN = "access_token"`.
fn repeats_name(name: &str, value: &str) -> bool {
    let is_plain = !value.contains(|c: char| !c.is_ascii_alphabetic() && !"_-".contains(c));
    is_plain && names::has_keyword(value) && names::words(value).iter().all(|word| names::words(name).contains(word))
}

fn is_location(value: &str) -> bool {
    let is_absolute = value.starts_with('/') && value.bytes().filter(u8::is_ascii_uppercase).count() * 5 < value.len();
    is_absolute || value.contains("://") || ["./", "~/", "../"].iter().any(|opening| value.starts_with(opening))
}

/// Long, and with digits among its letters and not only after them.
fn is_generated(value: &str) -> bool {
    value.len() >= 16
        && looks_random(value)
        && value.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).count() >= 2
}

/// Too long for a name, with nothing to divide it into words.
fn is_long_word(value: &str) -> bool {
    value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_lowercase())
}
