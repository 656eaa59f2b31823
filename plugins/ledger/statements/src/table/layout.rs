//! Which column of a table holds what.

use super::widths::Widths;
use crate::error::{Result, quoted};
use crate::value::Currency;
use crate::vocabulary::{Heading, Role, key};
use crate::{Column, Columns, Error, ErrorKind, Mapping};

/// A table's columns, counted from 0, and what its preamble states.
#[derive(Default)]
pub struct Layout {
    /// One for each column; they are blank if the table has no header.
    pub headings: Vec<Heading>,
    /// The first line after the header.
    pub first_line: u64,
    pub has_header: bool,
    pub date: usize,
    /// A second date, such as the value date.
    pub other_date: Option<usize>,
    pub amount: Option<usize>,
    pub debit: Option<usize>,
    pub credit: Option<usize>,
    pub sign: Option<usize>,
    pub fee: Option<usize>,
    pub balance: Option<usize>,
    pub currency: Option<usize>,
    pub status: Option<usize>,
    pub id: Option<usize>,
    pub account: Option<usize>,
    pub description: Vec<usize>,
    /// The kind of transaction, which describes a row that has no other text.
    pub kind: Option<usize>,
    pub stated_account: Option<String>,
    pub stated_currency: Option<Currency>,
    /// `None` for a sheet, whose cells can't shift.
    pub widths: Option<Widths>,
    pub warnings: Vec<String>,
}

impl Layout {
    /// The columns that hold a transaction's amount.
    pub fn money(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        [self.amount, self.debit, self.credit].into_iter().flatten()
    }

    pub fn is(&self, column: usize, role: Role) -> bool {
        self.headings
            .get(column)
            .is_some_and(|heading| heading.is(role))
    }

    /// The mapping that selects these same columns.
    pub fn mapping(&self) -> Mapping {
        let column = |index: usize| {
            let name = self.headings.get(index).map_or("", |heading| &heading.text);
            match named(&self.headings, name)[..] {
                [only] if only == index => {
                    Column::Name(name.split_whitespace().collect::<Vec<_>>().join(" "))
                }
                _ => Column::Number(index + 1),
            }
        };
        Mapping {
            date: Some(column(self.date)),
            description: match self.description[..] {
                [] => None,
                [only] => Some(Columns::One(column(only))),
                _ => Some(Columns::Many(
                    self.description.iter().copied().map(column).collect(),
                )),
            },
            amount: self.amount.map(column),
            debit: self.debit.map(column),
            credit: self.credit.map(column),
            sign: self.sign.map(column),
            fee: self.fee.map(column),
            currency: self.currency.map(column),
            balance: self.balance.map(column),
            id: self.id.map(column),
            status: self.status.map(column),
        }
    }
}

/// The columns whose header is `name`.
pub fn named(headings: &[Heading], name: &str) -> Vec<usize> {
    let wanted = key(name);
    let matches = |index: &usize| !wanted.is_empty() && key(&headings[*index].text) == wanted;
    (0..headings.len()).filter(matches).collect()
}

/// The index of the column that a mapping gives for `field`.
pub fn locate(headings: &[Heading], field: &str, column: &Column) -> Result<usize> {
    let width = headings.len();
    let fault = match column {
        Column::Number(number) if (1..=width).contains(number) => return Ok(number - 1),
        Column::Number(number) => {
            format!("is column {number}, but the columns run from 1 to {width}")
        }
        Column::Name(name) => match named(headings, name)[..] {
            [only] => return Ok(only),
            [] => format!("is {}, but no column has that header", quoted(name)),
            _ => format!("is {}, but several columns have that header", quoted(name)),
        },
    };
    let error = Error::new(ErrorKind::BadMapping, format!("mapping.{field} {fault}"));
    Err(error.remedy("Give a column's header, or its number from 1."))
}
