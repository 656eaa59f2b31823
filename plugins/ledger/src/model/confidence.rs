//! How sure a classification is.

use std::fmt;
use std::str::FromStr;

use super::spelled;

/// From 0 to 1, kept in thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Confidence(u16);

spelled!(Confidence);

impl Confidence {
    /// No doubt.
    pub const CERTAIN: Confidence = Confidence(1000);
    /// Below this, a classification is flagged for review unless the caller says otherwise.
    pub const REVIEW_THRESHOLD: Confidence = Confidence(800);

    /// `None` outside 0 to 1.
    pub fn new(share: f64) -> Option<Confidence> {
        let thousandths = (share * 1000.0).round() as u16;
        (0.0..=1.0)
            .contains(&share)
            .then_some(Confidence(thousandths))
    }

    /// As a number from 0 to 1.
    pub fn share(self) -> f64 {
        f64::from(self.0) / 1000.0
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.share().fmt(formatter)
    }
}

impl FromStr for Confidence {
    type Err = String;

    fn from_str(text: &str) -> Result<Confidence, String> {
        let share = text.trim().parse().ok().and_then(Confidence::new);
        share.ok_or_else(|| format!("{text:?} is not a number from 0 to 1"))
    }
}
