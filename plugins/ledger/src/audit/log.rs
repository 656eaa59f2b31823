//! What was decided about transactions, a change at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use super::history::{Stamp, When};
use super::subject::About;
use crate::books::{Books, events};
use crate::model::{Change, Decision, Effect, TxId};
use crate::paging::{Extent, Paging};

#[derive(Deserialize, JsonSchema)]
pub struct QueryLog {
    #[serde(flatten)]
    about: About,
    #[serde(flatten)]
    when: When,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct LogEntry {
    #[serde(flatten)]
    stamp: Stamp,
    /// The transaction.
    tx_id: TxId,
    /// What was decided.
    change: String,
    /// The category that it had before.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_category: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Log {
    #[serde(flatten)]
    extent: Extent,
    /// This page, newest first.
    entries: Vec<LogEntry>,
}

/// List each classification, flag and voiding of a transaction, with who made it and why.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_query_audit_log"
)]
pub fn query_audit_log(
    QueryLog {
        about,
        when,
        paging,
    }: QueryLog,
) -> Result<Log> {
    when.check()?;
    let subject = about.resolve(&Books::open()?)?;
    let mut stamps = BTreeMap::new();
    for event in events::all(false) {
        let event = event?;
        stamps.extend(
            when.admits(&event)
                .then(|| (event.number, Stamp::from(&event))),
        );
    }
    // Changes are stored by day, so only the newest that the page may need are held.
    let needed = paging.offset().saturating_add(paging.limit()?);
    let (mut newest, mut count) = (BTreeMap::new(), 0);
    let mut categories: BTreeMap<TxId, Option<String>> = BTreeMap::new();
    for change in subject.changes() {
        let (event, Change { id, effect, .. }) = change?;
        if categories
            .keys()
            .next()
            .is_some_and(|other| other.day() != id.day())
        {
            categories.clear();
        }
        let (is_decision, previous_category) = match &effect {
            Effect::Added(row) => {
                categories.insert(id, row.decision.as_deref().map(Decision::label));
                (row.decision.is_some() || row.flag.is_some(), None)
            }
            Effect::Classified(decision) => (
                true,
                categories
                    .insert(id, decision.as_ref().map(Decision::label))
                    .flatten(),
            ),
            Effect::Flagged(_) | Effect::Voided(_) => (true, None),
            Effect::SeenAgain(_) | Effect::Withdrawn(_) | Effect::Committed(_) => (false, None),
        };
        let Some(stamp) = stamps.get(&event).filter(|_| is_decision) else {
            continue;
        };
        count += 1;
        let entry = LogEntry {
            stamp: stamp.clone(),
            tx_id: id,
            change: effect.to_string(),
            previous_category,
        };
        newest.insert(Reverse((event, count)), entry);
        if newest.len() > needed {
            newest.pop_last();
        }
    }
    Ok(Log {
        extent: Extent {
            count,
            next_offset: (needed < count).then_some(needed),
        },
        entries: newest.into_values().skip(paging.offset()).collect(),
    })
}
