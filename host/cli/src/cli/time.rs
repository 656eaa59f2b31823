//! Times and lengths of time, as people type and read them.

use std::time::Duration;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde_json::Value;

/// `30`, in seconds, or a length with its unit.
pub fn seconds(text: &str) -> Result<Duration, String> {
    let plain = text.parse().map(Duration::try_from_secs_f64);
    let parsed = plain.map_or_else(|_| length(text).ok(), Result::ok);
    let a_year = Duration::from_secs(365 * 86_400);
    parsed
        .filter(|time| !time.is_zero() && *time <= a_year)
        .ok_or_else(|| "it must be a number of seconds, above 0 and under a year".to_owned())
}

/// `90s`, `15m`, `8h`, `2d` or `1w`.
pub fn length(text: &str) -> Result<Duration, String> {
    let span = text.to_lowercase().parse::<Span>();
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let length = length.ok().filter(|length| length.is_positive());
    length
        .map(|length| length.unsigned_abs())
        .ok_or_else(|| "it must be a length of time, such as 15m, 8h or 2d".to_owned())
}

/// A date, a time, or a length of time ago. With no offset it is in UTC, as the journal's are.
pub fn moment(text: &str) -> Result<Timestamp, String> {
    let in_utc = || {
        TimeZone::UTC
            .to_timestamp(text.parse::<DateTime>().ok()?)
            .ok()
    };
    let ago = || Timestamp::now().checked_sub(length(text).ok()?).ok();
    let parsed = text.parse().ok().or_else(in_utc).or_else(ago);
    parsed.ok_or_else(|| "it must read like 2026-01-31, 2026-01-31T09:00:00Z or 2h".to_owned())
}

/// A stored time, to the second.
pub fn shown(time: &Value) -> String {
    let time = time
        .as_str()
        .and_then(|time| time.parse::<Timestamp>().ok());
    time.map(|time| time.strftime("%FT%TZ").to_string())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_and_moments_parse_as_people_type_them() {
        assert_eq!(length("2D"), Ok(Duration::from_secs(172_800)));
        assert_eq!(seconds("0.5"), Ok(Duration::from_millis(500)));
        assert_eq!(seconds("2m"), Ok(Duration::from_secs(120)));
        assert_eq!(moment("2026-01-31"), moment("2026-01-31T01:00:00+01:00"));
        assert!(moment("2h").unwrap() < moment("1h").unwrap());
        for wrong in ["0", "-1", "nan", "1e30", "soon"] {
            assert!(seconds(wrong).is_err(), "{wrong}");
        }
        assert!(length("8").is_err() && length("-8h").is_err());
    }
}
