//! The books as a Beancount file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::artifacts::{self, Artifact, OutputPath};
use tollgate_sdk::{Result, action};

use super::report::{Report, Scope};
use crate::books::{Books, Facet, Filter, Order, records};
use crate::model::{Amount, Category, Currency, Day, Document, Rate, Span, Transaction, words};
use crate::reconciliation::balances::Balances;

const OPENING: &str = "Equity:Opening-Balances";

#[derive(Deserialize, JsonSchema)]
pub struct ExportBeancount {
    /// Where to save it.
    #[expect(dead_code, reason = "the host does the saving")]
    output_path: Option<OutputPath>,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize, JsonSchema)]
pub struct Exported {
    /// The file.
    artifact: Artifact,
    /// How many transactions it holds.
    transactions: u64,
    /// The days that it covers.
    period: Option<Span>,
    /// What keeps the figures from being final.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Make a Beancount file, with opening balances, prices and balance assertions. A transaction that
/// is not committed yet is marked `!`.
#[action(effects(record), timeout_seconds = 600)]
pub fn export_beancount(ExportBeancount { scope, .. }: ExportBeancount) -> Result<Exported> {
    let books = Books::open()?;
    let (report, documents) = (Report::of(&books, &scope)?, books.documents()?);
    let writer = artifacts::Writer::new(&scope.file_name("beancount"), "text/plain")?;
    let mut file = File {
        out: BufWriter::with_capacity(1 << 18, writer),
        names: Names::of(&books, &report),
        books: &books,
        documents: &documents,
    };
    writeln!(file.out, "option \"title\" \"Ledger\"")?;
    if let Some(currency) = report.converter.target() {
        writeln!(file.out, "option \"operating_currency\" \"{currency}\"")?;
    }
    let transactions = report
        .period()
        .map_or(Ok(0), |period| file.period(period))?;
    let writer = file.out.into_inner().map_err(|error| error.into_error())?;
    Ok(Exported {
        artifact: writer.finish()?,
        transactions,
        period: report.period(),
        notes: report.open_work().collect(),
    })
}

/// The Beancount account of each account and category.
struct Names {
    accounts: Vec<String>,
    categories: BTreeMap<Category, String>,
}

impl Names {
    /// A balance assertion takes in sub-accounts, so no other name may equal an account's or lie
    /// beneath it. One that would is numbered.
    fn of(books: &Books, Report { chart, totals, .. }: &Report) -> Names {
        let name = |category: &Category| (category.clone(), chart.ledger_name(category));
        let categories = BTreeMap::from_iter(totals.iter().map(|total| name(&total.category)));
        let mut accounts: Vec<String> = Vec::new();
        for account in &books.accounts {
            let wanted = account.ledger_name();
            let is_free = |name: &String| {
                let mut others = categories.values().chain(&accounts);
                !others.any(|other| other == name || other.starts_with(&format!("{name}:")))
            };
            let numbered = (2..).map(|number| format!("{wanted}-{number}"));
            let free = [wanted.clone()].into_iter().chain(numbered).find(is_free);
            accounts.push(free.unwrap_or(wanted));
        }
        Names {
            accounts,
            categories,
        }
    }
}

struct File<'a> {
    out: BufWriter<artifacts::Writer>,
    names: Names,
    books: &'a Books,
    documents: &'a [Document],
}

fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        words::one_line(text)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
    )
}

impl File<'_> {
    /// Returns how many transactions it wrote.
    fn period(&mut self, period: Span) -> Result<u64> {
        let eve = period.start.plus(-1);
        let names = self
            .names
            .accounts
            .iter()
            .chain(self.names.categories.values());
        writeln!(self.out)?;
        for name in BTreeSet::from_iter(names.map(String::as_str).chain([OPENING])) {
            writeln!(self.out, "{eve} open {name}")?;
        }
        let mut rates = records::all::<Rate>()?;
        rates.retain(|rate| rate.date <= period.end && period.start <= rate.last_day());
        writeln!(self.out)?;
        for Rate {
            date,
            from,
            to,
            rate,
            ..
        } in rates
        {
            writeln!(self.out, "{date} price {from} {rate} {to}")?;
        }
        for (name, currency, balance) in self.balances(eve)? {
            if !balance.is_zero() {
                writeln!(self.out, "\n{eve} * \"Opening balance\"")?;
                posting(&mut self.out, &name, balance, currency)?;
                posting(&mut self.out, OPENING, -balance, currency)?;
            }
        }
        let mut count = 0;
        for row in Filter::of(Facet::Counted)
            .during(period)
            .rows(self.books, Order::OldestFirst)
        {
            self.transaction(&row?)?;
            count += 1;
        }
        writeln!(self.out)?;
        for (name, currency, balance) in self.balances(period.end)? {
            writeln!(
                self.out,
                "{} balance {name} {balance} {currency}",
                period.end.plus(1)
            )?;
        }
        Ok(count)
    }

    /// Each account's balance in each of its currencies, at the end of a day.
    fn balances(&self, day: Day) -> Result<Vec<(String, Currency, Amount)>> {
        let mut all = Vec::new();
        for (account, name) in self.books.accounts.iter().zip(&self.names.accounts) {
            let filter = Filter::of(Facet::Counted).in_account(account.number);
            let mut totals = filter
                .during(Span::between(None, Some(day)))
                .totals(self.books)?;
            let balances = Balances::of(self.books, account, self.documents)?;
            totals.add(balances.currency, 0, balances.opening.unwrap_or_default());
            all.extend(
                totals
                    .by_currency
                    .into_iter()
                    .map(|(currency, total)| (name.clone(), currency, total)),
            );
        }
        Ok(all)
    }

    fn transaction(&mut self, row: &Transaction) -> Result<()> {
        let (out, currency) = (&mut self.out, self.books.currency(row));
        let mark = if row.awaits_commit() { '!' } else { '*' };
        writeln!(
            out,
            "\n{} {mark} {}\n  tx_id: \"{}\"",
            row.day(),
            quoted(&row.description),
            row.id
        )?;
        if let Some(source) = row.source_in(self.documents) {
            writeln!(out, "  source: {}", quoted(&source))?;
        }
        if let Some(note) = row
            .decision
            .as_ref()
            .and_then(|decision| decision.note.as_ref())
        {
            writeln!(out, "  note: {}", quoted(note))?;
        }
        posting(
            out,
            &self.names.accounts[row.account.0 as usize],
            row.amount,
            currency,
        )?;
        for part in row.parts() {
            posting(
                out,
                &self.names.categories[&part.category],
                -part.amount,
                currency,
            )?;
        }
        Ok(())
    }
}

fn posting(out: &mut impl Write, account: &str, amount: Amount, currency: Currency) -> Result<()> {
    Ok(writeln!(out, "  {account:<40} {amount:>12} {currency}")?)
}
