//! Raising, listing and answering flags.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::batch::{Batch, BatchOutcome};
use super::choice;
use super::classify::Changed;
use super::nested::Nested;
use crate::books::{Books, Edit, days, now};
use crate::model::{
    AccountId, Author, Decision, Effect, Flag, FlagKind, Resolution, Span, Transaction, words,
};
use crate::paging::{Extent, Paging};
use crate::span;
use crate::view::TransactionView;

#[derive(Deserialize, JsonSchema)]
pub struct Raise {
    /// The transaction.
    tx_id: String,
    /// What someone should look into.
    reason: String,
    /// Who asks, for the audit log. By default, the caller.
    actor: Option<String>,
}

/// Flag a transaction with a question, such as one for the accountant.
#[action(effects(record))]
pub fn flag_transaction(
    Raise {
        tx_id,
        reason,
        actor,
    }: Raise,
) -> Result<Changed> {
    let (books, reason) = (Books::open()?, words::one_line(&reason));
    if reason.is_empty() {
        return Err(Error::bad_argument("reason", "it is empty"));
    }
    let row = books.transaction(&tx_id)?;
    choice::refuse_void(&row)?;
    let flag = match row.open_flag() {
        Some(open) if open.reason.contains(&reason) => None,
        Some(open) => {
            let kind = Some(open.kind).filter(|kind| *kind == FlagKind::Duplicate);
            let both = format!("{} Also: {reason}", open.reason);
            Some(Flag::open(kind.unwrap_or(FlagKind::Question), both, now()))
        }
        None => Some(Flag::open(FlagKind::Question, reason.clone(), now())),
    };
    let mut edit = Edit::begin("flagged")?.by(actor.as_deref());
    let changed = edit.change(row.id, |_| {
        Ok(Vec::from_iter(flag.map(|flag| Effect::Flagged(Some(flag)))))
    })?;
    edit.finish(format!("{}: {reason}", row.id))?;
    Changed::of(&books, &changed, Vec::new())
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    #[default]
    Open,
    Resolved,
}

#[derive(Deserialize, JsonSchema)]
pub struct QueryFlags {
    /// The fiscal year, by the calendar year in which it starts.
    year: Option<i16>,
    /// Which flags.
    #[serde(default)]
    status: Status,
    /// Only this account.
    account_id: Option<AccountId>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct FlagView {
    #[serde(flatten)]
    transaction: TransactionView,
    /// What the flag is about.
    kind: FlagKind,
    /// What it asks.
    reason: String,
    /// How it was last answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    resolution: Option<Resolution>,
    /// By whom, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
    /// When it last changed.
    #[schemars(with = "String")]
    updated: Timestamp,
}

#[derive(Serialize, JsonSchema)]
pub struct Flags {
    #[serde(flatten)]
    extent: Extent,
    /// This page, by date.
    flags: Vec<FlagView>,
}

/// List flagged transactions. Answer them with bulk_resolve_flags, or by classifying them.
#[action(effects(observe), timeout_seconds = 120, alias = "l3dg3rr_query_flags")]
pub fn query_flags(arguments: QueryFlags) -> Result<Flags> {
    let books = Books::open()?;
    let only = books.only(arguments.account_id.as_ref())?;
    let year = arguments
        .year
        .map(|year| span::year("year", year, books.settings.fiscal_year_start));
    let mut page = arguments.paging.page()?;
    for row in days::rows(year.transpose()?.unwrap_or(Span::ALL), false) {
        let mut row = row?;
        let Some(flag) = row
            .flag
            .take()
            .filter(|_| only.is_none_or(|only| only == row.account))
        else {
            continue;
        };
        if (flag.is_open() && row.void.is_none()) == (arguments.status == Status::Open) {
            page.offer(FlagView {
                transaction: TransactionView::of(&books, &row)?,
                kind: flag.kind,
                reason: flag.reason,
                resolution: flag.resolution,
                answer: flag.answer,
                updated: flag.updated,
            });
        }
    }
    Ok(Flags {
        extent: page.extent,
        flags: page.items,
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Resolve {
    /// The transactions.
    tx_ids: Vec<String>,
    /// approve: it stands as it is. reject: a doubted category is taken back, and a suspected
    /// duplicate is voided. dismiss: close the flag. escalate and defer leave it open.
    resolution: Resolution,
    /// Why, for whoever reads the books later.
    reason: Option<String>,
    /// Who decided, for the audit log. By default, the caller.
    actor: Option<String>,
    #[serde(flatten)]
    batch: Batch,
}

/// Answer the flags of tx_ids with one resolution.
#[action(
    effects(record),
    timeout_seconds = 300,
    alias = "ledgerr_review.batch_resolve_flags"
)]
pub fn bulk_resolve_flags(Nested(arguments): Nested<Resolve>) -> Result<BatchOutcome> {
    let (
        books,
        Resolve {
            resolution, batch, ..
        },
    ) = (Books::open()?, &arguments);
    let mut edit = Edit::begin("flags_answered")?
        .by(arguments.actor.as_deref())
        .dry_run(batch.dry_run);
    let reason = arguments
        .reason
        .as_deref()
        .map(|reason| format!(": {}", words::one_line(reason)));
    let answer = format!(
        "{} by {}{}",
        resolution.done(),
        edit.author(),
        reason.unwrap_or_default()
    );
    let outcome = batch.run(&books, &arguments.tx_ids, |row| {
        resolve(&mut edit, row, *resolution, &answer)
    })?;
    edit.finish(format!(
        "{}. {answer}",
        words::counted(outcome.succeeded, "flag")
    ))?;
    Ok(outcome)
}

fn resolve(
    edit: &mut Edit,
    row: &Transaction,
    resolution: Resolution,
    answer: &str,
) -> Result<bool> {
    let not_flagged = || Error::new("not_flagged", format!("{} has no flag.", row.id));
    let flag = row.flag.as_deref().ok_or_else(not_flagged)?;
    if !flag.is_open() {
        return Ok(false);
    }
    let consequence = match (resolution, flag.kind) {
        (Resolution::Approve, FlagKind::Classification) => {
            row.decision.as_deref().map(|decision| {
                let by = Author::Person(edit.author());
                Effect::Classified(Some(Decision {
                    by,
                    ..decision.clone()
                }))
            })
        }
        (Resolution::Reject, FlagKind::Classification) => Some(Effect::Classified(None)),
        (Resolution::Reject, FlagKind::Duplicate) => {
            Some(Effect::Voided(Some(format!("A duplicate. {answer}"))))
        }
        _ => None,
    };
    if resolution == Resolution::Reject && consequence.is_some() {
        choice::unmatch(edit, row)?;
    }
    let answered = Effect::Flagged(Some(Flag {
        resolution: Some(resolution),
        answer: Some(answer.to_owned()),
        updated: now(),
        ..flag.clone()
    }));
    edit.change(row.id, |_| {
        Ok(consequence.into_iter().chain([answered]).collect())
    })?;
    Ok(true)
}
