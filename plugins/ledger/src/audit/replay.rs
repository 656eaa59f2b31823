//! Proving the books from their history.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::{Result, action};

use super::subject::About;
use crate::books::Books;
use crate::books::replay::Replay;
use crate::view::TransactionView;

#[derive(Serialize, JsonSchema)]
pub struct Replayed {
    /// Whether the stored books are what their history makes them.
    consistent: bool,
    /// How many events the books have seen.
    events: u64,
    /// How many transactions were rebuilt.
    transactions: u64,
    /// How many differences there are.
    difference_count: u64,
    /// The first 50.
    differences: Vec<String>,
    /// The transaction that was asked about, as rebuilt, unless it was withdrawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    transaction: Option<TransactionView>,
}

/// Rebuild the books from their events, and compare that with the stored transactions, totals,
/// sealed entries and copies of files. Nothing is changed.
#[action(
    effects(observe),
    timeout_seconds = 600,
    alias = "l3dg3rr_event_replay"
)]
pub fn event_replay(about: About) -> Result<Replayed> {
    let books = Books::open()?;
    let subject = about.resolve(&books)?;
    let (mut replay, mut transactions, mut rebuilt) = (Replay::new(&books), 0, None);
    replay.days(subject.span(), |row| {
        let is_shown = subject
            .document
            .as_ref()
            .is_none_or(|document| row.is_in(document.number));
        transactions +=
            u64::from(is_shown && subject.transaction.is_none_or(|only| only == row.id));
        if subject.transaction == Some(row.id) {
            rebuilt = Some(row.clone());
        }
    })?;
    subject
        .document
        .iter()
        .try_for_each(|document| replay.copy(document))?;
    if subject.is_everything() {
        replay.the_rest()?;
    }
    Ok(Replayed {
        consistent: replay.difference_count == 0,
        events: books.events,
        transactions,
        difference_count: replay.difference_count,
        differences: replay.differences,
        transaction: rebuilt
            .map(|row| TransactionView::of(&books, &row))
            .transpose()?,
    })
}
