//! The second scan of a table, which delivers its rows.

use rust_decimal::Decimal;

use super::rows::{Entry, Kind, undated};
use super::stated::{Pairing, balance_in};
use super::{Layout, Record};
use crate::error::Result;
use crate::survey::Notation;
use crate::tally::Tally;
use crate::value::Currency;
use crate::vocabulary::{self, Label};
use crate::{Error, ErrorKind, Place, Row, Skipped, description};

const REPAYMENT_WARNING: &str = "What looks like a card's repayment was read as money out, and most \
    other rows as money in. If they are charges, pass charges_positive=true.";

pub struct Booking<'a, 't> {
    layout: &'a Layout,
    notation: Notation,
    account: Option<String>,
    tally: &'a mut Tally<'t>,
    /// The last transaction, kept back in case its description goes on.
    held: Option<Row>,
    /// The amount and running balance of the last transaction.
    last: Option<(Decimal, Decimal)>,
    /// How often the running balance jumped, and where it first did.
    jumps: Option<(u64, Place)>,
    pairing: Pairing,
}

impl<'a, 't> Booking<'a, 't> {
    pub fn new(
        layout: &'a Layout,
        notation: Notation,
        account: Option<String>,
        tally: &'a mut Tally<'t>,
    ) -> Self {
        Self {
            layout,
            notation,
            account,
            tally,
            held: None,
            last: None,
            jumps: None,
            pairing: Pairing::default(),
        }
    }

