//! Connections, and the schema that they find.

use std::io::Write;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::Connection;
use tollgate_policy::{Code, Error, Result};

use super::failed;
use super::locks::LockFile;
use crate::Durability;

/// Each takes the database from the version before it. A released one never changes.
const MIGRATIONS: [&str; 3] = [
    include_str!("1.sql"),
    include_str!("2.sql"),
    include_str!("3.sql"),
];
const MOST_IDLE: usize = 8;

pub(super) struct Pool {
    path: PathBuf,
    /// The last one returned is the first one taken, so that its page cache is warm.
    idle: Mutex<Vec<(Connection, Durability)>>,
}

/// A connection that goes back to the pool when it is dropped.
pub(super) struct Pooled {
    connection: Option<Connection>,
    durability: Durability,
    pool: Arc<Pool>,
}

impl Pool {
    pub(super) fn open(path: PathBuf, locks: &Path) -> Result<Arc<Pool>> {
        let pool = Arc::new(Pool {
            path,
            idle: Mutex::default(),
        });
        let connection = pool.take()?;
        let is_old = pool.version(&connection)? < MIGRATIONS.len();
        // One that was copied by SQL has the tables and not the mode.
        let mode =
            connection.pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0));
        if is_old || mode.map_err(failed)? != "wal" {
            // Two processes that turn WAL on at once fail without waiting.
            let lock = LockFile::open(locks, "migration")?;
            lock.take()?;
            connection
                .pragma_update(None, "journal_mode", "WAL")
                .map_err(failed)?;
            for (done, migration) in MIGRATIONS
                .iter()
                .enumerate()
                .skip(pool.version(&connection)?)
            {
                let sql = format!(
                    "BEGIN IMMEDIATE; {migration}; PRAGMA user_version = {}; COMMIT",
                    done + 1
                );
                connection.execute_batch(&sql).map_err(failed)?;
            }
        }
        Ok(pool)
    }

    pub(super) fn take(self: &Arc<Pool>) -> Result<Pooled> {
        let idle = self.idle.lock().pop();
        let (connection, durability) = match idle {
            Some(idle) => idle,
            None => (
                self.connect().map_err(|cause| self.unreadable(cause))?,
                Durability::Process,
            ),
        };
        Ok(Pooled {
            connection: Some(connection),
            durability,
            pool: self.clone(),
        })
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(Duration::from_secs(60))?;
        connection.set_prepared_statement_cache_capacity(64);
        connection
            .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 67108864")?;
        Ok(connection)
    }

    fn version(&self, connection: &Connection) -> Result<usize> {
        let version =
            connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
        match version.map_err(|cause| self.unreadable(cause))? as usize {
            version if version <= MIGRATIONS.len() => Ok(version),
            version => Err(crate::newer(self.path.display(), version, MIGRATIONS.len())),
        }
    }

    fn unreadable(&self, cause: rusqlite::Error) -> Error {
        let mut error = failed(cause);
        // SQLite keeps the system's reason to itself, and a write beside its file finds that out.
        let folder = self.path.parent().filter(|_| error.code == Code::Storage);
        let try_writing = |folder| tempfile::tempfile_in(folder)?.write_all(&[0; 1 << 16]);
        if let Some(Err(reason)) = folder.map(try_writing) {
            error.message = format!("its folder can't be written: {reason}");
        }
        error.message = format!("cannot open {}: {}", self.path.display(), error.message);
        error
    }
}

impl Pooled {
    pub(super) fn set_durability(&mut self, durability: Durability) -> rusqlite::Result<()> {
        if self.durability != durability {
            self.execute_batch(match durability {
                Durability::Process => "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF",
                Durability::Disk => "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON",
            })?;
            self.durability = durability;
        }
        Ok(())
    }

    /// Runs a statement that is parsed once for each connection.
    pub(super) fn run(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
    ) -> rusqlite::Result<usize> {
        self.prepare_cached(sql)?.execute(parameters)
    }
}

impl Deref for Pooled {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection
            .as_ref()
            .expect("a connection stays until it is dropped")
    }
}

impl Drop for Pooled {
    /// Ends an open transaction, so that an early return undoes all that it wrote.
    fn drop(&mut self) {
        let is_clean = self.is_autocommit() || self.run("ROLLBACK", []).is_ok();
        let mut idle = self.pool.idle.lock();
        if is_clean && idle.len() < MOST_IDLE {
            idle.extend(
                self.connection
                    .take()
                    .map(|connection| (connection, self.durability)),
            );
        }
    }
}
