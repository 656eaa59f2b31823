//! The history of the books.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_sdk::Result;
use tollgate_sdk::store::{Entry, Space};

use super::{damaged, days};
use crate::model::{Change, DocumentNumber, Span};

/// One edit of the books.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// Counted from 1, with no gaps.
    pub number: u64,
    pub time: Timestamp,
    /// Who called, as the host saw it.
    pub caller: String,
    /// Whom the caller said it acted for.
    pub actor: Option<String>,
    /// Such as `imported` or `classified`.
    pub kind: String,
    pub summary: String,
    pub document: Option<DocumentNumber>,
    /// How many changes it made to transactions.
    pub changes: u64,
    /// The records that it set, by their keys. Null removes one.
    pub records: BTreeMap<String, Value>,
}

pub(super) fn key(number: u64) -> String {
    format!("event/{number:010}")
}

/// The event of this number.
pub fn get(number: u64) -> Result<Event> {
    let event = Space::Working.get_json(&key(number))?;
    event.ok_or_else(|| damaged(&key(number)))
}

/// Every event.
pub fn all(newest_first: bool) -> impl Iterator<Item = Result<Event>> {
    let scan = Space::Working.scan_prefix("event/");
    let scan = if newest_first { scan.reversed() } else { scan };
    scan.map(|entry| entry.and_then(|entry| entry.parse().map_err(|_| damaged(&entry.key))))
}

/// The changes to a span's transactions with the numbers of their events: by day, then in order.
pub fn changes(span: Span) -> impl Iterator<Item = Result<(u64, Change)>> {
    days::flattened(days::scan("change", span).map(|entry| {
        let Entry { key, value } = entry?;
        let event = key.split('/').nth(2).and_then(|number| number.parse().ok());
        let event: u64 = event.ok_or_else(|| damaged(&key))?;
        let changes: Vec<Change> = days::decode(&key, &value)?;
        Ok(changes.into_iter().map(move |change| (event, change)))
    }))
}