    pub fn take(&mut self, record: &Record, kind: Kind) -> Result<()> {
        if !matches!(kind, Kind::Continuation) {
            self.release()?;
        }
        let place = record.place();
        match kind {
            Kind::Entry(entry) => self.entry(record, &entry)?,
            Kind::Stated(label) => self.stated(record, label)?,
            Kind::Continuation => match &mut self.held {
                Some(row) => record
                    .cells()
                    .for_each(|cell| description::append(&mut row.description, cell)),
                None => self.tally.skip(Skipped::Note),
            },
            Kind::Amountless => self.amountless(record)?,
            Kind::LoneAmount(figure) => {
                if !figure
                    .signed(self.notation.mark)
                    .is_some_and(|amount| self.tally.is_a_total(amount))
                {
                    return Err(Error::bad_row(
                        "the row has an amount but no date, and is not a total",
                    ));
                }
                self.tally.skip(Skipped::Total);
            }
            Kind::Summing(label, figure) => {
                let amount = figure.signed(self.notation.mark).unwrap_or_default();
                if label == Label::Total && !self.tally.is_a_total(amount) {
                    self.tally.warn(format!(
                        "The row on {place} has no date and was counted as a total, though the rows above it do not come to it."
                    ));
                }
                self.tally.skip(label.kind());
            }
            Kind::Header => {}
            Kind::Unposted => {
                self.tally.warn(format!(
                    "The row on {place} has no booking date, so it was counted as pending."
                ));
                self.tally.skip(Skipped::Pending);
            }
            Kind::Skipped(kind) => self.tally.skip(kind),
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.release()?;
        if let Some((count, place)) = self.jumps {
            self.tally.warn(format!(
                "The running balance does not follow from the amounts in {count} of the rows, first on \
                 {place}. Rows may be missing or out of order."
            ));
        }
        self.pairing.end(self.tally)
    }

    fn release(&mut self) -> Result<()> {
        let Some(row) = self.held.take() else {
            return Ok(());
        };
        if self.tally.statement.rows == 0 {
            self.tally.statement.account.clone_from(&self.account);
            self.tally.statement.currency = self.layout.stated_currency.map(Currency::code);
        }
        self.tally.book(row)
    }

    fn entry(&mut self, record: &Record, entry: &Entry) -> Result<()> {
        let (layout, place) = (self.layout, record.place());
        let mut amount = self.notation.amount(&entry.figure, entry.cue)?;
        if let Some(column) = layout.fee.filter(|column| record.has_value(*column)) {
            amount -= record
                .require_figure(column)?
                .signed(self.notation.mark)
                .unwrap_or_default()
                .abs();
        }
        if let Some(found) = entry.label {
            let statement = &self.tally.statement;
            let reached = statement
                .opening
                .map(|opening| (opening.amount + self.tally.sum()).abs());
            // Two equal purchases from a shop called Total are no total.
            let adds_up = match found.label {
                Label::Total => {
                    (found.certain || statement.rows > 2) && self.tally.is_a_total(amount)
                }
                _ => entry.balance.is_none() && reached == Some(amount.abs()),
            };
            if adds_up || (found.certain && found.label == Label::Total && amount.is_zero()) {
                return self.stated(record, found.label);
            }
            if found.certain {
                self.tally.warn(format!(
                    "The row on {place} is worded like a balance or total but does not add up as one, so it was booked."
                ));
            }
        }
        let balance = entry.balance.map(|figure| self.notation.balance(&figure));
        let expected = self.last.map(|(_, last)| last + amount);
        if entry.shares_date && balance != expected {
            return Err(undated());
        }
        self.follow_balance(amount, balance, place)?;
        let overflow = layout
            .headings
            .iter()
            .rposition(|heading| !heading.text.is_empty());
        let overflow = overflow
            .filter(|last| layout.description.contains(last))
            .map_or(0..0, |last| last + 1..record.width());
        let columns = layout
            .description
            .iter()
            .copied()
            .chain(overflow.filter(|column| Some(*column) != layout.sign));
        let mut description = description::join(columns.map(|column| record.cell(column)));
        if description.is_empty() {
            description::append(&mut description, record.get(layout.kind));
        }
        if self.notation.signs.may_be_reversed
            && entry.figure.minus
            && vocabulary::is_a_repayment(&description)
        {
            self.tally.warn(REPAYMENT_WARNING);
        }
        self.held = Some(Row {
            date: self.notation.date(entry.dates)?,
            amount,
            description,
            currency: entry.currency.map(Currency::code),
            bank_id: Some(record.get(layout.id))
                .filter(|id| !id.is_empty())
                .map(str::to_owned),
            balance,
            place,
        });
        Ok(())
    }

    /// Compares a row with the one above it, in a table that may run either way in time.
    fn follow_balance(
        &mut self,
        amount: Decimal,
        balance: Option<Decimal>,
        place: Place,
    ) -> Result<()> {
        let this = balance.map(|balance| (amount, balance));
        let (Some((last_amount, last_balance)), Some(balance)) =
            (std::mem::replace(&mut self.last, this), balance)
        else {
            return Ok(());
        };
        let step = balance - last_balance;
        if step == amount || step == -last_amount {
            return Ok(());
        }
        if step != -amount && step != last_amount {
            self.jumps.get_or_insert((0, place)).0 += 1;
        } else if self.notation.signs.nothing_goes_out {
            let cause = "no amount has a sign, yet the balance shows that some are money out";
            return Err(Error::new(ErrorKind::AmbiguousSign, cause).remedy(
                "If all are, pass charges_positive=true; otherwise give the column that tells as mapping.sign.",
            ));
        }
        Ok(())
    }

    fn stated(&mut self, record: &Record, label: Label) -> Result<()> {
        self.tally.skip(label.kind());
        let has_amount = self.layout.money().any(|column| record.has_value(column));
        let statement = &self.tally.statement;
        let is_unchecked = label == Label::Balance
            || (label == Label::Closing && statement.rows > 0 && statement.opening.is_none());
        if is_unchecked && has_amount && record.dates(self.layout.date).is_some() {
            self.tally.warn(format!(
                "The row on {} was counted as a balance, by its description.",
                record.place()
            ));
        }
        match balance_in(record, self.layout, &self.notation) {
            Some(balance) => self
                .pairing
                .take(label, balance, record.place(), self.tally),
            None => Ok(()),
        }
    }

    /// A dated row with no amount is a notice, unless there is reason to think that it lost one.
    fn amountless(&mut self, record: &Record) -> Result<()> {
        let balance = self.layout.balance.and_then(|column| record.figure(column));
        let is_unmoved = |balance: Decimal| {
            self.last
                .is_none_or(|(amount, last)| balance == last || balance == last - amount)
        };
        match balance.map(|figure| self.notation.balance(&figure)) {
            Some(balance) if is_unmoved(balance) => self.tally.skip(Skipped::Balance),
            None if self.layout.debit.is_some() && self.layout.credit.is_some() => {
                self.tally.skip(Skipped::Note)
            }
            _ => return Err(Error::bad_row("the row has a date but no amount")),
        }
        self.tally.warn(format!(
            "The row on {} has a date but no amount, so it was not booked.",
            record.place()
        ));
        Ok(())
    }
}
