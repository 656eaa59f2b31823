//! What an import tells its caller.

use std::collections::BTreeMap;

use ledger_statements::{Place, Reading, Skipped};
use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::Error;

use crate::books::Totals;
use crate::model::{AccountId, Amount, Currency, Day, Digest, Habits, Span, TxId};

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// The outcome of an import.
#[derive(Default, Serialize, JsonSchema)]
pub struct Imported {
    /// How many transactions were read.
    pub rows: u64,
    /// How many of them were new.
    pub added: u64,
    /// How many were in the books already.
    pub duplicates: u64,
    /// The sum of all that were read. Null if their currencies differ.
    pub total: Option<Amount>,
    /// The currency of `total`, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
    /// The sum in each currency, if they differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub totals: Option<BTreeMap<Currency, Amount>>,
    /// Rows that are not transactions, counted by kind.
    pub skipped: BTreeMap<Skipped, u64>,
    /// New rows that saved rules classified.
    #[serde(skip_serializing_if = "is_zero")]
    pub classified: u64,
    /// New rows that were flagged as possible duplicates.
    #[serde(skip_serializing_if = "is_zero")]
    pub flagged: u64,
    /// The document, if one was read.
    #[serde(flatten)]
    pub document: Option<DocumentReport>,
    /// The ids of rows that were given, in date order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tx_ids: Vec<TxId>,
    /// The outcome for each file of a folder, or each account of given rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileOutcome>,
    /// How many files of a folder were refused.
    #[serde(skip_serializing_if = "is_zero")]
    pub failed: u64,
    /// What a person should know or check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) sums: Totals,
}

/// How one document was read.
#[derive(Serialize, JsonSchema)]
pub struct DocumentReport {
    /// The account.
    pub account_id: AccountId,
    /// The document's id. A preview has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_ref: Option<String>,
    /// The BLAKE3 hash of its content.
    pub digest: Digest,
    /// Its format, as told from the content.
    pub format: String,
    /// The days that it covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<Span>,
    /// The order of dates, the columns and the sign with which it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub reading: Option<Reading>,
    /// The choices used, where some came from the account's earlier imports.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub remembered: Option<Habits>,
    /// In a preview, the earliest rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preview: Vec<PreviewRow>,
}

/// A row as it would be booked.
#[derive(Serialize, JsonSchema)]
pub struct PreviewRow {
    /// The booking date.
    pub date: Day,
    /// Money out is negative.
    pub amount: Amount,
    /// The bank's words.
    pub description: String,
    /// Its line or page.
    pub place: Place,
    /// Whether the books hold it already.
    pub duplicate: bool,
}

/// What became of one file.
#[derive(Default, Serialize, JsonSchema)]
pub struct FileOutcome {
    /// The file.
    pub file: String,
    /// The document's id, if it was stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_ref: Option<String>,
    /// Its account, if it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account_id: Option<AccountId>,
    /// How many transactions were read.
    pub rows: u64,
    /// How many of them were new.
    pub added: u64,
    /// How many were in the books already.
    pub duplicates: u64,
    /// Their sum.
    pub total: Option<Amount>,
    /// What a person should know or check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Why it was refused. Nothing of it was stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<FileError>,
}

/// Why a file was refused.
#[derive(Serialize, JsonSchema)]
pub struct FileError {
    /// The code that importing it alone gives.
    pub code: String,
    /// The cause and the remedy.
    pub message: String,
}

impl Imported {
    /// Fills in the totals from the sums so far.
    pub fn totalled(mut self) -> Imported {
        self.rows = self.sums.count;
        self.total = self.sums.total();
        self.currency = self.sums.currency();
        self.totals = self.sums.if_mixed();
        self
    }

    /// Adds one of several documents.
    pub fn include(&mut self, file: String, one: Imported) {
        self.sums.count += one.rows;
        for (currency, total) in one.sums.by_currency {
            self.sums.add(currency, 0, total);
        }
        for (kind, count) in one.skipped {
            *self.skipped.entry(kind).or_default() += count;
        }
        self.added += one.added;
        self.duplicates += one.duplicates;
        self.classified += one.classified;
        self.flagged += one.flagged;
        self.tx_ids.extend(one.tx_ids);
        self.files.push(FileOutcome {
            file,
            doc_ref: one.document.as_ref().and_then(|each| each.doc_ref.clone()),
            account_id: one.document.map(|each| each.account_id),
            rows: one.rows,
            added: one.added,
            duplicates: one.duplicates,
            total: one.total,
            notes: one.notes,
            error: None,
        });
    }

    /// Adds a file that was refused.
    pub fn include_refusal(&mut self, file: String, error: Error) {
        self.failed += 1;
        self.files.push(FileOutcome {
            file,
            error: Some(FileError {
                code: error.code.as_str().to_owned(),
                message: error.message,
            }),
            ..FileOutcome::default()
        });
    }
}
