//! What would explain a difference from a stated balance.

use std::collections::HashMap;

use tollgate_sdk::Result;

use super::checks::Checked;
use crate::books::{Books, days};
use crate::findings::Finding;
use crate::model::{Amount, Span, StatedBalance, Transaction, TxId};

/// How far from the balance's day a transaction may have been dated.
const NEAR_DAYS: i32 = 10;
const MOST_OF_A_KIND: usize = 3;
const MOST_PAIRED: usize = 2000;

/// The kinds of single row that explain a difference, the likeliest first.
const KINDS: [&str; 6] = [
    "duplicate",
    "voided",
    "dated_later",
    "wrong_sign",
    "extra_transaction",
    "two_transactions",
];

/// The likeliest first. `difference` is the stated balance less that of the books.
pub fn of(
    books: &Books,
    checked: &Checked,
    stated: StatedBalance,
    difference: Amount,
) -> Result<Vec<Finding>> {
    let (balances, mut culprits) = (&checked.balances, Vec::new());
    let id = &balances.account.id;
    if stated.balance == difference - stated.balance {
        let message = format!(
            "The books say {}: only the sign differs. Money owed is negative.",
            -stated.balance
        );
        culprits.push(Finding::warning("balance_sign", message));
    }
    let faults = checked
        .findings
        .iter()
        .filter(|finding| finding.code != "balance_mismatch" && finding.code != "duplicate");
    let (exact, other): (Vec<_>, Vec<_>) = faults
        .cloned()
        .partition(|finding| finding.difference == Some(difference));
    culprits.extend(exact);
    // What came before the last agreement is known to be right.
    let agreed = checked
        .reconciled_through()?
        .filter(|day| *day < stated.date);
    let span = Span::between(agreed, Some(stated.date.plus(NEAR_DAYS)));
    culprits.extend(rows(books, checked, span, stated, difference)?);
    if balances.opening.is_none() {
        let message = format!(
            "No opening balance is known, so the books count from zero. If the balance before the first transaction was {difference}, run ledgerr_documents.set_account account_id={id} opening_balance={difference}."
        );
        culprits.push(Finding::warning("opening_balance", message));
    }
    culprits.extend(other);
    let last = balances
        .span()
        .map(|own| own.end)
        .filter(|last| *last < stated.date);
    let since = last.map(|last| format!(" The statements end on {last}."));
    let message = format!(
        "Transactions that come to {difference} may be missing.{}",
        since.unwrap_or_default()
    );
    culprits.push(Finding::warning("missing_transactions", message));
    Ok(culprits)
}

fn rows(
    books: &Books,
    checked: &Checked,
    span: Span,
    stated: StatedBalance,
    difference: Amount,
) -> Result<Vec<Finding>> {
    let balances = &checked.balances;
    let is_suspect = |id: TxId| {
        checked
            .findings
            .iter()
            .any(|each| each.code == "duplicate" && each.tx_ids.contains(&id))
    };
    let mut found: Vec<Finding> = Vec::new();
    let mut seen: HashMap<Amount, Transaction> = HashMap::new();
    for row in days::rows(span, true) {
        let row = row?;
        if row.account != balances.account.number || books.currency(&row) != balances.currency {
            continue;
        }
        let (counts, is_later) = (row.void.is_none(), row.day() > stated.date);
        let partner = seen
            .get(&(-difference - row.amount))
            .filter(|_| counts && !is_later);
        let explanation = match () {
            _ if row.amount == difference && !counts && !is_later => {
                Some(("voided", "is void, and the bank counts it".to_owned()))
            }
            _ if row.amount == difference && counts && is_later => Some((
                "dated_later",
                "is dated after the balance, and the bank may have booked it before".to_owned(),
            )),
            _ if !counts || is_later => None,
            _ if row.amount == -difference && is_suspect(row.id) => {
                Some(("duplicate", "seems to be in the books twice".to_owned()))
            }
            _ if row.amount == -difference => Some((
                "extra_transaction",
                "may be a duplicate, another account's, or booked later by the bank".to_owned(),
            )),
            _ if row.amount + row.amount == -difference => {
                Some(("wrong_sign", "may have the wrong sign".to_owned()))
            }
            _ => partner.map(|other| {
                (
                    "two_transactions",
                    format!("and {other} together make the difference"),
                )
            }),
        };
        if let Some((code, why)) = explanation
            && found.iter().filter(|each| each.code == code).count() < MOST_OF_A_KIND
        {
            let other = partner
                .filter(|_| code == "two_transactions")
                .map(|other| other.id);
            found.push(
                Finding::warning(code, format!("{row} {why}."))
                    .about([row.id])
                    .about(other),
            );
        }
        if counts && !is_later && seen.len() < MOST_PAIRED {
            seen.entry(row.amount).or_insert(row);
        }
    }
    found.sort_by_key(|finding| KINDS.iter().position(|kind| *kind == finding.code));
    Ok(found)
}
