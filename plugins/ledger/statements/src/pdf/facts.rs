//! What a statement says outside its rows: its period, its account and its balances.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use super::cells::{Cells, LONGEST_VALUE};
use super::lines::Line;
use crate::DateOrder;
use crate::value::{Currency, Dates, Direction, Figure, ORDERS};
use crate::vocabulary::{self, Heading, Label, Role};

/// How many balances of each kind are kept.
const MOST_BALANCES: usize = 200;
/// Longer lines are prose, and hold no facts.
const LONGEST_LINE: usize = 40;

#[derive(Default)]
pub struct Facts {
    pub account: Option<String>,
    pub currency: Option<Currency>,
    /// The first one that is stated.
    pub opening: Option<Figure>,
    /// Each one that is stated, and its page.
    pub closings: Vec<(Figure, u32)>,
    /// Dated balances in a table that are called neither opening nor closing, each with its page
    /// and the number of entries above it.
    bounds: Vec<(Figure, u32, usize)>,
    /// It has words that only a card's statement has.
    pub is_card: bool,
    /// The first two dates that share a line and could bound a statement.
    pub period: Option<(Dates, Dates)>,
    /// The dates on the first page that has any.
    dates: Vec<Dates>,
    dates_page: u32,
    /// The last day of the first month that is named with its year.
    month: Option<Date>,
}

impl Facts {
    /// Takes a labelled row of a table, and tells whether it held a balance.
    pub fn read_row(&mut self, label: Label, cells: &Cells, page: u32, entries: usize) -> bool {
        let in_column = cells.amounts.last().map(|amount| match amount.role {
            Role::Debit => Figure::directed(amount.figure, Direction::Out),
            Role::Credit => Figure::directed(amount.figure, Direction::In),
            _ => amount.figure,
        });
        let is_whole = vocabulary::label(&cells.text).is_some_and(|found| found.whole);
        let figure = cells.balance.or(in_column).filter(|_| is_whole);
        let is_dated = cells.date.is_some()
            || cells
                .text
                .split([' ', ','])
                .any(|word| Dates::parse(word).is_some());
        if let Some(figure) = figure.filter(|_| label == Label::Balance && is_dated) {
            self.bounds.truncate(1);
            self.bounds.push((figure, page, entries));
        }
        figure.is_some_and(|figure| self.state(label, figure, page))
    }

    /// Takes dated balances above and below all the entries for the opening and closing ones, if
    /// none is called so.
    pub fn settle_bounds(&mut self, entries: usize) {
        if let [(first, _, 0), (last, page, above)] = self.bounds[..]
            && above == entries
            && self.opening.is_none()
            && self.closings.is_empty()
        {
            (self.opening, self.closings) = (Some(first), vec![(last, page)]);
        }
    }

    /// Takes what a statement leaves out from the one before it in the file.
    pub fn inherit(&mut self, before: Self) {
        if !self.has_year() {
            (self.period, self.dates, self.month) = (before.period, before.dates, before.month);
        }
        self.account = self.account.take().or(before.account);
    }

    fn state(&mut self, label: Label, figure: Figure, page: u32) -> bool {
        match label {
            Label::Opening | Label::BroughtForward => self.opening = self.opening.or(Some(figure)),
            Label::Closing if self.closings.len() < MOST_BALANCES => {
                self.closings.push((figure, page))
            }
            _ => return false,
        }
        self.currency = self.currency.or(figure.currency);
        true
    }

    /// Reads the first of `lines`; a value may stand under its label, on the second.
    pub fn read(&mut self, lines: &[Line]) {
        let Some(line) = lines
            .first()
            .filter(|line| line.words.len() <= LONGEST_LINE)
        else {
            return;
        };
        self.read_dates(line);
        self.is_card = self.is_card || vocabulary::speaks_of_a_card(&line.whole_text());
        self.read_labels(line, lines.get(1));
    }

    /// Reads the balances and the account on a line.
    pub fn read_labels(&mut self, line: &Line, next: Option<&Line>) {
        let phrases = line.phrases();
        if phrases.len() > LONGEST_LINE {
            return;
        }
        for (index, phrase) in phrases.iter().enumerate() {
            let text = line.text(phrase.clone());
            let after = &phrases[index + 1..];
            if let Some(found) = vocabulary::label(&text).filter(|found| found.whole) {
                let value =
                    value_beside(line, phrase, after).or_else(|| value_under(line, phrase, next?));
                value.map(|figure| self.state(found.label, figure, line.page));
            }
            let (name, value) = text.split_once(':').unwrap_or((&text, ""));
            if self.account.is_none() && Heading::read(name).is(Role::Account) {
                let beside = || after.first().map(|words| line.text(words.clone()));
                let value = Some(value.trim().to_owned())
                    .filter(|value| !value.is_empty())
                    .or_else(beside);
                self.account =
                    value.filter(|value| value.bytes().filter(u8::is_ascii_digit).count() > 3);
            }
        }
    }

