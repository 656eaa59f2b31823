//! The rules' revision, which each call asks for, and which is read again only after a commit.

use std::sync::Arc;

use parking_lot::Mutex;
use tollgate_policy::Result;

use super::failed;
use super::pool::{Pool, Pooled};
use super::quiet::{Header, Index};

/// A command asks only a few times, and is not worth a connection of its own.
const ASKED_WITHOUT: u32 = 16;

#[derive(Default)]
pub(super) struct Revision(Mutex<Known>);

#[derive(Default)]
struct Known {
    asked: u32,
    index: Option<Index>,
    /// A header, and what the revision was just after it was seen.
    last: Option<(Header, u64)>,
}

impl Revision {
    pub(super) fn get(&self, pool: &Arc<Pool>) -> Result<u64> {
        let Known { asked, index, last } = &mut *self.0.lock();
        let Some(index) = index else {
            let connection = pool.take()?;
            let revision = read(&connection)?;
            *asked = asked.saturating_add(1);
            *index = (*asked == ASKED_WITHOUT)
                .then(|| Index::of(connection))
                .flatten();
            return Ok(revision);
        };
        let header = index.header();
        match last.filter(|(seen, _)| *seen == header) {
            Some((_, revision)) => Ok(revision),
            None => Ok(last.insert((header, read(&index.connection)?)).1),
        }
    }
}

fn read(connection: &Pooled) -> Result<u64> {
    let revision = (connection.prepare_cached("SELECT revision FROM rules"))
        .and_then(|mut it| it.query_row([], |row| row.get::<_, i64>(0)));
    Ok(revision.map_err(failed)?.unsigned_abs())
}
