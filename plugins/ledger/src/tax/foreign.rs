//! The highest balance of each account outside the United States, as the FBAR asks for it.

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::Result;

use crate::books::{Books, Converter, Order};
use crate::model::{Account, AccountId, AccountKind, Amount, Currency, Day, Span, words};
use crate::reconciliation::balances::Balances;

/// A foreign account over a period.
#[derive(Serialize, JsonSchema)]
pub struct ForeignAccount {
    /// The account.
    pub account_id: AccountId,
    /// Its bank, if set.
    pub institution: Option<String>,
    /// Its country, if set.
    pub country: Option<String>,
    /// Its currency.
    pub currency: Currency,
    /// Its highest balance at the end of a day.
    pub highest_balance: Amount,
    /// The first day on which it stood there.
    pub reached_on: Day,
    /// That balance at the rate of the period's last day. Null without that rate.
    pub highest_usd: Option<Amount>,
    /// If false, the balance was counted from zero and may be too low.
    pub opening_balance_known: bool,
}

/// By its country, or failing that by its currency.
fn is_foreign(account: &Account, currency: Currency) -> bool {
    let is_home = |country: &String| {
        let country = words::squashed(country);
        ["us", "usa", "unitedstates"].contains(&country.as_str())
    };
    let by_currency = currency
        .stated()
        .is_some_and(|stated| stated != Currency::USD);
    account.kind == AccountKind::Bank
        && account
            .country
            .as_ref()
            .map_or(by_currency, |name| !is_home(name))
}

/// Each foreign bank account. `dollars` notes the rates that were missing.
pub fn accounts(books: &Books, span: Span, dollars: &mut Converter) -> Result<Vec<ForeignAccount>> {
    let documents = books.documents()?;
    let mut foreign = Vec::new();
    for account in &books.accounts {
        if !is_foreign(account, books.currency_of(account.number)) {
            continue;
        }
        let balances = Balances::of(books, account, &documents)?;
        let (highest_balance, reached_on) = highest(books, &balances, span)?;
        let converted = dollars.convert(highest_balance, balances.currency, span.end);
        foreign.push(ForeignAccount {
            account_id: account.id.clone(),
            institution: account.institution.clone(),
            country: account.country.clone(),
            currency: balances.currency,
            highest_balance,
            reached_on,
            highest_usd: (converted.currency == Currency::USD).then_some(converted.amount),
            opening_balance_known: balances.opening.is_some(),
        });
    }
    Ok(foreign)
}

fn highest(books: &Books, balances: &Balances, span: Span) -> Result<(Amount, Day)> {
    let mut current = (balances.on(span.start.plus(-1))?, span.start);
    let mut highest = current;
    let higher =
        |best: (Amount, Day), other: (Amount, Day)| if other.0 > best.0 { other } else { best };
    for row in balances.filter(span).rows(books, Order::OldestFirst) {
        let row = row?;
        if row.day() != current.1 {
            highest = higher(highest, current);
        }
        current = (current.0 + row.amount, row.day());
    }
    Ok(higher(highest, current))
}