    fn read_dates(&mut self, line: &Line) {
        let mut found: Vec<(Dates, bool)> = Vec::new();
        let mut start = 0;
        while start < line.words.len() {
            let ends = || (start + 1..=line.words.len().min(start + LONGEST_VALUE)).rev();
            // Digits alone are more often an account number.
            let texts = || {
                ends()
                    .map(|end| (end, line.text(start..end)))
                    .filter(|(_, text)| {
                        text.contains(['/', '.', '-', '年']) || text.contains(char::is_alphabetic)
                    })
            };
            let dated = texts().find_map(|(end, text)| Some((end, Dates::parse(&text)?, true)));
            let yearless = || {
                texts()
                    .filter(|(_, text)| !text.contains('.'))
                    .find_map(|(end, text)| Some((end, Dates::parse_yearless(&text)?, false)))
            };
            self.month = self
                .month
                .or_else(|| texts().find_map(|(_, text)| Dates::parse_month(&text)));
            match dated.or_else(yearless) {
                Some((end, dates, has_year)) => {
                    found.push((dates, has_year));
                    start = end;
                }
                None => start += 1,
            }
        }
        for (dates, _) in found.iter().filter(|(_, has_year)| *has_year) {
            if self.dates.is_empty() || self.dates_page == line.page {
                self.dates.push(*dates);
                self.dates_page = line.page;
            }
        }
        self.period = self
            .period
            .or_else(|| found.windows(2).find_map(|pair| period(pair[0], pair[1])));
    }

    /// The last day that a row with no year can have, under `order`. It leaves room for a row a
    /// little after the period, and for one well before it.
    pub fn horizon(&self, order: DateOrder) -> Option<Date> {
        if let Some((start, end)) = self.period {
            let (start, end) = (start.get(order)?, end.get(order)?);
            let spare = 365 - end.duration_since(start).as_hours() / 24;
            return end.checked_add((spare / 2).clamp(0, 31).days()).ok();
        }
        let latest = self.dates.iter().filter_map(|dates| dates.get(order)).max();
        latest.or(self.month)?.checked_add(31.days()).ok()
    }

    pub fn has_year(&self) -> bool {
        ORDERS
            .into_iter()
            .any(|order| self.horizon(order).is_some())
    }
}

/// Two dates as a period of up to a year. The first may leave its year to the second.
fn period(
    (start, start_has_year): (Dates, bool),
    (end, end_has_year): (Dates, bool),
) -> Option<(Dates, Dates)> {
    let start = start.map(|order, date| {
        let end = end.get(order).filter(|_| end_has_year)?;
        let date = if start_has_year {
            date
        } else {
            latest_by(date, end)?
        };
        (1..=370)
            .contains(&(end.duration_since(date).as_hours() / 24))
            .then_some(date)
    })?;
    Some((
        start,
        end.map(|order, date| start.get(order).and(Some(date)))?,
    ))
}

/// The latest date with the day and month of `date` that is not after `horizon`.
pub fn latest_by(date: Date, horizon: Date) -> Option<Date> {
    let years = [horizon.year(), horizon.year() - 1].into_iter();
    years
        .filter_map(|year| Date::new(year, date.month(), date.day()).ok())
        .find(|date| *date <= horizon)
}

fn amount(line: &Line, words: Range<usize>) -> Option<Figure> {
    let text = line.text(words);
    Figure::parse(&text).filter(|figure| !figure.bare && Dates::parse(&text).is_none())
}

/// The amount that ends a label's own phrase, or that follows it on the line.
fn value_beside(line: &Line, label: &Range<usize>, after: &[Range<usize>]) -> Option<Figure> {
    let mut endings = label.clone().skip(1).map(|start| start..label.end);
    let own = endings.find_map(|words| amount(line, words));
    let is_word = |words: &&Range<usize>| {
        line.text((*words).clone())
            .chars()
            .filter(|c| c.is_alphabetic())
            .count()
            > 3
    };
    let mut following = after.iter().take_while(|words| !is_word(words));
    own.or_else(|| {
        following.find_map(|words| {
            let with_mark =
                (words.end < line.words.len()).then(|| amount(line, words.start..words.end + 1));
            amount(line, words.clone()).map(|figure| with_mark.flatten().unwrap_or(figure))
        })
    })
}

fn value_under(line: &Line, label: &Range<usize>, next: &Line) -> Option<Figure> {
    let mut phrases = next
        .phrases()
        .into_iter()
        .filter(|_| next.distance_below(line) < 3.6);
    amount(
        next,
        phrases.find(|words| next.extent(words).overlap(line.extent(label)) > 0.0)?,
    )
}
