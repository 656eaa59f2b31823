//! The thread that lets a computing guest be interrupted.

use std::sync::Arc;
use std::thread::{self, Thread};
use std::time::Duration;

use tollgate_policy::{Error, Result};
use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(10);
/// The thread sleeps for good after a second with no call, so that an idle server uses no CPU.
const IDLE_TICKS: u32 = 100;

pub(crate) struct Clock {
    /// Each running call holds a clone, so the count of references says whether any runs.
    holders: Option<Arc<()>>,
    thread: Thread,
}

impl Clock {
    pub(crate) fn start(engine: Engine) -> Result<Clock> {
        let holders = Arc::new(());
        let watched = Arc::downgrade(&holders);
        let tick = move || {
            let mut idle = 0;
            while watched.strong_count() > 0 {
                thread::sleep(TICK);
                engine.increment_epoch();
                idle = if watched.strong_count() > 1 {
                    0
                } else {
                    idle + 1
                };
                if idle >= IDLE_TICKS {
                    thread::park();
                    idle = 0;
                }
            }
        };
        let thread = thread::Builder::new().name("epoch".to_owned()).spawn(tick);
        let thread = thread.map_err(|cause| Error::io("start a thread", &cause))?;
        Ok(Clock {
            holders: Some(holders),
            thread: thread.thread().clone(),
        })
    }

    /// Keeps the clock ticking until the result is dropped.
    pub(crate) fn hold(&self) -> impl Sized + use<> {
        let hold = self.holders.clone();
        self.thread.unpark();
        hold
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        self.holders = None;
        self.thread.unpark();
    }
}
