//! Totals by category for a period. Every tax figure and export is worked out here.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result};

use super::selection::Selection;
use crate::books::{Books, Chart, Converted, Converter, Facet, Filter, Order};
use crate::model::words::counted;
use crate::model::{
    Amount, Category, CategoryKind, Currency, Day, Part, Schedule, Span, Transaction, YearStart,
};

/// Which days, and in which currency.
#[derive(Clone, Default, Deserialize, JsonSchema)]
pub struct Scope {
    /// The fiscal year, by the calendar year in which it starts. By default, all dates.
    pub year: Option<i16>,
    /// The month and day on which that year starts, such as 04-06. By default, the setting.
    pub fiscal_year_start: Option<YearStart>,
    /// The first day, instead of a year.
    pub start_date: Option<Day>,
    /// The last day, instead of a year.
    pub end_date: Option<Day>,
    /// The currency of the figures. By default, the home currency.
    pub currency: Option<Currency>,
}

impl Scope {
    /// The days.
    pub fn span(&self, books: &Books) -> Result<Span> {
        let Some(year) = self.year else {
            return match self.fiscal_year_start {
                Some(_) => Err(Error::bad_argument("year", "fiscal_year_start needs it")),
                None => crate::span::between(self.start_date, self.end_date),
            };
        };
        if self.start_date.or(self.end_date).is_some() {
            return Err(Error::bad_argument(
                "year",
                "give it or start_date and end_date, not both",
            ));
        }
        let start = self
            .fiscal_year_start
            .unwrap_or(books.settings.fiscal_year_start);
        crate::span::year("year", year, start)
    }

    /// A name for an export.
    pub fn file_name(&self, extension: &str) -> String {
        let year = self.year.map(|year| format!("-{year}"));
        format!("ledger{}.{extension}", year.unwrap_or_default())
    }

    /// A converter into the currency of the figures.
    pub fn converter(&self, books: &Books) -> Result<Converter> {
        Converter::to(self.currency.or(books.settings.home_currency))
    }
}

/// One category's share of one transaction.
pub struct Line {
    pub part: Part,
    pub kind: CategoryKind,
    pub reported: Converted,
}

/// One category's total in one currency.
#[derive(Clone, Serialize, JsonSchema)]
pub struct CategoryTotal {
    /// The category.
    pub category: Category,
    /// Only income and expenses make up the profit.
    #[schemars(with = "String")]
    pub kind: CategoryKind,
    /// How many transactions.
    pub count: u64,
    /// Their sum. Money out is negative.
    pub total: Amount,
    /// Its currency. XXX if none was ever named.
    pub currency: Currency,
    /// The line of the tax form, if one is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax_line: Option<String>,
}

/// The outcome in one currency.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Profit {
    /// The sum of the income categories.
    pub income: Amount,
    /// The sum of the expense categories: negative.
    pub expenses: Amount,
    /// Income and expenses together.
    pub profit: Amount,
}

impl Profit {
    /// Counts an amount, if its kind counts.
    pub fn add(&mut self, kind: CategoryKind, amount: Amount) {
        match kind {
            CategoryKind::Income => self.income += amount,
            CategoryKind::Expense => self.expenses += amount,
            _ => return,
        }
        self.profit += amount;
    }
}

/// The totals of a period.
pub struct Report {
    /// The days asked for.
    pub span: Span,
    /// The days from its first transaction to its last.
    pub used: Option<Span>,
    pub chart: Chart,
    pub converter: Converter,
    /// By currency, kind and name.
    pub totals: Vec<CategoryTotal>,
    /// By currency and the month's first day.
    pub months: BTreeMap<(Currency, Day), Profit>,
    pub unclassified: u64,
    pub uncommitted: u64,
    pub flagged: u64,
}

impl Report {
    /// The totals alone.
    pub fn of(books: &Books, scope: &Scope) -> Result<Report> {
        Report::visiting(books, scope, &Selection::default(), |_, _| Ok(()))
    }

