//! The workbook for the accountant.

mod history;
mod registers;
mod sheet;
mod summary;
mod transactions;

use std::collections::BTreeMap;

use rust_xlsxwriter::Workbook;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::artifacts::{self, Artifact, OutputPath};
use tollgate_sdk::{Error, Result, action};

use super::report::{self, Profit, Report, Scope};
use super::selection::Selection;
use crate::books::{Books, Facet, Filter, MissingRate};
use crate::model::{Currency, Schedule, Span};

const MEDIA_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/// The whole workbook is held in memory until it is zipped.
const MOST_TRANSACTIONS: u64 = 50_000;

#[derive(Deserialize, JsonSchema)]
pub struct ExportWorkbook {
    /// Where to save it.
    #[expect(dead_code, reason = "the host does the saving")]
    workbook_path: Option<OutputPath>,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize, JsonSchema)]
pub struct Exported {
    /// The workbook.
    artifact: Artifact,
    /// How many transactions it holds.
    transactions: u64,
    /// The days that it covers.
    period: Option<Span>,
    /// Its sheets.
    sheets: Vec<String>,
    /// The summary's outcome, by currency.
    totals: BTreeMap<Currency, Profit>,
    /// Amounts that lack a rate stay in their own currency, and are totalled apart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing_rates: Vec<MissingRate>,
    /// What keeps the figures from being final.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Make an .xlsx workbook for the accountant: a summary by category, a monthly chart, every
/// transaction with its source, the accounts, the flags and the audit log.
#[action(
    effects(record),
    timeout_seconds = 300,
    alias = "l3dg3rr_export_cpa_workbook"
)]
pub fn export_workbook(ExportWorkbook { scope, .. }: ExportWorkbook) -> Result<Exported> {
    let books = Books::open()?;
    let count = Filter::of(Facet::Counted)
        .during(scope.span(&books)?)
        .totals(&books)?
        .count;
    if count > MOST_TRANSACTIONS {
        let message = format!(
            "The period has {count} transactions, and a workbook holds {MOST_TRANSACTIONS}. Give year, or start_date and end_date."
        );
        return Err(Error::new("too_large", message));
    }
    let documents = books.documents()?;
    let mut listing = transactions::Listing::new(&books, &documents)?;
    let report = Report::visiting(&books, &scope, &Selection::default(), |row, line| {
        listing.add(row, line)
    })?;
    let ranges = listing.ranges();

    let mut sheets = vec![
        summary::categories(&report, &ranges)?,
        summary::months(&report, &ranges)?,
    ];
    sheets.extend(listing.finish()?);
    sheets.extend([
        registers::accounts(&books, &documents, &report)?,
        registers::documents(&books, &documents, report.span)?,
        registers::categories(&report.chart)?,
        registers::rates()?,
        summary::schedule("SCHED.C", Schedule::C, &report, &ranges)?,
        summary::schedule("SCHED.D", Schedule::D, &report, &ranges)?,
        summary::schedule("SCHED.E", Schedule::E, &report, &ranges)?,
        registers::foreign_accounts(&books, &report)?,
    ]);
    sheets.extend(history::sheets(report.span)?);
    sheets.push(registers::configuration(&books, &report)?);

    let names = sheets.iter().map(|sheet| sheet.name()).collect();
    let mut workbook = Workbook::new();
    sheets
        .into_iter()
        .for_each(|sheet| workbook.push_worksheet(sheet));
    let content = workbook.save_to_buffer().map_err(sheet::failed)?;
    Ok(Exported {
        artifact: artifacts::create(&scope.file_name("xlsx"), MEDIA_TYPE, content)?,
        transactions: count,
        period: report.period(),
        sheets: names,
        totals: report::profits(&report.totals),
        missing_rates: report.converter.missing(),
        notes: report.caveats(),
    })
}
