//! What a file says about itself, and how it was read.

use std::collections::BTreeMap;

use jiff::civil::Date;
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DateOrder, DecimalMark, Mapping};

/// The outcome of reading a whole file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// The format, as told from the content.
    pub format: Format,
    /// How many rows were delivered.
    pub rows: u64,
    /// The statements in the file, in order. Their rows were delivered in the same order, so
    /// [`Statement::rows`] tells which rows belong to which. Most files hold one.
    pub statements: Vec<Statement>,
    /// The rows that are not transactions, counted by kind.
    pub skipped: BTreeMap<Skipped, u64>,
    /// How the file was read, whether inferred or given.
    pub reading: Reading,
    /// Things that a person should check, as whole sentences.
    pub warnings: Vec<String>,
}

impl Summary {
    /// The account that the file names, if it names exactly one.
    pub fn account(&self) -> Option<&str> {
        sole(self.statements.iter().map(|each| each.account.as_deref()))
    }

    /// The currency that the file names, if it names exactly one.
    pub fn currency(&self) -> Option<&str> {
        sole(self.statements.iter().map(|each| each.currency.as_deref()))
    }

    /// The first statement's opening balance, unless the file covers several accounts.
    pub fn opening(&self) -> Option<Balance> {
        self.of_one_account()?.first()?.opening
    }

    /// The last statement's closing balance, unless the file covers several accounts.
    pub fn closing(&self) -> Option<Balance> {
        self.of_one_account()?.last()?.closing
    }

    fn of_one_account(&self) -> Option<&[Statement]> {
        let same = |pair: &[Statement]| {
            pair[0].account == pair[1].account && pair[0].currency == pair[1].currency
        };
        let statements = self.statements.as_slice();
        statements.windows(2).all(same).then_some(statements)
    }
}

fn sole<'a>(names: impl Iterator<Item = Option<&'a str>>) -> Option<&'a str> {
    let mut names = names.flatten();
    let first = names.next()?;
    names.all(|name| name == first).then_some(first)
}

/// One account's entries over one period.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Statement {
    /// The account's number or IBAN, if stated.
    pub account: Option<String>,
    /// The account's ISO 4217 currency, if stated.
    pub currency: Option<String>,
    /// The stated balance before the first entry.
    pub opening: Option<Balance>,
    /// The stated balance after the last entry.
    pub closing: Option<Balance>,
    /// How many rows it has.
    pub rows: u64,
    /// Closing balance less opening balance and entries, when that is not zero. Only
    /// `allow_unbalanced` lets such a statement through.
    #[schemars(with = "Option<String>")]
    pub difference: Option<Decimal>,
}

/// A balance that the file states. Money owed to the bank is negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Balance {
    /// The exact amount.
    #[schemars(with = "String")]
    pub amount: Decimal,
    /// The day on which it stood, if stated.
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
}

/// A statement format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Text delimited by commas, semicolons, tabs or pipes.
    Csv,
    /// An Excel workbook.
    Xlsx,
    /// OFX or QFX, as SGML or XML.
    Ofx,
    /// Quicken Interchange Format.
    Qif,
    /// SWIFT MT940 or MT942.
    Mt940,
    /// ISO 20022 camt.052, camt.053 or camt.054.
    Camt,
    /// A PDF with a text layer.
    Pdf,
}

/// A kind of row that is not booked.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Skipped {
    /// Authorised, but not booked yet.
    Pending,
    /// Declined, failed or cancelled.
    Cancelled,
    /// An opening, closing or carried balance.
    Balance,
    /// A total or subtotal.
    Total,
    /// A title, a repeated header or a remark: it moves no money.
    Note,
    /// A transaction of another account than the one asked for.
    OtherAccount,
}

/// The choices made in reading a file. Each is `None` where the file did not call for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    /// The columns that were read; giving it as [`Options::mapping`](crate::Options::mapping)
    /// reads the same ones.
    pub mapping: Option<Mapping>,
    /// The order of day and month.
    pub date_order: Option<DateOrder>,
    /// The decimal mark.
    pub decimal_mark: Option<DecimalMark>,
    /// Where the direction of the money came from.
    pub sign: Option<Sign>,
    /// The workbook sheet.
    pub sheet: Option<String>,
}

/// Where the direction of the money comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    /// The amount's own sign.
    Signed,
    /// The amount's sign, reversed.
    ChargesPositive,
    /// Which of two columns the amount stands in.
    DebitCreditColumns,
    /// A debit or credit mark beside the amount.
    Indicator,
    /// The change in the running balance.
    RunningBalance,
}
