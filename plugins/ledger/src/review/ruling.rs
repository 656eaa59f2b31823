//! Classifying by rule, and reporting what that changed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::{Result, progress};

use super::batch::{DRY_RUN, corrections_note};
use super::choice;
use crate::books::{Books, Chart, Edit};
use crate::model::{Amount, Decision, Effect, Span, Transaction, TxId, words};

const MOST_SHOWN: usize = 50;

/// What a rule makes of a transaction.
pub struct Verdict {
    /// `None` leaves it unclassified.
    pub decision: Option<Decision>,
    /// Why someone should look.
    pub doubt: Option<String>,
}

impl From<Option<Decision>> for Verdict {
    fn from(decision: Option<Decision>) -> Verdict {
        Verdict {
            decision,
            doubt: None,
        }
    }
}

/// What rules changed, or in a dry run would change.
#[derive(Default, Serialize, JsonSchema)]
pub struct Ruled {
    /// How many transactions got another category.
    pub changed: u64,
    /// How many had that category already.
    unchanged: u64,
    /// How many were left alone: a person classified them, or they are committed or a transfer.
    kept: u64,
    /// How many were flagged for review.
    flagged: u64,
    /// How many of the changed went to each category.
    by_category: BTreeMap<String, u64>,
    /// The first 50 changes.
    changes: Vec<Shown>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    /// The transaction.
    tx_id: TxId,
    /// Its amount.
    amount: Amount,
    /// The bank's words.
    description: String,
    /// Its category before.
    from: Option<String>,
    /// Its category after.
    to: Option<String>,
}

/// An edit that classifies by rule.
pub struct Ruling {
    pub books: Books,
    pub chart: Chart,
    pub edit: Edit,
    dry_run: bool,
}

impl Ruling {
    /// Begins an event of this kind.
    pub fn begin(kind: &str, actor: Option<&str>, dry_run: bool) -> Result<Ruling> {
        Ok(Ruling {
            books: Books::open()?,
            chart: Chart::read()?,
            edit: Edit::begin(kind)?.by(actor).dry_run(dry_run),
            dry_run,
        })
    }

    /// Asks `judge` about each of a span's transactions, and stores the event. `None` passes one
    /// over. This is the one place where rules take effect, so none can override a person.
    pub fn run(
        self,
        span: Span,
        summary: &str,
        mut judge: impl FnMut(&Books, &Transaction) -> Result<Option<Verdict>>,
    ) -> Result<Ruled> {
        let Ruling {
            books,
            mut chart,
            mut edit,
            dry_run,
        } = self;
        let (mut ruled, mut seen, mut corrections) = (Ruled::default(), 0, 0);
        let mut enrolled = Vec::new();
        edit.revise(span, |row| {
            seen += 1;
            if seen % 5000 == 0 {
                progress::report(seen, None, "Applying rules");
            }
            let verdict = row.void.is_none().then(|| judge(&books, row)).transpose()?;
            let Some(Verdict {
                mut decision,
                doubt,
            }) = verdict.flatten()
            else {
                return Ok(Vec::new());
            };
            for part in decision.iter_mut().flat_map(|decision| &mut decision.parts) {
                part.category = chart.spell(&part.category, &mut enrolled);
            }
            let (from, to) = (
                row.decision.as_deref().map(Decision::label),
                decision.as_ref().map(Decision::label),
            );
            if !row.is_open_to_rules() {
                ruled.kept += u64::from(from != to);
                ruled.unchanged += u64::from(from == to);
                return Ok(Vec::new());
            }
            corrections += u64::from(from != to && row.posted.is_some());
            ruled.count(row, from, to);
            let effects = choice::effects(row, decision, doubt);
            let opens =
                |effect: &Effect| matches!(effect, Effect::Flagged(Some(flag)) if flag.is_open());
            ruled.flagged += u64::from(effects.iter().any(opens));
            Ok(effects)
        })?;
        enrolled.iter().try_for_each(|profile| edit.put(profile))?;
        edit.finish(format!(
            "{summary}: {} changed",
            words::counted(ruled.changed, "transaction")
        ))?;
        ruled.notes = chart.notes;
        ruled.notes.extend(corrections_note(corrections));
        ruled.notes.extend(dry_run.then(|| DRY_RUN.to_owned()));
        Ok(ruled)
    }
}

impl Ruled {
    /// Whether the rules had a say on no transaction at all.
    pub fn is_idle(&self) -> bool {
        self.changed + self.unchanged + self.kept == 0
    }

    fn count(&mut self, row: &Transaction, from: Option<String>, to: Option<String>) {
        if from == to {
            self.unchanged += u64::from(to.is_some());
            return;
        }
        self.changed += 1;
        let category = to.as_deref().unwrap_or("Unclassified");
        *self.by_category.entry(category.to_owned()).or_default() += 1;
        if self.changes.len() < MOST_SHOWN {
            self.changes.push(Shown {
                tx_id: row.id,
                amount: row.amount,
                description: row.description.clone(),
                from,
                to,
            });
        }
    }
}
