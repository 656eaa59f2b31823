//! The work that no caller need wait for: freeing used instances, and making those of the next calls.
//! A thread of its own does it, a few at a time, since waking that thread costs a caller too.

use std::mem::take;
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, Thread};

use parking_lot::Mutex;
use wasmtime::Store;
use wasmtime::component::Instance;

use crate::Program;
use crate::seat::Seat;

/// The most fresh instances, and the most used ones.
const DEPTH: usize = 8;
/// An instance that has grown past this is freed at once, since it may wait long for others.
const MOST_KEPT_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Standby {
    stock: Arc<Mutex<Stock>>,
    /// Started when a plugin is first called twice running, so a single command has none.
    keeper: OnceLock<Option<Thread>>,
}

#[derive(Default)]
struct Stock {
    /// The next call is most likely for the plugin that had the last.
    kind: Option<Kind>,
    /// How many calls in a row have been of that kind.
    streak: usize,
    fresh: Vec<(Store<Seat>, Instance)>,
    used: Vec<Store<Seat>>,
}

/// What an instance must have been made for, to serve a call.
#[derive(Clone)]
struct Kind {
    program: Weak<Program>,
    memory_mib: NonZeroU32,
}

impl Stock {
    fn is_for(&self, program: *const Program, memory_mib: NonZeroU32) -> bool {
        let kind = self.kind.as_ref();
        kind.is_some_and(|it| it.program.as_ptr() == program && it.memory_mib == memory_mib)
    }

    /// It grows with the streak, so that calls which take turns waste little.
    fn wanted(&self) -> usize {
        (self.streak / 2).min(DEPTH)
    }
}

impl Standby {
    /// The room that it takes in the pool, in instances: its stock, and one each that is being made and freed.
    pub(crate) const ROOM: u32 = 2 * DEPTH as u32 + 2;

    /// An instance of this program that no call has touched, if there is one under this limit.
    pub(crate) fn take(
        &self,
        program: &Arc<Program>,
        memory_mib: NonZeroU32,
    ) -> Option<(Store<Seat>, Instance)> {
        let mut stock = self.stock.lock();
        if stock.is_for(Arc::as_ptr(program), memory_mib) {
            stock.streak = stock.streak.saturating_add(1);
            return stock.fresh.pop();
        }
        let program = Arc::downgrade(program);
        (stock.kind, stock.streak) = (
            Some(Kind {
                program,
                memory_mib,
            }),
            1,
        );
        // Freed under the lock, so that the pool's room is never overdrawn.
        drop(take(&mut stock.fresh));
        None
    }

    /// Takes an instance whose call has ended. It never runs again.
    pub(crate) fn retire(&self, store: Store<Seat>) {
        let mut stock = self.stock.lock();
        let wanted = stock.wanted();
        let mut store = Some(store);
        let is_kept = stock.used.len() < wanted;
        let is_small = |it: &mut Store<Seat>| it.data().limiter.held <= MOST_KEPT_BYTES;
        stock
            .used
            .extend(store.take_if(|it| is_kept && is_small(it)));
        let is_due = wanted > 0 && stock.fresh.len() <= wanted / 2;
        drop(stock);
        if is_due {
            self.wake();
        }
    }

    fn wake(&self) {
        let start = || {
            let (stock, keeper) = (Arc::downgrade(&self.stock), thread::Builder::new());
            let keeper = keeper
                .name("standby".to_owned())
                .spawn(move || keep(&stock));
            keeper.ok().map(|it| it.thread().clone())
        };
        self.keeper
            .get_or_init(start)
            .iter()
            .for_each(Thread::unpark);
    }
}

impl Drop for Standby {
    fn drop(&mut self) {
        drop(take(&mut self.stock));
        self.keeper
            .get()
            .into_iter()
            .flatten()
            .for_each(Thread::unpark);
    }
}

fn keep(stock: &Weak<Mutex<Stock>>) {
    while let Some(stock) = stock.upgrade() {
        // In turns, so that each new instance gets the slot that has just been wiped.
        while free_one(&stock) | make_one(&stock).is_some() {}
        drop(stock);
        thread::park();
    }
}

fn free_one(stock: &Mutex<Stock>) -> bool {
    let used = stock.lock().used.pop();
    used.is_some()
}

fn make_one(stock: &Mutex<Stock>) -> Option<()> {
    let Kind {
        program,
        memory_mib,
    } = {
        let stock = stock.lock();
        stock
            .kind
            .clone()
            .filter(|_| stock.fresh.len() < stock.wanted())?
    };
    let made = program.upgrade()?.start_early(memory_mib)?;
    let mut stock = stock.lock();
    (stock.is_for(program.as_ptr(), memory_mib)).then(|| stock.fresh.push(made))
}
