//! One booked transaction, and where it stands in its file.

use std::fmt;

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A booked transaction, as the bank states it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// The booking date.
    pub date: Date,
    /// The exact amount; money out is negative. It has two decimals, or more if it needs them.
    pub amount: Decimal,
    /// The payee and the memo, with white space collapsed. It may be empty.
    pub description: String,
    /// The ISO 4217 code of the amount, if the file states one.
    pub currency: Option<String>,
    /// The bank's identifier, if the file states one. Banks do reuse them.
    pub bank_id: Option<String>,
    /// The balance after this transaction, if the file states one.
    pub balance: Option<Decimal>,
    /// Where the transaction starts in the file.
    pub place: Place,
}

/// A position in a statement file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    /// A line of a text file, or a row of a sheet.
    Line(u64),
    /// A page of a PDF.
    Page(u32),
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Page(page) => write!(formatter, "page {page}"),
        }
    }
}
