//! Finding the two sides of transfers among loose transactions.

use rust_decimal::Decimal;

use crate::books::Converter;
use crate::model::{AccountNumber, Amount, Currency, TxId};

/// How many rows that fit are weighed for each.
const MOST_CANDIDATES: usize = 32;
/// A bank's rate may be this many percent from the user's.
const RATE_TOLERANCE: i64 = 3;

/// A transaction that may be one side of a transfer.
#[derive(Clone, Copy)]
pub struct Side {
    pub id: TxId,
    pub account: AccountNumber,
    pub amount: Amount,
    pub currency: Currency,
    /// Its category or its description says that it is a transfer.
    pub says_so: bool,
}

/// Two sides.
pub struct Pair {
    pub out: Side,
    pub into: Side,
    /// Only amount and date speak for it, or another row fits as well.
    pub is_doubtful: bool,
}

/// Lower is better: sides that don't say so, a conversion, and then the days between.
type Rank = (u8, bool, i64);

/// Pairs money out with money in, each side at most once, the best fits first.
pub fn pair(sides: Vec<Side>, days: i64, converters: &[Converter]) -> Vec<Pair> {
    let (mut ins, outs): (Vec<Side>, Vec<Side>) = sides
        .into_iter()
        .partition(|side| side.amount.is_positive());
    ins.sort_by_key(|side| (side.currency, side.amount, side.id));
    let mut fits: Vec<(Rank, usize, usize)> = Vec::new();
    for (position, out) in outs.iter().enumerate() {
        let equal = equal(&ins, out, days).take(MOST_CANDIDATES * 8);
        let converted = converters
            .iter()
            .filter(|_| out.says_so)
            .flat_map(|rates| converted(&ins, out, rates));
        let candidates = equal.chain(converted).filter_map(|other| {
            let into = &ins[other];
            let apart = into.id.day().since(out.id.day()).abs();
            let silent = u8::from(!out.says_so) + u8::from(!into.says_so);
            let rank = (silent, into.currency != out.currency, apart);
            (into.account != out.account && apart <= days).then_some((rank, position, other))
        });
        fits.extend(candidates.take(MOST_CANDIDATES));
    }
    fits.sort_unstable();

    let (mut of_out, mut of_in) = (vec![None; outs.len()], vec![None; ins.len()]);
    let mut pairs: Vec<(Rank, Pair)> = Vec::new();
    for &(rank, out, into) in &fits {
        if of_out[out].is_none() && of_in[into].is_none() {
            (of_out[out], of_in[into]) = (Some(pairs.len()), Some(pairs.len()));
            let is_doubtful = rank.0 == 2 || (rank.0 == 1 && rank.1);
            pairs.push((
                rank,
                Pair {
                    out: outs[out],
                    into: ins[into],
                    is_doubtful,
                },
            ));
        }
    }
    for &(rank, out, into) in &fits {
        if let (Some(taken), None) | (None, Some(taken)) = (of_out[out], of_in[into]) {
            let (own, pair) = &mut pairs[taken];
            pair.is_doubtful |= own.0 == rank.0;
        }
    }
    let mut pairs = Vec::from_iter(pairs.into_iter().map(|(_, pair)| pair));
    pairs.sort_by_key(|pair| pair.out.id);
    pairs
}

/// The positions of the same amount in the same currency, within the days.
fn equal(ins: &[Side], out: &Side, days: i64) -> std::ops::Range<usize> {
    let before = |days: i64| {
        let bound = (out.currency, -out.amount, out.id.day().plus(days as i32));
        ins.partition_point(|side| (side.currency, side.amount, side.id.day()) < bound)
    };
    before(-days)..before(days + 1)
}

/// The positions of about the same value in the converter's currency.
fn converted(ins: &[Side], out: &Side, rates: &Converter) -> std::ops::Range<usize> {
    let before = |percent: i64| {
        let (target, price) = (rates.target()?, rates.price(out.currency, out.id.day())?);
        let bound = (-out.amount).times(price.checked_mul(Decimal::new(percent, 2))?, 4)?;
        Some(ins.partition_point(|side| (side.currency, side.amount) < (target, bound)))
    };
    let bounds = before(100 - RATE_TOLERANCE).zip(before(100 + RATE_TOLERANCE));
    bounds.map_or(0..0, |(first, beyond)| first..beyond)
}
