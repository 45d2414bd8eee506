//! Which words of a message say what went wrong, and which only tell one occurrence from the next.

use crate::model::is_in;

/// What follows one of these is a code.
const BEFORE_CODE: &str = "status code errno error err exit exited signal sqlstate http";
/// What follows one of these, or comes before a unit, is an id or an amount, even if it looks like an HTTP status.
const BEFORE_AMOUNT: &str = "id user order job task item row line port pid attempt after in took of";
const UNITS: &str = "ms s seconds milliseconds bytes kb mb rows items records times";
const LONG_NAMES: &str = "oauth2 sqlite3 route53 base64 sha256 sha512 int32 int64 utf16 log4j";

/// Leaves out a trace's indented frames, and counts, ids, addresses and times. Codes and names such as `s3` stay.
pub fn telling_words(text: &str, each: &mut impl FnMut(&str)) {
    for line in text.trim_start().lines().filter(|line| !line.starts_with([' ', '\t'])) {
        let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|it| !it.is_empty()).peekable();
        let mut previous = "";
        while let Some(word) = words.next() {
            let next = words.peek().copied().unwrap_or_default();
            let is_loose_status = || {
                let before = &line[..word.as_ptr().addr() - line.as_ptr().addr()];
                is_status(word) && !before.ends_with(['.', ',', ':', '/', '#']) && !is_in(BEFORE_AMOUNT, previous)
            };
            if !has_digit(word) || ((is_code(previous, word) || is_loose_status()) && !is_in(UNITS, next)) {
                each(word);
            } else {
                word.split('-').take_while(|part| is_name(part)).for_each(&mut *each);
            }
            previous = word;
        }
    }
}

/// `errno 111`, `E11000` or `ORA-00942`.
fn is_code(previous: &str, word: &str) -> bool {
    let number = ["ORA-", "E"].iter().find_map(|prefix| word.strip_prefix(prefix));
    (word.len() <= 5 && is_in(BEFORE_CODE, previous))
        || number.is_some_and(|number| (3..=5).contains(&number.len()) && number.bytes().all(|it| it.is_ascii_digit()))
}

fn is_status(word: &str) -> bool {
    word.len() == 3 && matches!(word.parse::<u16>(), Ok(400..=431 | 451 | 499..=511 | 520..=530))
}

/// `upload`, `s3`, `ec2` or `k8s`, but nothing that may be part of a random id.
fn is_name(word: &str) -> bool {
    let letters = word.strip_suffix(|c: char| c.is_ascii_digit()).filter(|_| word.len() <= 5).unwrap_or(word);
    let is_hex = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    (!letters.is_empty() && !has_digit(letters) && !is_hex) || word == "k8s" || is_in(LONG_NAMES, word)
}

fn has_digit(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
}
