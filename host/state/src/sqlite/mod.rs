//! [`State`] in one SQLite file in WAL mode, with lock files beside it.

mod chain;
mod locks;
mod pool;
mod quiet;
mod reads;
mod revision;
mod spool;
mod store;
mod tallies;
mod transfer;
mod writer;
mod writes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{ErrorCode, OptionalExtension, Params, ffi, params};
use serde::de::DeserializeOwned;
use tollgate_policy::{
    ArtifactId, CallerName, Code, Digest, Error, Owner, Plan, PlanId, Result, Rules,
};

use self::pool::Pool;
use self::revision::Revision;
use self::spool::Spools;
use self::writer::Writer;
use crate::store::Snapshot;
use crate::{Artifact, Commit, Landed, Lock, PlanQuery, Shelf, Shelved, State, Tally, journal};
use crate::{Dump, now, parse};

pub(crate) const FILE: &str = "tollgate.db";

/// The state of one home.
pub struct Sqlite {
    pool: Arc<Pool>,
    writer: Arc<Writer>,
    revision: Revision,
    locks: PathBuf,
}

impl Sqlite {
    /// Opens `tollgate.db` in an existing folder, creating or upgrading it. One from a newer
    /// Tollgate is refused, untouched.
    pub fn open(home: &Path) -> Result<Sqlite> {
        let locks = home.join("locks");
        let pool = Pool::open(home.join(FILE), &locks)?;
        Ok(Sqlite {
            writer: Writer::new(pool.clone(), Spools::of(home, &locks)),
            revision: Revision::default(),
            pool,
            locks,
        })
    }

    fn one<Value: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Option<Value>> {
        let connection = self.pool.take()?;
        let mut statement = connection.prepare_cached(sql).map_err(failed)?;
        statement
            .query_row(parameters, |row| row.get(0))
            .optional()
            .map_err(failed)
    }

    fn bodies<Body: DeserializeOwned>(
        &self,
        sql: &str,
        parameters: impl Params,
    ) -> Result<Vec<Body>> {
        let connection = self.pool.take()?;
        let mut statement = connection.prepare_cached(sql).map_err(failed)?;
        let rows = statement.query_map(parameters, |row| row.get::<_, String>(0));
        rows.map_err(failed)?
            .map(|body| parse(&body.map_err(failed)?))
            .collect()
    }
}

impl State for Sqlite {
    fn commit(&self, commit: Commit<'_>) -> Result<Landed> {
        self.writer.commit(commit)
    }

    fn serve(&self) -> Option<Box<dyn Send>> {
        let chainer = self.writer.start_spooling()?;
        Some(Box::new(chainer))
    }

    fn rules_revision(&self) -> Result<u64> {
        self.revision.get(&self.pool)
    }

    fn rules(&self) -> Result<(u64, Rules)> {
        reads::rules(&*self.pool.take()?)
    }

    fn blob(&self, digest: &Digest) -> Result<Vec<u8>> {
        let bytes = self.one::<Vec<u8>>(
            "SELECT bytes FROM blobs WHERE digest = ?",
            [digest.as_str()],
        )?;
        crate::checked_blob(digest, bytes)
    }

    fn plan(&self, id: &PlanId) -> Result<Option<Plan>> {
        Ok(self
            .bodies("SELECT body FROM plans WHERE id = ?", [id.as_str()])?
            .pop())
    }

    fn plans(&self, query: &PlanQuery) -> Result<Vec<Plan>> {
        let open = "(status = 'applying' OR status IN ('pending', 'approved') AND expires_at > ?3)";
        let sql = format!(
            "SELECT body FROM plans WHERE (?1 IS NULL OR caller = ?1) AND {} ORDER BY rowid DESC LIMIT ?2",
            if query.open { open } else { "?3" }
        );
        let caller = query.caller.as_ref().map(CallerName::as_str);
        let mut plans = self.bodies(&sql, params![caller, query.limit, now()])?;
        plans.reverse();
        Ok(plans)
    }

