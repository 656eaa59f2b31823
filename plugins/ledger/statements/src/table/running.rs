//! Uses a running balance to tell what columns with no known header hold.

use rust_decimal::Decimal;

use super::infer::Inference;
use super::{Layout, Record};
use crate::DecimalMark::Point;
use crate::error::Result;

/// With more columns of money than this, some would add up by chance.
const MOST_CANDIDATES: usize = 5;

/// Columns that may say how a row moves the balance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Movement {
    /// `less` is a fee that comes on top.
    Signed {
        amount: usize,
        less: Option<usize>,
    },
    Sides {
        debit: usize,
        credit: usize,
    },
}

impl Movement {
    fn of(self, row: &Record) -> Option<Decimal> {
        let size = |column| value(row, column).unwrap_or_default().abs();
        match self {
            Self::Signed { amount, less } => {
                Some(value(row, amount)? - less.map_or(Decimal::ZERO, size))
            }
            Self::Sides { debit, credit } => (size(debit).is_zero() || size(credit).is_zero())
                .then(|| size(credit) - size(debit)),
        }
    }

    fn uses(self, column: usize) -> bool {
        match self {
            Self::Signed { amount, .. } => amount == column,
            Self::Sides { debit, credit } => debit == column || credit == column,
        }
    }
}

fn value(row: &Record, column: usize) -> Option<Decimal> {
    row.figure(column)?.stated(Point)
}

impl Inference<'_> {
    /// Finds the amount by its values alone: the only column of signed decimals, or the one that
    /// another column is the running balance of.
    pub(super) fn guess_money(&self, layout: &mut Layout) -> Result<()> {
        let is_money = |column: &usize| {
            *column != layout.date
                && self.holds_amounts(*column)
                && self
                    .figures(*column)
                    .any(|figure| !figure.bare || figure.minus)
        };
        let columns: Vec<usize> = self.columns().filter(is_money).collect();
        let others: Vec<usize> = columns
            .iter()
            .copied()
            .filter(|column| Some(*column) != layout.balance)
            .collect();
        let found = match others[..] {
            [amount] if self.has_negatives(amount) || self.sign().is_some() => {
                Some((Movement::Signed { amount, less: None }, layout.balance))
            }
            _ if columns.len() <= MOST_CANDIDATES => self.by_balance(&columns),
            _ => None,
        };
        let (movement, balance) = found.ok_or_else(|| {
            self.mapping_needed("no header names the amount, and the values leave it open")
        })?;
        layout.balance = balance;
        let taken = match movement {
            Movement::Signed { amount, .. } => {
                layout.amount = Some(amount);
                format!("column {} was taken for it", amount + 1)
            }
            Movement::Sides { debit, credit } => {
                (layout.debit, layout.credit) = (Some(debit), Some(credit));
                format!(
                    "column {} was taken for money out, column {} for money in",
                    debit + 1,
                    credit + 1
                )
            }
        };
        let date = layout.date + 1;
        layout.warnings.push(format!(
            "No header names the amount, so {taken} and column {date} for the date."
        ));
        Ok(())
    }

    /// The one movement that most steps of some balance agree with, and the column of the balance
    /// after each row, if there is one.
    fn by_balance(&self, columns: &[usize]) -> Option<(Movement, Option<usize>)> {
        let mut movements = Vec::new();
        for (index, &first) in columns.iter().enumerate() {
            if self.rows.iter().all(|row| row.has_value(first)) {
                movements.push(Movement::Signed {
                    amount: first,
                    less: None,
                });
            }
            // Credits first would look just like a card's debits first, beside a balance that is owed.
            movements.extend(columns.get(index + 1).map(|&credit| Movement::Sides {
                debit: first,
                credit,
            }));
        }
        let is_most = |steps: usize| steps * 2 >= self.rows.len();
        let mut fitting = movements.into_iter().filter_map(|movement| {
            let balances = || {
                columns
                    .iter()
                    .copied()
                    .filter(|column| !movement.uses(*column))
            };
            let after = balances().find(|balance| is_most(self.steps_after(*balance, movement)));
            // Read backwards, the balance after each row would fit the sides the wrong way round.
            let has_before = || {
                matches!(movement, Movement::Signed { .. })
                    && balances().any(|balance| is_most(self.steps(balance, movement, 0)))
            };
            (after.is_some() || has_before()).then_some((movement, after))
        });
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// How many steps of `balance`, as the balance after each row, are that row's movement.
    pub(super) fn steps_after(&self, balance: usize, movement: Movement) -> usize {
        self.steps(balance, movement, 1)
    }

    /// Counts up the table and down it, and gives the greater. Of two rows in the order of time,
    /// `mover` is the one whose movement lies between their balances.
    fn steps(&self, balance: usize, movement: Movement, mover: usize) -> usize {
        let rows: Vec<&Record> = self.filled(balance).collect();
        let agrees = |pair: [&Record; 2]| {
            let step = value(pair[1], balance)? - value(pair[0], balance)?;
            movement
                .of(pair[mover])
                .filter(|moved| *moved == step && !step.is_zero())
        };
        let count = |first: usize| {
            rows.windows(2)
                .filter_map(|pair| agrees([pair[first], pair[1 - first]]))
                .count()
        };
        count(0).max(count(1))
    }
}
