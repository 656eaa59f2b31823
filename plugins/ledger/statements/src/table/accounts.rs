//! Follows a table's column of account numbers.

use crate::error::{Result, quoted};
use crate::tally::Tally;
use crate::vocabulary::key;

/// A column with more names than this lists other people's accounts.
const MOST_OWN: usize = 12;

/// The accounts that a table's transactions name.
#[derive(Default)]
pub struct Accounts {
    names: Vec<String>,
    /// Some row names none, or there are too many, as in a column of payees' accounts.
    are_others: bool,
}

impl Accounts {
    pub fn see(&mut self, name: &str) {
        if self.are_others || self.names.iter().any(|own| own == name) {
            return;
        }
        self.are_others = name.is_empty() || self.names.len() == MOST_OWN;
        self.names.push(name.to_owned());
    }

    pub fn are_several(&self) -> bool {
        !self.are_others && self.names.len() > 1
    }

    /// The account that the booked rows are of, if that is known.
    pub fn settle(mut self, tally: &mut Tally) -> Result<Option<String>> {
        if self.are_others {
            return Ok(None);
        }
        if self.names.len() < 2 {
            return Ok(self.names.pop());
        }
        let Some(wanted) = tally.options.bank_account.as_deref().map(key) else {
            let names = Vec::from_iter(self.names.iter().map(|name| quoted(name)));
            tally.warn(format!(
                "The rows name several accounts, and all were read: {}. If they are your own, bank_account= takes one of them.",
                names.join(", ")
            ));
            return Ok(None);
        };
        if let Some(found) = self.names.iter().find(|name| key(name) == wanted) {
            return Ok(Some(found.clone()));
        }
        // Empty statements let the caller say which accounts there are.
        for name in self.names {
            tally.statement.account = Some(name);
            tally.end_statement(None)?;
        }
        Ok(None)
    }
}
