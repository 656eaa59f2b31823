//! The days that a caller's arguments name.

use tollgate_sdk::{Error, Result};

use crate::model::{Day, Span, YearStart};

/// From `start_date` to `end_date`. One that is left out is open.
pub fn between(start: Option<Day>, end: Option<Day>) -> Result<Span> {
    let span = Span::between(start, end);
    match span.start <= span.end {
        true => Ok(span),
        false => Err(Error::bad_argument("end_date", "it is before start_date")),
    }
}

/// The fiscal year that starts in `year`, which the caller gave as `field`.
pub fn year(field: &str, year: i16, start: YearStart) -> Result<Span> {
    let span = start.year(year).filter(|_| year >= 1000);
    span.ok_or_else(|| Error::bad_argument(field, format!("{year} is not a year such as 2025")))
}
