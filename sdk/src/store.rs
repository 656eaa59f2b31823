//! The plugin's private, ordered key-value store. A call sees a snapshot and its own writes, which
//! are kept only if the call succeeds.
//!
//! ```
//! use tollgate_sdk::store::{self, Space};
//!
//! store::put("note/1", "milk")?;
//! store::put("note/2", "eggs")?;
//! let newest = Space::Working.scan_prefix("note/").reversed().next().transpose()?;
//! assert_eq!(newest.map(|entry| entry.value), Some(b"eggs".to_vec()));
//! # Ok::<(), tollgate_sdk::Error>(())
//! ```

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::tollgate::plugin::store::Range;
pub use crate::bindings::tollgate::plugin::store::{Change, Space};
pub use crate::bindings::tollgate::plugin::types::Entry;
use crate::{Result, host};

impl Space {
    /// The value of one key.
    pub fn get(self, key: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.get_many(&[key.to_owned()])?.pop().flatten())
    }

    /// The value of one key, read as JSON.
    pub fn get_json<T: DeserializeOwned>(self, key: &str) -> Result<Option<T>> {
        let value = self.get(key)?.map(|bytes| serde_json::from_slice(&bytes));
        Ok(value.transpose()?)
    }

    /// The value of each key, in one trip to the host.
    pub fn get_many(self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        Ok(host::store::get(self, keys)?)
    }

    /// The entries from `start` up to, but without, `end`, in key order.
    pub fn scan(self, start: &str, end: Option<&str>) -> Scan {
        let range = Range {
            start: start.to_owned(),
            end: end.map(str::to_owned),
            reverse: false,
            limit: FIRST_PAGE,
        };
        Scan {
            space: self,
            remaining: Some(range),
            page: Vec::new().into_iter(),
        }
    }

    /// The entries whose keys start with `prefix`, in key order.
    pub fn scan_prefix(self, prefix: &str) -> Scan {
        self.scan(prefix, after_prefix(prefix).as_deref())
    }
}

/// The least key that sorts after every key with this prefix.
fn after_prefix(prefix: &str) -> Option<String> {
    let mut end = prefix.to_owned();
    loop {
        if let Some(next) = (end.pop()?..=char::MAX).nth(1) {
            end.push(next);
            return Some(end);
        }
    }
}

// Pages double, so that taking a few entries is cheap and so is taking them all.
const FIRST_PAGE: u32 = 16;
const LARGEST_PAGE: u32 = 4096;

/// Entries of a range, fetched a page at a time.
pub struct Scan {
    space: Space,
    remaining: Option<Range>,
    page: std::vec::IntoIter<Entry>,
}

impl Scan {
    /// Begins at the greatest key instead.
    pub fn reversed(mut self) -> Scan {
        if let Some(range) = &mut self.remaining {
            range.reverse = true;
        }
        self
    }

    fn fetch(&mut self, mut range: Range) -> Result<()> {
        let page = host::store::scan(self.space, &range)?;
        if let Some(last) = page.entries.last().filter(|_| page.more) {
            match range.reverse {
                true => range.end = Some(last.key.clone()),
                false => range.start = format!("{}\0", last.key),
            }
            range.limit = LARGEST_PAGE.min(range.limit * 2);
            self.remaining = Some(range);
        }
        self.page = page.entries.into_iter();
        Ok(())
    }
}

impl Iterator for Scan {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        if self.page.len() == 0 {
            let range = self.remaining.take()?;
            if let Err(error) = self.fetch(range) {
                return Some(Err(error));
            }
        }
        self.page.next().map(Ok)
    }
}

impl Entry {
    /// An entry of these bytes.
    pub fn new(key: impl Into<String>, value: impl Into<Vec<u8>>) -> Entry {
        Entry {
            key: key.into(),
            value: value.into(),
        }
    }

    /// An entry of JSON. An approver sees entries that are JSON objects as a table.
    pub fn json(key: impl Into<String>, value: &impl Serialize) -> Result<Entry> {
        Ok(Entry::new(key, serde_json::to_vec(value)?))
    }

    /// The value, read as JSON.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_slice(&self.value)?)
    }
}

impl Change {
    /// Sets a key.
    pub fn put(key: impl Into<String>, value: impl Into<Vec<u8>>) -> Change {
        Change {
            key: key.into(),
            value: Some(value.into()),
        }
    }

    /// Removes a key.
    pub fn delete(key: impl Into<String>) -> Change {
        Change {
            key: key.into(),
            value: None,
        }
    }
}

/// Changes the working space, in one trip to the host. Needs the `record` class.
pub fn write(changes: &[Change]) -> Result<()> {
    Ok(host::store::write(changes)?)
}

/// Sets one key of the working space.
pub fn put(key: impl Into<String>, value: impl Into<Vec<u8>>) -> Result<()> {
    write(&[Change::put(key, value)])
}

/// Sets one key of the working space to JSON.
pub fn put_json(key: impl Into<String>, value: &impl Serialize) -> Result<()> {
    put(key, serde_json::to_vec(value)?)
}

/// Removes one key of the working space.
pub fn delete(key: impl Into<String>) -> Result<()> {
    write(&[Change::delete(key)])
}

/// Adds entries to the sealed space, for good. Needs the `commit` class, and a
/// [`Step::append`](crate::Step::append) of the same entries in the approved plan.
pub fn append(entries: &[Entry]) -> Result<()> {
    Ok(host::store::append(entries)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(scan: Scan) -> Vec<String> {
        scan.map(|entry| entry.unwrap().key).collect()
    }

    #[test]
    fn a_scan_crosses_pages_in_both_directions_and_stays_in_its_prefix() {
        let mut expected: Vec<String> = (0..100).map(|number| format!("a/{number:03}")).collect();
        for key in expected
            .iter()
            .map(String::as_str)
            .chain(["a", "a0", "b/1"])
        {
            put(key, "").unwrap();
        }
        assert_eq!(keys(Space::Working.scan_prefix("a/")), expected);
        expected.reverse();
        assert_eq!(keys(Space::Working.scan_prefix("a/").reversed()), expected);
    }

    #[test]
    fn a_prefix_that_ends_in_the_last_character_still_has_an_end() {
        assert_eq!(after_prefix("a\u{10FFFF}").as_deref(), Some("b"));
        assert_eq!(after_prefix(""), None);
    }
}
