//! Changing the terminal's modes, and changing them back however the program ends.

use std::io::{self, stderr};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};

static IS_FULL_SCREEN: AtomicBool = AtomicBool::new(false);

/// The terminal is restored when this is dropped, on a panic, and on a signal that ends the program.
pub struct Modes(());

impl Modes {
    /// Keys come one by one, and are not echoed.
    pub fn raw() -> io::Result<Modes> {
        static GUARDS: Once = Once::new();
        super::progress::stop();
        GUARDS.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
            #[cfg(unix)]
            restore_on_signal();
        });
        terminal::enable_raw_mode()?;
        Ok(Modes(()))
    }

    pub fn full_screen() -> io::Result<Modes> {
        let modes = Modes::raw()?;
        IS_FULL_SCREEN.store(true, SeqCst);
        execute!(stderr(), EnterAlternateScreen)?;
        // An old Windows console has no such mode, and a paste then comes as keys.
        let _ = execute!(stderr(), EnableBracketedPaste);
        Ok(modes)
    }

    /// False once another thread has panicked.
    pub fn is_full_screen(&self) -> bool {
        IS_FULL_SCREEN.load(SeqCst)
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if IS_FULL_SCREEN.swap(false, SeqCst) {
        let _ = execute!(stderr(), LeaveAlternateScreen, cursor::Show, DisableBracketedPaste);
    }
    let _ = terminal::disable_raw_mode();
}

#[cfg(unix)]
fn restore_on_signal() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // Held to the end, so that no frame is drawn on the restored screen.
            let _screen = stderr().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}
