//! Settles a file's notation from all of its values, before any row is delivered.
//!
//! One `31/01/2024` on the last line decides how every other date is read, and likewise for the
//! decimal mark and the sign. Each survey is shown the values one by one and keeps constant state.

mod dates;
mod marks;
mod signs;

pub use dates::DateSurvey;
pub use marks::MarkSurvey;
pub use signs::{Cue, SignRule, SignSurvey};

use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::error::{Result, quoted};
use crate::tally::Tally;
use crate::value::{Currency, Dates, Figure};
use crate::{DateOrder, DecimalMark, Error, ErrorKind, Place};

/// What a survey settled on.
pub struct Settled<T> {
    pub value: T,
    /// Whether any value would have been read otherwise, or not at all, under another choice.
    pub mattered: bool,
    /// Set when the choice rests on likelihood rather than proof.
    pub warning: Option<String>,
}

/// A value kept to be shown in an error.
#[derive(Clone)]
struct Witness {
    quoted: String,
    place: Option<Place>,
}

impl Witness {
    fn keep(slot: &mut Option<Self>, text: &str, place: Option<Place>) {
        slot.get_or_insert_with(|| Self {
            quoted: quoted(text),
            place,
        });
    }

    fn error(&self, kind: ErrorKind, fault: &str) -> Error {
        let error = Error::new(kind, format!("{} {fault}", self.quoted));
        Error {
            place: self.place,
            ..error
        }
    }
}

/// The three surveys of one file.
#[derive(Default)]
pub struct Survey {
    pub dates: DateSurvey,
    pub marks: MarkSurvey,
    pub signs: SignSurvey,
}

/// How one file writes its dates and amounts.
#[derive(Clone, Copy)]
pub struct Notation {
    pub order: DateOrder,
    pub mark: DecimalMark,
    pub signs: SignRule,
}

impl Survey {
    /// Settles the notation, and records the choices in `tally`.
    pub fn settle(&self, currency: Option<Currency>, tally: &mut Tally) -> Result<Notation> {
        let options = tally.options;
        let order = self.dates.settle(options.date_order)?;
        let mark = self.marks.settle(options.decimal_mark, currency)?;
        let signs = self.signs.settle(options.charges_positive);
        tally.reading.date_order = order.mattered.then_some(order.value);
        tally.reading.decimal_mark = mark.mattered.then_some(mark.value);
        tally.reading.sign = signs.mattered.then(|| signs.value.source());
        for warning in [order.warning, mark.warning, signs.warning]
            .into_iter()
            .flatten()
        {
            tally.warn(warning);
        }
        Ok(Notation {
            order: order.value,
            mark: mark.value,
            signs: signs.value,
        })
    }
}

impl Notation {
    pub fn date(&self, dates: Dates) -> Result<Date> {
        dates
            .get(self.order)
            .ok_or_else(|| Error::bad_row("the date is not written like the others"))
    }

    /// The amount with money out negative.
    pub fn amount(&self, figure: &Figure, cue: Cue) -> Result<Decimal> {
        self.signs
            .apply(figure, figure.signed(self.mark).unwrap_or_default(), cue)
    }

    /// A balance, with money owed negative as far as the notation tells.
    pub fn balance(&self, figure: &Figure) -> Decimal {
        let value = figure.stated(self.mark).unwrap_or_default();
        match figure.direction.is_none() && self.signs.charges_are_positive() {
            true => -value,
            false => value,
        }
    }
}
