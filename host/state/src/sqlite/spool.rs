//! Where a server's entries wait to be chained, when they change nothing.
//!
//! A spool is a file of one process's, with a line for each commit: its entries' JSON, between tabs. One
//! `write` makes them outlast that process, in a fraction of a transaction's time. Any process may move lines into
//! the journal, and notes how far it got in the same transaction, so each is chained once.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use tollgate_policy::{CallId, Error, Result};

use super::chain::Chain;
use super::failed;
use super::locks::LockFile;
use super::pool::Pooled;
use crate::journal::Indexed;
use crate::{Durability, Lock};

/// A home's spools.
pub(super) struct Spools {
    folder: PathBuf,
    locks: PathBuf,
}

/// One that this process writes to. Once it is dropped, the next chaining deletes it.
pub(super) struct Spool {
    file: File,
    pub(super) bytes: usize,
    _lock: LockFile,
}

/// What a spool holds beyond what is in the journal.
struct Rest {
    name: String,
    start: u64,
    lines: Vec<u8>,
    /// Its lock, if its writer has gone.
    ended: Option<LockFile>,
}

impl Spool {
    /// After a failure the file may end in half a line, and must be dropped.
    pub(super) fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        self.bytes += lines.len();
        self.file.write_all(lines)
    }
}

impl Spools {
    pub(super) fn of(home: &Path, locks: &Path) -> Spools {
        Spools {
            folder: home.join("spool"),
            locks: locks.to_owned(),
        }
    }

    pub(super) fn create(&self) -> Result<Spool> {
        let name = CallId::random().as_str().replace("call", "entries");
        // The lock comes first, or the file would pass for one that a dead process left.
        let lock = LockFile::open(&self.locks, &name)?;
        lock.take()?;
        let file = fs::create_dir_all(&self.folder)
            .and_then(|()| File::create_new(self.folder.join(name)));
        Ok(Spool {
            file: file.map_err(|cause| self.failed(&cause))?,
            bytes: 0,
            _lock: lock,
        })
    }

    /// Whether there is anything to chain or to delete. This holds up no writer.
    pub(super) fn need_chaining(&self, connection: &Pooled) -> Result<bool> {
        for name in self.names()? {
            let bytes = fs::metadata(self.folder.join(&name)).map_or(0, |it| it.len());
            if bytes > chained_bytes(connection, &name)? || self.ended(&name).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves every whole line into the journal, in the order of their times.
    pub(super) fn chain(&self, connection: &mut Pooled) -> Result<()> {
        (connection.set_durability(Durability::Process))
            .and_then(|()| connection.run("BEGIN IMMEDIATE", []))
            .map_err(failed)?;
        let names = self.names()?.into_iter();
        let rests = names.map(|name| self.rest(connection, name));
        let rests = rests.collect::<Result<Vec<_>>>()?;
        append(connection, &rests).map_err(failed)?;
        for Rest { name, ended, .. } in rests {
            if let Some(lock) = ended
                && fs::remove_file(self.folder.join(name)).is_ok()
            {
                Box::new(lock).retire();
            }
        }
        Ok(())
    }

    fn names(&self) -> Result<Vec<String>> {
        let files = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        let files = files.map_err(|cause| self.failed(&cause))?.into_iter();
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        Ok(names.filter(|it| it.starts_with("entries-")).collect())
    }

    fn ended(&self, name: &str) -> Option<LockFile> {
        let lock = LockFile::open(&self.locks, name).ok()?;
        lock.try_take().ok()?.then_some(lock)
    }

    fn rest(&self, connection: &Pooled, name: String) -> Result<Rest> {
        // Asked before reading, since a writer may add a line and then end.
        let ended = self.ended(&name);
        let (start, mut lines) = (chained_bytes(connection, &name)?, Vec::new());
        let read = File::open(self.folder.join(&name)).and_then(|mut file| {
            file.seek(SeekFrom::Start(start))?;
            file.read_to_end(&mut lines)
        });
        match read {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(self.failed(&cause))?,
            // Half a line is still being written, or its call was never answered.
            _ => lines.truncate(lines.iter().rposition(is_line_feed).map_or(0, |at| at + 1)),
        }
        Ok(Rest {
            name,
            start,
            lines,
            ended,
        })
    }

    fn failed(&self, cause: &io::Error) -> Error {
        let folder = self.folder.display();
        Error::io(format_args!("use the journal's spool in {folder}"), cause)
    }
}

fn is_line_feed(byte: &u8) -> bool {
    *byte == b'\n'
}

fn chained_bytes(connection: &Pooled, name: &str) -> Result<u64> {
    let bytes = (connection.prepare_cached("SELECT bytes FROM spools WHERE name = ?"))
        .and_then(|mut it| it.query_row([name], |row| row.get::<_, i64>(0)).optional());
    Ok(bytes.map_err(failed)?.unwrap_or_default().unsigned_abs())
}

fn append(connection: &Pooled, rests: &[Rest]) -> rusqlite::Result<()> {
    connection.run("DELETE FROM spools", [])?;
    let mut entries = Vec::new();
    for rest in rests {
        let end = (rest.start + rest.lines.len() as u64).cast_signed();
        connection.run("INSERT INTO spools VALUES (?, ?)", params![rest.name, end])?;
        // A spool's own order stands, even where its times go back.
        let mut latest = Timestamp::MIN;
        // Only a loss of power leaves a line that is no entry.
        for body in rest
            .lines
            .utf8_chunks()
            .flat_map(|it| it.valid().split_terminator('\n'))
            .flat_map(|line| line.split('\t'))
        {
            if let Some(indexed) = Indexed::read(body) {
                latest = latest.max(indexed.time);
                entries.push((latest, indexed, body));
            }
        }
    }
    entries.sort_by_key(|(time, ..)| *time);
    let mut chain = Chain::at_end(connection)?;
    for (_, indexed, body) in entries {
        chain.append(&indexed.into(), body)?;
    }
    chain.commit()
}
