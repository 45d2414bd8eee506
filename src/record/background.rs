//! The thread that does a recorder's slow work.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, Once};
use std::time::Duration;

use anyhow::Result;

/// How long an exit waits for a disk that has stopped answering.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Background<T> {
    /// `None` is the end.
    queue: Sender<Option<T>>,
    /// Has a message when an item has been done, and closes at the end.
    progress: Mutex<Receiver<()>>,
}

impl<T: Send + 'static> Background<T> {
    pub fn start(mut work: impl FnMut(T) -> Result<()> + Send + 'static) -> Background<T> {
        // Unless it is handled, this kills a process that writes past `ulimit -f`.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(
            signal_hook::consts::SIGXFSZ,
            std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
        );
        let ((queue, items), (done, progress)) = (mpsc::channel(), mpsc::sync_channel(1));
        let started = std::thread::Builder::new().spawn(move || {
            for item in items.into_iter().map_while(|item| item) {
                work(item).unwrap_or_else(|error| complain(&error));
                let _ = done.try_send(());
            }
        });
        if let Err(error) = started {
            complain(&error.into());
        }
        Background { queue, progress: Mutex::new(progress) }
    }

    /// Never waits.
    pub fn send(&self, item: T) {
        let _ = self.queue.send(Some(item));
    }

    /// Waits for what has been sent so far, however long the queue is.
    pub fn finish(&self) {
        let _ = self.queue.send(None);
        let _ = self.progress.lock().map(|progress| while progress.recv_timeout(PATIENCE).is_ok() {});
    }
}

/// Only the first fault is reported.
pub fn complain(error: &anyhow::Error) {
    static SAID: Once = Once::new();
    SAID.call_once(|| {
        // The terminal may be in raw mode.
        let end = if std::io::stderr().is_terminal() { "\r\n" } else { "\n" };
        let _ = write!(std::io::stderr(), "aisessions: not recording: {error:#}{end}");
    });
}
