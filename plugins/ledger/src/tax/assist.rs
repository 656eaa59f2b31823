//! Whether a period's figures can go to the accountant.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::{Result, action};

use super::ambiguity::{self, Review};
use super::totals::Totals;
use crate::books::Books;
use crate::findings::Finding;
use crate::model::words::counted;
use crate::reconciliation::checks::Checked;

const MOST_BLOCKERS: usize = 50;

#[derive(Serialize, JsonSchema)]
pub struct Assistance {
    /// Whether there are figures, and nothing is known to be wrong with them.
    ready: bool,
    /// What makes them wrong or incomplete: the first 50.
    blockers: Vec<Finding>,
    /// How many doubts of each code ambiguity_review lists.
    ambiguities: BTreeMap<&'static str, u64>,
    #[serde(flatten)]
    totals: Totals,
}

/// Give a year's totals by category, with whatever keeps them from going to the accountant:
/// missing statements, unclassified transactions and missing rates.
#[action(effects(observe), timeout_seconds = 300, alias = "l3dg3rr_tax_assist")]
pub fn assist(review: Review) -> Result<Assistance> {
    let books = Books::open()?;
    let (mut blockers, mut ambiguities) = (review.own_findings()?, BTreeMap::new());
    let report = ambiguity::find(
        &books,
        &review.scope,
        &review.start.selection(&books)?,
        &mut |finding| {
            *ambiguities.entry(finding.code).or_default() += 1;
            blockers.extend(
                Some(finding).filter(|finding| finding.is_error() && finding.tx_ids.is_empty()),
            );
        },
    )?;
    if report.unclassified > 0 {
        let count = counted(report.unclassified, "transaction");
        blockers.push(Finding::error(
            "unclassified",
            format!("Unclassified: {count}. See ledgerr_review.suggest_categories."),
        ));
    }
    if report.used.is_none() {
        blockers.push(Finding::error(
            "no_transactions",
            "The period has no transaction.".to_owned(),
        ));
    }
    let (documents, mut totals) = (
        books.documents()?,
        Totals::of(&report, report.totals.clone()),
    );
    for account in &books.accounts {
        let findings = Checked::of(&books, account, &documents, report.span)?.findings;
        let (errors, warnings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(Finding::is_error);
        blockers.extend(errors);
        let note = format!(
            "{} has {}. See ledgerr_reconciliation.validate.",
            account.id,
            counted(warnings.len(), "warning")
        );
        totals.notes.extend((!warnings.is_empty()).then_some(note));
    }
    blockers.truncate(MOST_BLOCKERS);
    totals.notes.extend(review.start.file.notes());
    Ok(Assistance {
        ready: blockers.is_empty(),
        blockers,
        ambiguities,
        totals,
    })
}
