//! One decision for many transactions.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::choice::Choice;
use super::classify::Signature;
use super::nested::Nested;
use crate::books::{Books, Chart, Edit};
use crate::model::words::counted;
use crate::model::{Category, Confidence, Transaction};

const MOST_IDS: usize = 5000;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum BatchMode {
    AllOrNothing,
    #[default]
    ContinueOnError,
}

/// How a batch is run.
#[derive(Deserialize, JsonSchema)]
pub struct Batch {
    /// What one failure does to the rest. By default they go on.
    #[serde(default)]
    batch_mode: BatchMode,
    /// Show what would change, and change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// What became of a batch.
#[derive(Default, Serialize, JsonSchema)]
pub struct BatchOutcome {
    /// How many transactions were changed, or in a dry run would be.
    pub succeeded: usize,
    /// How many needed no change.
    pub skipped: usize,
    /// How many could not be changed.
    failed: usize,
    /// Why each of those failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Failure>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Failure {
    /// The id, as it was given.
    tx_id: String,
    /// The cause.
    message: String,
}

/// What a dry run says of itself.
pub const DRY_RUN: &str = "This is a dry run: nothing was changed.";

impl Batch {
    /// Looks each transaction up and hands it to `change`, which says whether it changed.
    pub fn run(
        &self,
        books: &Books,
        ids: &[String],
        mut change: impl FnMut(&Transaction) -> Result<bool>,
    ) -> Result<BatchOutcome> {
        let ids = Vec::from_iter(ids.iter().flat_map(|ids| ids.split(',')).map(str::trim));
        if ids.is_empty() || ids.len() > MOST_IDS {
            return Err(Error::bad_argument(
                "tx_ids",
                format!("give from 1 to {MOST_IDS} ids"),
            ));
        }
        let (mut outcome, mut seen) = (BatchOutcome::default(), BTreeSet::new());
        for id in ids {
            let row = books.transaction(id);
            match row.and_then(|row| Ok(seen.insert(row.id) && change(&row)?)) {
                Ok(true) => outcome.succeeded += 1,
                Ok(false) => outcome.skipped += 1,
                Err(error) if self.tolerates(&error) => outcome.errors.push(Failure {
                    tx_id: id.to_owned(),
                    message: error.message,
                }),
                Err(mut error) => {
                    error.message += " Nothing of the batch was changed.";
                    return Err(error);
                }
            }
        }
        outcome.failed = outcome.errors.len();
        outcome
            .notes
            .extend(self.dry_run.then(|| DRY_RUN.to_owned()));
        Ok(outcome)
    }

    /// Only a refusal that comes before any change can be passed over.
    fn tolerates(&self, error: &Error) -> bool {
        let refusals = ["unknown_transaction", "void_transaction", "not_flagged"];
        self.batch_mode == BatchMode::ContinueOnError && refusals.contains(&error.code.as_str())
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct BatchClassify {
    /// The transactions.
    tx_ids: Vec<String>,
    /// What they were for.
    category: Category,
    /// From 0 to 1; by default 1. Below 0.8, they are flagged for review.
    confidence: Option<Confidence>,
    #[serde(flatten)]
    signature: Signature,
    #[serde(flatten)]
    batch: Batch,
}

/// Give tx_ids one category, as classify_transaction does for one.
#[action(effects(record), timeout_seconds = 300)]
pub fn batch_classify(Nested(arguments): Nested<BatchClassify>) -> Result<BatchOutcome> {
    let (books, mut chart) = (Books::open()?, Chart::read()?);
    let BatchClassify {
        signature, batch, ..
    } = arguments;
    let mut edit = Edit::begin("classified")?
        .by(signature.actor.as_deref())
        .dry_run(batch.dry_run);
    let category = chart.enrol(&arguments.category, &mut edit)?;
    let choice = Choice::new(&edit, arguments.confidence, signature.note);
    let mut corrections = 0_u64;
    let mut outcome = batch.run(&books, &arguments.tx_ids, |row| {
        let changed = choice.apply_whole(&mut edit, row, &category)?;
        corrections += u64::from(changed.posted.is_some() && changed.awaits_commit());
        Ok(changed != *row)
    })?;
    if outcome.succeeded > 0 {
        edit.finish(format!(
            "{} as {category}",
            counted(outcome.succeeded, "transaction")
        ))?;
    }
    outcome.notes.extend(chart.notes);
    outcome.notes.extend(corrections_note(corrections));
    Ok(outcome)
}

/// Says that committed transactions were changed, if any were.
pub fn corrections_note(count: u64) -> Option<String> {
    let changed = counted(count, "committed transaction");
    (count > 0).then(|| format!("This changes {changed}. The next commit posts the correction."))
}
