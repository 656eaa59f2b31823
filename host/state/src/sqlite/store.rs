//! Plugin stores.

use rusqlite::{OptionalExtension, params};
use tollgate_policy::{Owner, Result};

use super::failed;
use super::pool::Pooled;
use crate::store::{Range, Snapshot, Space, Writes};

/// An open read transaction.
pub(super) struct Reading {
    connection: Pooled,
    store: Option<i64>,
}

impl Reading {
    pub(super) fn begin(connection: Pooled, owner: &Owner) -> rusqlite::Result<Reading> {
        connection.run("BEGIN", [])?;
        let store = connection
            .prepare_cached("SELECT id FROM stores WHERE owner = ?")?
            .query_row([owner.as_str()], |row| row.get(0))
            .optional()?;
        Ok(Reading { connection, store })
    }

    fn visit(
        &self,
        space: Space,
        range: Range<'_>,
        visit: &mut dyn FnMut(&str, &[u8]) -> bool,
    ) -> rusqlite::Result<()> {
        // SQLite sorts every blob after every text, so an empty blob is no bound at all.
        let sql = format!(
            "SELECT key, value FROM store_entries \
             WHERE store = ? AND space = ? AND key >= ? AND key < coalesce(?, x'') ORDER BY key {}",
            if range.reverse { "DESC" } else { "ASC" }
        );
        let mut statement = self.connection.prepare_cached(&sql)?;
        let mut rows = statement.query(params![self.store, space as u8, range.start, range.end])?;
        while let Some(row) = rows.next()? {
            if !visit(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_blob()?) {
                break;
            }
        }
        Ok(())
    }
}

impl Snapshot for Reading {
    fn get(&mut self, space: Space, key: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT value FROM store_entries WHERE store = ? AND space = ? AND key = ?";
        let mut statement = self.connection.prepare_cached(sql).map_err(failed)?;
        let value = statement.query_row(params![self.store, space as u8, key], |row| row.get(0));
        value.optional().map_err(failed)
    }

    fn scan(
        &mut self,
        space: Space,
        range: Range<'_>,
        visit: &mut dyn FnMut(&str, &[u8]) -> bool,
    ) -> Result<()> {
        self.visit(space, range, visit).map_err(failed)
    }
}

/// Makes the writes, and returns the store's size before and after.
pub(super) fn write(
    connection: &Pooled,
    owner: &Owner,
    writes: &Writes,
) -> rusqlite::Result<(i64, i64)> {
    connection.run(
        "INSERT OR IGNORE INTO stores (owner, bytes) VALUES (?, 0)",
        [owner.as_str()],
    )?;
    let (store, before): (i64, i64) = connection
        .prepare_cached("SELECT id, bytes FROM stores WHERE owner = ?")?
        .query_row([owner.as_str()], |row| row.try_into())?;
    let mut find = connection.prepare_cached(
        "SELECT rowid, length(value) FROM store_entries WHERE store = ? AND space = 0 AND key = ?",
    )?;
    let mut delete = connection.prepare_cached("DELETE FROM store_entries WHERE rowid = ?")?;
    let mut insert = connection.prepare_cached("INSERT INTO store_entries VALUES (?, ?, ?, ?)")?;

    let mut after = before;
    for key in writes.to(Space::Working).keys() {
        let old: Option<(i64, i64)> = find
            .query_row(params![store, key], |row| row.try_into())
            .optional()?;
        if let Some((row, length)) = old {
            delete.execute([row])?;
            after -= key.len() as i64 + length;
        }
    }
    // No statement deletes or updates in the sealed space, and a repeated key fails the commit.
    for space in [Space::Working, Space::Sealed] {
        for (key, value) in writes.to(space) {
            if let Some(value) = value {
                insert.execute(params![store, space as u8, key, value])?;
                after += (key.len() + value.len()) as i64;
            }
        }
    }
    connection.run("UPDATE stores SET bytes = ? WHERE id = ?", [after, store])?;
    Ok((before, after))
}

pub(super) fn delete(connection: &Pooled, owner: &Owner) -> rusqlite::Result<()> {
    let entries = "DELETE FROM store_entries WHERE store = (SELECT id FROM stores WHERE owner = ?)";
    connection.run(entries, [owner.as_str()])?;
    connection
        .run("DELETE FROM stores WHERE owner = ?", [owner.as_str()])
        .map(drop)
}
