//! Checking that the statements are whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use super::checks::Checked;
use super::totals::StatedTotals;
use crate::books::Books;
use crate::findings::Finding;
use crate::model::{AccountId, Amount, Currency, Day, Span};
use crate::paging::{Extent, Paging};
use crate::span;

#[derive(Deserialize, JsonSchema)]
pub struct Validate {
    /// Only this account.
    account_id: Option<AccountId>,
    /// The first day.
    start_date: Option<Day>,
    /// The last day.
    end_date: Option<Day>,
    #[serde(flatten)]
    totals: StatedTotals,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct AccountCheck {
    /// The account.
    account_id: AccountId,
    /// Its currency, if one is known.
    currency: Option<Currency>,
    /// The balance before the period. Null if no balance was ever stated.
    opening: Option<Amount>,
    /// The sum of the period's transactions.
    entries: Amount,
    /// The balance after it.
    closing: Option<Amount>,
    /// The last day on which a stated balance agrees with the books.
    reconciled_through: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
pub struct Validated {
    /// Whether no finding is an error.
    valid: bool,
    /// The codes of the errors.
    blocked_reasons: Vec<&'static str>,
    /// Each account's balances by the books.
    accounts: Vec<AccountCheck>,
    #[serde(flatten)]
    extent: Extent,
    /// This page of the findings, errors first.
    findings: Vec<Finding>,
}

/// Check that opening balance and entries make each statement's closing balance, and look for gaps
/// between statements and for duplicates. Given totals alone, it checks only those.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_validate_reconciliation"
)]
pub fn validate(arguments: Validate) -> Result<Validated> {
    let books = Books::open()?;
    let (documents, only) = (
        books.documents()?,
        books.only(arguments.account_id.as_ref())?,
    );
    let span = span::between(arguments.start_date, arguments.end_date)?;
    let (mut findings, mut accounts) = (arguments.totals.findings()?, Vec::new());
    let wanted = books.accounts.iter().filter(|account| match only {
        Some(only) => only == account.number,
        None => !arguments.totals.is_given(),
    });
    for account in wanted {
        let mut checked = Checked::of(&books, account, &documents, span)?;
        let balances = &checked.balances;
        let (opening, closing) = (balances.on(span.start.plus(-1))?, balances.on(span.end)?);
        accounts.push(AccountCheck {
            account_id: account.id.clone(),
            currency: balances.currency.stated(),
            opening: balances.opening.and(Some(opening)),
            entries: closing - opening,
            closing: balances.opening.and(Some(closing)),
            reconciled_through: checked.reconciled_through()?,
        });
        findings.append(&mut checked.findings);
    }
    findings.sort_by_key(|finding| finding.severity);
    let errors = findings.iter().filter(|finding| finding.is_error());
    let mut blocked_reasons = Vec::from_iter(errors.map(|finding| finding.code));
    blocked_reasons.sort_unstable();
    blocked_reasons.dedup();
    let page = arguments.paging.cut(findings)?;
    Ok(Validated {
        valid: blocked_reasons.is_empty(),
        blocked_reasons,
        accounts,
        extent: page.extent,
        findings: page.items,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct AssertCoverage {
    /// The fiscal year, by the calendar year in which it starts.
    tax_year: i16,
    /// By default, every account.
    #[serde(default)]
    account_ids: Vec<AccountId>,
}

#[derive(Serialize, JsonSchema)]
struct AccountCoverage {
    /// The account.
    account_id: AccountId,
    /// The months with no transaction, and no balance to show that there were none.
    missing_months: Vec<String>,
    /// What its balances show to be missing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
pub struct Coverage {
    /// Whether no account misses a month or has a gap.
    complete: bool,
    /// The year's days.
    period: Span,
    /// Each account.
    accounts: Vec<AccountCoverage>,
}

/// Say which months of a year each account has no statement for.
#[action(effects(observe), timeout_seconds = 300)]
pub fn assert_coverage(
    AssertCoverage {
        tax_year,
        mut account_ids,
    }: AssertCoverage,
) -> Result<Coverage> {
    let books = Books::open()?;
    let period = span::year("tax_year", tax_year, books.settings.fiscal_year_start)?;
    let documents = books.documents()?;
    if account_ids.is_empty() {
        account_ids.extend(books.accounts.iter().map(|account| account.id.clone()));
    }
    let mut accounts = Vec::new();
    for id in &account_ids {
        // An account that was never imported misses every month.
        let account = books.account_or_new(id);
        let mut checked = Checked::of(&books, &account, &documents, period)?;
        let missing = period.months().filter(|month| !checked.covers(*month));
        let missing_months = missing.map(|month| month.start.year_month()).collect();
        checked
            .findings
            .retain(|finding| finding.code == "gap" && finding.is_error());
        accounts.push(AccountCoverage {
            account_id: account.id.clone(),
            missing_months,
            gaps: checked.findings,
        });
    }
    let is_whole = |each: &AccountCoverage| each.missing_months.is_empty() && each.gaps.is_empty();
    Ok(Coverage {
        complete: !accounts.is_empty() && accounts.iter().all(is_whole),
        period,
        accounts,
    })
}
