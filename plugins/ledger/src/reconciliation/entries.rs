//! Listing the sealed entries.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use crate::books::{Books, sealed};
use crate::model::{AccountId, Currency, Day, Posting, TxId};
use crate::paging::{Extent, Paging};

#[derive(Deserialize, JsonSchema)]
pub struct ListEntries {
    /// The account.
    account_id: AccountId,
    #[serde(flatten)]
    paging: Paging,
}

/// A sealed entry.
#[derive(Serialize, JsonSchema)]
pub struct EntryView {
    /// Its number in its account.
    entry: u64,
    /// Its transaction.
    tx_id: TxId,
    /// The transaction's date.
    date: Day,
    /// The bank's words.
    description: String,
    /// Its currency, if one was known.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Currency>,
    /// The entry that it cancels.
    #[serde(skip_serializing_if = "Option::is_none")]
    reverses: Option<u64>,
    /// They add up to zero.
    postings: Vec<Posting>,
}

impl EntryView {
    /// Reads one of an account's entries.
    pub fn of(account: &AccountId, number: u64) -> Result<EntryView> {
        let entry = sealed::entry(account, number)?;
        Ok(EntryView {
            entry: number,
            tx_id: entry.tx_id,
            date: entry.day(),
            description: entry.description,
            currency: entry.currency,
            reverses: entry.reverses,
            postings: entry.postings,
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Entries {
    #[serde(flatten)]
    extent: Extent,
    /// This page, in the order of sealing.
    entries: Vec<EntryView>,
}

/// List an account's sealed entries, reversals included.
#[action(effects(observe))]
pub fn list_entries(ListEntries { account_id, paging }: ListEntries) -> Result<Entries> {
    let books = Books::open()?;
    let account = books.account_named(&account_id)?;
    let page = paging.cut(1..=account.entries)?;
    let entries = page
        .items
        .into_iter()
        .map(|number| EntryView::of(&account.id, number));
    Ok(Entries {
        extent: page.extent,
        entries: entries.collect::<Result<_>>()?,
    })
}
