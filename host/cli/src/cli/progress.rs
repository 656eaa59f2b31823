//! Progress on a terminal, and Ctrl-C.

use std::io::IsTerminal;
use std::sync::{Arc, LazyLock, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tokio_util::sync::CancellationToken;
use tollgate_gate::policy::wording::printable;
use tollgate_gate::{Progress, Watch};

/// Quicker work shows nothing, so that the terminal doesn't flicker.
const SHOWN_AFTER: Duration = Duration::from_millis(300);
/// What a cancelled call has to journal its end. A compile can't be cancelled, and is cut off.
const GRACE: Duration = Duration::from_secs(2);

static INTERRUPTED: LazyLock<CancellationToken> = LazyLock::new(|| {
    let interrupted = CancellationToken::new();
    let cancel = interrupted.clone();
    thread::spawn(move || {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let signal = runtime.enable_io().build();
        if signal
            .and_then(|runtime| runtime.block_on(tokio::signal::ctrl_c()))
            .is_ok()
        {
            cancel.cancel();
            thread::sleep(GRACE);
            std::process::exit(130);
        }
    });
    interrupted
});

/// A line on standard error that lasts until this is dropped.
pub struct Spinner {
    bar: ProgressBar,
    shower: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Spinner {
    pub fn start(label: &str) -> Spinner {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        let bar = ProgressBar::hidden()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_message(printable(label).into_owned());
        let shower = std::io::stderr().is_terminal().then(|| {
            let ((running, ended), bar) = (mpsc::channel(), bar.clone());
            let show = move || {
                if ended.recv_timeout(SHOWN_AFTER) == Err(mpsc::RecvTimeoutError::Timeout) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            };
            (running, thread::spawn(show))
        });
        Spinner { bar, shower }
    }

    /// Leaves the terminal to a question.
    pub fn suspend<Answer>(&self, ask: impl FnOnce() -> Answer) -> Answer {
        self.bar.suspend(ask)
    }

    pub fn watch(&self) -> Watch {
        let bar = self.bar.clone();
        let show = move |progress: Progress| {
            let message = printable(&progress.message);
            bar.set_message(match progress.total {
                Some(total) if total > 0 => {
                    let percent = 100 * u128::from(progress.done.min(total)) / u128::from(total);
                    format!("{percent}% {message}")
                }
                _ => message.into_owned(),
            });
        };
        Watch {
            cancel: INTERRUPTED.clone(),
            on_progress: self.shower.is_some().then(|| Arc::new(show) as _),
        }
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((running, shower)) = self.shower.take() {
            drop(running);
            let _ = shower.join();
        }
        self.bar.finish_and_clear();
    }
}
