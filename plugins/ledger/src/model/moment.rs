//! A time that a caller names.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;

use super::{Day, spelled};

/// An instant, or a whole day in UTC.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub first: Timestamp,
    pub last: Timestamp,
}

spelled!(Moment);

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.fmt(formatter)
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Moment, String> {
        let text = text.trim();
        let in_utc = |time: DateTime| Offset::UTC.to_timestamp(time).ok();
        let bounds = if text.contains(':') {
            let instant = text.parse().ok().or_else(|| in_utc(text.parse().ok()?));
            instant.zip(instant)
        } else {
            let date = text.parse::<Day>()?.date();
            in_utc(date.to_datetime(Time::MIN))
                .zip(in_utc(date.to_datetime(Time::MAX)).or(Some(Timestamp::MAX)))
        };
        let unfit = || format!("{text:?} is not a day or a time such as 2025-01-31T09:30:00Z");
        bounds
            .map(|(first, last)| Moment { first, last })
            .ok_or_else(unfit)
    }
}
