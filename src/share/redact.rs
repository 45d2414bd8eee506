//! Making text fit to publish, and counting what that took.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};

use crate::model::{Call, path};
use crate::scrub::{self, Scrub};

const STAND_IN: &str = "user";
const HOME_NAME: &str = "home folder name";
/// Between the parts of a path: as typed, escaped, in a URL, or in the name of one of Claude Code's folders.
const SEPARATOR: &str = r"(?:[/\\]+|-|%2F|%5C)";

/// It takes no `Scrub`, so `--reveal` cannot reach it.
pub struct Redactor {
    /// Each matches a name between the two groups that tell it from an ordinary word.
    names: Vec<Regex>,
    /// How often each kind of thing was masked.
    pub masked: BTreeMap<&'static str, u64>,
}

impl Redactor {
    /// A session from another machine has another home, which its project shows.
    pub fn new(home: &str, project: Option<&str>) -> Result<Redactor> {
        static HOME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i)^.*?[/\\](?:home|users)[/\\][^/\\]+").expect("a valid pattern"));
        let recorded = project.and_then(|project| HOME.find(project)).map(|found| found.as_str());
        let homes: BTreeSet<&str> = recorded.into_iter().chain([home]).collect();
        let names = homes.into_iter().flat_map(patterns).map(|pattern| Regex::new(&pattern));
        Ok(Redactor { names: names.collect::<Result<_, _>>()?, masked: BTreeMap::new() })
    }

    pub fn text(&mut self, recorded: &str) -> String {
        let plain = scrub::without_controls(recorded);
        for secret in scrub::find_secrets(&plain) {
            *self.masked.entry(secret.kind).or_default() += 1;
        }
        let mut text = Scrub::default().mask(&plain).into_owned();
        for name in &self.names {
            let replace = |around: &Captures| {
                *self.masked.entry(HOME_NAME).or_default() += 1;
                format!("{}{STAND_IN}{}", &around[1], &around[2])
            };
            text = name.replace_all(&text, replace).into_owned();
        }
        text
    }

    /// Redacted whole, and then cut.
    pub fn line(&mut self, recorded: &str, bytes: usize) -> String {
        Scrub::default().line(&self.text(recorded), bytes)
    }

    /// Masks only the arguments that their names give away.
    pub fn named_secrets<'a, 'c>(&mut self, call: &'a Call<'c>) -> Cow<'a, Call<'c>> {
        let masked = Scrub::default().arguments(call);
        for _ in masked.fields.iter().zip(&call.fields).filter(|(now, before)| now.value != before.value) {
            *self.masked.entry("secret argument").or_default() += 1;
        }
        masked
    }

    /// A call's arguments, by name, with the values of a list joined.
    pub fn arguments(&mut self, call: &Call) -> BTreeMap<String, String> {
        let mut arguments = BTreeMap::<String, Vec<&str>>::new();
        let call = self.named_secrets(call);
        for field in &call.fields {
            let name = if field.name.is_empty() { "input".to_owned() } else { self.text(field.name) };
            arguments.entry(name).or_default().push(&field.value);
        }
        // A list is often a command's words, and `--token` gives away only the word that follows it on one line.
        let joined =
            |values: Vec<&str>| values.join(if values.iter().any(|it| it.contains('\n')) { "\n" } else { " " });
        arguments.into_iter().map(|(name, values)| (name, self.text(&joined(values)))).collect()
    }
}

/// The name on its own may be a word, such as `will` or `dev`, so it is only replaced where it names the account.
fn patterns(home: &str) -> Vec<String> {
    let name = path::last_part(home);
    if ["", "root", STAND_IN].contains(&name) {
        return Vec::new();
    }
    let above = home.trim_end_matches(['/', '\\']).strip_suffix(name).map_or("", path::last_part);
    let (above, exact) = (regex::escape(above), regex::escape(name));
    // Claude Code's folders have a dash for every other character.
    let dashed = name.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let spellings = [exact.clone(), exact.replace(' ', "%20"), exact.replace(' ', r"\\ ")].join("|");
    let (above, end) = (if above.is_empty() { String::new() } else { format!("|{above}") }, r"(\b{end-half})");
    vec![
        format!(r"(?i)({SEPARATOR}(?:home|users{above}){SEPARATOR})(?:{spellings}){end}"),
        format!(r"(?i)(-(?:home|users{above})-){dashed}{end}"),
        format!(r#"(~|\b(?:USER|USERNAME|LOGNAME)=["']?|[=,]\d+\(|-of-|/media/|/mail/){exact}{end}"#),
        format!(r"(\b{{start-half}}){exact}(@\w)"),
        // The group and then the owner in `ls -l`.
        format!(r"([-r][-w][-xtT][.+@]? +\d+ \S+ +){exact}( )"),
        format!(r"([-r][-w][-xtT][.+@]? +\d+ ){exact}( )"),
    ]
}
