//! Rows that have been read and not yet booked, sorted into days.

use std::collections::BTreeMap;

use ledger_statements::{Place, Row};
use serde::{Deserialize, Serialize};
use tollgate_sdk::store::{self, Change, Space};
use tollgate_sdk::{Error, Result, log};

use crate::books::days;
use crate::model::{Amount, Currency, Day};

/// Beyond this, rows wait in the store, so that a file of any size fits the memory limit.
const HELD_BYTES: usize = 48 << 20;

/// A row that waits to be booked.
#[derive(Serialize, Deserialize)]
pub struct StagedRow<'a> {
    /// Its place among the file's rows.
    pub index: u64,
    pub amount: Amount,
    pub currency: Option<Currency>,
    pub balance: Option<Amount>,
    pub description: &'a str,
    pub bank_id: Option<&'a str>,
    pub reference: Option<&'a str>,
    pub place: Place,
}

#[derive(Default)]
struct Pile {
    spilled: Vec<String>,
    held: Vec<u8>,
}

/// The rows of one document.
#[derive(Default)]
pub struct Staged {
    piles: BTreeMap<Day, Pile>,
    held_bytes: usize,
    count: u64,
}

impl Staged {
    /// Adds the next row.
    pub fn push(&mut self, row: &Row, reference: Option<&str>) -> Result<()> {
        let bad = |cause: String| Error::new("bad_row", format!("{}: {cause}.", row.place));
        let currency = row.currency.as_deref().map(str::parse).transpose();
        let staged = StagedRow {
            index: self.count,
            amount: Amount::new(row.amount).map_err(bad)?,
            currency: currency.map_err(bad)?.and_then(Currency::stated),
            balance: row.balance.and_then(|balance| Amount::new(balance).ok()),
            description: &row.description,
            bank_id: row.bank_id.as_deref(),
            reference,
            place: row.place,
        };
        let pile = self.piles.entry(Day::new(row.date).map_err(bad)?);
        let held = &mut pile.or_default().held;
        let before = held.len();
        days::encode(&staged, held)?;
        self.held_bytes += held.len() - before;
        self.count += 1;
        match self.held_bytes > HELD_BYTES {
            true => self.spill(),
            false => Ok(()),
        }
    }

    /// How many rows there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    fn spill(&mut self) -> Result<()> {
        for (day, pile) in &mut self.piles {
            if !pile.held.is_empty() {
                let key = format!("staged/{day}/{}", pile.spilled.len());
                store::put(&key, std::mem::take(&mut pile.held))?;
                pile.spilled.push(key);
            }
        }
        self.held_bytes = 0;
        Ok(())
    }

    /// Visits each day's rows, in the file's order.
    pub fn each_day(&self, mut visit: impl FnMut(Day, Vec<StagedRow>) -> Result<()>) -> Result<()> {
        for (day, pile) in &self.piles {
            let spilled = match pile.spilled.is_empty() {
                true => Vec::new(),
                false => Space::Working.get_many(&pile.spilled)?,
            };
            let mut rows = Vec::new();
            for bytes in spilled.iter().flatten().chain([&pile.held]) {
                rows.append(&mut days::decode("staged", bytes)?);
            }
            visit(*day, rows)?;
        }
        Ok(())
    }
}

/// A folder's import goes on after a file fails, so the host can't be left to discard the spill.
impl Drop for Staged {
    fn drop(&mut self) {
        let keys = self.piles.values().flat_map(|pile| &pile.spilled);
        let removals: Vec<Change> = keys.map(Change::delete).collect();
        if !removals.is_empty()
            && let Err(error) = store::write(&removals)
        {
            log::warn(format!("staged rows were left in the store: {error}"));
        }
    }
}
