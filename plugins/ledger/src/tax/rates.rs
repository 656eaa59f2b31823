//! The exchange rates that the user supplies.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::files::Path;
use tollgate_sdk::{Error, Result, action};

use super::rate_file;
use super::report::{Report, Scope};
use crate::books::records::{self, Record};
use crate::books::{Books, Edit, MissingRate};
use crate::model::{Currency, Day, Price, Rate, words};
use crate::paging::{Extent, Paging};

const MOST_RATES: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
pub struct SetRates {
    /// The currency that is priced, such as EUR.
    from: Option<Currency>,
    /// The currency of the price. By default, the home currency.
    to: Option<Currency>,
    /// The first day on which the rate holds.
    date: Option<Day>,
    /// The last day on which it holds, as for a yearly average. By default it holds for 31 days.
    until: Option<Day>,
    /// What one unit of `from` is worth in `to`.
    rate: Option<Price>,
    /// Several rates, instead.
    rates: Option<Vec<Rate>>,
    /// A CSV file, instead, with the columns date and rate, and from, to and until if they vary.
    path: Option<Path>,
}

#[derive(Serialize, JsonSchema)]
pub struct RatesSet {
    /// How many rates were stored or removed.
    count: usize,
    /// The rates that totals in the home currency still lack.
    missing_rates: Vec<MissingRate>,
}

fn needed<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::bad_argument(field, "a rate needs it"))
}

pub(super) fn check(rate: &Rate) -> Result<(), String> {
    match rate.until {
        _ if rate.from == rate.to => Err(format!("it prices {} in itself", rate.from)),
        Some(until) if until < rate.date => Err(format!("its until, {until}, is before its date")),
        _ => Ok(()),
    }
}

/// Store dated exchange rates. Each transaction is converted at the latest that holds on its day,
/// in either direction. A pair's rate of the same date is replaced.
#[action(effects(record), timeout_seconds = 300)]
pub fn set_rates(mut given: SetRates) -> Result<RatesSet> {
    let books = Books::open()?;
    given.to = given.to.or(books.settings.home_currency);
    let rates = match (given.rate, given.rates.take(), &given.path) {
        (Some(rate), None, None) => vec![Rate {
            date: needed("date", given.date)?,
            from: needed("from", given.from)?,
            to: needed("to", given.to)?,
            rate,
            until: given.until,
        }],
        (None, Some(rates), None) => rates,
        (None, None, Some(path)) => rate_file::read(path, given.from, given.to)?,
        _ => {
            return Err(Error::bad_argument(
                "rate",
                "give one of rate, rates and path",
            ));
        }
    };
    if rates.is_empty() || rates.len() > MOST_RATES {
        return Err(Error::bad_argument(
            "rates",
            format!("give from 1 to {MOST_RATES} at a time"),
        ));
    }
    let (mut edit, mut seen) = (Edit::begin("rates_set")?, BTreeMap::new());
    for rate in &rates {
        let named = format!("{} to {} on {}", rate.from, rate.to, rate.date);
        check(rate)
            .map_err(|problem| Error::bad_argument("rate", format!("{named}: {problem}")))?;
        if seen
            .insert(rate.key(), rate)
            .is_some_and(|other| other != rate)
        {
            return Err(Error::bad_argument(
                "rates",
                format!("{named} is given twice, differently"),
            ));
        }
        edit.put(rate)?;
    }
    edit.finish(words::counted(seen.len(), "rate"))?;
    outcome(&books, seen.len())
}

fn outcome(books: &Books, count: usize) -> Result<RatesSet> {
    let missing_rates = Report::of(books, &Scope::default())?.converter.missing();
    Ok(RatesSet {
        count,
        missing_rates,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Which {
    /// Only rates of this currency, on either side.
    currency: Option<Currency>,
    /// The first day.
    start_date: Option<Day>,
    /// The last day.
    end_date: Option<Day>,
}

impl Which {
    fn rates(&self) -> Result<Vec<Rate>> {
        let span = crate::span::between(self.start_date, self.end_date)?;
        let mut rates = records::all::<Rate>()?;
        rates.retain(|rate| {
            span.contains(rate.date)
                && self
                    .currency
                    .is_none_or(|only| [rate.from, rate.to].contains(&only))
        });
        Ok(rates)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ListRates {
    #[serde(flatten)]
    which: Which,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Rates {
    #[serde(flatten)]
    extent: Extent,
    /// This page, by pair and date.
    rates: Vec<Rate>,
}

/// List the stored exchange rates.
#[action(effects(observe))]
pub fn list_rates(ListRates { which, paging }: ListRates) -> Result<Rates> {
    Books::open()?;
    let page = paging.cut(which.rates()?)?;
    Ok(Rates {
        extent: page.extent,
        rates: page.items,
    })
}

/// Remove a currency's stored rates whose dates lie in a period.
#[action(effects(record), timeout_seconds = 300)]
pub fn remove_rates(which: Which) -> Result<RatesSet> {
    if which.currency.is_none() {
        return Err(Error::bad_argument("currency", "say whose rates to remove"));
    }
    let (mut edit, rates) = (Edit::begin("rates_removed")?, which.rates()?);
    rates.iter().for_each(|rate| edit.remove(rate));
    edit.finish(words::counted(rates.len(), "rate"))?;
    outcome(&Books::open()?, rates.len())
}
