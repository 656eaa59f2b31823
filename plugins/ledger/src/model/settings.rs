//! What holds for the books as a whole.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Currency, Day, Span, spelled};

/// The month and day on which a fiscal year starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct YearStart {
    month: i8,
    day: i8,
}

spelled!(YearStart);

impl YearStart {
    /// The calendar year's start.
    pub const JANUARY: YearStart = YearStart { month: 1, day: 1 };

    /// The fiscal year that starts in `year`.
    pub fn year(self, year: i16) -> Option<Span> {
        Some(Span {
            start: Day::of(year, self.month, self.day)?,
            end: Day::of(year.checked_add(1)?, self.month, self.day)?.plus(-1),
        })
    }
}

impl Default for YearStart {
    fn default() -> YearStart {
        YearStart::JANUARY
    }
}

impl fmt::Display for YearStart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:02}-{:02}", self.month, self.day)
    }
}

impl FromStr for YearStart {
    type Err = String;

    fn from_str(text: &str) -> Result<YearStart, String> {
        let start = text.trim().split_once('-').and_then(|(month, day)| {
            let (month, day) = (month.parse().ok()?, day.parse().ok()?);
            // A year with no leap day, since the start must come round every year.
            Day::of(2001, month, day).map(|_| YearStart { month, day })
        });
        start.ok_or_else(|| format!("{text:?} is not a month and day; 6 April is 04-06"))
    }
}

/// The settings of the books.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Settings {
    /// The currency of reports, and of accounts that name none.
    pub home_currency: Option<Currency>,
    /// The month and day on which the fiscal year starts.
    pub fiscal_year_start: YearStart,
}
