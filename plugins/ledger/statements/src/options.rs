//! What a caller can say about a file that the file leaves open.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How to read a statement. The default infers everything and refuses what is ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The order of day and month, for dates that could be read either way.
    pub date_order: Option<DateOrder>,
    /// The decimal mark, for amounts such as `1.234` that could be read either way.
    pub decimal_mark: Option<DecimalMark>,
    /// The file writes purchases as positive numbers, as many card exports do. An amount whose
    /// direction is stated apart, by a debit column or a `CR` mark, keeps that direction. With
    /// `false`, a file of positive purchases is not reversed as a card's would be.
    pub charges_positive: Option<bool>,
    /// Read a statement even if its opening balance and entries miss its closing balance.
    pub allow_unbalanced: bool,
    /// Which columns of a CSV file or workbook hold what.
    pub mapping: Option<Mapping>,
    /// The workbook sheet to read, when more than one holds transactions.
    pub sheet: Option<String>,
    /// The year in which a PDF statement ends, when it prints no year at all.
    pub year: Option<i16>,
    /// The account whose rows to take, from a table that has a column of several.
    pub bank_account: Option<String>,
}

/// The order of the parts of an all-numeric date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    /// Day first: 31/01/2024.
    Dmy,
    /// Month first: 01/31/2024.
    Mdy,
    /// Year first: 24/01/31. A four-digit year in front needs no option.
    Ymd,
}

impl fmt::Display for DateOrder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Dmy => "dmy",
            Self::Mdy => "mdy",
            Self::Ymd => "ymd",
        })
    }
}

/// The character between the whole and the fractional part of an amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    /// 1,234.56
    Point,
    /// 1.234,56
    Comma,
}

/// Which columns hold what. Whatever is left out is inferred from the header, if there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    /// The date of the transaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Column>,
    /// The description: one column, or several to be joined.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Columns>,
    /// The amount, signed or with its direction in `sign`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Column>,
    /// Money out, in a file with a column for each direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub debit: Option<Column>,
    /// Money in, in a file with a column for each direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<Column>,
    /// The direction of `amount`, in words such as `debit`, `CR` or `Af`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sign: Option<Column>,
    /// A fee that was charged on top of `amount`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fee: Option<Column>,
    /// The currency of the amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Column>,
    /// The balance after the transaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance: Option<Column>,
    /// The bank's identifier for the transaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Column>,
    /// Whether the transaction is booked, pending or cancelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Column>,
}

/// A column, by position or by header.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Column {
    /// Its position; the first column is 1.
    Number(usize),
    /// Its header, whatever the case and accents.
    Name(String),
}

/// One column or a list of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Columns {
    /// A single column.
    One(Column),
    /// Several columns, in the order in which their text is joined.
    Many(Vec<Column>),
}

impl Columns {
    /// The columns, however many there are.
    pub fn as_slice(&self) -> &[Column] {
        match self {
            Self::One(column) => std::slice::from_ref(column),
            Self::Many(columns) => columns,
        }
    }
}
