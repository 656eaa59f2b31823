//! [`State`] in PostgreSQL, for replicas on many machines.
//!
//! An entry is committed to an inbox with its changes, and waits for no other. It is linked into the
//! one chain a moment later, or by whoever reads the journal first.

mod address;
mod chainer;
mod connection;
mod journal;
mod keeper;
mod parameters;
mod pool;
mod schema;
mod store;
mod tls;
mod transfer;
mod writes;

use std::sync::Arc;

use r2d2::PooledConnection;
use serde::de::DeserializeOwned;
use tokio_postgres::types::FromSqlOwned;
use tollgate_policy::{
    ArtifactId, CallerName, Code, Digest, Error, Owner, Plan, PlanId, Result, Rules,
};

use self::address::Address;
use self::chainer::Chainer;
use self::connection::{Parameters, column, name};
use self::keeper::Keeper;
use self::pool::{Connector, Pool};
use crate::journal::{Query, Record};
use crate::store::Snapshot;
use crate::transfer::Dump;
use crate::{Artifact, Commit, Landed, Lock, PlanQuery, Replica, Shelf, Shelved, State, Tally};
use crate::{damaged, now, parse};

/// The state that a team's replicas share.
pub struct Postgres {
    pool: Pool,
    /// A call keeps its snapshot while it journals, so with one pool calls could wait on each other
    /// for ever.
    snapshots: Pool,
    chainer: Chainer,
    keeper: Arc<Keeper>,
    secret: Vec<u8>,
}

impl Postgres {
    /// Opens the database at a libpq URL, creating or upgrading its tables, with at most so many
    /// connections (and at least three). One from a newer Tollgate is refused, untouched.
    pub fn open(url: &str, connections: u32) -> Result<Postgres> {
        let address = Address::parse(url)?;
        let keeper = Keeper::new(address.clone());
        let connection = keeper.connection()?;
        schema::migrate(&connection)?;
        let row = connection
            .rows("SELECT secret, revision FROM format, rules", &[])?
            .pop();
        let row = row.ok_or_else(|| damaged("there are no rules"))?;
        keeper.note(column(&row, 1)?);
        let pool = Pool::new(&address, connections / 3);
        Ok(Postgres {
            snapshots: Pool::new(&address, (connections - connections / 3).saturating_sub(1)),
            chainer: Chainer::start(pool.clone(), keeper.clone()),
            secret: column(&row, 0)?,
            pool,
            keeper,
        })
    }

    fn one<Value: FromSqlOwned>(&self, sql: &str, values: Parameters<'_>) -> Result<Option<Value>> {
        self.pool.take()?.one(sql, values)
    }

    fn bodies<Body: DeserializeOwned>(
        &self,
        sql: &str,
        values: Parameters<'_>,
    ) -> Result<Vec<Body>> {
        let rows = self.pool.take()?.rows(sql, values)?;
        rows.iter()
            .map(|row| parse(&column::<String>(row, 0)?))
            .collect()
    }

    /// A connection that finds every committed entry in the chain.
    fn chained(&self) -> Result<PooledConnection<Connector>> {
        let connection = self.pool.take()?;
        connection.run("SELECT chain(true)", &[])?;
        Ok(connection)
    }
}

impl State for Postgres {
    fn commit(&self, commit: Commit<'_>) -> Result<Landed> {
        self.write(commit).inspect(|_| self.chainer.owe())
    }

    fn rules_revision(&self) -> Result<u64> {
        let revision = self.one("SELECT revision FROM rules", &[])?;
        Ok(self.keeper.note(revision.unwrap_or_default()))
    }

