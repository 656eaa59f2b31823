//! A check of totals that the caller has worked out itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result};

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

/// Why the caller's figures don't hold.
#[derive(Serialize, JsonSchema)]
pub struct Block {
    /// `totals_mismatch` or `imbalance_postings`.
    pub code: &'static str,
    /// The figures.
    pub message: String,
    /// By how much they are out.
    pub difference: Amount,
}

impl StatedTotals {
    /// Whether any figure was given.
    pub fn is_given(&self) -> bool {
        self.source_total.or(self.extracted_total).is_some() || self.posting_amounts.is_some()
    }

    /// What is wrong with the figures that were given.
    pub fn blocks(&self) -> Result<Vec<Block>> {
        let mut blocks = Vec::new();
        match (self.source_total, self.extracted_total) {
            (Some(source), Some(extracted)) if source != extracted => blocks.push(Block {
                code: "totals_mismatch",
                message: format!("source_total is {source}, and extracted_total is {extracted}."),
                difference: source - extracted,
            }),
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
            _ => {}
        }
        let sum: Amount = self.posting_amounts.iter().flatten().copied().sum();
        blocks.extend((!sum.is_zero()).then(|| Block {
            code: "imbalance_postings",
            message: format!("posting_amounts add up to {sum}, not to zero."),
            difference: sum,
        }));
        Ok(blocks)
    }

    /// Fails unless the figures that were given hold.
    pub fn require(&self) -> Result<()> {
        let blocks = self.blocks()?;
        let Some(first) = blocks.first() else {
            return Ok(());
        };
        let messages = Vec::from_iter(blocks.iter().map(|block| block.message.as_str()));
        let codes = Vec::from_iter(blocks.iter().map(|block| block.code));
        Err(Error::new(first.code, messages.join(" "))
            .with_detail("difference", first.difference.to_string())
            .with_detail("blocked_reasons", codes))
    }
}
