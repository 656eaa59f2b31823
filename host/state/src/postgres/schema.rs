//! Making and upgrading the tables.

use tollgate_policy::{Code, Error, Result};

use super::connection::Connection;

/// Each takes the database from the version before it. A released one never changes.
const MIGRATIONS: [&str; 2] = [include_str!("1.sql"), include_str!("2.sql")];

/// A failure leaves a transaction open, so the connection must then be dropped.
pub(super) fn migrate(connection: &Connection) -> Result<()> {
    if version(connection)? == MIGRATIONS.len() {
        return Ok(());
    }
    if connection
        .one::<String>("SHOW server_encoding", &[])?
        .as_deref()
        != Some("UTF8")
    {
        let message =
            "the database's encoding must be UTF8. Make another: createdb --encoding UTF8";
        return Err(Error::new(Code::BadConfig, message));
    }
    connection
        .script("BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('tollgate migration', 0))")?;
    for migration in &MIGRATIONS[version(connection)?..] {
        connection.script(migration)?;
        connection.script("UPDATE format SET version = version + 1")?;
    }
    connection.script("COMMIT")
}

fn version(connection: &Connection) -> Result<usize> {
    let sql =
        "SELECT true FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'format'";
    if connection.one::<bool>(sql, &[])?.is_none() {
        return Ok(0);
    }
    let version = connection.one::<i32>("SELECT version FROM format", &[])?;
    match version.unwrap_or_default().unsigned_abs() as usize {
        version if version <= MIGRATIONS.len() => Ok(version),
        version => Err(crate::newer("the database", version, MIGRATIONS.len())),
    }
}