    fn replica(&self) -> Option<Replica<'_>> {
        Some(Replica {
            rules_revision: self.keeper.revision(),
            secret: &self.secret,
        })
    }

    fn rules(&self) -> Result<(u64, Rules)> {
        let row = self
            .pool
            .take()?
            .rows("SELECT revision, body FROM rules", &[])?
            .pop();
        let row = row.ok_or_else(|| damaged("there are no rules"))?;
        let rules = parse(&column::<String>(&row, 1)?)?;
        Ok((self.keeper.note(column(&row, 0)?), rules))
    }

    fn blob(&self, digest: &Digest) -> Result<Vec<u8>> {
        let sql = "SELECT bytes FROM blobs WHERE digest = $1";
        crate::checked_blob(digest, self.one(sql, &[&digest.as_str()])?)
    }

    fn plan(&self, id: &PlanId) -> Result<Option<Plan>> {
        Ok(self
            .bodies("SELECT body FROM plans WHERE id = $1", &[&id.as_str()])?
            .pop())
    }

    fn plans(&self, query: &PlanQuery) -> Result<Vec<Plan>> {
        let open = "(status = 'applying' OR status IN ('pending', 'approved') AND expires_at > $3)";
        let sql = format!(
            "SELECT body FROM plans WHERE caller = coalesce($1, caller) AND {} ORDER BY rowid DESC LIMIT $2",
            if query.open { open } else { "$3::bigint > 0" }
        );
        let caller = query.caller.as_ref().map(CallerName::as_str);
        let mut plans = self.bodies(&sql, &[&caller, &i64::from(query.limit), &now()])?;
        plans.reverse();
        Ok(plans)
    }

    fn step_content(&self, plan: &PlanId, step: usize) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM step_contents WHERE plan = $1 AND step = $2";
        self.one(sql, &[&plan.as_str(), &(step as i64)])
    }

    fn artifact(&self, id: &ArtifactId) -> Result<Option<Artifact>> {
        let sql = "SELECT body FROM artifacts WHERE id = $1 AND expires_at > $2";
        Ok(self.bodies(sql, &[&id.as_str(), &now()])?.pop())
    }

    fn artifact_bytes(&self, id: &ArtifactId) -> Result<Vec<u8>> {
        let bytes = self.one("SELECT bytes FROM artifacts WHERE id = $1", &[&id.as_str()])?;
        bytes.ok_or_else(|| crate::discarded(id))
    }

    fn artifacts(&self, caller: Option<&CallerName>) -> Result<Vec<Artifact>> {
        let sql = "SELECT body FROM artifacts WHERE caller = coalesce($1, caller) AND expires_at > $2 ORDER BY rowid";
        self.bodies(sql, &[&caller.map(CallerName::as_str), &now()])
    }

    fn snapshot(&self, owner: &Owner) -> Result<Box<dyn Snapshot>> {
        let transaction = self.snapshots.read()?;
        Ok(Box::new(store::Reading::begin(transaction, owner)))
    }

    fn store_owners(&self) -> Result<Vec<Owner>> {
        self.bodies("SELECT to_json(owner)::text FROM stores ORDER BY id", &[])
    }

    fn shelved(&self, shelf: Shelf, start: &str) -> Result<Vec<Shelved>> {
        let sql = r"SELECT key, revision, bytes FROM shelves WHERE shelf = $1 AND key >= $2 AND key < $2 || '\xff'::bytea ORDER BY key";
        let rows = self
            .pool
            .take()?
            .rows(sql, &[&shelf.as_str(), &start.as_bytes()])?;
        let shelved = rows.iter().map(|row| {
            Ok(Shelved {
                key: name(row, 0)?,
                revision: i64::unsigned_abs(column(row, 1)?),
                bytes: column(row, 2)?,
            })
        });
        shelved.collect()
    }

    fn evidence(
        &self,
        owner: &Owner,
        caller: Option<&CallerName>,
        before: u64,
    ) -> Result<Option<Record>> {
        let sql = "SELECT sequence FROM evidence WHERE owner = $1 AND sequence < $2 AND caller = coalesce($3, caller) ORDER BY sequence DESC LIMIT 1";
        let (connection, caller) = (self.chained()?, caller.map(CallerName::as_str));
        let before = i64::try_from(before).unwrap_or(i64::MAX);
        match connection.one::<i64>(sql, &[&owner.as_str(), &before, &caller])? {
            Some(found) => {
                Ok(journal::records(&connection, &Query::at(found.unsigned_abs()))?.pop())
            }
            None => Ok(None),
        }
    }

    fn journal(&self, query: &Query) -> Result<Vec<Record>> {
        journal::records(&*self.chained()?, query)
    }

    fn tallies(&self, query: &Query) -> Result<Vec<Tally>> {
        journal::tallies(&*self.chained()?, query)
    }

    fn try_lock(&self, name: &str) -> Result<Option<Box<dyn Lock>>> {
        self.keeper.try_lock(name)
    }

    fn dump(&self) -> Result<Box<dyn Dump>> {
        drop(self.chained()?);
        Ok(Box::new(self.snapshots.read()?))
    }

    fn load(&self, source: &mut dyn Dump) -> Result<()> {
        transfer::load(self.pool.write()?, source)
    }
}

fn away(why: impl std::fmt::Display) -> Error {
    Error::new(Code::DatabaseAway, format!("the database is away: {why}"))
}

fn failed(cause: tokio_postgres::Error) -> Error {
    let Some(refusal) = cause.as_db_error() else {
        let words = causes(&cause);
        return match () {
            () if tls::refused_certificate(&cause) => address::unfit(format_args!(
                "{words}. The server's certificate must lead to one of the roots, be of version 3, \
                 be no CA's own, and for verify-full have the host as a subjectAltName"
            )),
            // The client's own error has no kind to match.
            () if words.starts_with("invalid configuration") => address::unfit(words),
            () => away(words),
        };
    };
    let (state, words) = (refusal.code().code(), refusal.message());
    match state.split_at_checked(2).unwrap_or_default() {
        // The link, a shutdown or start, too many connections, and a standby after a failover.
        ("08" | "57", _) | ("53", "300") | ("25", "006") => away(words),
        ("40", _) => Error::new(Code::Busy, format!("the database says: {words}")),
        // The login, the database's or schema's name, and the user's rights.
        ("28" | "3D" | "3F", _) | ("42", "501") => Error::new(
            Code::BadConfig,
            format!("database_url: the server says: {words}"),
        ),
        _ => Error::new(Code::Storage, format!("the database failed: {words}")),
    }
}

fn causes(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |cause| cause.source());
    Vec::from_iter(chain.map(ToString::to_string)).join(": ")
}
