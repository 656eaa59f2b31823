//! An exchange rate that the user supplied.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Amount, Currency, Day, spelled};

/// A price of one currency in another: above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Price(pub Decimal);

spelled!(Price);

impl fmt::Display for Price {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Price {
    type Err = String;

    fn from_str(text: &str) -> Result<Price, String> {
        let exact = Decimal::from_str_exact(text.trim());
        let price = exact.or_else(|_| text.parse().map(Amount::decimal))?;
        match price > Decimal::ZERO {
            true => Ok(Price(price)),
            false => Err(format!("a rate must be above zero, and {text} is not")),
        }
    }
}

/// What one unit of `from` is worth in `to`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rate {
    /// The first day on which it holds.
    pub date: Day,
    /// The currency that is priced, such as EUR.
    pub from: Currency,
    /// The currency of the price, such as USD.
    pub to: Currency,
    /// What one unit of `from` is worth in `to`.
    pub rate: Price,
    /// The last day on which it holds, as for a yearly average. By default it holds for 31 days.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Day>,
}

impl Rate {
    /// The last day on which it holds. Rates lapse, so that a forgotten month is noticed.
    pub fn last_day(&self) -> Day {
        self.until.unwrap_or(self.date.plus(30))
    }
}
