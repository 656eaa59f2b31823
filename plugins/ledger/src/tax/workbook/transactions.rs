//! The sheets that list transactions: all of them, and those with flags.

use rust_decimal::prelude::ToPrimitive;
use rust_xlsxwriter::Worksheet;
use tollgate_sdk::Result;

use super::sheet::Column::{self, Figures, Words};
use super::sheet::{Cell, Sheet};
use crate::books::Books;
use crate::model::{Document, Transaction, TxId};
use crate::tax::report::Line;

const COLUMNS: [Column; 15] = [
    Words("Date", 12),
    Words("Account", 14),
    Words("Description", 44),
    Words("Category", 24),
    Words("Kind", 12),
    Figures("Amount", 17),
    Words("Currency", 11),
    Figures("Rate", 11),
    Figures("Reported", 17),
    Words("Reported in", 13),
    Words("Classified by", 22),
    Words("Note", 30),
    Words("Status", 13),
    Words("Source", 56),
    Words("Transaction", 22),
];

const FLAG_COLUMNS: [Column; 7] = [
    Words("Date", 12),
    Words("Account", 14),
    Words("Description", 40),
    Figures("Amount", 17),
    Words("Flag", 56),
    Words("Answer", 44),
    Words("Transaction", 22),
];

/// The columns of the transactions, as other sheets' formulas refer to them.
pub struct Ranges {
    pub date: String,
    pub category: String,
    pub kind: String,
    pub amount: String,
    pub currency: String,
}

/// The sheets, while they are filled.
pub struct Listing<'a> {
    books: &'a Books,
    documents: &'a [Document],
    transactions: Sheet,
    open_flags: Sheet,
    resolved_flags: Sheet,
    last: Option<TxId>,
}

impl<'a> Listing<'a> {
    /// Begins with the headers.
    pub fn new(books: &'a Books, documents: &'a [Document]) -> Result<Listing<'a>> {
        Ok(Listing {
            books,
            documents,
            transactions: Sheet::table("TRANSACTIONS", &COLUMNS)?,
            open_flags: Sheet::table("FLAGS.open", &FLAG_COLUMNS)?,
            resolved_flags: Sheet::table("FLAGS.resolved", &FLAG_COLUMNS)?,
            last: None,
        })
    }

    /// Adds a row. A split has one for each share.
    pub fn add(&mut self, row: &Transaction, line: &Line) -> Result<()> {
        let account = &self.books.account(row.account)?.id;
        let decision = row.decision.as_deref();
        let source = row.source_in(self.documents);
        let rate = line
            .reported
            .rate
            .and_then(|rate| rate.round_sf(8)?.to_f64());
        self.transactions.row([
            Cell::Date(row.day()),
            Cell::text(account),
            Cell::text(&row.description),
            Cell::text(&line.part.category),
            Cell::text(line.kind.label()),
            Cell::Money(line.part.amount),
            Cell::maybe(self.books.currency(row).stated()),
            rate.map_or(Cell::Empty, Cell::Number),
            Cell::Money(line.reported.amount),
            Cell::maybe(line.reported.currency.stated()),
            Cell::maybe(decision.map(|decision| &decision.by)),
            Cell::maybe(decision.and_then(|decision| decision.note.as_ref())),
            Cell::text(if row.awaits_commit() {
                "uncommitted"
            } else {
                "committed"
            }),
            Cell::maybe(source),
            Cell::text(row.id),
        ])?;

        let is_first_share = self.last.replace(row.id) != Some(row.id);
        let Some(flag) = row.flag.as_deref().filter(|_| is_first_share) else {
            return Ok(());
        };
        let flags = match flag.is_open() {
            true => &mut self.open_flags,
            false => &mut self.resolved_flags,
        };
        flags.row([
            Cell::Date(row.day()),
            Cell::text(account),
            Cell::text(&row.description),
            Cell::Money(row.amount),
            Cell::text(&flag.reason),
            Cell::maybe(flag.answer.as_ref()),
            Cell::text(row.id),
        ])
    }

    /// Where the rows so far stand.
    pub fn ranges(&self) -> Ranges {
        let last = self.transactions.rows.max(2);
        let column = |letter| format!("TRANSACTIONS!${letter}$2:${letter}${last}");
        Ranges {
            date: column('A'),
            category: column('D'),
            kind: column('E'),
            amount: column('I'),
            currency: column('J'),
        }
    }

    /// The sheets.
    pub fn finish(self) -> Result<[Worksheet; 3]> {
        Ok([
            self.transactions.filtered()?,
            self.open_flags.filtered()?,
            self.resolved_flags.filtered()?,
        ])
    }
}
