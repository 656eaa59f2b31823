//! The stages of closing the books, and the work that each still holds. That work is always read
//! from the books, so it can't go out of date.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tollgate_sdk::Result;

use crate::books::{Books, Facet, Filter};
use crate::model::words::counted;
use crate::model::{Account, AccountKind, Day, Span};
use crate::reconciliation::checks::Checked;
use crate::reconciliation::transfers;
use crate::tax::report::{Report, Scope};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Ingest,
    Normalize,
    Validate,
    Reconcile,
    Commit,
    Summarize,
}

impl Stage {
    /// In order.
    pub const ALL: [Stage; 6] = [
        Stage::Ingest,
        Stage::Normalize,
        Stage::Validate,
        Stage::Reconcile,
        Stage::Commit,
        Stage::Summarize,
    ];

    /// The one after it.
    pub fn next(self) -> Option<Stage> {
        Stage::ALL.into_iter().find(|other| *other > self)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A call that would move the work on.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Task {
    /// The stage that it belongs to.
    pub stage: Stage,
    /// What waits.
    pub why: String,
    /// The action to call.
    action: &'static str,
    /// Those of its arguments that are known.
    arguments: Map<String, Value>,
}

impl Task {
    /// Arguments that are null are left out.
    pub fn new(stage: Stage, why: String, action: &'static str, mut arguments: Value) -> Task {
        let mut arguments = arguments
            .as_object_mut()
            .map(std::mem::take)
            .unwrap_or_default();
        arguments.retain(|_, value| !value.is_null());
        Task {
            stage,
            why,
            action,
            arguments,
        }
    }

    /// The reason and the action, as a sentence.
    pub fn advice(&self) -> String {
        format!("{} See {}.", self.why, self.action)
    }
}

/// The work that is left in a year or in all the books, by stage.
pub fn open_work(books: &Books, year: Option<i16>) -> Result<Vec<Task>> {
    let scope = Scope {
        year,
        ..Scope::default()
    };
    let mut survey = Survey {
        books,
        span: scope.span(books)?,
        year,
        tasks: Vec::new(),
    };
    if survey.count(Facet::Counted, None)? == 0 {
        let why = "There is no transaction yet. Give a statement's path and an account_id.";
        return Ok(vec![Task::new(
            Stage::Ingest,
            why.to_owned(),
            "ledgerr_documents.ingest_file",
            json!({}),
        )]);
    }
    survey.review()?;
    let documents = books.documents()?;
    for account in &books.accounts {
        survey.account(&Checked::of(books, account, &documents, survey.span)?)?;
    }
    survey.currencies(&scope)?;
    survey.tasks.sort_by_key(|task| task.stage);
    Ok(survey.tasks)
}

struct Survey<'a> {
    books: &'a Books,
    span: Span,
    year: Option<i16>,
    tasks: Vec<Task>,
}

impl Survey<'_> {
    fn add(&mut self, stage: Stage, why: String, action: &'static str, arguments: Value) {
        self.tasks.push(Task::new(stage, why, action, arguments));
    }

    fn count(&self, facet: Facet, account: Option<&Account>) -> Result<u64> {
        let filter = Filter::of(facet).in_account(account.map(|account| account.number));
        Ok(filter.during(self.span).totals(self.books)?.count)
    }

    /// The first and last day, where a year is being closed.
    fn days(&self) -> (Option<Day>, Option<Day>) {
        self.year.map(|_| (self.span.start, self.span.end)).unzip()
    }

    fn review(&mut self) -> Result<()> {
        let ((start, end), unclassified) = (self.days(), self.count(Facet::Unclassified, None)?);
        let days = json!({"start_date": start, "end_date": end});
        let transfers = (unclassified > 0).then(|| transfers::unmatched(self.books, self.span));
        if let Some(count @ 1..) = transfers.transpose()? {
            let why = format!(
                "Not matched: {} between your own accounts.",
                counted(count, "likely transfer")
            );
            self.add(
                Stage::Normalize,
                why,
                "ledgerr_reconciliation.match_transfers",
                days.clone(),
            );
        }
        if unclassified > 0 {
            let why = format!("Unclassified: {}.", counted(unclassified, "transaction"));
            self.add(
                Stage::Normalize,
                why,
                "ledgerr_review.suggest_categories",
                days,
            );
        }
        let flagged = self.count(Facet::Flagged, None)?;
        if flagged > 0 {
            let why = format!("Flagged for review: {}.", counted(flagged, "transaction"));
            self.add(
                Stage::Normalize,
                why,
                "ledgerr_review.query_flags",
                json!({"year": self.year}),
            );
        }
        Ok(())
    }

    fn account(&mut self, checked: &Checked) -> Result<()> {
        let (account, (start, end)) = (checked.balances.account, self.days());
        let id = &account.id;
        if let Some(error) = checked.findings.iter().find(|finding| finding.is_error()) {
            let arguments = json!({"account_id": id, "start_date": start, "end_date": end});
            self.add(
                Stage::Validate,
                format!("{id}: {}", error.message),
                "ledgerr_reconciliation.validate",
                arguments,
            );
        }
        let last = checked.balances.last_day(self.span)?;
        let is_unconfirmed =
            account.kind != AccountKind::Cash && checked.reconciled_through()? < last;
        if is_unconfirmed && checked.lone_closing().is_some() {
            let why = format!(
                "{id} has a closing balance and none to start from. Give the one before its first transaction as opening_balance."
            );
            self.add(
                Stage::Reconcile,
                why,
                "ledgerr_documents.set_account",
                json!({"account_id": id}),
            );
        } else if is_unconfirmed {
            let why = format!(
                "No stated balance confirms {id} up to its last transaction. Give the bank's as balance."
            );
            self.add(
                Stage::Reconcile,
                why,
                "ledgerr_reconciliation.reconcile",
                json!({"account_id": id, "date": end.or(last)}),
            );
        }
        let waiting = self.count(Facet::Uncommitted, Some(account))?;
        if waiting > 0 {
            let why = format!(
                "Not committed in {id}: {}.",
                counted(waiting, "transaction")
            );
            self.add(
                Stage::Commit,
                why,
                "ledgerr_reconciliation.commit",
                json!({"account_id": id, "end_date": end}),
            );
        }
        Ok(())
    }

    fn currencies(&mut self, scope: &Scope) -> Result<()> {
        let totals = Filter::of(Facet::Counted)
            .during(self.span)
            .totals(self.books)?;
        match self.books.settings.home_currency {
            None if totals.total().is_none() => {
                let why = "There are several currencies. Give the home_currency to report in.";
                self.add(
                    Stage::Summarize,
                    why.to_owned(),
                    "ledgerr_workflow.configure",
                    json!({}),
                );
            }
            Some(home) if totals.currency() != Some(home) => {
                if let Some(why) = Report::of(self.books, scope)?.converter.complaint() {
                    self.add(Stage::Summarize, why, "ledgerr_tax.set_rates", json!({}));
                }
            }
            _ => {}
        }
        Ok(())
    }
}
