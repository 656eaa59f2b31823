//! Settles the order of day, month and year.

use jiff::civil::Date;

use super::{Settled, Witness};
use crate::DateOrder::{self, Dmy, Mdy, Ymd};
use crate::error::Result;
use crate::value::{Dates, ORDERS};
use crate::{Error, ErrorKind, Place};

/// What the dates seen so far say of each order.
#[derive(Default)]
pub struct DateSurvey {
    orders: [Evidence; 3],
    /// The first date whose day and month could be swapped.
    swappable: Option<Witness>,
    /// The first date that could also start with a two-digit year.
    reversible: Option<Witness>,
}

#[derive(Default)]
struct Evidence {
    misfits: u64,
    first_misfit: Option<Witness>,
    /// Whether some other date in the file speaks against this order.
    doubted: bool,
    range: Option<(Date, Date)>,
}

impl DateSurvey {
    /// Takes in the date of a transaction.
    pub fn see(&mut self, dates: Dates, text: &str, place: Option<Place>) {
        for (order, evidence) in ORDERS.into_iter().zip(&mut self.orders) {
            if let Some(date) = dates.get(order) {
                let (first, last) = evidence.range.unwrap_or((date, date));
                evidence.range = Some((first.min(date), last.max(date)));
            } else {
                evidence.misfits += 1;
                Witness::keep(&mut evidence.first_misfit, text, place);
            }
        }
        let [dmy, mdy, ymd] = ORDERS.map(|order| dates.get(order));
        if dmy.is_some() && mdy.is_some() && dmy != mdy {
            Witness::keep(&mut self.swappable, text, place);
        }
        if ymd.is_some() && ymd != dmy.or(mdy) {
            Witness::keep(&mut self.reversible, text, place);
        }
    }

    /// Takes in another date of the file, such as a value date, which can only break a tie.
    pub fn hint(&mut self, dates: Dates) {
        for (order, evidence) in ORDERS.into_iter().zip(&mut self.orders) {
            evidence.doubted |= dates.get(order).is_none();
        }
    }

    pub fn settle(&self, given: Option<DateOrder>) -> Result<Settled<DateOrder>> {
        let fits = |order| self.of(order).misfits == 0;
        let mut settled = Settled {
            value: Dmy,
            mattered: self.swappable.is_some() || fits(Dmy) != fits(Mdy) || !fits(Dmy),
            warning: None,
        };
        if let Some(order) = given {
            settled.value = order;
            return self.misfit(order, true).map_or(Ok(settled), Err);
        }
        settled.value = match (fits(Dmy), fits(Mdy)) {
            (true, true) => self.break_tie()?,
            (true, false) => Dmy,
            (false, true) => Mdy,
            (false, false) => {
                let likeliest = ORDERS
                    .into_iter()
                    .min_by_key(|order| self.of(*order).misfits);
                self.misfit(likeliest.unwrap_or(Dmy), false)
                    .map_or(Ok(Ymd), Err)?
            }
        };
        // Nearly every 15.03.24 is also a valid year-first date, which few banks write. So that
        // order is only suspected when it brings the dates closer together, as a statement's are.
        if let Some(witness) = self
            .reversible
            .as_ref()
            .filter(|_| fits(Ymd) && settled.value != Ymd)
        {
            let remedy = format!("Pass date_order={} or date_order=ymd.", settled.value);
            if self.days_spanned(Ymd) < self.days_spanned(settled.value) {
                let fault = "can be read with the year first or last";
                return Err(witness
                    .error(ErrorKind::AmbiguousDateOrder, fault)
                    .remedy(remedy));
            }
            if self.days_spanned(Ymd) == self.days_spanned(settled.value) {
                settled.warning = Some(format!(
                    "{} was read with the year last. If it comes first, pass date_order=ymd.",
                    witness.quoted
                ));
            }
        }
        Ok(settled)
    }

    fn break_tie(&self) -> Result<DateOrder> {
        match (&self.swappable, self.of(Dmy).doubted, self.of(Mdy).doubted) {
            (None, ..) | (_, false, true) => Ok(Dmy),
            (_, true, false) => Ok(Mdy),
            (Some(witness), ..) => {
                let fault = "can be read day first or month first, and no other date settles it";
                let error = witness.error(ErrorKind::AmbiguousDateOrder, fault);
                Err(error.remedy("Pass date_order=dmy or date_order=mdy."))
            }
        }
    }

    /// The error for the first date that does not fit `order`, if there is one.
    fn misfit(&self, order: DateOrder, given: bool) -> Option<Error> {
        let witness = self.of(order).first_misfit.as_ref()?;
        let fitting = ORDERS
            .into_iter()
            .find(|other| self.of(*other).misfits == 0);
        Some(match fitting.filter(|_| given) {
            Some(other) => witness
                .error(
                    ErrorKind::WrongDateOrder,
                    &format!("is not a date in the order {order}"),
                )
                .remedy(format!("Every date fits date_order={other}.")),
            None => witness.error(
                ErrorKind::BadRow,
                &format!("is not a date in the order {order}, which other dates have"),
            ),
        })
    }

    fn days_spanned(&self, order: DateOrder) -> i64 {
        let range = self.of(order).range;
        range.map_or(0, |(first, last)| {
            last.duration_since(first).as_hours() / 24
        })
    }

    fn of(&self, order: DateOrder) -> &Evidence {
        &self.orders[order as usize]
    }
}
