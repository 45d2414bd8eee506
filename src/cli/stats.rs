//! `aisessions stats`

use std::io::Write;

use anyhow::Result;
use clap::Args;
use clap::builder::PossibleValuesParser;
use unicode_width::UnicodeWidthStr;

use super::console::Console;
use super::flags::{self, PagingFlags, ScopeFlags};
use crate::output::text::{self, BOLD, DIM, PLACE};
use crate::tools::get_stats::{self, Arguments, Counts, GroupBy, Reply, TOOL};

const BAR_WIDTH: u64 = 20;

#[derive(Args)]
pub struct Command {
    /// What each row is
    #[arg(long, visible_alias = "group-by", default_value = "day", value_parser = PossibleValuesParser::new(GroupBy::NAMES))]
    by: String,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    paging: PagingFlags,
}

impl Command {
    pub fn run(self, console: Console) -> Result<()> {
        let group_by = serde_json::from_value(self.by.into())?;
        let reply = get_stats::run(
            &Arguments { group_by, scope: self.scope.into(), paging: self.paging.into() },
            &console.context,
        )?;
        console.answer(&TOOL, &reply, |out| {
            if reply.count > 0 {
                print_table(out, &reply, &console)?;
                out.flush()?;
            }
            flags::remark(reply.count, reply.next.as_ref().map(|next| next.paging), "activity");
            Ok(())
        })
    }
}

fn print_table(out: &mut dyn Write, reply: &Reply, console: &Console) -> Result<()> {
    let labels: Vec<String> =
        reply.rows.iter().flat_map(|row| row.label.values()).map(|it| console.short_path(it)).collect();
    let width = labels.iter().map(|label| label.width()).max().unwrap_or(0).max("project".len());
    let line = |label: &str, cells: [String; 7]| {
        format!("{label}{}{}", " ".repeat(width - label.width()), cells.map(|cell| format!("{cell:>9}")).concat())
    };
    let by_tool = reply.group_by == GroupBy::Tool;
    let measure = |counts: &Counts| if by_tool { counts.tool_calls } else { counts.tokens() };
    let largest = reply.rows.iter().map(|row| measure(&row.counts)).max().unwrap_or(0).max(1);

    let titles = ["sessions", "prompts", "calls", "input", "cache r", "cache w", "output"].map(str::to_owned);
    writeln!(
        out,
        "{DIM}{}  {}{DIM:#}",
        line(GroupBy::NAMES[reply.group_by as usize], titles),
        if by_tool { "calls" } else { "tokens" }
    )?;
    for (label, row) in labels.iter().zip(&reply.rows) {
        let bar = "█".repeat(measure(&row.counts).saturating_mul(BAR_WIDTH).div_ceil(largest) as usize);
        writeln!(out, "{}  {PLACE}{bar}{PLACE:#}", line(label, cells(&row.counts)))?;
    }
    Ok(writeln!(out, "{BOLD}{}{BOLD:#}", line("total", cells(&reply.total)))?)
}

fn cells(counts: &Counts) -> [String; 7] {
    let Counts {
        sessions,
        prompts,
        tool_calls,
        input_tokens,
        cache_read_tokens,
        cache_write_tokens,
        output_tokens,
        ..
    } = *counts;
    [sessions, prompts, tool_calls, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens].map(|number| {
        match number {
            ..1_000_000 => text::grouped(number),
            1_000_000..1_000_000_000 => format!("{:.1}M", number as f64 / 1e6),
            _ => format!("{:.1}B", number as f64 / 1e9),
        }
    })
}
