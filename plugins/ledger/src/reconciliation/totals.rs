//! A check of totals that the caller has worked out itself.

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::{Error, Result};

use crate::findings::Finding;
use crate::model::Amount;

/// The caller's own figures.
#[derive(Default, Deserialize, JsonSchema)]
pub struct StatedTotals {
    /// A total that the statement prints, to compare with extracted_total.
    source_total: Option<Amount>,
    /// The total of the rows taken from the statement.
    extracted_total: Option<Amount>,
    /// Postings that must add up to zero.
    posting_amounts: Option<Vec<Amount>>,
}

impl StatedTotals {
    /// Whether any figure was given.
    pub fn is_given(&self) -> bool {
        self.source_total.or(self.extracted_total).is_some() || self.posting_amounts.is_some()
    }

    /// What is wrong with the figures that were given.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        let out_by = |difference: Amount, code, message| {
            let finding = Finding {
                difference: Some(difference),
                ..Finding::error(code, message)
            };
            (!difference.is_zero()).then_some(finding)
        };
        let totals = match (self.source_total, self.extracted_total) {
            (Some(source), Some(extracted)) => {
                let message =
                    format!("source_total is {source}, and extracted_total is {extracted}.");
                out_by(source - extracted, "totals_mismatch", message)
            }
            (Some(_), None) => {
                return Err(Error::bad_argument(
                    "extracted_total",
                    "source_total needs it",
                ));
            }
            (None, Some(_)) => {
                return Err(Error::bad_argument(
                    "source_total",
                    "extracted_total needs it",
                ));
            }
            (None, None) => None,
        };
        let sum: Amount = self.posting_amounts.iter().flatten().copied().sum();
        let postings = out_by(
            sum,
            "imbalance_postings",
            format!("posting_amounts add up to {sum}, not to zero."),
        );
        Ok(totals.into_iter().chain(postings).collect())
    }

    /// Fails unless the figures that were given hold.
    pub fn require(&self) -> Result<()> {
        let findings = self.findings()?;
        let Some(first) = findings.first() else {
            return Ok(());
        };
        let messages = Vec::from_iter(findings.iter().map(|finding| finding.message.as_str()));
        let codes = Vec::from_iter(findings.iter().map(|finding| finding.code));
        Err(Error::new(first.code, messages.join(" "))
            .with_detail(
                "difference",
                first.difference.unwrap_or_default().to_string(),
            )
            .with_detail("blocked_reasons", codes))
    }
}
