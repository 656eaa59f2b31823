//! Converting with the user's rates, and keeping account of those that are missing.

use std::collections::BTreeMap;
use std::fmt;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::{Error, Result};

use super::records;
use crate::model::{Amount, Currency, Day, Rate, Span};

/// Days of one month on which a currency could not be converted.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct MissingRate {
    /// The currency of the transactions.
    pub from: Currency,
    /// The currency of the report.
    pub to: Currency,
    /// The first and last day that need a rate.
    pub days: Span,
}

impl fmt::Display for MissingRate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let MissingRate { from, to, days } = self;
        match days.start == days.end {
            true => write!(formatter, "{from} to {to} on {}", days.start),
            false => write!(formatter, "{from} to {to} from {days}"),
        }
    }
}

/// An amount for a report: in the report's currency, or still in its own if there was no rate.
#[derive(Clone, Copy)]
pub struct Converted {
    pub amount: Amount,
    pub currency: Currency,
    /// The rate, if one was used.
    pub rate: Option<Decimal>,
}

/// Converts into one currency.
pub struct Converter {
    target: Option<Currency>,
    /// By currency and first day: the last day, and the price in the target currency.
    prices: BTreeMap<(Currency, Day), (Day, Decimal)>,
    missing: BTreeMap<(Currency, Day), Span>,
}

impl Converter {
    /// With no target, every amount stays as it is.
    pub fn to(target: Option<Currency>) -> Result<Converter> {
        let mut prices = BTreeMap::new();
        for rate in records::all::<Rate>()? {
            let (from, price) = match target {
                Some(target) if target == rate.to => (rate.from, Some(rate.rate.0)),
                Some(target) if target == rate.from => {
                    (rate.to, Decimal::ONE.checked_div(rate.rate.0))
                }
                _ => continue,
            };
            prices.extend(price.map(|price| ((from, rate.date), (rate.last_day(), price))));
        }
        Ok(Converter {
            target,
            prices,
            missing: BTreeMap::new(),
        })
    }

    /// The currency that it converts into.
    pub fn target(&self) -> Option<Currency> {
        self.target
    }

    /// The latest rate that holds on a day.
    pub fn price(&self, from: Currency, day: Day) -> Option<Decimal> {
        let mut earlier = self.prices.range((from, Day::FIRST)..=(from, day)).rev();
        earlier.find_map(|(_, (last_day, price))| (day <= *last_day).then_some(*price))
    }

    /// Converts one amount, rounded to the target's minor unit.
    pub fn convert(&mut self, amount: Amount, currency: Currency, day: Day) -> Converted {
        let unchanged = Converted {
            amount,
            currency,
            rate: None,
        };
        let Some(target) = self.target.filter(|target| *target != currency) else {
            return unchanged;
        };
        let rate = self.price(currency, day);
        let Some(amount) = rate.and_then(|rate| amount.times(rate, target.decimals())) else {
            let days = self.missing.entry((currency, day.month().start));
            let days = days.or_insert(Span::only(day));
            *days = days.joined(Span::only(day));
            return unchanged;
        };
        Converted {
            amount,
            currency: target,
            rate,
        }
    }

    /// The rates that conversions so far have lacked.
    pub fn missing(&self) -> Vec<MissingRate> {
        let missing = self.missing.iter().filter_map(|(&(from, _), &days)| {
            let to = self.target?;
            Some(MissingRate { from, to, days })
        });
        missing.collect()
    }

    /// What is missing and how to supply it, if anything is.
    pub fn complaint(&self) -> Option<String> {
        let missing = self.missing();
        if missing.iter().any(|each| each.from == Currency::UNSTATED) {
            return Some(Converter::UNSTATED_ADVICE.to_owned());
        }
        let named: Vec<String> = missing.iter().take(12).map(ToString::to_string).collect();
        let more = if missing.len() > named.len() {
            ", and more"
        } else {
            ""
        };
        (!named.is_empty()).then(|| {
            let named = named.join("; ");
            format!("There is no rate for {named}{more}. Supply rates with ledgerr_tax.set_rates.")
        })
    }

    /// Fails if any conversion lacked its rate.
    pub fn require_all(&self) -> Result<()> {
        let Some(complaint) = self.complaint() else {
            return Ok(());
        };
        let missing = serde_json::to_value(self.missing())?;
        Err(Error::new("missing_rate", complaint).with_detail("missing_rates", missing))
    }

    /// What to do about accounts whose currency nobody has named.
    pub const UNSTATED_ADVICE: &str = "XXX stands for accounts that name no currency. Name it with ledgerr_documents.set_account currency=, or for all with ledgerr_workflow.configure home_currency=.";
}
