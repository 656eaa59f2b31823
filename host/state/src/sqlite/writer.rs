//! This process's ways into the journal: a transaction, or for a server's light entries its spool.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tollgate_policy::Result;

use super::pool::{Pool, Pooled};
use super::spool::{Spool, Spools};
use super::writes;
use crate::{Commit, Durability, Landed};

/// How long entries gather before they are chained.
const GATHERING: Duration = Duration::from_millis(10);
/// A spool is replaced at this size. With so much unchained, callers wait for the chaining.
const MOST_BYTES: usize = 4 << 20;

pub(super) struct Writer {
    pool: Arc<Pool>,
    spools: Spools,
    /// Threads queue here, since SQLite's own wait for its write lock is a poll.
    turn: Mutex<()>,
    spooling: Mutex<Spooling>,
    changed: Condvar,
}

#[derive(Default)]
struct Spooling {
    is_on: bool,
    spool: Option<Spool>,
    /// The bytes since the last chaining began.
    waiting: usize,
    /// The last chaining failed, so each call must try for itself, and be refused if it can't.
    is_stuck: bool,
}

/// The thread that chains a server's entries. Dropping this chains the last of them.
pub(super) struct Chainer {
    writer: Arc<Writer>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub(super) fn new(pool: Arc<Pool>, spools: Spools) -> Arc<Writer> {
        Arc::new(Writer {
            pool,
            spools,
            turn: Mutex::default(),
            spooling: Mutex::default(),
            changed: Condvar::new(),
        })
    }

    pub(super) fn commit(&self, commit: Commit<'_>) -> Result<Landed> {
        if self.spool(&commit).is_some() {
            return Ok(Landed::Yes);
        }
        let _turn = self.turn()?;
        writes::commit(&mut self.pool.take()?, commit)
    }

    /// The right to write, after all that any process has acknowledged.
    pub(super) fn turn(&self) -> Result<MutexGuard<'_, ()>> {
        let turn = self.turn.lock();
        self.spooling.lock().waiting = 0;
        let chained = self.pool.take().and_then(|mut connection| {
            match self.spools.need_chaining(&connection)? {
                true => self.spools.chain(&mut connection),
                false => Ok(()),
            }
        });
        self.spooling.lock().is_stuck = chained.is_err();
        chained.map(|()| turn)
    }

    /// A connection that finds in the journal all that any process has acknowledged.
    pub(super) fn caught_up(&self) -> Result<Pooled> {
        if self.spools.need_chaining(&self.pool.take()?)? {
            drop(self.turn()?);
        }
        self.pool.take()
    }

    /// Nothing, if the commit needs a transaction.
    fn spool(&self, commit: &Commit<'_>) -> Option<()> {
        let is_light = commit.changes.is_empty()
            && commit.durability == Durability::Process
            && commit.presuming.is_none()
            && commit.entry.usage.evidence.is_none();
        let mut spooling = is_light.then(|| self.spooling.lock())?;
        if !spooling.is_on || spooling.is_stuck || spooling.waiting >= MOST_BYTES {
            return None;
        }
        let mut lines = Vec::with_capacity(2048);
        for entry in commit.earlier.into_iter().chain([commit.entry]) {
            serde_json::to_writer(&mut lines, entry).ok()?;
            lines.push(b'\t');
        }
        *lines.last_mut()? = b'\n';
        let spool = spooling.spool.take().filter(|it| it.bytes < MOST_BYTES);
        let mut spool = spool.or_else(|| self.spools.create().ok())?;
        spool.append(&lines).ok()?;
        spooling.spool = Some(spool);
        if spooling.waiting == 0 {
            self.changed.notify_one();
        }
        spooling.waiting += lines.len();
        Some(())
    }

    pub(super) fn start_spooling(self: &Arc<Writer>) -> Option<Chainer> {
        let (writer, thread) = (self.clone(), thread::Builder::new());
        let mut spooling = self.spooling.lock();
        let thread = thread.name("chainer".to_owned());
        let thread = thread.spawn(move || writer.keep_chaining()).ok()?;
        spooling.is_on = true;
        Some(Chainer {
            writer: self.clone(),
            thread: Some(thread),
        })
    }

    fn keep_chaining(&self) {
        let mut spooling = self.spooling.lock();
        while spooling.is_on {
            (self.changed).wait_while(&mut spooling, |it| it.is_on && it.waiting == 0);
            (self.changed).wait_while_for(&mut spooling, |it| it.is_on, GATHERING);
            // The next call meets the same failure, and reports it.
            MutexGuard::unlocked(&mut spooling, || drop(self.turn()));
        }
    }
}

impl Drop for Chainer {
    fn drop(&mut self) {
        *self.writer.spooling.lock() = Spooling::default();
        self.writer.changed.notify_one();
        drop(self.thread.take().map(JoinHandle::join));
        // What can't be chained now is chained by the next process.
        drop(self.writer.turn());
    }
}
