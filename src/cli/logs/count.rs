//! `aisessions logs count`

use anyhow::Result;
use clap::Args;

use super::events::style_of;
use super::flags::{FilterFlags, PageFlags, SelectionFlags};
use crate::cli::console::{Console, note};
use crate::output::text::{self, PLACE};
use crate::tools::logs::aggregate_logs::{self, Arguments, DIMENSIONS, Group, TOOL};

const BAR_WIDTH: u64 = 40;

#[derive(Args)]
pub struct Count {
    /// What to count by [default: hour]
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = DIMENSIONS)]
    by: Option<Vec<String>>,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    page: PageFlags,
}

impl Count {
    pub fn run(self, console: &Console) -> Result<()> {
        let paging = self.page.into();
        let (filter, selection) = (self.filter.into(), self.selection.into());
        let reply = aggregate_logs::run(&Arguments { group_by: self.by, filter, selection, paging }, &console.context)?;
        console.answer(&TOOL, &reply, |out| {
            let mut rows: Vec<_> = reply.rows.iter().map(|row| (label(&row.group), row)).collect();
            rows.sort_by_key(|(_, row)| row.group.hour);
            let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
            let most = reply.rows.iter().map(|row| row.count).max().unwrap_or(1);
            let digits = text::grouped(most).len();
            for (label, row) in rows {
                let (count, style) = (text::grouped(row.count), row.group.level.map_or(PLACE, style_of));
                let bar = "█".repeat((row.count * BAR_WIDTH).div_ceil(most) as usize);
                writeln!(out, "{label:<width$}  {count:>digits$} {style}{bar}{style:#}")?;
            }
            out.flush()?;
            let more = reply.next.as_ref().map(|next| format!(" More with --offset {}.", next.paging.offset()));
            note(&format!("{}.{}", text::count(reply.total, "event"), more.unwrap_or_default()));
            Ok(())
        })
    }
}

fn label(group: &Group) -> String {
    let level = group.level.map(|level| level.name().to_owned());
    let parts = [group.hour.map(text::minute), group.app.clone(), group.environment.clone(), level];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("  "))
        .filter(|it| !it.is_empty())
        .unwrap_or("-".to_owned())
}
