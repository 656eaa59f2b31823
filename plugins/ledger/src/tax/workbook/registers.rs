//! The sheets that list what the figures rest on.

use rust_decimal::prelude::ToPrimitive;
use rust_xlsxwriter::Worksheet;
use tollgate_sdk::Result;

use super::sheet::Column::{Figures, Words};
use super::sheet::{Cell, Sheet};
use crate::books::{Books, Chart, Converter, now, records};
use crate::model::{Currency, Document, Rate, Span};
use crate::reconciliation::balances::Balances;
use crate::tax::foreign;
use crate::tax::report::Report;

/// Each account's balances over the period.
pub fn accounts(books: &Books, documents: &[Document], report: &Report) -> Result<Worksheet> {
    let columns = [
        Words("Account", 16),
        Words("Name", 24),
        Words("Institution", 20),
        Words("Number", 26),
        Words("Currency", 11),
        Figures("Opening", 17),
        Figures("Movement", 17),
        Figures("Closing", 17),
        Words("Reconciled to", 15),
    ];
    let mut sheet = Sheet::table("ACCT.registry", &columns)?;
    for account in &books.accounts {
        let balances = Balances::of(books, account, documents)?;
        let opening = balances.on(report.span.start.plus(-1))?;
        let closing = balances.on(report.span.end)?;
        sheet.row([
            Cell::text(&account.id),
            Cell::maybe(account.name.as_ref()),
            Cell::maybe(account.institution.as_ref()),
            Cell::maybe(account.bank_account.as_ref()),
            Cell::maybe(balances.currency.stated()),
            Cell::money(balances.opening.and(Some(opening))),
            Cell::Money(closing - opening),
            Cell::money(balances.opening.and(Some(closing))),
            Cell::date(account.reconciled.map(|stated| stated.date)),
        ])?;
    }
    sheet.filtered()
}

/// The statements that touch the period.
pub fn documents(books: &Books, documents: &[Document], period: Span) -> Result<Worksheet> {
    let columns = [
        Words("Document", 12),
        Words("File", 40),
        Words("Account", 16),
        Words("From", 12),
        Words("To", 12),
        Figures("Rows", 10),
        Figures("New", 10),
        Words("Imported (UTC)", 20),
        Words("BLAKE3", 70),
    ];
    let mut sheet = Sheet::table("DOCUMENTS", &columns)?;
    for document in documents {
        let Some(span) = document
            .span()
            .filter(|span| span.overlap(period).is_some())
        else {
            continue;
        };
        sheet.row([
            Cell::text(document.number),
            Cell::text(&document.name),
            Cell::text(&books.account(document.account)?.id),
            Cell::Date(span.start),
            Cell::Date(span.end),
            Cell::count(document.rows),
            Cell::count(document.added),
            Cell::Time(document.imported_at),
            Cell::text(document.digest.as_str()),
        ])?;
    }
    sheet.filtered()
}

/// Every category.
pub fn categories(chart: &Chart) -> Result<Worksheet> {
    let columns = [
        Words("Category", 32),
        Words("Kind", 12),
        Words("Posted to", 40),
        Words("Tax line", 28),
    ];
    let mut sheet = Sheet::table("CAT.taxonomy", &columns)?;
    for profile in chart.profiles() {
        sheet.row([
            Cell::text(&profile.name),
            Cell::text(chart.kind(&profile.name).label()),
            Cell::text(chart.ledger_name(&profile.name)),
            Cell::maybe(profile.tax_line.as_ref()),
        ])?;
    }
    sheet.filtered()
}

/// Every exchange rate.
pub fn rates() -> Result<Worksheet> {
    let columns = [
        Words("Date", 12),
        Words("Until", 12),
        Words("From", 9),
        Words("To", 9),
        Figures("Rate", 17),
    ];
    let mut sheet = Sheet::table("RATES", &columns)?;
    for rate in records::all::<Rate>()? {
        sheet.row([
            Cell::Date(rate.date),
            Cell::Date(rate.last_day()),
            Cell::text(rate.from),
            Cell::text(rate.to),
            rate.rate.0.to_f64().map_or(Cell::Empty, Cell::Number),
        ])?;
    }
    sheet.filtered()
}

/// The highest balance of each account outside the United States.
pub fn foreign_accounts(books: &Books, report: &Report) -> Result<Worksheet> {
    let columns = [
        Words("Account", 16),
        Words("Institution", 20),
        Words("Country", 12),
        Figures("Highest balance", 20),
        Words("Currency", 11),
        Words("Reached on", 13),
        Figures("In USD", 17),
        Words("Remark", 60),
    ];
    let mut sheet = Sheet::table("FBAR.accounts", &columns)?;
    let Some(period) = report.period() else {
        return sheet.filtered();
    };
    for account in foreign::accounts(books, period, &mut Converter::to(Some(Currency::USD))?)? {
        let remark = match account.highest_usd {
            _ if !account.opening_balance_known => {
                Some("The opening balance is not known.".to_owned())
            }
            None => Some(format!("No rate to USD on {}.", period.end)),
            Some(_) => None,
        };
        sheet.row([
            Cell::text(account.account_id),
            Cell::maybe(account.institution),
            Cell::maybe(account.country),
            Cell::Money(account.highest_balance),
            Cell::text(account.currency),
            Cell::Date(account.reached_on),
            Cell::money(account.highest_usd),
            Cell::maybe(remark),
        ])?;
    }
    sheet.filtered()
}

/// How the workbook was made.
pub fn configuration(books: &Books, report: &Report) -> Result<Worksheet> {
    let mut sheet = Sheet::table("META.config", &[Words("Setting", 24), Words("Value", 32)])?;
    let period = report.period();
    let facts = [
        ("Made (UTC)", Cell::Time(now())),
        (
            "Made by",
            Cell::text(concat!("Tollgate ledger ", env!("CARGO_PKG_VERSION"))),
        ),
        ("From", Cell::date(period.map(|period| period.start))),
        ("To", Cell::date(period.map(|period| period.end))),
        ("Reporting currency", Cell::maybe(report.converter.target())),
        ("Last event", Cell::text(books.events)),
    ];
    for (name, value) in facts {
        sheet.row([Cell::text(name), value])?;
    }
    Ok(sheet.worksheet)
}
