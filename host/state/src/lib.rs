//! Tollgate's durable state: the journal, the rules, plans, plugin stores and artifacts.
//!
//! [`State`] is what a database must offer. Its one way to write is [`State::commit`], which takes a
//! journal entry with the changes, so nothing stored can change without one.

mod artifact;
pub mod backup;
mod commit;
pub mod journal;
mod postgres;
mod shelf;
mod sqlite;
pub mod store;
mod tally;
#[cfg(test)]
mod tests;
mod transfer;

pub use artifact::{Artifact, NewArtifact};
pub use commit::{Change, Commit, Durability, Landed};
pub use postgres::Postgres;
pub use shelf::{Shelf, Shelved};
pub use sqlite::Sqlite;
pub use tally::Tally;
use tollgate_policy::{
    ArtifactId, CallerName, Code, Digest, Error, Owner, Plan, PlanId, Result, Rules,
};
pub use transfer::{Cell, Dump, Table};

/// Which plans to list.
#[derive(Clone, Debug)]
pub struct PlanQuery {
    /// Only this caller's.
    pub caller: Option<CallerName>,
    /// Only those that are being applied, or may yet be.
    pub open: bool,
    /// The newest so many.
    pub limit: u32,
}

/// A lock that other processes respect. It ends when it is dropped or its process dies.
pub trait Lock: Send {
    /// Ends the lock, whose name will never be needed again.
    fn retire(self: Box<Self>);
}

/// What a process knows, with no round trip, of a database on another machine.
pub struct Replica<'a> {
    /// The rules' revision, as it was last heard. See [`Commit::presuming`].
    pub rules_revision: u64,
    /// Random bytes that all replicas know, and no caller.
    pub secret: &'a [u8],
}

/// A database that many processes share. Every method may block.
pub trait State: Send + Sync {
    /// Appends the entry and makes the changes, all or nothing.
    fn commit(&self, commit: Commit<'_>) -> Result<Landed>;

    /// Says that many calls will come. Until the result is dropped, entries that change nothing may be
    /// chained in batches. Each is still written when its commit returns, and every reader finds it.
    fn serve(&self) -> Option<Box<dyn Send>> {
        None
    }

    /// A number that grows whenever the rules change. It is read once a call, so it must be cheap.
    fn rules_revision(&self) -> Result<u64>;

    /// Nothing, if the database is this machine's own.
    fn replica(&self) -> Option<Replica<'_>> {
        None
    }

    /// The rules, with their revision.
    fn rules(&self) -> Result<(u64, Rules)>;

    /// An installed component or manifest.
    fn blob(&self, digest: &Digest) -> Result<Vec<u8>>;

    /// One plan.
    fn plan(&self, id: &PlanId) -> Result<Option<Plan>>;

    /// Plans, oldest first.
    fn plans(&self, query: &PlanQuery) -> Result<Vec<Plan>>;

    /// The [encoded](tollgate_policy::content::encode) content of a step, while its plan is open.
    fn step_content(&self, plan: &PlanId, step: usize) -> Result<Option<Vec<u8>>>;

    /// An artifact that has not expired.
    fn artifact(&self, id: &ArtifactId) -> Result<Option<Artifact>>;

    /// Its bytes.
    fn artifact_bytes(&self, id: &ArtifactId) -> Result<Vec<u8>>;

    /// The artifacts that have not expired, oldest first: one caller's, or all.
    fn artifacts(&self, caller: Option<&CallerName>) -> Result<Vec<Artifact>>;

    /// A plugin's store as it is at the first read, unaffected by later commits.
    fn snapshot(&self, owner: &Owner) -> Result<Box<dyn store::Snapshot>>;

    /// The plugins that have a store, installed or not.
    fn store_owners(&self) -> Result<Vec<Owner>>;

    /// The records of a shelf whose keys start so, in order.
    fn shelved(&self, shelf: Shelf, start: &str) -> Result<Vec<Shelved>>;

    /// The record with this key.
    fn shelved_at(&self, shelf: Shelf, key: &str) -> Result<Option<Shelved>> {
        let first = self.shelved(shelf, key)?.into_iter().next();
        Ok(first.filter(|it| it.key == key))
    }

    /// The newest journal entry below `before` that holds a plugin's evidence, for one caller or any.
    fn evidence(
        &self,
        owner: &Owner,
        caller: Option<&CallerName>,
        before: u64,
    ) -> Result<Option<journal::Record>>;

    /// Journal records, oldest first.
    fn journal(&self, query: &journal::Query) -> Result<Vec<journal::Record>>;

    /// The hours in which calls ended, oldest first, by the query's `caller`, `action` and `since`.
    /// It takes no longer as the journal grows.
    fn tallies(&self, query: &journal::Query) -> Result<Vec<Tally>>;

    /// Takes the lock of this name, unless someone holds it.
    fn try_lock(&self, name: &str) -> Result<Option<Box<dyn Lock>>>;

    /// All that it holds at the first read, unaffected by later commits.
    fn dump(&self) -> Result<Box<dyn Dump>>;

    /// Takes in all of another database, or nothing. It must have no journal entry of its own.
    fn load(&self, source: &mut dyn Dump) -> Result<()>;
}

fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

fn parse<Body: serde::de::DeserializeOwned>(body: &str) -> Result<Body> {
    serde_json::from_str(body).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(
        Code::Storage,
        format!("the database holds a damaged record: {cause}"),
    )
}

fn newer(what: impl std::fmt::Display, version: usize, known: usize) -> Error {
    let message = format!(
        "{what} has format {version}, and this Tollgate reads up to {known}. Update Tollgate."
    );
    Error::new(Code::NewerVersion, message)
}

fn checked_blob(digest: &Digest, bytes: Option<Vec<u8>>) -> Result<Vec<u8>> {
    bytes
        .filter(|bytes| Digest::of(bytes) == *digest)
        .ok_or_else(|| {
            let message = format!(
                "the stored copy of {digest} is missing or damaged; install the plugin again"
            );
            Error::new(Code::Storage, message)
        })
}

fn discarded(id: &ArtifactId) -> Error {
    Error::new(
        Code::NotFound,
        format!("the artifact {id} has been discarded"),
    )
}
