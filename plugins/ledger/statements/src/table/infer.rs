//! Chooses each role's column. A header proposes, and the values under it must agree.

use super::layout::locate;
use super::{Layout, Record};
use crate::DecimalMark::Point;
use crate::error::{Result, quoted};
use crate::value::{Currency, Direction, Figure};
use crate::vocabulary::{self, Heading, Role};
use crate::{Column, Error, ErrorKind, Mapping};

/// Columns that an error lists.
const LISTED_COLUMNS: usize = 30;

/// A header and the first transactions under it.
pub struct Inference<'a> {
    headings: &'a [Heading],
    rows: &'a [&'a Record],
}

impl<'a> Inference<'a> {
    pub fn new(headings: &'a [Heading], rows: &'a [&'a Record]) -> Self {
        Self { headings, rows }
    }

    pub fn layout(&self, mapping: &Mapping) -> Result<Layout> {
        let given = |field, column: &Option<Column>| {
            column
                .as_ref()
                .map(|column| locate(self.headings, field, column))
                .transpose()
        };
        let mut layout = Layout {
            amount: given("amount", &mapping.amount)?,
            debit: given("debit", &mapping.debit)?,
            credit: given("credit", &mapping.credit)?,
            sign: given("sign", &mapping.sign)?,
            fee: given("fee", &mapping.fee)?,
            balance: given("balance", &mapping.balance)?,
            currency: given("currency", &mapping.currency)?,
            status: given("status", &mapping.status)?,
            id: given("id", &mapping.id)?,
            ..Layout::default()
        };
        for column in mapping
            .description
            .iter()
            .flat_map(|columns| columns.as_slice())
        {
            layout
                .description
                .push(locate(self.headings, "description", column)?);
        }
        if layout.amount.is_some() && layout.debit.or(layout.credit).is_some() {
            let error = Error::new(
                ErrorKind::BadMapping,
                "mapping has amount as well as debit or credit",
            );
            return Err(error.remedy("Give either amount, or debit and credit."));
        }
        self.choose_dates(&mut layout, given("date", &mapping.date)?)?;
        self.choose_money(&mut layout)?;
        if layout.money().any(|column| column == layout.date)
            || (layout.debit.is_some() && layout.debit == layout.credit)
        {
            return Err(Error::new(
                ErrorKind::BadMapping,
                "mapping gives one column two meanings",
            ));
        }
        if layout.amount.is_some() {
            layout.sign = layout.sign.or_else(|| self.sign());
        }
        self.choose_currency(&mut layout);
        self.choose_fee(&mut layout);
        layout.status = layout.status.or_else(|| self.ranked(Role::Status).next());
        layout.id = layout.id.or_else(|| self.ranked(Role::Id).next());
        layout.kind = self
            .ranked(Role::Type)
            .find(|column| Some(*column) != layout.sign);
        // An account number straight after the payee's name is the payee's.
        let follows_payee = |column: usize| column > 0 && self.headings[column - 1].is(Role::Payee);
        layout.account = self
            .ranked(Role::Account)
            .find(|column| !follows_payee(*column));
        if layout.description.is_empty() {
            layout.description = self.description(&layout);
        }
        Ok(layout)
    }

    fn choose_dates(&self, layout: &mut Layout, given: Option<usize>) -> Result<()> {
        let named = || Role::DATES.into_iter().flat_map(|role| self.ranked(role));
        let unnamed = self
            .columns()
            .filter(|column| !self.headings[*column].has_a_role());
        let is_dated = |column: &usize| self.mostly(*column, |row| row.dates(*column).is_some());
        // Six or eight digits pass for a date by chance, so such a column comes last.
        let mut guessed: Vec<usize> = unnamed.filter(is_dated).collect();
        guessed.sort_by_key(|column| self.holds_amounts(*column));
        let date = given
            .or(named().find(is_dated))
            .or(named().next())
            .or(guessed.first().copied());
        layout.date = date.ok_or_else(|| self.mapping_needed("no column holds dates"))?;
        layout.other_date = named()
            .filter(is_dated)
            .find(|column| *column != layout.date);
        Ok(())
    }

    fn choose_money(&self, layout: &mut Layout) -> Result<()> {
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
        match amount {
            Some(amount) if !(has_pair && sides_are_used) || self.has_negatives(amount) => {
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

    /// Finds the amount by its values alone: the only column of signed decimals, or the one that
    /// another column is the running balance of.
    fn guess_money(&self, layout: &mut Layout) -> Result<()> {
        let is_money = |column: &usize| {
            *column != layout.date
                && Some(*column) != layout.balance
                && self.holds_amounts(*column)
                && self
                    .figures(*column)
                    .any(|figure| !figure.bare || figure.minus)
        };
        let columns: Vec<usize> = self.columns().filter(is_money).collect();
        let is_signed = |column| self.has_negatives(column) || self.sign().is_some();
        let (amount, balance) = match columns[..] {
            [only] if is_signed(only) => (only, layout.balance),
            [first, second] if self.balance_follows(second, first, None) => (first, Some(second)),
            [first, second] if self.balance_follows(first, second, None) => (second, Some(first)),
            _ => {
                return Err(
                    self.mapping_needed("no header names the amount, and the values leave it open")
                );
            }
        };
        (layout.amount, layout.balance) = (Some(amount), balance);
        layout.warnings.push(format!(
            "No header names the amount, so column {} was taken for it and column {} for the date.",
            amount + 1,
            layout.date + 1
        ));
        Ok(())
    }

    /// Whether each step of `balance`, up or down the table, is `amount` less `fee`.
    fn balance_follows(&self, balance: usize, amount: usize, fee: Option<usize>) -> bool {
        let value = |row: &Record, column| row.figure(column)?.stated(Point);
        let step = |before: &Record, after: &Record| {
            let fee = fee
                .and_then(|fee| value(after, fee))
                .unwrap_or_default()
                .abs();
            Some(value(before, balance)? + value(after, amount)? - fee == value(after, balance)?)
        };
        let rows: Vec<&Record> = self.filled(balance).collect();
        let holds = |from: usize| {
            rows.windows(2)
                .all(|pair| step(pair[from], pair[1 - from]) == Some(true))
        };
        rows.len() > 1 && (holds(0) || holds(1))
    }

    fn sign(&self) -> Option<usize> {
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
            !self.headings[*column].has_a_role()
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

    fn choose_currency(&self, layout: &mut Layout) {
        layout.stated_currency = layout
            .money()
            .find_map(|column| self.headings[column].currency);
        if layout.currency.is_some() || layout.stated_currency.is_some() {
            return;
        }
        let is_code = |row: &&Record, column| Currency::from_sign(row.cell(column)).is_some();
        let mut candidates: Vec<usize> = self.ranked(Role::Currency).collect();
        candidates.retain(|column| self.mostly(*column, |row| is_code(&row, *column)));
        // Beside an exchange rate, a currency that is not always the same is the merchant's.
        if self.ranked(Role::Rate).next().is_some() {
            candidates.retain(|column| {
                self.rows
                    .windows(2)
                    .all(|pair| pair[0].cell(*column) == pair[1].cell(*column))
            });
        }
        let amount = layout.money().next().unwrap_or(0);
        layout.currency = candidates
            .into_iter()
            .min_by_key(|column| (column.abs_diff(amount), *column < amount));
    }

    /// Some banks include a fee in the amount and others charge it on top; the balance tells.
    fn choose_fee(&self, layout: &mut Layout) {
        let is_charged = |column: &usize| self.figures(*column).any(|figure| !figure.is_zero());
        let (None, Some(amount), Some(fee)) = (
            layout.fee,
            layout.amount,
            self.ranked(Role::Fee).find(is_charged),
        ) else {
            return;
        };
        let follows = |fee| {
            layout
                .balance
                .is_some_and(|balance| self.balance_follows(balance, amount, fee))
        };
        if follows(None) {
            return;
        }
        if follows(Some(fee)) {
            layout.fee = Some(fee);
        } else {
            layout.warnings.push(format!(
                "The fees in column {} were taken to be part of the amounts. If they come on top, \
                 give that column as mapping.fee.",
                fee + 1
            ));
        }
    }

    /// Payees, then memos. The choice rests on the header alone where it can, so that every export
    /// of one bank describes a transaction in the same words.
    fn description(&self, layout: &Layout) -> Vec<usize> {
        let is_free = |column: &usize| {
            *column != layout.date
                && Some(*column) != layout.sign
                && !layout.money().any(|own| own == *column)
        };
        let with_role = |role| {
            self.columns()
                .filter(move |column| self.headings[*column].is(role))
        };
        let named: Vec<usize> = with_role(Role::Payee)
            .chain(with_role(Role::Memo))
            .filter(is_free)
            .collect();
        if !named.is_empty() {
            return named;
        }
        let letters = |column: &usize| -> usize {
            self.rows
                .iter()
                .map(|row| {
                    row.cell(*column)
                        .chars()
                        .filter(|c| c.is_alphabetic())
                        .count()
                })
                .sum()
        };
        let unclaimed = self
            .columns()
            .filter(is_free)
            .filter(|column| !self.headings[*column].has_a_role());
        unclaimed
            .max_by_key(letters)
            .filter(|column| letters(column) > 0)
            .into_iter()
            .collect()
    }

    fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        0..self.headings.len()
    }

    /// The columns whose header suggests `role`, the likeliest first.
    fn ranked(&self, role: Role) -> impl Iterator<Item = usize> + use<> {
        let mut columns: Vec<usize> = self
            .columns()
            .filter(|column| self.headings[*column].is(role))
            .collect();
        columns.sort_by_key(|column| self.headings[*column].rank(role));
        columns.into_iter()
    }

    fn filled(&self, column: usize) -> impl Iterator<Item = &'a Record> + use<'a> {
        self.rows
            .iter()
            .copied()
            .filter(move |row| row.has_value(column))
    }

    fn figures(&self, column: usize) -> impl Iterator<Item = Figure> + use<'a> {
        self.filled(column)
            .filter_map(move |row| row.figure(column))
    }

    /// Whether a column has values, and at least half of them pass `test`.
    fn mostly(&self, column: usize, test: impl Fn(&Record) -> bool) -> bool {
        let passing = self.filled(column).filter(|row| test(row)).count();
        passing > 0 && passing * 2 >= self.filled(column).count()
    }

    fn holds_amounts(&self, column: usize) -> bool {
        self.mostly(column, |row| row.figure(column).is_some())
    }

    fn has_negatives(&self, column: usize) -> bool {
        self.figures(column)
            .any(|figure| figure.minus || figure.direction.is_some())
    }

    fn mapping_needed(&self, cause: &str) -> Error {
        let shown = self.columns().take(LISTED_COLUMNS).map(|column| {
            let example = self
                .filled(column)
                .next()
                .map_or("", |row| row.cell(column));
            let name = &self.headings[column].text;
            format!(
                "{} {}",
                column + 1,
                quoted(if name.is_empty() { example } else { name })
            )
        });
        Error::new(ErrorKind::MappingNeeded, cause).remedy(format!(
            "Name the columns, as in mapping={{\"date\":1,\"description\":2,\"amount\":3}}. They are: {}.",
            shown.collect::<Vec<_>>().join(", ")
        ))
    }
}
