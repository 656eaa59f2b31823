//! Catches a row that lost or gained a delimiter, whose values would land in the wrong columns.

use std::collections::BTreeMap;

use super::{Layout, Record};
use crate::Error;
use crate::error::Result;
use crate::vocabulary::Role;

/// How many fields a file's transactions have.
pub struct Widths {
    header: usize,
    /// The commonest width. Some banks write every row shorter or longer than their header.
    usual: usize,
    /// The bank leaves out or adds empty fields at the end of rows as a habit.
    ragged: bool,
    rows: usize,
}

impl Widths {
    pub fn of(header: usize, rows: &[&Record]) -> Self {
        let mut counts = BTreeMap::<usize, usize>::new();
        for row in rows {
            *counts.entry(row.width()).or_default() += 1;
        }
        let commonest = counts
            .iter()
            .max_by_key(|(width, count)| (**count, **width == header));
        let (usual, regular) = commonest.map_or((header, 0), |(width, count)| (*width, *count));
        let irregular = rows.len() - regular;
        Self {
            header,
            usual,
            ragged: irregular >= 2 && irregular * 4 >= rows.len(),
            rows: rows.len(),
        }
    }

    pub fn is_usual(&self, record: &Record) -> bool {
        record.width() == self.usual
    }

    pub fn check(&self, record: &Record, layout: &Layout) -> Result<()> {
        let width = record.width();
        let expected = if self.usual == width && self.header > 0 {
            self.header
        } else {
            self.usual
        };
        let fits = if width == expected {
            true
        } else if width < expected {
            // A bank that has a balance for some rows has one for all, so such a row has shifted.
            let lacks_balance = match layout.balance {
                Some(balance) => balance >= width,
                None => {
                    self.rows == 1
                        && (width..expected).any(|column| layout.is(column, Role::Balance))
                }
            };
            let reaches_amount = layout.money().all(|column| column < width);
            !lacks_balance
                && (self.ragged || (width == self.usual && (self.rows > 1 || reaches_amount)))
        } else {
            let ends_in_text = layout.description.contains(&expected.saturating_sub(1))
                && layout.money().all(|column| column < expected - 1);
            let is_habit = self.ragged || width == self.usual || width == self.header;
            (is_habit || ends_in_text) && !splits_a_number(record, layout)
        };
        if fits {
            return Ok(());
        }
        let cause = format!("the row has {width} fields, where {expected} are expected");
        Err(Error::bad_row(cause).remedy(match width < expected {
            true => "Put back the missing delimiter.",
            false => "Put quotes round the value that holds a delimiter.",
        }))
    }
}

/// Whether an amount seems to run on into the next field, as `-12,50` does without quotes.
fn splits_a_number(record: &Record, layout: &Layout) -> bool {
    layout.money().any(|column| {
        let next = record.cell(column + 1);
        let leading_digits = next.bytes().take_while(u8::is_ascii_digit).count();
        let is_whole = record.figure(column).is_some_and(|figure| figure.bare);
        // In a file of whole amounts the balance has this look too, but then nothing spills over.
        let spills = record.has_value(record.width() - 1) || Some(column + 1) != layout.balance;
        is_whole
            && spills
            && (1..=3).contains(&leading_digits)
            && record.figure(column + 1).is_some()
    })
}
