//! Counts and totals that are kept up to date with each edit.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tollgate_sdk::Result;
use tollgate_sdk::store::Space;

use super::damaged;
use crate::model::{AccountNumber, Amount, Category, Currency, Day, Span, Transaction};

pub(super) const OVERALL_KEY: &str = "tally";

pub(super) fn month_key(day: Day) -> String {
    format!("tally/{}", day.month().start)
}

/// A set of transactions that is tallied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Facet {
    /// All that are not void.
    Counted,
    Unclassified,
    Uncommitted,
    Flagged,
    Void,
    Category(Category),
}

impl Facet {
    /// What a transaction adds to this set: of a split, only the category's share.
    pub fn share(&self, row: &Transaction) -> Option<Amount> {
        let counts = row.void.is_none();
        let is_in = match self {
            Facet::Counted => counts,
            Facet::Unclassified => counts && row.decision.is_none(),
            Facet::Uncommitted => row.awaits_commit(),
            Facet::Flagged => counts && row.open_flag().is_some(),
            Facet::Void => !counts,
            Facet::Category(category) => {
                let mut parts = row.decision.as_ref().filter(|_| counts)?.parts.iter();
                return Some(parts.find(|part| part.category == *category)?.amount);
            }
        };
        is_in.then_some(row.amount)
    }
}

/// What one sum is of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cell {
    pub account: AccountNumber,
    /// As the rows state it, so that naming an account's currency later changes no tally.
    pub currency: Option<Currency>,
    pub facet: Facet,
}

/// A count and a total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sum {
    pub count: i64,
    pub total: Amount,
}

/// The sums of some transactions, or the difference that an edit makes to them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(BTreeMap<Cell, Sum>);

impl Tally {
    /// The sums of these transactions.
    pub fn of(rows: &[Transaction]) -> Tally {
        use Facet::{Counted, Flagged, Unclassified, Uncommitted, Void};
        let mut tally = Tally::default();
        for row in rows {
            let parts = row.decision.iter().flat_map(|decision| &decision.parts);
            let categories = parts.map(|part| Facet::Category(part.category.clone()));
            let facets = [Counted, Unclassified, Uncommitted, Flagged, Void];
            for facet in facets.into_iter().chain(categories) {
                let Some(share) = facet.share(row) else {
                    continue;
                };
                let cell = Cell {
                    account: row.account,
                    currency: row.currency,
                    facet,
                };
                let sum = tally.0.entry(cell).or_default();
                sum.count += 1;
                sum.total += share;
            }
        }
        tally
    }

    /// The sums of all transactions.
    pub fn overall() -> Result<Tally> {
        Tally::decode(OVERALL_KEY, Space::Working.get(OVERALL_KEY)?.as_deref())
    }

    /// The sums of each month that touches the span and has transactions.
    pub fn monthly(span: Span, newest_first: bool) -> impl Iterator<Item = Result<(Span, Tally)>> {
        let end = format!("{}0", month_key(span.end));
        let scan = Space::Working.scan(&month_key(span.start), Some(&end));
        let scan = if newest_first { scan.reversed() } else { scan };
        scan.map(|entry| {
            let entry = entry?;
            let start = entry.key.rsplit('/').next().unwrap_or_default();
            let start: Day = start.parse().map_err(|_| damaged(&entry.key))?;
            Ok((
                start.month(),
                Tally::decode(&entry.key, Some(&entry.value))?,
            ))
        })
    }

    pub(super) fn decode(key: &str, bytes: Option<&[u8]>) -> Result<Tally> {
        let tally = bytes.map(postcard::from_bytes).transpose();
        Ok(tally.map_err(|_| damaged(key))?.unwrap_or_default())
    }

    /// Adds another's sums.
    pub fn add(&mut self, other: &Tally) {
        self.merge(other, |sum| sum);
    }

    pub(super) fn subtract(&mut self, other: &Tally) {
        self.merge(other, |Sum { count, total }| Sum {
            count: -count,
            total: -total,
        });
    }

    fn merge(&mut self, other: &Tally, signed: impl Fn(Sum) -> Sum) {
        for (cell, sum) in other.cells() {
            let (own, sum) = (self.0.entry(cell.clone()).or_default(), signed(*sum));
            own.count += sum.count;
            own.total += sum.total;
        }
        self.0.retain(|_, sum| *sum != Sum::default());
    }

    /// Whether it holds no sum.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each sum.
    pub fn cells(&self) -> impl Iterator<Item = (&Cell, &Sum)> {
        self.0.iter()
    }

    /// How many transactions of one account, or of all, are in a set.
    pub fn count(&self, facet: &Facet, account: Option<AccountNumber>) -> u64 {
        let wanted =
            |cell: &Cell| cell.facet == *facet && account.is_none_or(|only| only == cell.account);
        let sums = self.cells().filter(|(cell, _)| wanted(cell));
        sums.map(|(_, sum)| sum.count.unsigned_abs()).sum()
    }
}

/// A count, and a total for each currency.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    pub count: u64,
    pub by_currency: BTreeMap<Currency, Amount>,
}

impl Totals {
    /// Adds `count` transactions that come to `total`.
    pub fn add(&mut self, currency: Currency, count: u64, total: Amount) {
        self.count += count;
        *self.by_currency.entry(currency).or_default() += total;
    }

    /// The one total, unless that would mix currencies.
    pub fn total(&self) -> Option<Amount> {
        (self.by_currency.len() <= 1).then(|| self.by_currency.values().copied().sum())
    }

    /// The currency of the one total, if it is stated.
    pub fn currency(&self) -> Option<Currency> {
        self.total()?;
        self.by_currency.keys().next()?.stated()
    }

    /// The totals, if there are several.
    pub fn if_mixed(&self) -> Option<BTreeMap<Currency, Amount>> {
        self.total().is_none().then(|| self.by_currency.clone())
    }
}
