//! Tells a table's transactions from its other rows. Whatever has an amount is booked, is known to
//! be something else, or is refused.

use super::header::{headings, is_all_text, is_header};
use super::{Layout, Record};
use crate::error::{Result, quoted};
use crate::survey::Cue;
use crate::value::{Currency, Dates, Direction, Figure};
use crate::vocabulary::{self, Label, Labelled, Role, Section, key};
use crate::{Error, ErrorKind, Mapping, Skipped};

/// What a row is.
pub enum Kind<'a> {
    Entry(Entry<'a>),
    /// A balance or a total.
    Stated(Label),
    /// More of the description of the transaction above.
    Continuation,
    /// It has a date but no amount.
    Amountless,
    /// It has an amount and nothing else, which only a total may.
    LoneAmount(Figure),
    /// It has no date, and a description that starts like a total's or a balance's.
    Summing(Label, Figure),
    Header,
    /// Its booking date is empty, though it has another date.
    Unposted,
    Skipped(Skipped),
}

/// A transaction as written.
pub struct Entry<'a> {
    pub dates: Dates,
    pub date_text: &'a str,
    pub figure: Figure,
    pub amount_text: &'a str,
    pub cue: Cue<'a>,
    pub balance: Option<Figure>,
    pub currency: Option<Currency>,
    /// A label that its description may be, if the arithmetic agrees.
    pub label: Option<Labelled>,
    /// It has no date of its own, but that of the row above, if the running balance agrees.
    pub shares_date: bool,
}

/// Classifies the rows of one scan, in order.
pub struct Classifier<'a> {
    layout: &'a Layout,
    has_begun: bool,
    follows_entry: bool,
    /// The last row names balances or totals, and leaves their figures to the next.
    follows_labels: bool,
    /// The date of the last transaction.
    day: Option<Dates>,
    /// The last date cell and its reading, which the next row often repeats.
    last_date: (String, Option<Dates>),
    /// What the rows under the last title are, unless they are transactions.
    section: Option<Skipped>,
    /// The line of a later header with other columns.
    other_header: Option<u64>,
}

