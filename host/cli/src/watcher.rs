//! Lets a server's own thread do blocking work, for as long as that is quick.
//!
//! Waking another thread, and being woken by it, is a large part of a quick call. So the thread that
//! reads requests does the work itself, and a watcher looks in every millisecond. If it finds the same
//! work twice, it leaves that thread to it and starts another in its place, so nothing that blocks
//! holds up another request for longer than that.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

/// Unoptimised, no call would be quick, and the tests would never see one.
const LOOK_EVERY: Duration = Duration::from_millis(if cfg!(debug_assertions) { 10 } else { 1 });
/// After so many looks at no work, the watcher sleeps until there is some.
const IDLE_LOOKS: u32 = 8;

#[derive(Default)]
pub struct Watcher {
    /// Grows by one when work begins, and when it ends or its thread is replaced: odd means busy.
    turn: AtomicU64,
    is_closed: AtomicBool,
    thread: OnceLock<Thread>,
}

/// Starts a thread that nobody waits for.
pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().name(name.to_owned());
    thread.spawn(work).map(drop)
}

impl Watcher {
    /// Does the work. False if this thread has been replaced meanwhile, and must leave.
    #[must_use]
    pub fn attend(&self, work: impl FnOnce()) -> bool {
        let turn = self.turn.fetch_add(1, Ordering::SeqCst) + 1;
        self.wake();
        // The panic has been printed, and whoever waits for the work hears that it was lost.
        let _ = catch_unwind(AssertUnwindSafe(work));
        self.end(turn)
    }

    /// Watches until it is closed.
    pub fn watch(&self, replace: impl Fn() -> io::Result<()>) {
        self.thread.get_or_init(thread::current);
        let (mut seen, mut idle) = (0, 0);
        while self.is_open() {
            thread::sleep(LOOK_EVERY);
            let turn = self.turn.load(Ordering::SeqCst);
            idle = if turn == seen { idle + 1 } else { 0 };
            if turn == seen && turn % 2 == 1 && self.end(turn) {
                // Where the system has no thread to give, one of the calls will soon end.
                while replace().is_err() {
                    thread::sleep(LOOK_EVERY);
                }
            } else if idle >= IDLE_LOOKS {
                thread::park();
                idle = 0;
            }
            seen = turn;
        }
    }

    pub fn is_open(&self) -> bool {
        !self.is_closed.load(Ordering::SeqCst)
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        self.wake();
    }

    fn wake(&self) {
        self.thread.get().into_iter().for_each(Thread::unpark);
    }

    /// True for whichever of the worker and the watcher comes first.
    fn end(&self, turn: u64) -> bool {
        let ended =
            (self.turn).compare_exchange(turn, turn + 1, Ordering::SeqCst, Ordering::SeqCst);
        ended.is_ok()
    }
}
