//! The options that several commands share.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::console::note;
use crate::model::{Kind, Kinds};
use crate::tools::{Paging, Scope};

#[derive(Args, Clone, Default)]
pub struct ScopeFlags {
    /// Only this agent: claude, codex, gemini or opencode
    #[arg(short, long)]
    source: Option<String>,
    /// Only this project: a folder such as `.`, or a project's name
    #[arg(short, long, value_name = "PATH")]
    project: Option<String>,
    /// From this time on: 2d, 3h, yesterday, "last month", 2026-03-01
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub struct PagingFlags {
    /// How many to show, or -1 for all
    #[arg(short = 'n', long, value_name = "N", allow_negative_numbers = true)]
    limit: Option<i64>,
    /// How many to skip
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
}

#[derive(Args, Default)]
pub struct IncludeFlag {
    /// Add these, whole
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kind_among(&Kind::ALL[3..]))]
    pub include: Option<Vec<Kind>>,
}

impl IncludeFlag {
    pub fn kinds(&self) -> Kinds {
        self.include.iter().flatten().copied().collect()
    }
}

impl From<ScopeFlags> for Scope {
    fn from(flags: ScopeFlags) -> Scope {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        Scope {
            source: given(flags.source),
            project_path: given(flags.project),
            since: given(flags.since),
            until: given(flags.until),
        }
    }
}

impl From<PagingFlags> for Paging {
    fn from(PagingFlags { limit, offset }: PagingFlags) -> Paging {
        Paging { limit, offset }
    }
}

/// Reads the name of one of `kinds`.
pub fn kind_among(kinds: &[Kind]) -> impl TypedValueParser<Value = Kind> + use<> {
    let kind_named = |name: String| Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("not a kind");
    PossibleValuesParser::new(kinds.iter().map(|kind| kind.name())).try_map(kind_named)
}

/// How to see the rest of a list.
pub fn more(next: Paging) -> String {
    format!("More with --offset {}, or all with -n -1.", next.offset())
}

/// After a list of `count` of these `things`, says how to see more or why there may be none.
pub fn remark(count: usize, next: Option<Paging>, things: &str) {
    match next {
        Some(next) => note(&more(next)),
        None if count == 0 => {
            note(&format!("No {things}. Try fewer filters; `aisessions doctor` shows where it looked."))
        }
        None => {}
    }
}
