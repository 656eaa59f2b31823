//! Everything that waits for a person, in one list.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use super::nested::Nested;
use crate::books::{Books, Facet, Filter, Order, events};
use crate::findings::Finding;
use crate::model::{Effect, Flag, Moment, Resolution, Span};
use crate::paging::{Extent, Page, Paging};
use crate::reconciliation::checks::Checked;
use crate::tax::report::Scope;
use crate::tax::{ambiguity, selection::Selection};

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ItemType {
    Blocker,
    Flag,
    Ambiguity,
    DocumentIssue,
    ManualChange,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    InProgress,
    Resolved,
    Dismissed,
}

#[derive(Deserialize, JsonSchema)]
pub struct FetchQueue {
    /// Only these kinds.
    #[serde(default)]
    item_types: Vec<ItemType>,
    /// By default open and in_progress. A manual_change is always resolved.
    #[serde(default)]
    statuses: Vec<Status>,
    /// Leave out flags, documents and changes that are no newer than this time.
    updated_after: Option<Moment>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct Item {
    /// Its kind.
    item_type: ItemType,
    /// Where it stands.
    status: Status,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Serialize, JsonSchema)]
pub struct Queue {
    #[serde(flatten)]
    extent: Extent,
    /// This page: blockers, then flags, then the rest.
    items: Vec<Item>,
}

struct Gathering {
    wanted: FetchQueue,
    page: Page<Item>,
}

impl Gathering {
    fn wants(&self, item_type: ItemType) -> bool {
        self.wanted.item_types.is_empty() || self.wanted.item_types.contains(&item_type)
    }

    fn offer(
        &mut self,
        item_type: ItemType,
        status: Status,
        time: Option<Timestamp>,
        finding: Finding,
    ) {
        let is_old = time
            .zip(self.wanted.updated_after)
            .is_some_and(|(time, after)| time <= after.first);
        if self.wants(item_type) && self.wanted.statuses.contains(&status) && !is_old {
            self.page.offer(Item {
                item_type,
                status,
                finding,
            });
        }
    }

    fn flags(&mut self, books: &Books) -> Result<()> {
        for row in Filter::of(Facet::Counted).rows(books, Order::OldestFirst) {
            let row = row?;
            if let Some(flag) = &row.flag {
                let finding = Finding::warning("flagged", format!("{row}: {}", flag.reason));
                let finding = finding
                    .in_account(&books.account(row.account)?.id)
                    .about([row.id]);
                self.offer(ItemType::Flag, status(flag), Some(flag.updated), finding);
            }
        }
        Ok(())
    }

    fn manual_changes(&mut self) -> Result<()> {
        let times = events::all(false).map(|event| event.map(|event| (event.number, event.time)));
        let times: BTreeMap<u64, Timestamp> = times.collect::<Result<_>>()?;
        for change in events::changes(Span::ALL) {
            let (event, change) = change?;
            if matches!(&change.effect, Effect::Classified(Some(decision)) if decision.is_chosen())
            {
                let finding =
                    Finding::warning("manual_change", change.effect.to_string()).about([change.id]);
                self.offer(
                    ItemType::ManualChange,
                    Status::Resolved,
                    times.get(&event).copied(),
                    finding,
                );
            }
        }
        Ok(())
    }
}

fn status(flag: &Flag) -> Status {
    match flag.resolution {
        None => Status::Open,
        Some(Resolution::Escalate | Resolution::Defer) => Status::InProgress,
        Some(Resolution::Approve | Resolution::Reject) => Status::Resolved,
        Some(Resolution::Dismiss) => Status::Dismissed,
    }
}

/// List what waits for a person: balances that disagree, flags, unclassified or doubtful
/// transactions, and the warnings of imports.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "ledgerr_review.fetch_queue"
)]
pub fn fetch_work_queue(Nested(mut wanted): Nested<FetchQueue>) -> Result<Queue> {
    if wanted.statuses.is_empty() {
        wanted.statuses = vec![Status::Open, Status::InProgress];
        wanted.statuses.extend(
            wanted
                .item_types
                .contains(&ItemType::ManualChange)
                .then_some(Status::Resolved),
        );
    }
    let (books, page) = (Books::open()?, wanted.paging.page()?);
    let (documents, mut queue) = (books.documents()?, Gathering { wanted, page });
    let mut gaps = Vec::new();
    for account in &books.accounts {
        for finding in Checked::of(&books, account, &documents, Span::ALL)?.findings {
            match finding.is_error() {
                true => queue.offer(ItemType::Blocker, Status::Open, None, finding),
                false => gaps.push(finding),
            }
        }
    }
    if queue.wants(ItemType::Flag) {
        queue.flags(&books)?;
    }
    if queue.wants(ItemType::Ambiguity) {
        ambiguity::find(
            &books,
            &Scope::default(),
            &Selection::default(),
            &mut |finding| {
                if finding.code != ambiguity::FLAGGED {
                    queue.offer(ItemType::Ambiguity, Status::Open, None, finding);
                }
            },
        )?;
    }
    for finding in gaps {
        queue.offer(ItemType::DocumentIssue, Status::Open, None, finding);
    }
    for document in &documents {
        for warning in &document.warnings {
            let mut finding =
                Finding::warning("import_warning", format!("{}: {warning}", document.name));
            finding.doc_ref = Some(document.id());
            queue.offer(
                ItemType::DocumentIssue,
                Status::Open,
                Some(document.imported_at),
                finding,
            );
        }
    }
    if queue.wants(ItemType::ManualChange) && queue.wanted.statuses.contains(&Status::Resolved) {
        queue.manual_changes()?;
    }
    Ok(Queue {
        extent: queue.page.extent,
        items: queue.page.items,
    })
}
