//! The end of the journal, within a write transaction.

use rusqlite::{CachedStatement, OptionalExtension, params};

use super::pool::Pooled;
use super::tallies;
use crate::journal::{self, Index};

pub(super) struct Chain<'a> {
    connection: &'a Pooled,
    insert: CachedStatement<'a>,
    /// The last entry before this transaction's.
    found: i64,
    last: i64,
    hash: String,
}

impl<'a> Chain<'a> {
    pub(super) fn at_end(connection: &'a Pooled) -> rusqlite::Result<Chain<'a>> {
        let (last, hash) = connection
            .prepare_cached("SELECT sequence, hash FROM journal ORDER BY sequence DESC LIMIT 1")?
            .query_row([], |row| row.try_into())
            .optional()?
            .unwrap_or_default();
        Ok(Chain {
            connection,
            insert: connection
                .prepare_cached("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?)")?,
            found: last,
            last,
            hash,
        })
    }

    /// Gives the entry's sequence number.
    pub(super) fn append(&mut self, index: &Index, body: &str) -> rusqlite::Result<i64> {
        self.last += 1;
        self.hash = journal::chain(&self.hash, self.last.unsigned_abs(), body).into();
        let Index {
            time,
            caller,
            action,
            plan,
        } = index;
        let row = params![self.last, time, caller, action, plan, self.hash, body];
        self.insert.execute(row).map(|_| self.last)
    }

    /// Ends the transaction.
    pub(super) fn commit(self) -> rusqlite::Result<()> {
        let ends_a_batch = self.found / tallies::BATCH != self.last / tallies::BATCH;
        if ends_a_batch {
            tallies::catch_up(self.connection)?;
        }
        self.connection.run("COMMIT", [])?;
        if ends_a_batch {
            // The journal's full pages would otherwise fill the cache, and are never read again.
            let _ = self.connection.run("PRAGMA shrink_memory", []);
        }
        Ok(())
    }
}
