//! Reading the sealed entries.

use tollgate_sdk::Result;
use tollgate_sdk::store::Space;

use super::damaged;
use crate::model::{AccountId, Entry};

/// One of an account's entries, if it is there and can be read.
pub fn find(account: &AccountId, number: u64) -> Result<Option<Entry>> {
    let bytes = Space::Sealed.get(&Entry::key(account, number))?;
    Ok(bytes.and_then(|bytes| Entry::parse(str::from_utf8(&bytes).ok()?)))
}

/// An entry that the books refer to.
pub fn entry(account: &AccountId, number: u64) -> Result<Entry> {
    find(account, number)?.ok_or_else(|| damaged(&Entry::key(account, number)))
}
