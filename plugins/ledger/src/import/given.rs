//! Rows that the caller has read itself.

use std::collections::BTreeMap;

use ledger_statements::{Place, Row, Statement};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::Result;

use super::{Import, Origin, Staged};
use crate::books::sources;
use crate::model::{Account, AccountId, Amount, Currency, Day, Document, words};

/// One transaction.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct GivenRow {
    /// Its account, if not the call's account_id.
    #[serde(skip_serializing)]
    pub account_id: Option<AccountId>,
    /// The same as account_id.
    #[serde(skip_serializing)]
    pub account: Option<AccountId>,
    /// The booking date, as YYYY-MM-DD.
    date: Day,
    /// Money out is negative.
    amount: Amount,
    /// The payee and memo.
    description: String,
    /// Its currency, if not the account's.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Currency>,
    /// Where it was taken from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_ref: Option<String>,
}

/// One account's rows as a document, whose copy has a line of JSON for each.
pub fn read_rows(account: Account, name: String, rows: &[GivenRow]) -> Result<Import> {
    let (mut staged, mut copy) = (Staged::default(), Vec::new());
    for (line, given) in (1..).zip(rows) {
        serde_json::to_writer(&mut copy, given)?;
        copy.push(b'\n');
        let row = Row {
            date: given.date.date(),
            amount: given.amount.decimal(),
            description: words::one_line(&given.description),
            currency: given.currency.map(|code| code.to_string()),
            bank_id: None,
            balance: None,
            place: Place::Line(line),
        };
        staged.push(&row, given.source_ref.as_deref())?;
    }
    Ok(Import {
        account,
        name,
        path: None,
        digest: sources::digest(copy.as_slice())?,
        origin: Origin::Given(copy),
        context: None,
        format: Document::GIVEN.to_owned(),
        statements: vec![Statement {
            rows: staged.count(),
            ..Statement::default()
        }],
        staged,
        skipped: BTreeMap::new(),
        reading: None,
        remembered: None,
        warnings: Vec::new(),
        fallback: None,
    })
}
