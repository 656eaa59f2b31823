//! The user's own accounts: banks, cards and cash.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use ledger_statements::{DateOrder, DecimalMark, Mapping};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Amount, Currency, Day, spelled, words};

/// What the user calls an account. Letter case does not matter, and the first spelling is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountId(String);

spelled!(AccountId);

impl AccountId {
    /// The id as it was spelt.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same for every spelling of one id.
    pub fn key(&self) -> String {
        self.0.to_lowercase()
    }
}

impl fmt::Display for AccountId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl FromStr for AccountId {
    type Err = String;

    fn from_str(text: &str) -> Result<AccountId, String> {
        words::name(text).map(AccountId)
    }
}

/// An account's place in the order of opening, by which stored rows refer to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AccountNumber(pub u32);

/// Whether the account holds the user's money or the bank's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
pub enum AccountKind {
    #[default]
    Bank,
    Card,
    Cash,
    Loan,
}

/// A balance at the end of a day. Money owed is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StatedBalance {
    /// The day.
    pub date: Day,
    /// The balance.
    pub balance: Amount,
}

/// How an account's files of one format are read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Habits {
    /// Order of day and month, where dates could be read either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// Decimal mark, where amounts such as 1.234 could be read either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    /// The file shows purchases as positive, as many card exports do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charges_positive: Option<bool>,
    /// Which columns hold what, by header or by number from 1. `{}` forgets a remembered one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mapping: Option<Mapping>,
}

impl Habits {
    /// These, with `others` filling what they leave open.
    pub fn or(&self, others: &Habits) -> Habits {
        let mapping = self.mapping.as_ref().or(others.mapping.as_ref());
        Habits {
            date_order: self.date_order.or(others.date_order),
            decimal_mark: self.decimal_mark.or(others.decimal_mark),
            charges_positive: self.charges_positive.or(others.charges_positive),
            mapping: mapping
                .filter(|given| **given != Mapping::default())
                .cloned(),
        }
    }
}

/// One of the user's accounts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub number: AccountNumber,
    pub id: AccountId,
    pub name: Option<String>,
    pub kind: AccountKind,
    /// The currency of rows that state none.
    pub currency: Option<Currency>,
    pub institution: Option<String>,
    pub country: Option<String>,
    /// The number or IBAN that its statements give.
    pub bank_account: Option<String>,
    /// The balance before its first transaction, if the user stated it.
    pub opening_balance: Option<Amount>,
    /// The latest stated balance that the books agreed with.
    pub reconciled: Option<StatedBalance>,
    /// By format, so that a CSV file's reversed sign is never applied to an OFX file.
    pub habits: BTreeMap<String, Habits>,
    /// How many entries are sealed. Each account counts its own, so that committing one does not
    /// make another's plan stale.
    pub entries: u64,
}

impl Account {
    /// An account of which only the id is known.
    pub fn new(number: AccountNumber, id: AccountId) -> Account {
        let is_card = |word: String| ["card", "visa", "mastercard", "amex"].contains(&&*word);
        let kind = match words::of(id.as_str()).any(is_card) {
            true => AccountKind::Card,
            false => AccountKind::Bank,
        };
        Account {
            number,
            id,
            name: None,
            kind,
            currency: None,
            institution: None,
            country: None,
            bank_account: None,
            opening_balance: None,
            reconciled: None,
            habits: BTreeMap::new(),
            entries: 0,
        }
    }

    /// Its name in postings, such as `Assets:Checking`.
    pub fn ledger_name(&self) -> String {
        let root = match self.kind {
            AccountKind::Bank | AccountKind::Cash => "Assets",
            AccountKind::Card | AccountKind::Loan => "Liabilities",
        };
        format!("{root}:{}", words::ledger_name(self.id.as_str()))
    }
}
