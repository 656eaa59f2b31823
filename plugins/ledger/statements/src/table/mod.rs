//! Reads a table of transactions, whether it comes from a delimited file or a sheet.
//!
//! The table's first rows settle its [`Layout`]. Then it is scanned twice: once to survey its
//! notation and find any bad row, and once to deliver the rows.

mod accounts;
mod booking;
mod header;
mod infer;
mod layout;
mod money;
mod record;
mod rows;
mod running;
mod stated;
mod widths;

pub use header::find_layout;
pub use layout::Layout;
pub use record::Record;

use crate::error::Result;
use crate::survey::Survey;
use crate::tally::Tally;
use crate::value::Dates;
use crate::{Skipped, limits};
use accounts::{Accounts, Choice};
use booking::Booking;
use rows::{Classifier, Kind};

/// Rows that can be scanned more than once.
pub trait Grid {
    /// Hands `visit` each row that is not blank, until it returns `false`.
    fn scan(&mut self, visit: &mut dyn FnMut(&Record) -> Result<bool>) -> Result<()>;

    /// Whether delimiters set the cells apart, so that a lost one would shift them.
    fn is_delimited(&self) -> bool;
}

/// The first rows of a table.
pub struct Head {
    pub records: Vec<Record>,
    pub is_delimited: bool,
    /// What stopped the scan early, if anything.
    pub fault: Option<crate::Error>,
}

impl Head {
    pub fn of(grid: &mut dyn Grid) -> Self {
        let mut records = Vec::new();
        let mut bytes = 0;
        let outcome = grid.scan(&mut |record| {
            bytes += record.bytes();
            records.push(record.clone());
            Ok(records.len() < limits::HEAD_ROWS && bytes < limits::HEAD_BYTES)
        });
        Self {
            records,
            is_delimited: grid.is_delimited(),
            fault: outcome.err(),
        }
    }
}

pub fn read(grid: &mut dyn Grid, layout: &Layout, tally: &mut Tally) -> Result<()> {
    let mut survey = Survey::default();
    let mut accounts = Accounts::default();
    let mut currency = layout.stated_currency;
    let mut classifier = Classifier::new(layout);
    grid.scan(&mut |record| {
        let place = record.place();
        if record.line < layout.first_line {
            // The period in a preamble usually ends on a day that settles the order.
            let words = record.cells().flat_map(str::split_whitespace);
            let dates = words.filter(|word| word.len() > 7 && word.contains(['/', '.', '-']));
            dates
                .filter_map(Dates::parse)
                .for_each(|dates| survey.dates.hint(dates));
        }
        if let Kind::Entry(entry) = classifier
            .classify(record)
            .map_err(|error| error.at(place))?
        {
            survey.dates.see(entry.dates, entry.date_text, Some(place));
            survey
                .marks
                .see(&entry.figure, entry.amount_text, Some(place));
            survey.signs.see(&entry.figure, entry.cue);
            if let Some(dates) = layout.other_date.and_then(|column| record.dates(column)) {
                survey.dates.hint(dates);
            }
            if let Some(balance) = &entry.balance {
                survey.marks.hint(balance);
            }
            currency = currency.or(entry.currency);
            accounts.see(record.get(layout.account));
        }
        Ok(true)
    })?;
    let notation = survey.settle(currency, tally)?;
    tally.reading.mapping = Some(layout.mapping());
    for warning in &layout.warnings {
        tally.warn(warning);
    }
    let choice = match &layout.stated_account {
        Some(stated) => Choice::all_of(Some(stated.clone())),
        None => accounts.settle(tally)?,
    };
    let is_unwanted = |record: &Record| {
        record.line >= layout.first_line && choice.leaves_out(record.get(layout.account))
    };
    let mut booking = Booking::new(layout, notation, choice.account.clone(), tally);
    let mut classifier = Classifier::new(layout);
    grid.scan(&mut |record| {
        let taken = classifier.classify(record).and_then(|kind| match kind {
            Kind::Entry(_) | Kind::Stated(_) if is_unwanted(record) => {
                booking.take(record, Kind::Skipped(Skipped::OtherAccount))
            }
            kind => booking.take(record, kind),
        });
        taken
            .map(|()| true)
            .map_err(|error| error.at(record.place()))
    })?;
    booking.finish()
}