impl<'a> Classifier<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            has_begun: false,
            follows_entry: false,
            follows_labels: false,
            day: None,
            last_date: (String::new(), None),
            section: None,
            other_header: None,
        }
    }

    pub fn classify<'r>(&mut self, record: &'r Record) -> Result<Kind<'r>> {
        let kind = if record.line + 1 == self.layout.first_line {
            Kind::Header
        } else if record.line < self.layout.first_line {
            self.aside(record)
        } else {
            self.in_body(record)?
        };
        self.follows_entry = matches!(kind, Kind::Entry(_) | Kind::Continuation);
        self.has_begun |= self.follows_entry;
        self.follows_labels = matches!(kind, Kind::Skipped(Skipped::Note))
            && label_in(record).is_some_and(|found| found.certain);
        if let Kind::Entry(entry) = &kind {
            self.day = Some(entry.dates);
        }
        Ok(kind)
    }

    fn in_body<'r>(&mut self, record: &'r Record) -> Result<Kind<'r>> {
        let layout = self.layout;
        if let Some(line) = self
            .other_header
            .filter(|_| record.looks_like_a_transaction())
        {
            let cause = format!("a second table with other columns starts on line {line}");
            return Err(Error::new(ErrorKind::Malformed, cause)
                .remedy("Save each table as a file of its own."));
        }
        if let Some(kind) = vocabulary::unbooked(record.get(layout.status)) {
            return Ok(Kind::Skipped(kind));
        }
        if vocabulary::is_neither(record.get(layout.sign)) {
            return Ok(Kind::Skipped(Skipped::Note));
        }
        if vocabulary::is_an_authorisation(record.get(layout.kind)) {
            return Ok(Kind::Skipped(Skipped::Pending));
        }
        let date_text = record.cell(layout.date);
        if self.last_date.0 != date_text {
            date_text.clone_into(&mut self.last_date.0);
            self.last_date.1 = Dates::parse(date_text);
        }
        match self.last_date.1 {
            Some(dates) => self.dated(record, dates, date_text),
            None => self.undated(record),
        }
    }

    fn dated<'r>(&self, record: &'r Record, dates: Dates, date_text: &'r str) -> Result<Kind<'r>> {
        let layout = self.layout;
        if let Some(kind) = self.section {
            return Ok(Kind::Skipped(kind));
        }
        let mut texts = layout
            .description
            .iter()
            .map(|column| record.cell(*column))
            .filter(|text| !text.is_empty());
        let text = texts.next().unwrap_or(record.get(layout.kind));
        let label = match text {
            "" => label_in(record),
            _ => vocabulary::label(text),
        };
        let opens = |found: &Labelled| {
            !self.has_begun && matches!(found.label, Label::Opening | Label::BroughtForward)
        };
        let label =
            label.filter(|found| found.whole && (opens(found) || texts.all(|other| other == text)));
        if let Some(widths) = layout
            .widths
            .as_ref()
            .filter(|_| !label.is_some_and(|found| found.certain))
        {
            widths.check(record, layout)?;
        }
        let Some((column, figure)) = amount(record, layout)? else {
            return Ok(label
                .or_else(|| label_in(record))
                .map_or(Kind::Amountless, |found| Kind::Stated(found.label)));
        };
        let balance = layout.balance.and_then(|column| record.figure(column));
        if let Some(found) = label.filter(|found| found.certain && found.label != Label::Total) {
            // "Final balance" is also what people write when they pay the rest of a bill. Such a
            // row moves the balance rather than repeats it.
            let size = |figure: Figure| {
                figure
                    .signed(crate::DecimalMark::Point)
                    .map(|value| value.abs())
            };
            if figure.is_zero() || balance.is_none_or(|balance| size(balance) == size(figure)) {
                return Ok(Kind::Stated(found.label));
            }
        }
        let currency = match record.get(layout.currency) {
            "" => None,
            text => Currency::from_sign(text)
                .ok_or_else(|| Error::not_a("an ISO 4217 currency", text))?,
        };
        Ok(Kind::Entry(Entry {
            dates,
            date_text,
            figure,
            amount_text: record.cell(column),
            cue: cue(record, layout, column),
            balance,
            currency: figure.currency.or(currency),
            label,
            shares_date: false,
        }))
    }

    fn undated<'r>(&mut self, record: &'r Record) -> Result<Kind<'r>> {
        let layout = self.layout;
        let date_text = record.cell(layout.date);
        let figure = layout.money().find_map(|column| record.figure(column));
        if let Some(kind) = vocabulary::unbooked(date_text)
            .or(self.section)
            .filter(|_| figure.is_some())
        {
            return Ok(Kind::Skipped(kind));
        }
        let has_date = record.has_value(layout.date);
        if let Some((column, dates)) = layout
            .other_date
            .filter(|_| !has_date)
            .and_then(|column| Some((column, record.dates(column)?)))
        {
            return match self.dated(record, dates, record.cell(column))? {
                Kind::Entry(_) | Kind::Amountless
                    if layout.is(layout.date, Role::BookingDate) && layout.status.is_none() =>
                {
                    Ok(Kind::Unposted)
                }
                kind => Ok(kind),
            };
        }
        let is_described = |column| layout.description.contains(&column);
        let only_text =
            (0..record.width()).all(|column| is_described(column) || !record.has_value(column));
        if only_text && self.follows_entry && !record.after_gap && record.width() > 1 {
            return Ok(Kind::Continuation);
        }
        if self.follows_labels
            && !record.looks_like_a_transaction()
            && record.figure(layout.date).is_some()
        {
            return Ok(Kind::Skipped(Skipped::Total));
        }
        let is_broken_date = resembles_a_date(date_text);
        if let Some((figure, found)) = figure.filter(|_| !has_date).zip(label_in(record))
            && !found.whole
        {
            return Ok(Kind::Summing(found.label, figure));
        }
        let is_account_record = !layout.has_header
            && !self.has_begun
            && figure.is_none()
            && layout
                .widths
                .as_ref()
                .is_none_or(|widths| !widths.is_usual(record));
        if is_account_record || (!is_broken_date && label_in(record).is_some()) {
            return Ok(self.aside(record));
        }
        if !is_broken_date && figure.is_none() && !has_shifted_values(record) {
            self.notice_header(record);
            return Ok(self.aside(record));
        }
        if let Some(figure) = figure.filter(|_| {
            !date_text.contains(|c: char| c.is_ascii_digit())
                && layout
                    .description
                    .iter()
                    .all(|column| !record.has_value(*column))
        }) {
            return Ok(Kind::LoneAmount(figure));
        }
        if let Some(widths) = &layout.widths {
            widths.check(record, layout)?;
        }
        if has_date {
            return Err(not_a_date(date_text));
        }
        let day = self.day.filter(|_| self.follows_entry);
        match day
            .map(|day| self.dated(record, day, date_text))
            .transpose()?
        {
            Some(Kind::Entry(entry)) if entry.balance.is_some() => Ok(Kind::Entry(Entry {
                shares_date: true,
                ..entry
            })),
            _ => Err(undated()),
        }
    }

    /// A row that is no transaction: a title, a remark, a balance or a total.
    fn aside<'r>(&mut self, record: &Record) -> Kind<'r> {
        let mut cells = record.cells().filter(|cell| !cell.is_empty());
        if let (Some(title), None) = (
            cells.next().and_then(vocabulary::section_title),
            cells.next(),
        ) {
            self.section = match title {
                Section::Unbooked(kind) => Some(kind),
                _ => None,
            };
        }
        let has_figure = (0..record.width()).any(|column| record.figure(column).is_some());
        match label_in(record).filter(|_| has_figure) {
            Some(found) if found.whole => Kind::Stated(found.label),
            Some(found) => Kind::Skipped(found.label.kind()),
            None => Kind::Skipped(Skipped::Note),
        }
    }

    fn notice_header(&mut self, record: &Record) {
        if is_all_text(record) && is_header(&headings(record), &Mapping::default()) {
            let mut own = self.layout.headings.iter().enumerate();
            let is_repeat =
                own.all(|(column, heading)| key(&heading.text) == key(record.cell(column)));
            self.other_header = (!is_repeat).then_some(record.line);
        }
    }
}

