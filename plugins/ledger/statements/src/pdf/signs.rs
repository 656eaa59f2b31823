//! Works out from printed balances which of a PDF's unsigned amounts are money out.

use rust_decimal::Decimal;

use super::entries::Entry;
use crate::error::Result;
use crate::value::{Direction, Figure};
use crate::{DecimalMark, Error, ErrorKind, Place};

/// The most rows between two printed balances whose directions are worked out from them.
const LONGEST_RUN: usize = 12;

/// Gives unsigned amounts the directions that lead from each printed balance to the next, and
/// tells whether any was money out.
pub fn direct_by_balance(
    entries: &mut [Entry],
    opening: Option<Figure>,
    mark: DecimalMark,
) -> Result<bool> {
    let mut previous = opening.and_then(|figure| figure.stated(mark));
    let (mut has_money_out, mut has_conflict) = (false, false);
    let mut undecided = None;
    for run in entries.split_inclusive_mut(|entry| entry.balance.is_some()) {
        let balance = run.last().and_then(|entry| entry.balance?.stated(mark));
        let step = balance
            .zip(previous)
            .map(|(balance, previous)| balance - previous);
        previous = balance;
        let sizes: Vec<Decimal> = run
            .iter()
            .map(|entry| entry.amount.figure.signed(mark).unwrap_or_default())
            .collect();
        let Some(outgoing) = step.and_then(|step| only_way(&sizes, step)) else {
            has_conflict |= step.is_some();
            undecided = undecided.or(run.first().map(|entry| entry.page));
            continue;
        };
        has_money_out |= outgoing != 0;
        for (index, entry) in run.iter_mut().enumerate() {
            entry.direction = Some(if outgoing >> index & 1 == 1 {
                Direction::Out
            } else {
                Direction::In
            });
        }
    }
    match undecided.filter(|_| has_money_out || has_conflict) {
        None => Ok(has_money_out),
        Some(page) => {
            let cause =
                "no amount has a sign, and the printed balances do not settle which are money out";
            let error = Error::new(ErrorKind::AmbiguousSign, cause).at(Place::Page(page));
            Err(error.remedy(
                "If all are, pass charges_positive=true; otherwise export the statement as CSV.",
            ))
        }
    }
}

/// Which of `sizes` must be negative, as bits, for them to sum to `step`, if only one choice does.
fn only_way(sizes: &[Decimal], step: Decimal) -> Option<u32> {
    if sizes.len() > LONGEST_RUN {
        return None;
    }
    let sum = |outgoing: u32| -> Option<Decimal> {
        let signed = sizes
            .iter()
            .enumerate()
            .map(|(index, size)| match outgoing >> index & 1 {
                0 => Some(*size),
                _ => (!size.is_zero()).then_some(-*size),
            });
        signed.sum()
    };
    let mut ways = (0..1 << sizes.len()).filter(|outgoing| sum(*outgoing) == Some(step));
    ways.next().filter(|_| ways.next().is_none())
}