    /// The totals of a selection, showing each line that goes into them to `visit`.
    pub fn visiting(
        books: &Books,
        scope: &Scope,
        selection: &Selection,
        mut visit: impl FnMut(&Transaction, &Line) -> Result<()>,
    ) -> Result<Report> {
        let mut report = Report {
            span: scope.span(books)?,
            used: None,
            chart: Chart::read()?,
            converter: scope.converter(books)?,
            totals: Vec::new(),
            months: BTreeMap::new(),
            unclassified: 0,
            uncommitted: 0,
            flagged: 0,
        };
        let mut kinds = BTreeMap::new();
        let mut sums: BTreeMap<_, (u64, Amount)> = BTreeMap::new();
        for row in Filter::of(Facet::Counted)
            .during(report.span)
            .rows(books, Order::OldestFirst)
        {
            let row = row?;
            let mut parts = row.parts();
            parts.retain(|part| selection.holds(&row, &part.category));
            if !parts.is_empty() {
                report.note(&row);
            }
            for part in parts {
                let kind = kinds.entry(part.category.clone());
                let kind = *kind.or_insert_with(|| report.chart.kind(&part.category));
                let reported =
                    report
                        .converter
                        .convert(part.amount, books.currency(&row), row.day());
                let sum = sums
                    .entry((reported.currency, kind, part.category.clone()))
                    .or_default();
                *sum = (sum.0 + 1, sum.1 + reported.amount);
                let month = report
                    .months
                    .entry((reported.currency, row.day().month().start));
                month.or_default().add(kind, reported.amount);
                visit(
                    &row,
                    &Line {
                        part,
                        kind,
                        reported,
                    },
                )?;
            }
        }
        report.totals = Vec::from_iter(sums.into_iter().map(
            |((currency, kind, category), (count, total))| {
                let tax_line = report.chart.profile(&category).tax_line;
                CategoryTotal {
                    category,
                    kind,
                    count,
                    total,
                    currency,
                    tax_line,
                }
            },
        ));
        Ok(report)
    }

    fn note(&mut self, row: &Transaction) {
        let day = Span::only(row.day());
        self.used = Some(self.used.unwrap_or(day).joined(day));
        self.unclassified += u64::from(row.decision.is_none());
        self.uncommitted += u64::from(row.awaits_commit());
        self.flagged += u64::from(row.open_flag().is_some());
    }

    /// The days asked for, with an open end closed at the first or last transaction.
    pub fn period(&self) -> Option<Span> {
        let start = Some(self.span.start).filter(|day| *day != Day::FIRST);
        let end = Some(self.span.end).filter(|day| *day != Day::LAST);
        Some(Span {
            start: start.or(self.used.map(|used| used.start))?,
            end: end.or(self.used.map(|used| used.end))?,
        })
    }

    /// The currencies that the totals are in, the report's own first.
    pub fn currencies(&self) -> Vec<Currency> {
        let currencies = BTreeSet::from_iter(self.totals.iter().map(|total| total.currency));
        let mut currencies = Vec::from_iter(currencies);
        currencies.sort_by_key(|currency| Some(*currency) != self.converter.target());
        currencies
    }

    /// What keeps the figures from being final.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::from_iter(self.converter.complaint());
        let currencies = self.currencies();
        if self.converter.target().is_none() && currencies.len() > 1 {
            caveats.push("Each currency is totalled apart. For one total, set ledgerr_workflow.configure home_currency= and supply rates.".to_owned());
            let unstated = currencies.contains(&Currency::UNSTATED);
            caveats.extend(unstated.then(|| Converter::UNSTATED_ADVICE.to_owned()));
        }
        caveats.extend(self.open_work());
        caveats
    }

    /// The totals that belong on a schedule.
    pub fn on_schedule(&self, schedule: Schedule) -> Vec<CategoryTotal> {
        let belongs =
            |total: &&CategoryTotal| self.chart.schedule(&total.category) == Some(schedule);
        self.totals.iter().filter(belongs).cloned().collect()
    }

    /// The period's transactions that still need someone.
    pub fn open_work(&self) -> impl Iterator<Item = String> {
        let counts = [
            (
                self.unclassified,
                "Unclassified, and so left out of the profit",
            ),
            (self.flagged, "Flagged for review"),
            (self.uncommitted, "Included, but not committed yet"),
        ];
        let open = counts.into_iter().filter(|(count, _)| *count > 0);
        open.map(|(count, state)| format!("{state}: {}.", counted(count, "transaction")))
    }
}

/// The outcome of some totals, in each of their currencies that has income or expenses.
pub fn profits(totals: &[CategoryTotal]) -> BTreeMap<Currency, Profit> {
    let mut profits: BTreeMap<Currency, Profit> = BTreeMap::new();
    for total in totals.iter().filter(|total| total.kind.is_profit()) {
        profits
            .entry(total.currency)
            .or_default()
            .add(total.kind, total.total);
    }
    profits
}