/// The column that holds a row's amount, and the amount.
pub fn amount(record: &Record, layout: &Layout) -> Result<Option<(usize, Figure)>> {
    let mut found: Option<(usize, Figure)> = None;
    for column in layout.money().filter(|column| record.has_value(*column)) {
        let figure = record.require_figure(column)?;
        match found {
            Some((first, other)) if !other.is_zero() && !figure.is_zero() => {
                let (debit, credit) = (quoted(record.cell(first)), quoted(record.cell(column)));
                return Err(Error::bad_row(format!(
                    "the row has both a debit, {debit}, and a credit, {credit}"
                )));
            }
            Some(_) if figure.is_zero() => {}
            _ => found = Some((column, figure)),
        }
    }
    Ok(found)
}

/// What gives the direction of the amount in `column`.
pub fn cue<'r>(record: &'r Record, layout: &Layout, column: usize) -> Cue<'r> {
    match Some(column) {
        own if own == layout.debit => Cue::Column(Direction::Out),
        own if own == layout.credit => Cue::Column(Direction::In),
        _ => Cue::of(record.get(layout.sign)),
    }
}

/// The error for a transaction with no date.
pub fn undated() -> Error {
    Error::bad_row("the row has an amount but no date")
}

fn not_a_date(text: &str) -> Error {
    let error = Error::not_a("a date", text);
    // Such a number counts from 1900 or from 1904, and only the spreadsheet knows which.
    if text
        .parse()
        .is_ok_and(|number: f64| (20_000.0..80_000.0).contains(&number))
    {
        error.remedy(
            "If it is a spreadsheet's day number, format that column as dates and save it again.",
        )
    } else if Dates::parse_yearless(text).is_some() {
        error.remedy("Give the dates their year.")
    } else {
        error
    }
}

fn label_in(record: &Record) -> Option<Labelled> {
    record.cells().find_map(vocabulary::label)
}

fn resembles_a_date(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().take(11).filter(u8::is_ascii_digit).count() > 4
}

/// Whether a row has a transaction's date and amount, but in the wrong columns.
fn has_shifted_values(record: &Record) -> bool {
    let is_decimal = |column| {
        record
            .figure(column)
            .is_some_and(|figure| !figure.bare || figure.minus)
    };
    record.looks_like_a_transaction() && (0..record.width()).any(is_decimal)
}
