//! A transaction as callers see it.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::Result;

use crate::books::Books;
use crate::model::{AccountId, Amount, Confidence, Currency, Day, Part, Transaction, TxId};

/// A transaction.
#[derive(Clone, Serialize, JsonSchema)]
pub struct TransactionView {
    /// Its id.
    pub tx_id: TxId,
    /// The booking date.
    pub date: Day,
    /// Money out is negative.
    pub amount: Amount,
    /// The bank's words.
    pub description: String,
    /// Null until it is classified. For a split, the categories joined by ` + `.
    pub category: Option<String>,
    /// Its account.
    pub account_id: AccountId,
    /// Its currency, if one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
    /// The shares of a split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parts: Option<Vec<Part>>,
    /// Who classified it, or which rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classified_by: Option<String>,
    /// How sure that was, if less than 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// The reason given with the classification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The other side of a matched transfer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfer_with: Option<TxId>,
    /// What its open flag asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flag: Option<String>,
    /// Why it counts for nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub void: Option<String>,
    /// Whether the sealed entries show it as it is now.
    pub committed: bool,
}

impl TransactionView {
    /// The view of a stored row.
    pub fn of(books: &Books, row: &Transaction) -> Result<TransactionView> {
        let decision = row.decision.as_deref();
        let split = decision.filter(|decision| decision.parts.len() > 1);
        let confidence = decision.map(|decision| decision.confidence);
        Ok(TransactionView {
            tx_id: row.id,
            date: row.day(),
            amount: row.amount,
            description: row.description.clone(),
            category: decision.map(|decision| decision.label()),
            account_id: books.account(row.account)?.id.clone(),
            currency: books.currency(row).stated(),
            parts: split.map(|decision| decision.parts.clone()),
            classified_by: decision.map(|decision| decision.by.to_string()),
            confidence: confidence.filter(|sure| *sure != Confidence::CERTAIN),
            note: decision.and_then(|decision| decision.note.clone()),
            transfer_with: row.partner(),
            flag: row.open_flag().map(|flag| flag.reason.clone()),
            void: row.void.clone(),
            committed: row.posted.is_some() && !row.awaits_commit(),
        })
    }

    /// The views of stored rows.
    pub fn of_all(books: &Books, rows: &[Transaction]) -> Result<Vec<TransactionView>> {
        rows.iter()
            .map(|row| TransactionView::of(books, row))
            .collect()
    }
}
