//! `aisessions sources`

use anyhow::Result;

use super::console::{Console, note};
use crate::output::text::{self, DIM, ID};
use crate::tools::list_available_sources::{Arguments, TOOL, run as list_sources};

pub fn run(console: Console) -> Result<()> {
    let reply = list_sources(&Arguments {}, &console.context)?;
    console.answer(&TOOL, &reply, |out| {
        for source in &reply.available_sources {
            let (sessions, bytes) = (text::count(source.sessions, "session"), text::bytes(source.bytes));
            writeln!(
                out,
                "{ID}{:<9}{ID:#} {:<12} {sessions:>15} {DIM}{bytes:>9}{DIM:#}",
                source.source, source.full_name
            )?;
        }
        if reply.count == 0 {
            note("No sessions were found. `aisessions doctor` shows where it looked.");
        }
        Ok(())
    })
}
