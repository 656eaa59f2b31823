//! The books as they are stored.
//!
//! | Key | Holds |
//! |---|---|
//! | `head` | The format's version and the number of events |
//! | `event/N` | Who did what and when, with the records that it set |
//! | `change/DATE/N/PART` | What event N did to that day's transactions |
//! | `record/KIND/KEY` | An account, document, category, rule, rate, tag set, entity or edge |
//! | `day/DATE/PART` | That day's transactions, a few dozen to a part |
//! | `tally/MONTH`, `tally` | Counts and totals, so that a query need not read every row |
//! | `source/DIGEST/PART` | A copy of each imported file |
//! | `entry/ACCOUNT/N`, sealed | A committed entry |
//!
//! Events and changes are the history. Records, days and tallies follow from them, and an [`Edit`]
//! is the only way to write any of these.

mod chart;
pub mod days;
mod edit;
pub mod events;
mod filter;
mod lookup;
mod rates;
pub mod records;
pub mod replay;
pub mod sealed;
pub mod sources;
pub mod tally;

use serde::{Deserialize, Serialize};
use tollgate_sdk::store::Space;
use tollgate_sdk::{Error, Result};

pub use chart::Chart;
pub use edit::{Edit, now};
pub use filter::{Filter, Order};
pub use rates::{Converted, Converter, MissingRate};
pub use tally::{Facet, Totals};

use crate::model::{Account, AccountId, AccountNumber, Currency, Settings, Transaction};

/// The version of the stored format that this code reads and writes.
pub const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Head {
    format: u32,
    #[serde(default)]
    events: u64,
}

impl Head {
    const KEY: &str = "head";

    fn read() -> Result<Head> {
        let head = Space::Working.get_json(Head::KEY)?.unwrap_or(Head {
            format: FORMAT,
            events: 0,
        });
        if head.format > FORMAT {
            let message = format!(
                "These books are in format {}, and this ledger plugin reads up to format {FORMAT}. Update the plugin.",
                head.format
            );
            return Err(Error::new("newer_format", message));
        }
        Ok(head)
    }
}

/// Something stored can't be read.
pub fn damaged(key: &str) -> Error {
    let message = format!("The books are damaged at {key}. Restore them from a backup.");
    Error::new("damaged_books", message)
}

/// The settings and accounts, which every action needs. Opening them checks the format.
pub struct Books {
    pub settings: Settings,
    /// In the order of their numbers.
    pub accounts: Vec<Account>,
    /// How many events there have been.
    pub events: u64,
}

impl Books {
    /// Reads them from the store.
    pub fn open() -> Result<Books> {
        Ok(Books {
            events: Head::read()?.events,
            settings: records::get("")?.unwrap_or_default(),
            accounts: records::all()?,
        })
    }

    /// The account that a stored row refers to.
    pub fn account(&self, number: AccountNumber) -> Result<&Account> {
        let account = self.accounts.get(number.0 as usize);
        account.ok_or_else(|| damaged(&format!("account {}", number.0)))
    }

    /// The account of this id, or a new one that is not stored yet.
    pub fn account_or_new(&self, id: &AccountId) -> Account {
        let number = AccountNumber(self.accounts.len() as u32);
        let known = self.account_named(id).cloned();
        known.unwrap_or_else(|_| Account::new(number, id.clone()))
    }

    /// The currency of an account's rows that state none.
    pub fn currency_of(&self, account: AccountNumber) -> Currency {
        let own = self.account(account).ok().and_then(|known| known.currency);
        (own.or(self.settings.home_currency)).unwrap_or(Currency::UNSTATED)
    }

    /// The currency of a transaction.
    pub fn currency(&self, row: &Transaction) -> Currency {
        row.currency
            .unwrap_or_else(|| self.currency_of(row.account))
    }
}
