//! Calendar days, and runs of them.

use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{Date, date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spelled;

/// A day of the years 1 to 9999, so that its ISO spelling sorts as the days do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(Date);

spelled!(Day, packed as u32);

impl Day {
    /// The earliest day.
    pub const FIRST: Day = Day(date(1, 1, 1));
    /// The latest day.
    pub const LAST: Day = Day(Date::MAX);

    /// The day of this year, month and day of the month, if there is one.
    pub fn of(year: i16, month: i8, day: i8) -> Option<Day> {
        Day::new(Date::new(year, month, day).ok()?).ok()
    }

    /// Refuses a date before the year 1.
    pub fn new(date: Date) -> Result<Day, String> {
        match date >= Day::FIRST.0 {
            true => Ok(Day(date)),
            false => Err(format!("{date} is before the year 1")),
        }
    }

    /// The calendar date.
    pub fn date(self) -> Date {
        self.0
    }

    /// This many days later, stopping at the calendar's ends.
    pub fn plus(self, days: i32) -> Day {
        let later = SignedDuration::from_hours(24 * i64::from(days));
        Day(self.0.saturating_add(later)).max(Day::FIRST)
    }

    /// How many days after `earlier` this is.
    pub fn since(self, earlier: Day) -> i64 {
        self.0.duration_since(earlier.0).as_hours() / 24
    }

    /// The calendar month that holds it.
    pub fn month(self) -> Span {
        Span {
            start: Day(self.0.first_of_month()),
            end: Day(self.0.last_of_month()),
        }
    }

    /// Its month, as `2025-01`.
    pub fn year_month(self) -> String {
        format!("{:04}-{:02}", self.0.year(), self.0.month())
    }

    /// The digits `YYYYMMDD`.
    pub(super) fn pack(&self) -> u32 {
        self.0.year() as u32 * 10_000 + self.0.month() as u32 * 100 + self.0.day() as u32
    }

    pub(super) fn unpack(digits: u32) -> Option<Day> {
        let year = i16::try_from(digits / 10_000).ok()?;
        Day::of(year, (digits / 100 % 100) as i8, (digits % 100) as i8)
    }
}

impl fmt::Display for Day {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// ISO, or any spelling that can be read in only one way.
impl FromStr for Day {
    type Err = String;

    fn from_str(text: &str) -> Result<Day, String> {
        let date = (text.parse())
            .or_else(|_| ledger_statements::parse_date(text, None))
            .map_err(|error| format!("{}; write it as YYYY-MM-DD", error.cause))?;
        Day::new(date)
    }
}

/// The days from `start` to `end`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// The first day.
    pub start: Day,
    /// The last day.
    pub end: Day,
}

impl Span {
    /// Every day.
    pub const ALL: Span = Span {
        start: Day::FIRST,
        end: Day::LAST,
    };

    /// One day.
    pub fn only(day: Day) -> Span {
        Span {
            start: day,
            end: day,
        }
    }

    /// An end that is left out is open.
    pub fn between(start: Option<Day>, end: Option<Day>) -> Span {
        Span {
            start: start.unwrap_or(Day::FIRST),
            end: end.unwrap_or(Day::LAST),
        }
    }

    /// Whether the day is one of these.
    pub fn contains(self, day: Day) -> bool {
        self.start <= day && day <= self.end
    }

    /// The days in both.
    pub fn overlap(self, other: Span) -> Option<Span> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        (start <= end).then_some(Span { start, end })
    }

    /// The shortest span that holds both.
    pub fn joined(self, other: Span) -> Span {
        Span {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }

    /// The calendar months that it touches.
    pub fn months(self) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(self.start.month()), move |month| {
            (month.end < self.end).then(|| month.end.plus(1).month())
        })
    }
}

impl fmt::Display for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} to {}", self.start, self.end)
    }
}
