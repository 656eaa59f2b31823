//! A period's totals by category, and by schedule.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::foreign::{self, ForeignAccount};
use super::report::{self, CategoryTotal, Profit, Report, Scope};
use crate::books::{Books, Converter, MissingRate};
use crate::model::{Amount, Currency, Schedule, Span, YearStart};

/// Totals by category, and what they come to.
#[derive(Default, Serialize, JsonSchema)]
pub struct Totals {
    /// The days. Null if the books are empty.
    period: Option<Span>,
    /// Income, expenses and profit, by currency. XXX stands for none named.
    totals: BTreeMap<Currency, Profit>,
    /// Each category.
    categories: Vec<CategoryTotal>,
    /// Amounts that lack a rate stay in their own currency, and are totalled apart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_rates: Vec<MissingRate>,
    /// What keeps the figures from being final.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Totals {
    /// Some of a report's categories.
    pub fn of(report: &Report, categories: Vec<CategoryTotal>) -> Totals {
        Totals {
            period: report.period(),
            totals: report::profits(&categories),
            categories,
            missing_rates: report.converter.missing(),
            notes: report.caveats(),
        }
    }
}

/// Total a fiscal year or any period by category, with income, expenses and profit. Transfers and
/// personal spending are listed, and left out of the profit.
#[action(effects(observe), timeout_seconds = 300)]
pub fn category_totals(scope: Scope) -> Result<Totals> {
    let report = Report::of(&Books::open()?, &scope)?;
    Ok(Totals::of(&report, report.totals.clone()))
}

#[derive(Deserialize, JsonSchema)]
pub struct ScheduleSummary {
    /// The schedule.
    schedule: Schedule,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    /// The schedule.
    schedule: Schedule,
    /// The sum of its categories, or for Fbar of the highest balances in dollars. Null if that would
    /// mix currencies.
    total: Option<Amount>,
    #[serde(flatten)]
    totals: Totals,
    /// For Fbar, each foreign bank account.
    #[serde(skip_serializing_if = "Option::is_none")]
    accounts: Option<Vec<ForeignAccount>>,
}

/// Total the categories that ledgerr_review.set_category put on a United States schedule, or give
/// each foreign account's highest balance of a calendar year for the FBAR. It computes no tax.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_get_schedule_summary"
)]
pub fn schedule_summary(ScheduleSummary { schedule, scope }: ScheduleSummary) -> Result<Summary> {
    let books = Books::open()?;
    if schedule == Schedule::Fbar {
        return fbar(&books, scope);
    }
    let report = Report::of(&books, &scope)?;
    let categories = report.on_schedule(schedule);
    let is_one_currency = categories
        .windows(2)
        .all(|pair| pair[0].currency == pair[1].currency);
    Ok(Summary {
        schedule,
        total: is_one_currency.then(|| categories.iter().map(|each| each.total).sum()),
        totals: Totals::of(&report, categories),
        accounts: None,
    })
}

fn fbar(books: &Books, mut scope: Scope) -> Result<Summary> {
    if scope.year.is_none() {
        return Err(Error::bad_argument("year", "Fbar needs it"));
    }
    if scope
        .currency
        .is_some_and(|currency| currency != Currency::USD)
    {
        return Err(Error::bad_argument("currency", "Fbar is in USD"));
    }
    scope.fiscal_year_start.get_or_insert(YearStart::JANUARY);
    let (span, mut dollars) = (scope.span(books)?, Converter::to(Some(Currency::USD))?);
    let accounts = foreign::accounts(books, span, &mut dollars)?;
    let unknown = accounts
        .iter()
        .filter(|account| !account.opening_balance_known);
    let unknown = unknown.map(|account| {
        format!(
            "{} has no opening balance, so its highest may be too low.",
            account.account_id
        )
    });
    Ok(Summary {
        schedule: Schedule::Fbar,
        total: accounts.iter().map(|account| account.highest_usd).sum(),
        totals: Totals {
            period: Some(span),
            missing_rates: dollars.missing(),
            notes: dollars.complaint().into_iter().chain(unknown).collect(),
            ..Totals::default()
        },
        accounts: Some(accounts),
    })
}
