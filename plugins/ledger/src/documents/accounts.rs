//! Listing and describing accounts.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use crate::books::tally::Tally;
use crate::books::{Books, Edit, Facet, Filter, records};
use crate::model::{
    Account, AccountId, AccountKind, Amount, Currency, Day, Document, Habits, Rule, Span,
    StatedBalance, words,
};
use crate::reconciliation::balances::Balances;

/// An account.
#[derive(Serialize, JsonSchema)]
pub struct AccountView {
    /// What it is called in arguments.
    account_id: AccountId,
    /// Its full name.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// Cards and loans are liabilities.
    kind: AccountKind,
    /// Its currency, if one is known.
    currency: Option<Currency>,
    /// How many transactions it has.
    transactions: u64,
    /// How many of them are unclassified.
    unclassified: u64,
    /// How many wait for a commit.
    uncommitted: u64,
    /// The balance before the first, if you or a statement gave it.
    opening_balance: Option<Amount>,
    /// The balance after the last. It counts from zero if opening_balance is null.
    balance: Amount,
    /// The sums of its transactions in other currencies.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    other_currencies: BTreeMap<Currency, Amount>,
    /// The days that its statements cover.
    period: Option<Span>,
    /// The last stated balance that reconcile agreed with.
    #[serde(skip_serializing_if = "Option::is_none")]
    reconciled: Option<StatedBalance>,
    /// Its bank.
    #[serde(skip_serializing_if = "Option::is_none")]
    institution: Option<String>,
    /// The bank's country.
    #[serde(skip_serializing_if = "Option::is_none")]
    country: Option<String>,
    /// The number or IBAN that its statements give.
    #[serde(skip_serializing_if = "Option::is_none")]
    bank_account: Option<String>,
    /// How its files are read, by format.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    remembered: BTreeMap<String, Habits>,
}

impl AccountView {
    fn of(books: &Books, account: &Account, documents: &[Document]) -> Result<AccountView> {
        let balances = Balances::of(books, account, documents)?;
        let all = Filter::of(Facet::Counted).in_account(account.number);
        let (mut totals, tally) = (all.totals(books)?, Tally::overall()?);
        totals.by_currency.remove(&balances.currency);
        Ok(AccountView {
            account_id: account.id.clone(),
            name: account.name.clone(),
            kind: account.kind,
            currency: balances.currency.stated(),
            transactions: totals.count,
            unclassified: tally.count(&Facet::Unclassified, Some(account.number)),
            uncommitted: tally.count(&Facet::Uncommitted, Some(account.number)),
            opening_balance: balances.opening,
            balance: balances.on(Day::LAST)?,
            other_currencies: totals.by_currency,
            period: balances.span(),
            reconciled: account.reconciled,
            institution: account.institution.clone(),
            country: account.country.clone(),
            bank_account: account.bank_account.clone(),
            remembered: account.habits.clone(),
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Accounts {
    /// In the order in which they were opened.
    accounts: Vec<AccountView>,
}

/// List the accounts, with their balances and what waits in each.
#[action(effects(observe), alias = "l3dg3rr_list_accounts")]
pub fn list_accounts() -> Result<Accounts> {
    let books = Books::open()?;
    let documents = books.documents()?;
    let views = books
        .accounts
        .iter()
        .map(|account| AccountView::of(&books, account, &documents));
    Ok(Accounts {
        accounts: views.collect::<Result<_>>()?,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct SetAccount {
    /// The account. A new name opens one.
    account_id: AccountId,
    /// Its full name, for the workbook.
    name: Option<String>,
    /// Cards and loans are liabilities.
    kind: Option<AccountKind>,
    /// The account's currency, such as EUR.
    currency: Option<Currency>,
    /// The balance before its first transaction. Money owed is negative.
    opening_balance: Option<Amount>,
    /// Its bank.
    institution: Option<String>,
    /// The bank's country, such as DE.
    country: Option<String>,
    /// A new account_id, while nothing is committed.
    rename_to: Option<AccountId>,
}

/// Open an account, or set its kind, currency, opening balance or bank. What is left out stays.
#[action(effects(record))]
pub fn set_account(given: SetAccount) -> Result<AccountView> {
    let books = Books::open()?;
    let mut account = books.account_or_new(&given.account_id);
    let mut edit = Edit::begin("account_set")?;
    let sealed_in = books
        .currency_of(account.number)
        .stated()
        .filter(|_| account.entries > 0);
    if let Some((sealed, new)) = sealed_in.zip(given.currency)
        && sealed != new
    {
        let problem = format!("{} has entries that are sealed in {sealed}", account.id);
        return Err(Error::bad_argument("currency", problem));
    }
    if let Some(id) = given.rename_to {
        books.account_named(&given.account_id)?;
        rename(&books, &mut edit, &mut account, id)?;
    }
    let texts = [
        (&mut account.name, given.name),
        (&mut account.institution, given.institution),
        (&mut account.country, given.country),
    ];
    for (own, text) in texts {
        if let Some(text) = text {
            *own = Some(words::one_line(&text)).filter(|text| !text.is_empty());
        }
    }
    account.kind = given.kind.unwrap_or(account.kind);
    account.currency = given.currency.or(account.currency);
    account.opening_balance = given.opening_balance.or(account.opening_balance);
    edit.put(&account)?;
    edit.finish(account.id.to_string())?;
    let books = Books::open()?;
    AccountView::of(&books, &account, &books.documents()?)
}

fn rename(books: &Books, edit: &mut Edit, account: &mut Account, id: AccountId) -> Result<()> {
    if account.entries > 0 {
        return Err(Error::bad_argument(
            "rename_to",
            "its sealed entries bear the old name; set name instead",
        ));
    }
    if books
        .account_named(&id)
        .is_ok_and(|other| other.number != account.number)
    {
        return Err(Error::bad_argument(
            "rename_to",
            format!("{id} is another account"),
        ));
    }
    for mut rule in records::all::<Rule>()? {
        if rule.when.account_id.as_ref() == Some(&account.id) {
            rule.when.account_id = Some(id.clone());
            edit.put(&rule)?;
        }
    }
    crate::ontology::follow_account(edit, &account.id, &id)?;
    account.id = id;
    Ok(())
}
