//! Holding an account's books against what its statements say.

use std::collections::BTreeSet;

use tollgate_sdk::Result;

use super::balances::Balances;
use super::duplicates;
use crate::books::tally::Tally;
use crate::books::{Books, Facet};
use crate::findings::Finding;
use crate::model::{Account, Amount, Day, Document, Period, Span};

/// An account, checked.
pub struct Checked<'a> {
    pub balances: Balances<'a>,
    pub findings: Vec<Finding>,
    /// The runs of days over which stated balances show that nothing is missing.
    proved: Vec<Span>,
    /// The first days of the months in which it has transactions.
    active: BTreeSet<Day>,
    /// The days for which balances show that a statement is missing.
    gaps: Vec<Span>,
    /// The last day of a statement whose closing balance the books agree with, where the opening
    /// balance was not merely worked back from it.
    agreed_through: Option<Day>,
}

impl<'a> Checked<'a> {
    /// Checks all of its statements, and reports what touches the span.
    pub fn of(
        books: &'a Books,
        account: &'a Account,
        documents: &'a [Document],
        span: Span,
    ) -> Result<Checked<'a>> {
        let mut checked = Checked {
            balances: Balances::of(books, account, documents)?,
            findings: Vec::new(),
            proved: Vec::new(),
            active: BTreeSet::new(),
            gaps: Vec::new(),
            agreed_through: None,
        };
        for month in Tally::monthly(Span::ALL, false) {
            let (month, tally) = month?;
            let is_active = tally.count(&Facet::Counted, Some(account.number)) > 0;
            checked.active.extend(is_active.then_some(month.start));
        }
        checked.check_balances(span)?;
        checked.check_months(span);
        checked.check_files(books, documents, span)?;
        let suspects = duplicates::suspects(books, &checked.balances, span, &checked.proved)?;
        checked.findings.extend(suspects);
        for finding in &mut checked.findings {
            finding.account_id = Some(account.id.clone());
        }
        Ok(checked)
    }

    /// One fault puts every later balance out by the same amount, so only a change is reported.
    fn check_balances(&mut self, span: Span) -> Result<()> {
        let opening = self.balances.opening.unwrap_or_default();
        let (mut drift, mut before) = (Amount::ZERO, None::<Day>);
        for (position, (document, period)) in self.balances.statements.iter().enumerate() {
            let Some(closing) = period.closing else {
                continue;
            };
            let in_books = opening + self.balances.movement_by_statement(position)?;
            let difference = closing - in_books - drift;
            let first_day =
                before.map_or(period.span.start, |day| day.plus(1).min(period.span.start));
            let days = Span::between(Some(first_day), Some(period.span.end));
            let is_evidence = before.is_some()
                || period
                    .opening
                    .or(self.balances.account.opening_balance)
                    .is_some();
            if difference.is_zero() && is_evidence {
                self.proved.push(days);
                self.agreed_through = drift.is_zero().then_some(days.end).or(self.agreed_through);
            } else if !difference.is_zero() && days.overlap(span).is_some() {
                let gap = self
                    .gap_before(period, before)
                    .filter(|_| period.difference() != Some(difference));
                self.gaps.extend(gap);
                self.findings
                    .push(disagreement(document, period, gap, in_books, difference));
            }
            (drift, before) = (drift + difference, Some(period.span.end));
        }
        Ok(())
    }

    /// The days since the last stated balance that no statement covers.
    fn gap_before(&self, period: &Period, before: Option<Day>) -> Option<Span> {
        let mut others =
            Vec::from_iter(self.balances.statements.iter().map(|(_, other)| other.span));
        others.sort_by_key(|other| other.start);
        let (mut covered, mut longest) = (before?, None::<Span>);
        for other in others
            .iter()
            .take_while(|other| other.start <= period.span.start)
        {
            let gap = Span::between(Some(covered.plus(1)), Some(other.start.plus(-1)));
            let length = |gap: Span| gap.end.since(gap.start);
            if length(gap) >= longest.map_or(0, length) {
                longest = Some(gap);
            }
            covered = covered.max(other.end);
        }
        longest
    }

    /// Whether a month has transactions, lies between two rows of one statement, or is shown by
    /// balances to have had none.
    pub fn covers(&self, month: Span) -> bool {
        let touches = |days: &Span| days.overlap(month).is_some();
        let is_quiet = self.proved.iter().any(touches) && !self.gaps.iter().any(touches);
        let is_within = self.balances.statements.iter().any(|(document, period)| {
            !document.is_given()
                && period.span.start <= month.start
                && Some(month.end) <= period.last_row
        });
        self.active.contains(&month.start) || is_quiet || is_within
    }

    fn check_months(&mut self, span: Span) {
        let months = self.balances.span().and_then(|own| own.overlap(span));
        let is_reported = |month: Span| self.gaps.iter().any(|gap| gap.overlap(month).is_some());
        let mut months = Vec::from_iter(months.into_iter().flat_map(Span::months));
        months.retain(|month| !self.covers(*month) && !is_reported(*month));
        // Rows that are typed in, as for cash, come when they come.
        let has_statements = self.balances.documents.iter().any(|each| !each.is_given());
        for run in months
            .chunk_by(|left, right| left.end.plus(1) == right.start)
            .filter(|_| has_statements)
        {
            let days = run[0].joined(run[run.len() - 1]);
            let message = format!(
                "There is no transaction from {days}, and no balance shows that there were none. Is a statement missing?"
            );
            self.findings.push(Finding::warning("gap", message));
        }
    }

    fn check_files(&mut self, books: &Books, documents: &[Document], span: Span) -> Result<()> {
        for own in &self.balances.documents {
            let is_twin = |other: &&Document| {
                other.digest == own.digest
                    && other.reading == own.reading
                    && other.number < own.number
            };
            let is_wanted =
                !own.is_given() && own.span().is_some_and(|days| days.overlap(span).is_some());
            if let Some(twin) = documents.iter().find(is_twin).filter(|_| is_wanted) {
                let message = format!(
                    "{} is also imported into {}, so its rows count twice. Withdraw {} or {}.",
                    own.name,
                    books.account(twin.account)?.id,
                    own.number,
                    twin.number
                );
                let doc_ref = Some(own.id());
                self.findings.push(Finding {
                    doc_ref,
                    ..Finding::error("same_file", message)
                });
            }
        }
        Ok(())
    }

    /// The closing balance of its statements, if that is the only balance that anyone has stated.
    pub fn lone_closing(&self) -> Option<Amount> {
        let periods = self.balances.statements.iter().map(|(_, period)| period);
        let mut stated = periods
            .flat_map(|period| [period.opening, period.closing])
            .flatten();
        let first = stated
            .next()
            .filter(|_| self.balances.account.opening_balance.is_none());
        first.filter(|_| stated.next().is_none())
    }

    /// The last day on which a stated balance, the bank's or the user's, agrees with the books.
    pub fn reconciled_through(&self) -> Result<Option<Day>> {
        let Some(stated) = self.balances.account.reconciled else {
            return Ok(self.agreed_through);
        };
        let holds = self.balances.on(stated.date)? == stated.balance;
        Ok(self.agreed_through.max(holds.then_some(stated.date)))
    }
}

fn disagreement(
    document: &Document,
    period: &Period,
    gap: Option<Span>,
    in_books: Amount,
    difference: Amount,
) -> Finding {
    let (name, closing) = (&document.name, period.closing.unwrap_or_default());
    let finding = match gap {
        _ if period.difference() == Some(difference) => Finding::error(
            "unbalanced",
            format!(
                "In {name}, the opening balance and the rows miss the closing balance by {difference}. Add what is missing with ledgerr_documents.ingest_rows."
            ),
        ),
        Some(gap) => Finding::error(
            "gap",
            format!(
                "No statement covers {gap}, and the balance in {name} shows that {difference} moved unseen. Import the missing statement."
            ),
        ),
        None => Finding::error(
            "balance_mismatch",
            format!(
                "{name} closes at {closing} on {}, and the books at {in_books}. ledgerr_reconciliation.reconcile with that balance and date names the likely causes.",
                period.span.end
            ),
        ),
    };
    Finding {
        doc_ref: Some(document.id()),
        difference: Some(difference),
        ..finding
    }
}
