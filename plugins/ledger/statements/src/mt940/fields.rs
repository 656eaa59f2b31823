//! The fixed-position fields of MT940: balances and statement lines.

use jiff::civil::Date;
use rust_decimal::Decimal;

use crate::DecimalMark::Comma;
use crate::error::Result;
use crate::value::{Currency, Direction, Figure, full_year};
use crate::{Balance, Error, description};

/// A `:61:` statement line.
pub struct Movement {
    pub date: Date,
    pub amount: Decimal,
    /// It is announced (`EC` or `ED`) and not booked yet.
    pub is_expected: bool,
    pub bank_reference: Option<String>,
    /// The customer's reference and the second line, or failing those the transaction's code.
    pub details: String,
}

/// Reads `C240131EUR1234,56`, giving the balance and its currency.
pub fn balance(text: &str) -> Result<(Balance, Option<String>)> {
    let parse = || {
        let mut rest = Cursor(text);
        let direction = rest.direction()?;
        let date = rest.date();
        let currency = Currency::from_code(rest.run(|c| c.is_ascii_alphabetic() || c == ' '));
        let amount = direction.apply(rest.amount()?);
        Some((Balance { amount, date }, currency.map(Currency::code)))
    };
    parse().ok_or_else(|| Error::not_a("a balance like C240131EUR1234,56", text))
}

/// Reads `2401310131D12,50NTRFreference//bank's reference`, and a second line if there is one.
pub fn movement(text: &str) -> Result<Movement> {
    let (first_line, more) = text.split_once('\n').unwrap_or((text, ""));
    let parse = || {
        let mut rest = Cursor(first_line.trim());
        let value_date = rest.date()?;
        let entry_date = rest
            .pair()
            .zip(rest.pair())
            .and_then(|(month, day)| nearest(value_date, month, day));
        rest.run(|c| c == ' ');
        let is_expected = rest.eat('E');
        let is_reversal = rest.eat('R');
        let direction = rest.direction()?;
        // A funds code: the last letter of the currency.
        rest.run(|c| c.is_ascii_alphabetic() || c == ' ');
        let amount = direction.apply(rest.amount()?);
        let (code, references) = rest.0.split_at_checked(4).unwrap_or((rest.0, ""));
        let (own, bank) = references.split_once("//").unwrap_or((references, ""));
        let details = description::join([own, more].into_iter().filter(|part| is_given(part)));
        Some(Movement {
            date: entry_date.unwrap_or(value_date),
            amount: if is_reversal { -amount } else { amount },
            is_expected,
            bank_reference: is_given(bank).then(|| bank.trim().to_owned()),
            details: if details.is_empty() {
                code.trim().to_owned()
            } else {
                details
            },
        })
    };
    parse().ok_or_else(|| {
        Error::not_a(
            "a statement line like 2401310131D12,50NTRFNONREF",
            first_line,
        )
    })
}

fn is_given(reference: &str) -> bool {
    !matches!(reference.trim(), "" | "NONREF")
}

/// An entry date has no year, and may lie across New Year from the value date.
fn nearest(value_date: Date, month: i8, day: i8) -> Option<Date> {
    let years = value_date.year() - 1..=value_date.year() + 1;
    let dates = years.filter_map(|year| calendar_date(year, month, day));
    dates.min_by_key(|date| date.duration_since(value_date).abs())
}

/// Banks that count interest in 30-day months write 30 February for the month's last day.
fn calendar_date(year: i16, month: i8, day: i8) -> Option<Date> {
    let last = Date::new(year, month, 1).ok()?.days_in_month();
    Date::new(year, month, if day <= 30 { day.min(last) } else { day }).ok()
}

/// What is left of a field.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn eat(&mut self, wanted: char) -> bool {
        self.0
            .strip_prefix(wanted)
            .map(|rest| self.0 = rest)
            .is_some()
    }

    fn run(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (run, rest) = self
            .0
            .split_at(self.0.find(|c| !belongs(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        run
    }

    /// Two digits.
    fn pair(&mut self) -> Option<i8> {
        let (digits, rest) = self.0.split_at_checked(2)?;
        let number = digits
            .parse()
            .ok()
            .filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
        self.0 = rest;
        Some(number)
    }

    fn date(&mut self) -> Option<Date> {
        let (year, month, day) = (self.pair()?, self.pair()?, self.pair()?);
        calendar_date(full_year(year.into()), month, day)
    }

    fn direction(&mut self) -> Option<Direction> {
        match self.eat('D') {
            true => Some(Direction::Out),
            false => self.eat('C').then_some(Direction::In),
        }
    }

    fn amount(&mut self) -> Option<Decimal> {
        let digits = self.run(|c| c.is_ascii_digit() || matches!(c, ',' | '.'));
        Figure::require_ungrouped(digits).ok()?.size(Comma)
    }
}
