//! The options that the log commands share.

use clap::Args;

use crate::tools::Paging;
use crate::tools::logs::{Filter, Selection};

#[derive(Args, Default)]
pub struct SelectionFlags {
    /// Only this app [default: all]
    #[arg(short, long, value_name = "NAME")]
    app: Option<String>,
    /// Only this environment
    #[arg(long, visible_alias = "env", value_name = "NAME")]
    environment: Option<String>,
    /// From this time on: 15m, 3h, yesterday, "2026-03-01 14:00"
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Up to this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

#[derive(Args)]
pub struct FilterFlags {
    /// Only events with this text in the message or a field, in any letter case. NAME=VALUE looks in one field
    text: Vec<String>,
    /// Take the text as a regular expression
    #[arg(short = 'e', long, requires = "text")]
    regex: bool,
    /// Only this level and worse: trace, debug, info, warn, error or fatal
    #[arg(short, long)]
    level: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub struct LimitFlag {
    /// How many to show, at most 500 [default: 100]
    #[arg(short = 'n', long, value_name = "N", allow_negative_numbers = true)]
    pub limit: Option<i64>,
}

#[derive(Args, Clone, Copy)]
pub struct PageFlags {
    #[command(flatten)]
    rows: LimitFlag,
    /// How many rows to skip
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
}

impl From<PageFlags> for Paging {
    fn from(PageFlags { rows, offset }: PageFlags) -> Paging {
        Paging { limit: rows.limit, offset }
    }
}

impl From<SelectionFlags> for Selection {
    fn from(SelectionFlags { app, environment, since, until }: SelectionFlags) -> Selection {
        Selection { all_apps: app.is_none().then_some(true), app, environment, since, until }
    }
}

impl From<FilterFlags> for Filter {
    fn from(flags: FilterFlags) -> Filter {
        let typed = Some(flags.text.join(" ")).filter(|text| !text.is_empty());
        let (text, regex) = if flags.regex { (None, typed) } else { (typed, None) };
        Filter { text, regex, level: flags.level }
    }
}
