//! Small pieces of text for people.

use std::ops::Range;

use anstyle::{AnsiColor, Style};

use crate::model::Time;

pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
pub const ID: Style = AnsiColor::Yellow.on_default();
pub const PLACE: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const MATCH: Style = AnsiColor::Red.on_default().bold();

/// `1 file`, `2,048 files`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

pub fn bytes(number: u64) -> String {
    match number {
        ..1_000 => format!("{number} B"),
        1_000..1_000_000 => format!("{:.0} KB", number as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", number as f64 / 1e6),
        _ => format!("{:.1} GB", number as f64 / 1e9),
    }
}

/// How long ago, or the date once that says more.
pub fn age(time: Time, now: Time) -> String {
    match now.0.saturating_sub(time.0) / Time::MINUTE {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..1440 => format!("{}h ago", minutes / 60),
        minutes @ 1440..20_160 => format!("{}d ago", minutes / 1440),
        _ => date(time),
    }
}

pub fn date(time: Time) -> String {
    time.local().format("%F").to_string()
}

pub fn minute(time: Time) -> String {
    time.local().format("%F %R").to_string()
}

/// `ranges` must be in order and not overlap.
pub fn highlighted(text: &str, ranges: &[Range<usize>]) -> String {
    let (mut marked, mut end) = (String::new(), 0);
    for range in ranges {
        marked += &format!("{}{MATCH}{}{MATCH:#}", &text[end..range.start], &text[range.clone()]);
        end = range.end;
    }
    marked + &text[end..]
}
