//! Transactions that may be in the books twice. An import never merges these by itself.

use std::collections::{HashMap, VecDeque};

use tollgate_sdk::Result;

use super::balances::Balances;
use crate::books::{Books, Order};
use crate::findings::Finding;
use crate::model::{Amount, DocumentNumber, FlagKind, Span, Transaction, words};

/// How far a bank may move a transaction's date between two downloads.
const DAYS: i64 = 4;
const MOST_COMPARED: usize = 16;
const MOST_FOUND: usize = 1000;

/// Open flags of suspected duplicates, and like rows a few days apart in overlapping downloads.
/// Where stated balances agree with the books, nothing can be there twice.
pub fn suspects(
    books: &Books,
    balances: &Balances,
    span: Span,
    proved: &[Span],
) -> Result<Vec<Finding>> {
    let spans = balances
        .documents
        .iter()
        .filter_map(|each| Some((each.number, each.span()?)));
    let spans: HashMap<DocumentNumber, Span> = spans.collect();
    let overlap = |left: &Transaction, right: &Transaction| {
        let of = |row: &Transaction| spans.get(&row.sources.first()?.document).copied();
        of(left)
            .zip(of(right))
            .is_some_and(|(left, right)| left.overlap(right).is_some())
    };
    let mut found = Vec::new();
    if spans.len() < 2 {
        return Ok(found);
    }
    let mut recent: HashMap<Amount, VecDeque<Transaction>> = HashMap::new();
    let mut swept = span.start;
    for row in balances.filter(span).rows(books, Order::OldestFirst) {
        let row = row?;
        if row.day().since(swept) > DAYS {
            recent.retain(|_, rows| {
                rows.back()
                    .is_some_and(|last| row.day().since(last.day()) <= DAYS)
            });
            swept = row.day();
        }
        let is_like = |other: &Transaction| {
            (1..=DAYS).contains(&row.day().since(other.day()))
                && !other
                    .sources
                    .iter()
                    .any(|source| row.is_in(source.document))
                && overlap(other, &row)
                && words::one_extends_the_other(
                    &words::payee(&other.description),
                    &words::payee(&row.description),
                )
        };
        let others = recent.entry(row.amount).or_default();
        if let Some(flag) = row
            .open_flag()
            .filter(|flag| flag.kind == FlagKind::Duplicate)
        {
            let message = format!(
                "{row}: {} Answer its flag with ledgerr_review.bulk_resolve_flags.",
                flag.reason
            );
            found.push(Finding::warning("duplicate", message).about([row.id]));
        } else if let Some(other) = others.iter().find(|other| is_like(other)) {
            let message = format!(
                "{row} may repeat the one of {}, from an overlapping download. If so, ledgerr_review.void_transaction removes one.",
                other.day()
            );
            let is_proved = proved.iter().any(|days| days.contains(row.day()));
            found.extend(
                (!is_proved)
                    .then(|| Finding::warning("duplicate", message).about([other.id, row.id])),
            );
        }
        if others.len() == MOST_COMPARED {
            others.pop_front();
        }
        others.push_back(row);
        if found.len() == MOST_FOUND {
            break;
        }
    }
    Ok(found)
}
