//! The MCP proxy. It forwards bytes and reads a copy, so what it doesn't understand passes like the rest.
//!
//! The host always speaks stdio. `stdio` and `http` reach the server, and show each message to the `tap`.

pub mod counterparty;
pub mod http;
mod labels;
mod launcher;
mod message;
mod rules;
pub mod stdio;
mod tap;
mod tool;
pub mod wrap;

use std::io::{self, BufRead, BufReader, Read, Write};

pub use labels::{Labels, ToolClass};
pub use rules::Rule;
pub use tap::Tap;

/// Gives `each` every line with its ending, until either side fails.
fn each_line(source: impl Read, mut each: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    const BUFFER_BYTES: usize = 64 << 10;
    let (mut source, mut line) = (BufReader::with_capacity(BUFFER_BYTES, source), Vec::new());
    while source.read_until(b'\n', &mut line)? > 0 {
        each(&line)?;
        line.clear();
        line.shrink_to(BUFFER_BYTES);
    }
    Ok(())
}

/// Lines from several threads never mix.
fn tell_host(line: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(line)?;
    out.flush()
}