    fn step_content(&self, plan: &PlanId, step: usize) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM step_contents WHERE plan = ? AND step = ?";
        self.one(sql, params![plan.as_str(), step as i64])
    }

    fn artifact(&self, id: &ArtifactId) -> Result<Option<Artifact>> {
        let sql = "SELECT body FROM artifacts WHERE id = ? AND expires_at > ?";
        Ok(self.bodies(sql, params![id.as_str(), now()])?.pop())
    }

    fn artifact_bytes(&self, id: &ArtifactId) -> Result<Vec<u8>> {
        let bytes = self.one("SELECT bytes FROM artifacts WHERE id = ?", [id.as_str()])?;
        bytes.ok_or_else(|| crate::discarded(id))
    }

    fn artifacts(&self, caller: Option<&CallerName>) -> Result<Vec<Artifact>> {
        let sql = "SELECT body FROM artifacts WHERE (?1 IS NULL OR caller = ?1) AND expires_at > ?2 ORDER BY rowid";
        self.bodies(sql, params![caller.map(CallerName::as_str), now()])
    }

    fn snapshot(&self, owner: &Owner) -> Result<Box<dyn Snapshot>> {
        Ok(Box::new(
            store::Reading::begin(self.pool.take()?, owner).map_err(failed)?,
        ))
    }

    fn store_owners(&self) -> Result<Vec<Owner>> {
        self.bodies("SELECT json_quote(owner) FROM stores", [])
    }

    fn shelved(&self, shelf: Shelf, start: &str) -> Result<Vec<Shelved>> {
        reads::shelved(&*self.pool.take()?, shelf, start).map_err(failed)
    }

    fn evidence(
        &self,
        owner: &Owner,
        caller: Option<&CallerName>,
        before: u64,
    ) -> Result<Option<journal::Record>> {
        let sql = "SELECT sequence FROM evidence WHERE owner = ?1 AND sequence < ?2 AND (?3 IS NULL OR caller = ?3) ORDER BY sequence DESC LIMIT 1";
        let before = i64::try_from(before).unwrap_or(i64::MAX);
        let Some(sequence) = self.one::<i64>(
            sql,
            params![owner.as_str(), before, caller.map(CallerName::as_str)],
        )?
        else {
            return Ok(None);
        };
        Ok(self
            .journal(&journal::Query::at(sequence.unsigned_abs()))?
            .pop())
    }

    fn journal(&self, query: &journal::Query) -> Result<Vec<journal::Record>> {
        reads::journal(&*self.writer.caught_up()?, query).map_err(failed)
    }

    fn tallies(&self, query: &journal::Query) -> Result<Vec<Tally>> {
        tallies::read(&*self.writer.caught_up()?, query).map_err(failed)
    }

    fn try_lock(&self, name: &str) -> Result<Option<Box<dyn Lock>>> {
        let lock = locks::LockFile::open(&self.locks, name)?;
        Ok(lock.try_take()?.then(|| Box::new(lock) as Box<dyn Lock>))
    }

    fn dump(&self) -> Result<Box<dyn Dump>> {
        transfer::dump(self.writer.caught_up()?)
    }

    fn load(&self, source: &mut dyn Dump) -> Result<()> {
        let _turn = self.writer.turn()?;
        transfer::load(self.pool.take()?, source)
    }
}

fn failed(cause: rusqlite::Error) -> Error {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => {
            Error::new(Code::Busy, "another process keeps the database locked")
        }
        _ if cause.sqlite_error().map(|it| it.extended_code.get())
            == Some(ffi::SQLITE_IOERR_SHMSIZE) =>
        {
            let message = "the database failed: its index can't grow, as when the disk is full";
            Error::new(Code::Storage, message)
        }
        _ => Error::new(Code::Storage, format!("the database failed: {cause}")),
    }
}
