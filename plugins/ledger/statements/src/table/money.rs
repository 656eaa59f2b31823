//! Chooses the columns of the amount, and of its sign, currency and fee.

use super::infer::Inference;
use super::running::Movement;
use super::{Layout, Record};
use crate::error::Result;
use crate::value::{Currency, Direction};
use crate::vocabulary::{self, Role, fold};

impl Inference<'_> {
    pub(super) fn choose_money(&self, layout: &mut Layout) -> Result<()> {
        layout.balance = layout.balance.or_else(|| {
            let mut balances = self.ranked(Role::Balance);
            balances.find(|column| {
                self.holds_amounts(*column) && !layout.money().any(|own| own == *column)
            })
        });
        if layout.amount.is_some() {
            return Ok(());
        }
        let is_mapped = layout.money().next().is_some();
        // One side may well be empty in a short statement.
        let side = |role, other: Option<usize>| {
            let candidates = || {
                self.ranked(role)
                    .filter(move |column| Some(*column) != other)
            };
            let is_idle = |column: &usize| {
                self.filled(*column).next().is_none() && self.headings[*column].is_listed()
            };
            candidates()
                .find(|column| self.holds_amounts(*column))
                .or(candidates().find(is_idle))
        };
        // "Payments" is money in beside "Charges", and money out beside "Deposits".
        let debit = layout.debit.or_else(|| side(Role::Debit, layout.credit));
        let credit = layout.credit.or_else(|| side(Role::Credit, debit));
        let amount = if is_mapped { None } else { self.amount()? };
        let has_pair = debit.is_some() && credit.is_some();
        let sides_are_used = [debit, credit]
            .into_iter()
            .flatten()
            .any(|column| self.holds_amounts(column));
        // A column that is filled only here and there itemises batches, or gives foreign amounts.
        let outranks_sides = |amount: usize| {
            let has_side = |row: &&&Record| {
                [debit, credit]
                    .into_iter()
                    .flatten()
                    .any(|side| row.has_value(side))
            };
            self.has_negatives(amount)
                && self
                    .rows
                    .iter()
                    .filter(has_side)
                    .all(|row| row.has_value(amount))
        };
        match amount {
            Some(amount) if !(has_pair && sides_are_used) || outranks_sides(amount) => {
                layout.amount = Some(amount)
            }
            _ if has_pair || sides_are_used || is_mapped => {
                (layout.debit, layout.credit) = (debit, credit)
            }
            _ => match self.ranked(Role::Amount).next() {
                // Its values are wrong, and the first of them will say how.
                Some(amount) => layout.amount = Some(amount),
                None => self.guess_money(layout)?,
            },
        }
        Ok(())
    }

    fn amount(&self) -> Result<Option<usize>> {
        let candidates: Vec<usize> = self
            .ranked(Role::Amount)
            .filter(|column| self.holds_amounts(*column))
            .collect();
        let Some(best) = candidates
            .first()
            .map(|column| self.headings[*column].rank(Role::Amount))
        else {
            return Ok(None);
        };
        let mut rivals = candidates;
        rivals.retain(|column| self.headings[*column].rank(Role::Amount) == best);
        // Beside a plain "Amount", "Amount in EUR" is the one converted to the account's currency.
        if rivals
            .iter()
            .any(|column| self.headings[*column].currency.is_some())
        {
            rivals.retain(|column| self.headings[*column].currency.is_some());
        }
        let differs = |other: &&usize| {
            self.rows
                .iter()
                .any(|row| row.cell(**other) != row.cell(rivals[0]))
        };
        match rivals.iter().find(differs) {
            Some(other) => Err(self.mapping_needed(&format!(
                "columns {} and {} could both be the amount",
                rivals[0] + 1,
                other + 1
            ))),
            None => Ok(rivals.first().copied()),
        }
    }

    pub(super) fn sign(&self) -> Option<usize> {
        let words = |column: usize| {
            self.rows
                .iter()
                .map(move |row| row.cell(column))
                .filter(|word| !word.is_empty())
        };
        let is_direction = |word| vocabulary::direction(word).is_some();
        let has_some = |column: &usize| words(*column).any(is_direction);
        let has_only = |column: &usize| has_some(column) && words(*column).all(is_direction);
        // Under an unknown header, "C" or "Credit" on every row more likely names a kind of card.
        let is_telling = |column: &usize| {
            let is_credit =
                |row: &&Record| vocabulary::direction(row.cell(*column)) == Some(Direction::In);
            let is_placeholder = words(*column).all(|word| word == "-");
            !self.headings[*column].is_listed()
                && has_only(column)
                && !is_placeholder
                && !self.rows.iter().all(is_credit)
        };
        (self.ranked(Role::Sign).find(has_some))
            .or_else(|| self.ranked(Role::Type).find(has_only))
            .or_else(|| self.columns().find(is_telling))
            .or_else(|| {
                self.ranked(Role::Type)
                    .filter(|column| !self.headings[*column].is(Role::Memo))
                    .find(has_some)
            })
    }

    pub(super) fn choose_currency(&self, layout: &mut Layout) {
        layout.stated_currency = layout
            .money()
            .find_map(|column| self.headings[column].currency);
        if layout.currency.is_some() || layout.stated_currency.is_some() {
            return;
        }
        let amount = layout.money().next().unwrap_or(0);
        let is_code = |row: &Record, column| Currency::from_sign(row.cell(column)).is_some();
        let mut candidates: Vec<usize> = self.ranked(Role::Currency).collect();
        candidates.retain(|column| self.mostly(*column, |row| is_code(row, *column)));
        // Beside "Billing amount", "Transaction currency" is that of "Transaction amount".
        candidates.retain(|column| {
            let is_of = |other: usize| self.share_a_word(*column, other);
            is_of(amount) || !self.ranked(Role::Amount).any(is_of) || layout.amount.is_none()
        });
        // Beside an exchange rate, a currency that is not always the same is the merchant's.
        if self.ranked(Role::Rate).next().is_some() {
            candidates.retain(|column| self.is_constant(*column));
        }
        candidates.retain(|column| !self.is_of_a_foreign_amount(*column, amount));
        layout.currency = candidates
            .into_iter()
            .min_by_key(|column| (column.abs_diff(amount), *column < amount));
    }

    /// A foreign amount with no column for its own currency owns the plain "Currency", unless that
    /// is the same on every row, those with no foreign amount included.
    fn is_of_a_foreign_amount(&self, currency: usize, amount: usize) -> bool {
        let foreign = |role| {
            self.columns()
                .filter(move |column| self.headings[*column].foreign == Some(role))
        };
        let Some(other) = foreign(Role::Amount).find(|column| self.holds_amounts(*column)) else {
            return false;
        };
        let has_its_own = foreign(Role::Currency)
            .any(|column| self.filled(column).next().is_some())
            || self.figures(other).any(|figure| figure.currency.is_some());
        let is_home = |row: &&Record| !row.has_value(other) || row.cell(other) == row.cell(amount);
        let is_the_accounts = self.is_constant(currency) && self.rows.iter().any(is_home);
        !has_its_own && !is_the_accounts
    }

    fn is_constant(&self, column: usize) -> bool {
        self.rows
            .windows(2)
            .all(|pair| pair[0].cell(column) == pair[1].cell(column))
    }

    fn share_a_word(&self, one: usize, other: usize) -> bool {
        let [one, other] = [one, other].map(|column| fold(&self.headings[column].text));
        one.split(' ')
            .any(|word| word.len() > 3 && other.split(' ').any(|own| own == word))
    }

    /// Some banks include a fee in the amount and others charge it on top; the balance tells.
    pub(super) fn choose_fee(&self, layout: &mut Layout) {
        let is_charged = |column: &usize| self.figures(*column).any(|figure| !figure.is_zero());
        let fee = self.ranked(Role::Fee).find(is_charged);
        let (None, Some(amount), Some(fee)) = (layout.fee, layout.amount, fee) else {
            return;
        };
        let steps = |less| {
            let movement = Movement::Signed { amount, less };
            layout
                .balance
                .map_or(0, |balance| self.steps_after(balance, movement))
        };
        let (included, on_top) = (steps(None), steps(Some(fee)));
        if on_top > included {
            layout.fee = Some(fee);
        } else if on_top == included && !fold(&self.headings[amount].text).starts_with("net") {
            layout.warnings.push(format!(
                "The fees in column {} were taken to be part of the amounts. If they come on top, \
                 give that column as mapping.fee.",
                fee + 1
            ));
        }
    }
}
