//! Exact money.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Neg, Sub};
use std::str::FromStr;

use rust_decimal::prelude::ToPrimitive;
use rust_decimal::{Decimal, RoundingStrategy};

use super::spelled;

/// An exact amount; money out is negative.
///
/// Each one that enters the books is bounded, so that no sum of them can overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(Decimal);

spelled!(Amount, packed as (i128, u32));

const LIMIT: i64 = 1_000_000_000_000_000;
const MOST_DECIMALS: u32 = 10;

impl Amount {
    /// No money.
    pub const ZERO: Amount = Amount(Decimal::ZERO);

    /// Refuses a number that is too large or too fine to be money.
    pub fn new(value: Decimal) -> Result<Amount, String> {
        if value.abs() >= Decimal::from(LIMIT) {
            return Err(format!("{value} is too large for an amount"));
        }
        if value.scale() > MOST_DECIMALS && value.normalize().scale() > MOST_DECIMALS {
            return Err(format!("{value} has more than {MOST_DECIMALS} decimals"));
        }
        Ok(Amount(value))
    }

    /// The amount at a rate, with halves rounded away from zero.
    pub fn times(self, factor: Decimal, decimals: u32) -> Option<Amount> {
        let exact = self.0.checked_mul(factor)?;
        let rounded =
            exact.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero);
        Amount::new(rounded).ok()
    }

    /// The amount without its sign.
    pub fn abs(self) -> Amount {
        Amount(self.0.abs())
    }

    /// Whether this is money in.
    pub fn is_positive(self) -> bool {
        self > Amount::ZERO
    }

    /// Whether this is no money.
    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    /// The number itself.
    pub fn decimal(self) -> Decimal {
        self.0
    }

    /// The nearest float, for a spreadsheet cell.
    pub fn to_f64(self) -> f64 {
        self.0.to_f64().unwrap_or_default()
    }

    fn pack(&self) -> (i128, u32) {
        (self.0.mantissa(), self.0.scale())
    }

    fn unpack((mantissa, scale): (i128, u32)) -> Option<Amount> {
        let value = Decimal::try_from_i128_with_scale(mantissa, scale);
        value.ok().map(Amount)
    }
}

/// Two decimals, or more where they are needed.
impl fmt::Display for Amount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut value = self.0.normalize();
        value.rescale(value.scale().max(2));
        fmt::Display::fmt(&value, formatter)
    }
}

/// A plain decimal is taken as it is. Anything else is read as a bank would print it.
impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Amount, String> {
        let value = Decimal::from_str_exact(text.trim())
            .or_else(|_| ledger_statements::parse_amount(text, None))
            .map_err(|error| format!("{}; write it like -1234.50", error.cause))?;
        Amount::new(value)
    }
}

impl Add for Amount {
    type Output = Amount;

    fn add(self, other: Amount) -> Amount {
        Amount(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Amount) {
        *self = *self + other;
    }
}

impl Sub for Amount {
    type Output = Amount;

    fn sub(self, other: Amount) -> Amount {
        Amount(self.0.saturating_sub(other.0))
    }
}

impl Neg for Amount {
    type Output = Amount;

    fn neg(self) -> Amount {
        Amount::ZERO - self
    }
}

impl Sum for Amount {
    fn sum<Amounts: Iterator<Item = Amount>>(amounts: Amounts) -> Amount {
        amounts.fold(Amount::ZERO, Add::add)
    }
}
