//! Transactions, stored by day. Duplicates, lookups by id and replay each need only one day.

use serde::{Deserialize, Serialize};
use tollgate_sdk::store::{self, Scan, Space};
use tollgate_sdk::{Error, Result};

use super::damaged;
use super::tally::Tally;
use crate::model::{Change, Day, Effect, Span, Transaction, TxId};

/// Few enough that a page of a query reads little more than it shows.
const ROWS_IN_A_PART: usize = 64;

/// The entries under `prefix` whose keys go on with a date in the span.
pub(super) fn scan(prefix: &str, span: Span) -> Scan {
    let end = format!("{prefix}/{}0", span.end);
    Space::Working.scan(&format!("{prefix}/{}/", span.start), Some(&end))
}

/// Appends a value in the store's binary form.
pub fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<()> {
    let encoded = postcard::to_extend(value, std::mem::take(bytes));
    *bytes = encoded.map_err(|error| Error::new("damaged_books", error.to_string()))?;
    Ok(())
}

/// The values that [`encode`] appended.
pub fn decode<'a, T: Deserialize<'a>>(key: &str, mut bytes: &'a [u8]) -> Result<Vec<T>> {
    let mut values = Vec::new();
    while !bytes.is_empty() {
        let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| damaged(key))?;
        values.push(value);
        bytes = rest;
    }
    Ok(values)
}

/// Items read a batch at a time, with a failed batch as one failed item.
pub fn flattened<T, Batch: IntoIterator<Item = T>>(
    batches: impl Iterator<Item = Result<Batch>>,
) -> impl Iterator<Item = Result<T>> {
    batches.flat_map(|batch| {
        let (items, error) = match batch {
            Ok(items) => (Some(items), None),
            Err(error) => (None, Some(Err(error))),
        };
        items.into_iter().flatten().map(Ok).chain(error)
    })
}

/// The transactions of a span, void ones too, by date and then in the order of import.
pub fn rows(span: Span, newest_first: bool) -> impl Iterator<Item = Result<Transaction>> {
    let parts = match newest_first {
        true => scan("day", span).reversed(),
        false => scan("day", span),
    };
    flattened(parts.map(move |part| {
        let part = part?;
        let mut rows: Vec<Transaction> = decode(&part.key, &part.value)?;
        if newest_first {
            rows.reverse();
        }
        Ok(rows)
    }))
}

/// The transaction of this id.
pub fn find(id: TxId) -> Result<Option<Transaction>> {
    let mut rows = rows(Span::only(id.day()), false);
    let found = rows.find(|row| row.as_ref().map_or(true, |row| row.id == id));
    found.transpose()
}

/// Each day of a span that has transactions.
pub fn each(span: Span) -> impl Iterator<Item = Result<DayBook>> {
    let mut rows = rows(span, false).peekable();
    std::iter::from_fn(move || {
        Some(rows.next()?.map(|first| {
            let day = first.day();
            let mut all = vec![first];
            let same_day =
                |row: &Result<Transaction>| row.as_ref().is_ok_and(|row| row.day() == day);
            while let Some(Ok(row)) = rows.next_if(same_day) {
                all.push(row);
            }
            DayBook::new(day, all)
        }))
    })
}

/// One day's transactions, and the changes made to them that are not saved yet.
pub struct DayBook {
    day: Day,
    rows: Vec<Transaction>,
    stored_parts: usize,
    pub(super) changes: Vec<u8>,
    pub(super) change_count: u64,
    /// What the stored rows add to the tallies, noted before the first change.
    pub(super) before: Tally,
}

impl DayBook {
    fn new(day: Day, rows: Vec<Transaction>) -> DayBook {
        DayBook {
            day,
            stored_parts: rows.len().div_ceil(ROWS_IN_A_PART),
            rows,
            changes: Vec::new(),
            change_count: 0,
            before: Tally::default(),
        }
    }

    pub(super) fn read(day: Day) -> Result<DayBook> {
        let rows = rows(Span::only(day), false).collect::<Result<_>>()?;
        Ok(DayBook::new(day, rows))
    }

    /// The day.
    pub fn day(&self) -> Day {
        self.day
    }

    /// Its transactions, with the changes so far.
    pub fn rows(&self) -> &[Transaction] {
        &self.rows
    }

    /// Adds a transaction.
    pub fn add(&mut self, row: Transaction) -> Result<()> {
        self.record(row.id, self.rows.len(), Effect::Added(row))
    }

    /// Changes the transaction at a position of [`rows`](Self::rows).
    pub fn change(&mut self, position: usize, effect: Effect) -> Result<()> {
        let row = self.rows.get(position);
        let id = row.ok_or_else(|| damaged(&self.day.to_string()))?.id;
        self.record(id, position, effect)
    }

    fn record(&mut self, id: TxId, position: usize, effect: Effect) -> Result<()> {
        if self.change_count == 0 {
            self.before = Tally::of(&self.rows);
        }
        let change = Change {
            id,
            position,
            effect,
        };
        encode(&change, &mut self.changes)?;
        self.change_count += 1;
        (change.apply(&mut self.rows)).ok_or_else(|| damaged(&id.to_string()))
    }

    /// The writes that replace the stored parts.
    pub(super) fn writes(&self) -> Result<Vec<store::Change>> {
        let key = |part: usize| format!("day/{}/{part:06}", self.day);
        let mut writes = Vec::new();
        for (part, rows) in self.rows.chunks(ROWS_IN_A_PART).enumerate() {
            let mut bytes = Vec::with_capacity(rows.len() * 96);
            rows.iter().try_for_each(|row| encode(row, &mut bytes))?;
            writes.push(store::Change::put(key(part), bytes));
        }
        let emptied = writes.len()..self.stored_parts;
        writes.extend(emptied.map(|part| store::Change::delete(key(part))));
        Ok(writes)
    }
}
