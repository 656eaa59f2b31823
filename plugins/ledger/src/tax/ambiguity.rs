//! What an accountant would ask about.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use super::report::{Line, Report, Scope};
use super::selection::{Selection, Start};
use crate::books::Books;
use crate::findings::Finding;
use crate::model::{Amount, Category, CategoryKind, Confidence, Transaction, TxId, words};
use crate::paging::{Extent, Paging};
use crate::reconciliation::totals::StatedTotals;

/// The code of a transaction with an open flag.
pub const FLAGGED: &str = "flagged";
const MOST_PAYEES: usize = 100_000;

/// Shows each doubt about a period to `found`, and returns the period's report.
pub fn find(
    books: &Books,
    scope: &Scope,
    selection: &Selection,
    found: &mut dyn FnMut(Finding),
) -> Result<Report> {
    let mut payees: HashMap<(bool, String), BTreeMap<Category, TxId>> = HashMap::new();
    let mut directions: BTreeMap<Category, (Amount, Amount)> = BTreeMap::new();
    let mut last = None;
    let report = Report::visiting(books, scope, selection, |row, line| {
        let is_first_share = last.replace(row.id) != Some(row.id);
        if let Some(finding) = about_row(row)
            .filter(|_| is_first_share)
            .or_else(|| about_line(row, line))
        {
            found(
                finding
                    .in_account(&books.account(row.account)?.id)
                    .about([row.id]),
            );
        }
        let (is_in, category) = (line.part.amount.is_positive(), &line.part.category);
        let (money_in, money_out) = directions.entry(category.clone()).or_default();
        *(if is_in { money_in } else { money_out }) += line.reported.amount.abs();
        if row.decision.is_some() && line.part.amount == row.amount && payees.len() < MOST_PAYEES {
            let categories = payees
                .entry((is_in, words::payee(&row.description)))
                .or_default();
            categories.entry(category.clone()).or_insert(row.id);
        }
        Ok(())
    })?;
    for ((_, payee), categories) in BTreeMap::from_iter(
        payees
            .into_iter()
            .filter(|(_, categories)| categories.len() > 1),
    ) {
        let names = Vec::from_iter(categories.keys().take(10).map(Category::as_str)).join(", ");
        let message = format!("\"{payee}\" is classified in more than one way: {names}.");
        found(
            Finding::warning("inconsistent_payee", message)
                .about(categories.into_values().take(10)),
        );
    }
    for (category, (money_in, money_out)) in &directions {
        // An odd refund leaves no doubt about the kind.
        let (less, more) = (*money_in.min(money_out), *money_in.max(money_out));
        let is_close = !less.is_zero() && less + less + less >= more;
        if is_close && report.chart.profile(category).stated_kind().is_none() {
            let kind = report.chart.kind(category).label().to_lowercase();
            let message = format!(
                "{category} has money in and out, and counts as {kind} only by its sum. ledgerr_review.set_category settles that."
            );
            found(Finding::warning("inferred_kind", message));
        }
    }
    if let Some(complaint) = report.converter.complaint() {
        found(Finding::error("missing_rate", complaint));
    }
    Ok(report)
}

fn about_row(row: &Transaction) -> Option<Finding> {
    let is_confirmed = row.flag.is_some();
    Some(match (row.open_flag(), row.decision.as_deref()) {
        (Some(flag), _) => Finding::warning(FLAGGED, format!("{row}: {}", flag.reason)),
        (None, None) => Finding::error("unclassified", format!("{row} has no category.")),
        (None, Some(decision))
            if decision.confidence < Confidence::REVIEW_THRESHOLD && !is_confirmed =>
        {
            Finding::warning(
                "low_confidence",
                format!(
                    "{row} is {} at a confidence of only {}.",
                    decision.label(),
                    decision.confidence
                ),
            )
        }
        _ => return None,
    })
}

/// What a person chose for this very transaction is not questioned.
fn about_line(row: &Transaction, Line { part, kind, .. }: &Line) -> Option<Finding> {
    let (category, is_in) = (&part.category, part.amount.is_positive());
    let (code, doubt) = match kind {
        _ if row.is_chosen() || part.amount.is_zero() => return None,
        CategoryKind::Transfer if row.partner().is_none() => (
            "unmatched_transfer",
            "is a transfer with no other side in the books".to_owned(),
        ),
        CategoryKind::Income if !is_in => (
            "opposite_sign",
            format!("is money out of the income category {category}"),
        ),
        CategoryKind::Expense if is_in => (
            "opposite_sign",
            format!("is money into the expense category {category}"),
        ),
        _ => return None,
    };
    Some(Finding::warning(
        code,
        format!("{row} {doubt}. Classifying it yourself confirms it."),
    ))
}

/// What `assist` and `ambiguity_review` take.
#[derive(Deserialize, JsonSchema)]
pub struct Review {
    #[serde(flatten)]
    pub scope: Scope,
    #[serde(flatten)]
    pub start: Start,
    /// Totals of your own to check too, as ledgerr_reconciliation.validate does.
    reconciliation: Option<StatedTotals>,
}

impl Review {
    /// What is wrong with the caller's own totals.
    pub fn own_findings(&self) -> Result<Vec<Finding>> {
        self.reconciliation
            .as_ref()
            .map_or(Ok(Vec::new()), StatedTotals::findings)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct AmbiguityReview {
    #[serde(flatten)]
    review: Review,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Ambiguities {
    #[serde(flatten)]
    extent: Extent,
    /// How many there are of each code.
    by_code: BTreeMap<&'static str, u64>,
    /// This page.
    ambiguities: Vec<Finding>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// List what an accountant would ask about: unclassified or flagged transactions, refunds, transfers
/// with one side, payees in several categories, and missing rates.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_tax_ambiguity_review"
)]
pub fn ambiguity_review(
    AmbiguityReview { review, paging }: AmbiguityReview,
) -> Result<Ambiguities> {
    let books = Books::open()?;
    let (mut page, mut by_code) = (paging.page()?, BTreeMap::new());
    let mut found = |finding: Finding| {
        *by_code.entry(finding.code).or_default() += 1;
        page.offer(finding);
    };
    review.own_findings()?.into_iter().for_each(&mut found);
    find(
        &books,
        &review.scope,
        &review.start.selection(&books)?,
        &mut found,
    )?;
    Ok(Ambiguities {
        extent: page.extent,
        by_code,
        ambiguities: page.items,
        notes: review.start.file.notes(),
    })
}
