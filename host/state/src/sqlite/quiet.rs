//! Tells that no process has committed anything, with no lock and no system call.
//!
//! A commit ends by rewriting the header of the write-ahead log's index, which all connections map
//! into memory. SQLite's "WAL-mode File Format" describes it: 48 bytes, with a count of commits.

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicU32, Ordering};

use rusqlite::ffi;

use super::pool::Pooled;

const HEADER_WORDS: usize = 12;
const REGION_BYTES: i32 = 32768;

/// Equal for as long as nothing has been committed.
pub(super) type Header = [u32; HEADER_WORDS];

pub(super) struct Index {
    header: NonNull<[AtomicU32; HEADER_WORDS]>,
    /// SQLite keeps the index mapped while this is open.
    pub(super) connection: Pooled,
}

#[allow(unsafe_code, reason = "the pointer is to shared memory")]
// SAFETY: the memory belongs to no thread, and is read only atomically.
unsafe impl Send for Index {}

#[allow(unsafe_code, reason = "rusqlite has no way to the index")]
impl Index {
    /// The connection must have read from a database that is in WAL mode.
    pub(super) fn of(connection: Pooled) -> Option<Index> {
        let mut file: *mut ffi::sqlite3_file = ptr::null_mut();
        let mut region: *mut c_void = ptr::null_mut();
        // SAFETY: the connection is open and ours alone, so its file and that file's methods are
        // valid. Version 2 of them has `xShmMap`, which gives the region that SQLite has mapped.
        let status = unsafe {
            let (database, answer) = (connection.handle(), (&raw mut file).cast());
            let question = ffi::SQLITE_FCNTL_FILE_POINTER;
            ffi::sqlite3_file_control(database, c"main".as_ptr(), question, answer);
            let methods = file.as_ref()?.pMethods.as_ref();
            let map = methods.filter(|it| it.iVersion >= 2)?.xShmMap?;
            map(file, 0, REGION_BYTES, 0, &raw mut region)
        };
        Some(Index {
            header: NonNull::new(region.cast()).filter(|_| status == ffi::SQLITE_OK)?,
            connection,
        })
    }

    pub(super) fn header(&self) -> Header {
        // SAFETY: the region is aligned to a page, and stays mapped for the connection.
        let words = unsafe { self.header.as_ref() };
        words.each_ref().map(|word| word.load(Ordering::Acquire))
    }
}
