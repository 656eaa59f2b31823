//! Changing the settings of the books.

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::{Result, action};

use crate::books::{Books, Edit};
use crate::model::{Account, Currency, Settings, YearStart};

#[derive(Deserialize, JsonSchema)]
pub struct Configure {
    /// The currency of reports, and of accounts that name none.
    home_currency: Option<Currency>,
    /// The month and day on which the fiscal year starts, such as 04-06.
    fiscal_year_start: Option<YearStart>,
}

/// Set the home currency or the start of the fiscal year. What is left out stays.
#[action(effects(record))]
pub fn configure(given: Configure) -> Result<Settings> {
    let (books, mut edit) = (Books::open()?, Edit::begin("configured")?);
    let old = &books.settings;
    let settings = Settings {
        home_currency: given
            .home_currency
            .map_or(old.home_currency, Currency::stated),
        fiscal_year_start: given.fiscal_year_start.unwrap_or(old.fiscal_year_start),
    };
    // Money does not change its currency because the reports do.
    if settings.home_currency != old.home_currency {
        for account in books
            .accounts
            .iter()
            .filter(|account| account.currency.is_none())
        {
            edit.put(&Account {
                currency: old.home_currency,
                ..account.clone()
            })?;
        }
    }
    if settings != *old {
        edit.put(&settings)?;
    }
    let currency = settings
        .home_currency
        .map_or("none".to_owned(), |code| code.to_string());
    edit.finish(format!(
        "Home currency {currency}; the year starts on {}",
        settings.fiscal_year_start
    ))?;
    Ok(settings)
}
