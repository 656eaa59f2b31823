//! A server's runtime, whose one thread, the clerk, steps out of it to do quick blocking work under a
//! [`Watcher`].

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use tokio::runtime::{Handle, Runtime};
use tokio::sync::Notify;

use crate::watcher::{self, Watcher};

/// Work that takes longer is worth the other cores, so what waits behind it goes to them.
const QUICK: Duration = Duration::from_micros(500);

pub type Work = Box<dyn FnOnce() + Send>;

thread_local! {
    static SEATED_AT: OnceCell<Arc<Desk>> = const { OnceCell::new() };
}

/// A runtime, and the threads that drive it.
pub struct Desk {
    /// The clerk holds this only while it drives, so that closing waits for no blocking work.
    runtime: RwLock<Option<Runtime>>,
    handle: Handle,
    waiting: Mutex<VecDeque<Work>>,
    arrival: Notify,
    watcher: Watcher,
}

/// Has the work done soon: by the clerk if this is its thread, and otherwise by the runtime's pool.
pub fn hand_over(work: Work) {
    SEATED_AT.with(|desk| match desk.get() {
        Some(desk) => {
            desk.waiting.lock().push_back(work);
            desk.arrival.notify_one();
        }
        None => drop(tokio::task::spawn_blocking(work)),
    });
}

impl Desk {
    /// Drives a current-thread runtime until `serving` ends, which is polled on this thread.
    pub fn run<Serving: Future>(runtime: Runtime, serving: Serving) -> io::Result<Serving::Output> {
        let desk = Arc::new(Desk {
            handle: runtime.handle().clone(),
            runtime: RwLock::new(Some(runtime)),
            waiting: Mutex::default(),
            arrival: Notify::new(),
            watcher: Watcher::default(),
        });
        let watched = desk.clone();
        watcher::spawn("watcher", move || {
            let replace = || watched.seat_a_clerk().map(|()| watched.share_out());
            watched.watcher.watch(replace);
        })?;
        desk.seat_a_clerk()?;
        let outcome = desk.handle.block_on(serving);

        desk.watcher.close();
        desk.arrival.notify_one();
        // A thread may still be compiling.
        let runtime = desk.runtime.write().take();
        runtime.into_iter().for_each(Runtime::shutdown_background);
        Ok(outcome)
    }

    fn seat_a_clerk(self: &Arc<Desk>) -> io::Result<()> {
        let desk = self.clone();
        watcher::spawn("clerk", move || desk.serve())
    }

    /// Returns when this clerk has been replaced, or the desk has closed.
    fn serve(self: Arc<Desk>) {
        SEATED_AT.with(|desk| drop(desk.set(self.clone())));
        while self.watcher.is_open() {
            if let Some(runtime) = &*self.runtime.read() {
                runtime.block_on(self.arrival.notified());
            }
            while let Some(work) = self.next() {
                let began = Instant::now();
                if !self.watcher.attend(work) {
                    return;
                }
                if began.elapsed() > QUICK {
                    self.share_out();
                }
            }
        }
    }

    fn next(&self) -> Option<Work> {
        self.waiting.lock().pop_front()
    }

    fn share_out(&self) {
        while let Some(work) = self.next() {
            self.handle.spawn_blocking(work);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tokio::runtime::Builder;
    use tokio::sync::oneshot;

    use super::*;

    /// Runs a task that hands over each piece of work at once, and gives their outcomes.
    fn outcomes<const COUNT: usize>(
        all: [Box<dyn FnOnce() -> u8 + Send>; COUNT],
    ) -> Vec<Option<u8>> {
        let runtime = Builder::new_current_thread().build().unwrap();
        let task = runtime.spawn(async {
            let answers = all.map(|work| {
                let (answer, answered) = oneshot::channel();
                hand_over(Box::new(|| answer.send(work()).unwrap()));
                answered
            });
            let answers = futures::future::join_all(answers).await;
            answers.into_iter().map(Result::ok).collect()
        });
        Desk::run(runtime, task).unwrap().unwrap()
    }

    #[test]
    fn work_that_blocks_holds_up_none_behind_it() {
        let (send, receive) = mpsc::channel();
        let wait = move || receive.recv_timeout(Duration::from_secs(60)).unwrap();
        let release = move || send.send(7).map_or(0, |()| 1);
        assert_eq!(
            outcomes([Box::new(wait), Box::new(release)]),
            [Some(7), Some(1)]
        );
    }

    #[test]
    fn a_panic_loses_its_own_work_alone() {
        assert_eq!(
            outcomes([Box::new(|| panic!("on purpose")), Box::new(|| 2)]),
            [None, Some(2)]
        );
    }
}
