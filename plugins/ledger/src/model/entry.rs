//! A sealed, balanced entry. It is stored as the very text that the approver read.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::{AccountId, Amount, Currency, Day, TxId};

/// One line of an entry.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Posting {
    /// A ledger account, such as `Expenses:Travel`. It holds no space.
    pub account: String,
    /// A debit is positive.
    pub amount: Amount,
}

/// The postings of one transaction, or their reversal.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub tx_id: TxId,
    pub description: String,
    pub currency: Option<Currency>,
    /// The number of the entry that this one cancels.
    pub reverses: Option<u64>,
    pub postings: Vec<Posting>,
}

impl Entry {
    /// What the keys of an account's entries start with.
    pub fn prefix(account: &AccountId) -> String {
        let escaped = account.key().replace('%', "%25").replace('/', "%2F");
        format!("entry/{escaped}/")
    }

    /// The sealed key of an account's entry.
    pub fn key(account: &AccountId, number: u64) -> String {
        format!("{}{number:08}", Entry::prefix(account))
    }

    /// The date of the transaction. A correction keeps it, and so falls in the same tax year.
    pub fn day(&self) -> Day {
        self.tx_id.day()
    }

    /// The entry that cancels this one, whose number is `number`.
    pub fn reversed(mut self, number: u64) -> Entry {
        self.reverses = Some(number);
        for posting in &mut self.postings {
            posting.amount = -posting.amount;
        }
        self
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Entry> {
        let mut lines = text.lines();
        let (_date, description) = lines.next()?.split_once(' ')?;
        let mut remarks = lines
            .next()?
            .strip_prefix("  ; ")?
            .split(", reverses entry ");
        let mut entry = Entry {
            tx_id: remarks.next()?.parse().ok()?,
            description: description.to_owned(),
            currency: None,
            reverses: remarks.next().map(str::parse).transpose().ok()?,
            postings: Vec::new(),
        };
        for line in lines {
            let mut fields = line.split_whitespace();
            entry.postings.push(Posting {
                account: fields.next()?.to_owned(),
                amount: fields.next()?.parse().ok()?,
            });
            entry.currency = fields.next().map(str::parse).transpose().ok()?;
        }
        Some(entry)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{} {}", self.day(), self.description)?;
        write!(formatter, "  ; {}", self.tx_id)?;
        if let Some(number) = self.reverses {
            write!(formatter, ", reverses entry {number}")?;
        }
        for Posting { account, amount } in &self.postings {
            write!(formatter, "\n  {account:<36} {amount:>12}")?;
            if let Some(currency) = self.currency {
                write!(formatter, " {currency}")?;
            }
        }
        Ok(())
    }
}
