//! Reads bank statements into exact, signed rows.

mod error;
mod options;
mod row;
mod summary;

use std::io::{Read, Seek};

use jiff::civil::Date;
use rust_decimal::Decimal;

pub use error::{Error, ErrorKind};
pub use options::{Column, Columns, DateOrder, DecimalMark, Mapping, Options};
pub use row::{Place, Row};
pub use summary::{Balance, Format, Reading, Sign, Skipped, Statement, Summary};

/// Reads a statement, handing each booked row to `on_row` in the file's order.
///
/// A fault can come to light after rows were delivered, so keep them only if the result is `Ok`.
/// An error from `on_row` stops the reading and is returned as it is.
pub fn read<E: From<Error>>(
    source: impl Read + Seek,
    options: &Options,
    mut on_row: impl FnMut(Row) -> Result<(), E>,
) -> Result<Summary, E> {
    let malformed = |error: csv::Error| Error::new(ErrorKind::Malformed, error.to_string());
    let mut reader = csv::Reader::from_reader(source);
    let header = reader.headers().map_err(malformed)?.clone();
    let column = |name: &str| {
        let found = header
            .iter()
            .position(|cell| cell.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::new(ErrorKind::MappingNeeded, format!("no {name} column")))
    };
    let (date, description, amount) = (column("date")?, column("description")?, column("amount")?);
    let mut rows = 0;
    for record in reader.records() {
        let record = record.map_err(malformed)?;
        let place = Place::Line(record.position().map_or(0, csv::Position::line));
        let at = |error: Error| error.at(place);
        let amount = parse_amount(&record[amount], options.decimal_mark).map_err(at)?;
        on_row(Row {
            date: parse_date(&record[date], options.date_order).map_err(at)?,
            amount: if options.charges_positive {
                -amount
            } else {
                amount
            },
            description: record[description].trim().to_owned(),
            currency: None,
            bank_id: None,
            balance: None,
            place,
        })?;
        rows += 1;
    }
    Ok(Summary {
        format: Format::Csv,
        rows,
        statements: vec![Statement {
            rows,
            ..Statement::default()
        }],
        skipped: Default::default(),
        reading: Reading::default(),
        warnings: Vec::new(),
    })
}

/// Reads one amount as a person types it.
pub fn parse_amount(text: &str, mark: Option<DecimalMark>) -> Result<Decimal, Error> {
    let plain = match mark {
        Some(DecimalMark::Comma) => text.replace(',', "."),
        _ => text.to_owned(),
    };
    Decimal::from_str_exact(plain.trim())
        .map_err(|_| Error::new(ErrorKind::BadRow, format!("{text:?} is not an amount")))
}

/// Reads one date as a person types it.
pub fn parse_date(text: &str, order: Option<DateOrder>) -> Result<Date, Error> {
    let pattern = match order {
        Some(DateOrder::Dmy) => "%d/%m/%Y",
        Some(DateOrder::Mdy) => "%m/%d/%Y",
        _ => "%Y/%m/%d",
    };
    (text
        .trim()
        .parse()
        .or_else(|_| Date::strptime(pattern, text.trim())))
    .map_err(|_| Error::new(ErrorKind::BadRow, format!("{text:?} is not a date")))
}
