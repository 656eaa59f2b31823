//! Turns a table's opening and closing balance rows into statements.

use rust_decimal::Decimal;

use super::rows::{amount, cue};
use super::{Layout, Record};
use crate::error::Result;
use crate::survey::Notation;
use crate::tally::Tally;
use crate::value::Dates;
use crate::vocabulary::{self, Label};
use crate::{Balance, Place, Statement};

/// The balance that a labelled row states.
pub fn balance_in(record: &Record, layout: &Layout, notation: &Notation) -> Option<Balance> {
    let in_body = record.line >= layout.first_line;
    let in_balance = || Some(notation.balance(&record.figure(layout.balance?)?));
    let in_amount = || -> Option<Decimal> {
        let (column, figure) = amount(record, layout).ok()??;
        notation.amount(&figure, cue(record, layout, column)).ok()
    };
    let after_label = || {
        let label = record
            .cells()
            .position(|cell| vocabulary::label(cell).is_some())?;
        let mut undated =
            (label + 1..record.width()).filter(|column| record.dates(*column).is_none());
        Some(notation.balance(&undated.find_map(|column| record.figure(column))?))
    };
    let amount = in_body
        .then(|| in_balance().or_else(in_amount))
        .flatten()
        .or_else(after_label)?;
    let words = record.cells().flat_map(|cell| cell.split([' ', ':']));
    let dates = record.dates(layout.date).or_else(|| {
        record
            .cells()
            .chain(words)
            .filter(|text| text.len() > 7)
            .find_map(Dates::parse)
    });
    Some(Balance {
        amount,
        date: dates.and_then(|dates| dates.get(notation.order)),
    })
}

/// Pairs balances up, whether they stand above, among or below the rows, in either order.
#[derive(Default)]
pub struct Pairing {
    /// Both balances came before any row, so they speak for the whole table.
    is_fixed: bool,
    place: Option<Place>,
}

impl Pairing {
    pub fn take(
        &mut self,
        label: Label,
        balance: Balance,
        place: Place,
        tally: &mut Tally,
    ) -> Result<()> {
        let has_rows = tally.statement.rows > 0;
        let is_opening = match label {
            Label::Opening => true,
            Label::BroughtForward if !has_rows => true,
            Label::Closing => false,
            _ => return Ok(()),
        };
        let own = |statement: &Statement| {
            if is_opening {
                statement.opening
            } else {
                statement.closing
            }
        };
        let repeats = |statement: &Statement| {
            own(statement).is_some_and(|own| own.amount.abs() == balance.amount.abs())
        };
        let sums_up_previous = !has_rows && tally.previous().is_some_and(repeats);
        if (self.is_fixed && has_rows) || repeats(&tally.statement) || sums_up_previous {
            return Ok(());
        }
        if own(&tally.statement).is_some() {
            self.end(tally)?;
        }
        if is_opening {
            tally.statement.opening = Some(balance);
        } else {
            tally.statement.closing = Some(balance);
            self.place = Some(place);
        }
        if tally.statement.opening.is_some() && tally.statement.closing.is_some() {
            match tally.statement.rows {
                0 => self.is_fixed = true,
                _ => self.end(tally)?,
            }
        }
        Ok(())
    }

    pub fn end(&mut self, tally: &mut Tally) -> Result<()> {
        self.is_fixed = false;
        tally.read_balances_as_debts_if_they_fit();
        tally.end_statement(self.place.take())
    }
}
