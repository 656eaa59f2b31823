//! Each test in `on_both!` runs once on SQLite and once on a real PostgreSQL.

mod changes;
mod copies;
mod journal;
#[path = "../../../../tests/harness/peers.rs"]
mod peers;
#[path = "../../../../tests/harness/postgres.rs"]
#[allow(dead_code, reason = "the black-box tests use the rest")]
mod postgres;
mod server;
mod spools;

use std::num::NonZeroU32;
use std::ops::Deref;

use tempfile::TempDir;
use tollgate_policy::{Caller, CallerName, Front, Owner, Result, Signer};

use self::postgres::Postgres as Server;
use crate::journal::{Entry, Kind};
use crate::store::Writes;
use crate::{Change, Commit, Durability, Landed, Postgres, Sqlite, State};

macro_rules! on_both {
    ($(fn $name:ident($database:ident) $body:block)+) => {$(
        mod $name {
            use super::*;

            fn check($database: &Database) $body

            #[test]
            fn on_sqlite() {
                check(&Database::new(None));
            }

            #[test]
            fn on_postgres() {
                if let Some(database) = Database::postgres() {
                    check(&database);
                }
            }
        }
    )+};
}
use on_both;

struct Database {
    state: Box<dyn State>,
    server: Option<Server>,
    folder: TempDir,
}

impl Database {
    fn new(server: Option<Server>) -> Database {
        let folder = TempDir::new().unwrap();
        Database {
            state: open(server.as_ref(), &folder).unwrap(),
            server,
            folder,
        }
    }

    fn postgres() -> Option<Database> {
        Some(Database::new(Some(Server::start()?)))
    }

    /// The same database, as another process has it.
    fn again(&self) -> Result<Box<dyn State>> {
        open(self.server.as_ref(), &self.folder)
    }

    /// Changes it behind Tollgate's back.
    fn tamper(&self, sql: &str) {
        match &self.server {
            Some(server) => drop(Server::ask(&server.url(), sql)),
            None => {
                let connection = rusqlite::Connection::open(self.folder.path().join("tollgate.db"));
                connection.unwrap().execute_batch(sql).unwrap();
            }
        }
    }
}

fn open(server: Option<&Server>, folder: &TempDir) -> Result<Box<dyn State>> {
    Ok(match server {
        Some(server) => Box::new(Postgres::open(&server.url(), 9)?),
        None => Box::new(Sqlite::open(folder.path())?),
    })
}

impl Deref for Database {
    type Target = dyn State;

    fn deref(&self) -> &Self::Target {
        &*self.state
    }
}

fn entry(kind: Kind, action: &str) -> Entry {
    let caller = Caller {
        name: CallerName::operator(),
        front: Front::Library,
        user: None,
        machine: "test".to_owned(),
        client: None,
        token: None,
        person: None,
    };
    Entry::new(kind, caller, action)
}

fn owner() -> Owner {
    Owner::new(&"notes".parse().unwrap(), &Signer::Unsigned)
}

impl dyn State {
    fn record(&self, entry: &Entry, changes: Vec<Change<'_>>) -> Result<Landed> {
        self.commit(Commit {
            earlier: None,
            entry,
            changes,
            durability: Durability::Process,
            presuming: None,
        })
    }

    fn command(&self, action: &str, changes: Vec<Change<'_>>) -> Result<Landed> {
        self.record(&entry(Kind::Command, action), changes)
    }

    fn write(&self, writes: &Writes) -> Result<Landed> {
        let change = Change::Store {
            owner: &owner(),
            writes,
            quota_mib: NonZeroU32::MIN,
        };
        self.command("notes.put", vec![change])
    }

    fn put(&self, key: &str, value: Option<&[u8]>) -> Result<Landed> {
        let mut writes = Writes::default();
        writes.change(key.to_owned(), value.map(<[u8]>::to_vec));
        self.write(&writes)
    }

    fn entries(&self) -> u64 {
        crate::journal::verify(self, None).unwrap().sequence
    }
}
