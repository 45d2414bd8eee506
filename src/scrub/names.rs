//! Which names say that their value is a secret.

use crate::model::is_in;

/// Every such name has one of these in it.
pub const KEYWORDS: [&str; 7] = ["pass", "pwd", "secret", "token", "key", "auth", "credential"];

/// The words that make a `key` a secret one.
const KEY_KINDS: &str = "api secret access private auth signing encryption master account license service role app subscription client admin";
/// What a `pass` may be for.
const PASS_KINDS: &str = "db pg sql mysql redis mongo smtp mail email ftp ssh user admin root proxy";
/// May follow the telling word in any name, as in `secret_key_base`.
const SUFFIXES: &str = "base value data prod production staging dev test string confirm confirmation";
/// After the telling word, these make a variable's name one about the secret, as in `TOKEN_URL`.
const ABOUT: &str = "file path dir url uri endpoint type name id length len size count limit min max field header prefix \
                     pattern regex label prompt error expiry expires ttl timeout policy reset env var arn ref hash algorithm";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// Chosen by a person, so it may be any short word.
    Password,
    Token,
    /// A key that is as often a column's or a cache's, so only a long random value is taken for a secret.
    AnyKey,
}

pub fn classify(name: &str) -> Option<Holds> {
    let is_variable = is_variable(name);
    let mut words = words(name);
    loop {
        let last = words.pop()?;
        let before = |ending: &str| {
            last.strip_suffix(ending)
                .map(|start| if start.is_empty() { words.last().map_or("", String::as_str) } else { start })
        };
        let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
        if ends(&["password", "passwd", "passphrase", "pwd"])
            || before("pass")
                .is_some_and(|it| it.is_empty() || is_in(PASS_KINDS, it) || (is_variable && last == "pass"))
        {
            return Some(Holds::Password);
        } else if ends(&["secret", "token", "credential", "credentials"])
            || (last == "auth" && !is_variable)
            || before("key").is_some_and(|it| is_in(KEY_KINDS, it))
        {
            return Some(Holds::Token);
        } else if last == "key" || last == "auth" {
            return (is_variable && !words.iter().any(|word| word.starts_with("publi"))).then_some(Holds::AnyKey);
        } else if is_in(ABOUT, &last) || !(is_variable || is_in(SUFFIXES, &last)) {
            return None;
        }
    }
}

/// Written as an environment variable or a constant is.
pub fn is_variable(name: &str) -> bool {
    !name.contains(|c: char| c.is_ascii_lowercase())
}

/// Whether this word and then `key`, with a space between them, are one name.
pub fn is_key_kind(word: &str) -> bool {
    is_in(KEY_KINDS, word)
}

pub fn has_keyword(text: &str) -> bool {
    let is_at = |at: usize, keyword: &str| {
        text.as_bytes()[at..].get(..keyword.len()).is_some_and(|it| it.eq_ignore_ascii_case(keyword.as_bytes()))
    };
    (0..text.len()).any(|at| KEYWORDS.iter().any(|keyword| is_at(at, keyword)))
}

/// In lower case, and without digits.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), '_');
    for c in name.chars() {
        match words.last_mut() {
            _ if !c.is_ascii_alphabetic() => {}
            Some(word) if last.is_ascii_alphabetic() && !(last.is_ascii_lowercase() && c.is_ascii_uppercase()) => {
                word.push(c.to_ascii_lowercase())
            }
            _ => words.push(c.to_ascii_lowercase().into()),
        }
        last = c;
    }
    words
}
