//! Server-sent events.

use std::io::{self, Read};
use std::time::Duration;

use crate::record::proxy::each_line;

const SHORTEST_RETRY_MS: u64 = 50;

/// What it takes to pick a stream up again.
pub struct Events {
    pub last_id: Option<String>,
    pub retry: Duration,
}

impl Default for Events {
    fn default() -> Events {
        Events { last_id: None, retry: Duration::from_secs(1) }
    }
}

impl Events {
    /// Gives `each` the data of every message.
    pub fn read(&mut self, stream: impl Read, mut each: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let (mut data, mut id, mut is_message) = (Vec::new(), None, true);
        each_line(stream, |line| {
            let mut parts = line.trim_ascii_end().splitn(2, |&byte| byte == b':');
            let (name, value) = (parts.next().unwrap_or_default(), parts.next().map(<[u8]>::trim_ascii_start));
            let text = || String::from_utf8_lossy(value.unwrap_or_default()).into_owned();
            match (name, value) {
                (b"", None) => {
                    if is_message && !data.trim_ascii().is_empty() {
                        each(&data)?;
                    }
                    (self.last_id, is_message) = (id.take().or(self.last_id.take()), true);
                    data.clear();
                }
                (b"data", Some(value)) => data.extend([value, b"\n"].concat()),
                (b"event", _) => is_message = matches!(text().as_str(), "" | "message"),
                (b"id", _) => id = Some(text()),
                (b"retry", _) => {
                    self.retry =
                        text().parse().map_or(self.retry, |ms| Duration::from_millis(SHORTEST_RETRY_MS.max(ms)));
                }
                _ => {}
            }
            Ok(())
        })
    }
}
