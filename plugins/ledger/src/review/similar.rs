//! Giving one transaction's category to those like it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::batch::Batch;
use super::nested::Nested;
use super::ruling::{Ruled, Ruling, Verdict};
use crate::model::{Author, Category, Confidence, Decision, Span, Transaction, words};

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Field {
    Description,
    Payee,
    Amount,
    AccountId,
    Date,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Similarity {
    #[default]
    Exact,
    Substring,
    Prefix,
}

#[derive(Deserialize, JsonSchema)]
pub struct Mapping {
    /// The transaction that the others must be like.
    source_tx_id: String,
    /// What must match. By default payee: the description without its dates and references, with
    /// money going the same way.
    #[serde(default)]
    match_fields: Vec<Field>,
    /// How `description` must match: be, hold or start with the source's.
    #[serde(default)]
    similarity_type: Similarity,
    /// The category to give. By default, the source's own.
    target_category: Option<Category>,
    /// From 0 to 1; by default 1. Below 0.8, they are flagged for review.
    target_confidence: Option<Confidence>,
    /// Stop after this many, oldest first. 0 is no limit.
    #[serde(default)]
    max_matches: usize,
    /// Who decided, for the audit log. By default, the caller.
    actor: Option<String>,
    #[serde(flatten)]
    batch: Batch,
}

impl Mapping {
    fn matches(&self, source: &Transaction, row: &Transaction) -> bool {
        let holds = |field: &Field| match field {
            Field::Amount => row.amount == source.amount,
            Field::AccountId => row.account == source.account,
            Field::Date => row.day() == source.day(),
            Field::Payee => {
                row.amount.is_positive() == source.amount.is_positive()
                    && words::payee(&row.description) == words::payee(&source.description)
            }
            Field::Description => {
                let (own, wanted) = (
                    words::folded(&row.description),
                    words::folded(&source.description),
                );
                match self.similarity_type {
                    Similarity::Substring if !wanted.is_empty() => own.contains(&wanted),
                    Similarity::Prefix if !wanted.is_empty() => own.starts_with(&wanted),
                    _ => own == wanted,
                }
            }
        };
        match self.match_fields.is_empty() {
            true => holds(&Field::Payee),
            false => self.match_fields.iter().all(holds),
        }
    }

    fn category(&self, source: &Transaction) -> Result<Category> {
        let own = source
            .decision
            .as_ref()
            .filter(|decision| decision.parts.len() == 1);
        let category = self
            .target_category
            .as_ref()
            .or(own.map(|decision| &decision.parts[0].category));
        let category = category
            .filter(|category| !category.is_unclassified())
            .cloned();
        category.ok_or_else(|| {
            Error::bad_argument("target_category", "give one, or first classify the source")
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Mapped {
    /// How many transactions matched, the source included.
    matched: usize,
    #[serde(flatten)]
    ruled: Ruled,
}

/// Classify every transaction that is like source_tx_id, as a person's choice. Those that a person
/// has classified already are left alone.
#[action(effects(record), timeout_seconds = 600)]
pub fn apply_mapping_bulk(Nested(mapping): Nested<Mapping>) -> Result<Mapped> {
    let ruling = Ruling::begin(
        "classified",
        mapping.actor.as_deref(),
        mapping.batch.dry_run,
    )?;
    let source = ruling.books.transaction(&mapping.source_tx_id)?;
    let (category, author) = (mapping.category(&source)?, ruling.edit.author());
    let confidence = mapping.target_confidence.unwrap_or(Confidence::CERTAIN);
    let summary = format!("Those like {} as {category}", source.id);
    let (mut matched, mut taken) = (0, 0);
    let ruled = ruling.run(Span::ALL, &summary, |_, row| {
        let is_full = mapping.max_matches != 0 && taken == mapping.max_matches;
        if is_full || !mapping.matches(&source, row) {
            return Ok(None);
        }
        matched += 1;
        taken += usize::from(row.is_open_to_rules());
        let by = Author::Person(author.clone());
        Ok(Some(Verdict {
            decision: Some(Decision {
                confidence,
                ..Decision::whole(category.clone(), row.amount, by)
            }),
            doubt: super::choice::doubt(&author, confidence),
        }))
    })?;
    Ok(Mapped { matched, ruled })
}
