//! Settles the decimal mark.

use super::{Settled, Witness};
use crate::DecimalMark::{self, Comma, Point};
use crate::error::Result;
use crate::value::{Currency, Figure};
use crate::{ErrorKind, Place};

/// What the amounts seen so far say of each mark.
#[derive(Default)]
pub struct MarkSurvey {
    point: Evidence,
    comma: Evidence,
    /// The first amount that fits both marks, and the mark under which it has three decimals.
    either_way: Option<(Witness, DecimalMark)>,
    has_bare_amount: bool,
}

/// The amounts that fit one mark alone.
#[derive(Default)]
struct Evidence {
    count: u64,
    first: Option<Witness>,
    hinted: bool,
}

impl MarkSurvey {
    /// Takes in the amount of a transaction.
    pub fn see(&mut self, figure: &Figure, text: &str, place: Option<Place>) {
        self.has_bare_amount |= figure.bare && !figure.is_zero();
        if let Some(evidence) = self.evidence_for(figure) {
            evidence.count += 1;
            Witness::keep(&mut evidence.first, text, place);
        } else if self.either_way.is_none() && figure.size(Point) != figure.size(Comma) {
            let mut witness = None;
            Witness::keep(&mut witness, text, place);
            let decimal = if figure.size(Point) < figure.size(Comma) {
                Point
            } else {
                Comma
            };
            self.either_way = witness.map(|witness| (witness, decimal));
        }
    }

    /// Takes in another amount of the file, such as a balance, which can only break a tie.
    pub fn hint(&mut self, figure: &Figure) {
        if let Some(evidence) = self.evidence_for(figure) {
            evidence.hinted = true;
        }
    }

    fn evidence_for(&mut self, figure: &Figure) -> Option<&mut Evidence> {
        match (figure.size(Point), figure.size(Comma)) {
            (Some(_), None) => Some(&mut self.point),
            (None, Some(_)) => Some(&mut self.comma),
            _ => None,
        }
    }

    pub fn settle(
        &self,
        given: Option<DecimalMark>,
        currency: Option<Currency>,
    ) -> Result<Settled<DecimalMark>> {
        let proven = |value| {
            Ok(Settled {
                value,
                mattered: true,
                warning: None,
            })
        };
        match (&self.point.first, &self.comma.first) {
            (Some(point), Some(comma)) => {
                let (odd, usual) = match self.point.count < self.comma.count {
                    true => (point, comma),
                    false => (comma, point),
                };
                let fault = format!("has another decimal mark than {}", usual.quoted);
                return Err(odd.error(ErrorKind::BadRow, &fault));
            }
            (Some(_), None) => return proven(Point),
            (None, Some(_)) => return proven(Comma),
            (None, None) => {}
        }
        let hinted = match (self.point.hinted, self.comma.hinted) {
            (true, false) => Some(Point),
            (false, true) => Some(Comma),
            _ => None,
        };
        if let Some(mark) = given.or(hinted) {
            return proven(mark);
        }
        let Some((witness, decimal)) = &self.either_way else {
            return Ok(Settled {
                value: Point,
                mattered: false,
                warning: None,
            });
        };
        let grouping = if *decimal == Point { Comma } else { Point };
        if currency.is_some_and(Currency::has_three_decimals) {
            proven(*decimal)
        } else if currency.is_some_and(Currency::has_no_decimals) {
            proven(grouping)
        } else if self.has_bare_amount {
            let warning = format!(
                "{} was read as thousands, since other amounts are whole numbers. If it has \
                 decimals, pass decimal_mark.",
                witness.quoted
            );
            Ok(Settled {
                value: grouping,
                mattered: true,
                warning: Some(warning),
            })
        } else {
            let fault = "can be read as thousands or as three decimals";
            let error = witness.error(ErrorKind::AmbiguousDecimalMark, fault);
            Err(error.remedy("Pass decimal_mark=point or decimal_mark=comma."))
        }
    }
}
