//! Comparing the books with a balance that the bank states.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::checks::Checked;
use super::culprits;
use super::totals::StatedTotals;
use crate::books::{Books, Edit};
use crate::findings::Finding;
use crate::model::{Account, AccountId, Amount, Day, Span, StatedBalance};

#[derive(Deserialize, JsonSchema)]
pub struct Reconcile {
    /// The account.
    account_id: Option<AccountId>,
    /// The balance that the bank states; money owed is negative. By default, the last statement's.
    balance: Option<Amount>,
    /// The day at whose end it stood. By default, that of the last transaction.
    date: Option<Day>,
    #[serde(flatten)]
    totals: StatedTotals,
}

#[derive(Serialize, JsonSchema)]
struct Comparison {
    /// The account.
    account_id: AccountId,
    /// The day.
    date: Day,
    /// The bank's balance.
    stated_balance: Amount,
    /// The balance by the books.
    book_balance: Amount,
    /// The first less the second.
    difference: Amount,
}

#[derive(Serialize, JsonSchema)]
pub struct Reconciled {
    /// Whether the figures agree.
    reconciled: bool,
    #[serde(flatten)]
    comparison: Option<Comparison>,
    /// What would explain the difference, the likeliest first.
    culprits: Vec<Finding>,
    /// The codes of given totals that don't hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked_reasons: Vec<&'static str>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Compare an account with a stated balance, and name the likely causes of a difference. A balance
/// that agrees is remembered. Given totals alone, it checks only those.
#[action(
    effects(record),
    timeout_seconds = 300,
    alias = "l3dg3rr_reconcile_postings"
)]
pub fn reconcile(arguments: Reconcile) -> Result<Reconciled> {
    let (books, culprits) = (Books::open()?, arguments.totals.findings()?);
    let mut outcome = Reconciled {
        reconciled: culprits.is_empty(),
        comparison: None,
        blocked_reasons: culprits.iter().map(|finding| finding.code).collect(),
        culprits,
        notes: Vec::new(),
    };
    let account = match &arguments.account_id {
        Some(id) => books.account_named(id)?,
        None if arguments.totals.is_given() && arguments.balance.is_none() => return Ok(outcome),
        None => {
            return Err(Error::bad_argument(
                "account_id",
                "say which account to reconcile",
            ));
        }
    };
    let documents = books.documents()?;
    let checked = Checked::of(
        &books,
        account,
        &documents,
        Span::between(None, arguments.date),
    )?;
    let stated = stated(&checked, &arguments)?;
    let book_balance = checked.balances.on(stated.date)?;
    let difference = stated.balance - book_balance;
    if !difference.is_zero() {
        outcome.reconciled = false;
        outcome
            .culprits
            .extend(culprits::of(&books, &checked, stated, difference)?);
    } else {
        if arguments.balance.is_some() && outcome.reconciled {
            remember(account, stated)?;
        }
        if checked.lone_closing() == Some(stated.balance) {
            outcome.notes.push("The opening balance was worked back from this same figure, so it proves nothing. ledgerr_documents.set_account opening_balance= makes it a check.".to_owned());
        }
    }
    outcome.comparison = Some(Comparison {
        account_id: account.id.clone(),
        date: stated.date,
        stated_balance: stated.balance,
        book_balance,
        difference,
    });
    Ok(outcome)
}

fn stated(checked: &Checked, arguments: &Reconcile) -> Result<StatedBalance> {
    if let Some(balance) = arguments.balance {
        let date = arguments.date.or(checked.balances.last_day(Span::ALL)?);
        let date = date.ok_or_else(|| {
            Error::bad_argument("date", "the account has no transaction to take it from")
        })?;
        return Ok(StatedBalance { date, balance });
    }
    let closings = checked
        .balances
        .statements
        .iter()
        .filter_map(|(_, period)| {
            Some(StatedBalance {
                date: period.span.end,
                balance: period.closing?,
            })
        });
    let last = closings
        .rev()
        .find(|stated| arguments.date.is_none_or(|date| stated.date <= date));
    last.ok_or_else(|| {
        Error::bad_argument(
            "balance",
            "no statement gives one, so take it from the bank",
        )
    })
}

fn remember(account: &Account, stated: StatedBalance) -> Result<()> {
    let mut edit = Edit::begin("reconciled")?;
    if account
        .reconciled
        .is_none_or(|earlier| earlier.date <= stated.date)
    {
        edit.put(&Account {
            reconciled: Some(stated),
            ..account.clone()
        })?;
    }
    edit.finish(format!(
        "{} at {} on {}",
        account.id, stated.balance, stated.date
    ))
}
