//! The events of the books.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::subject::{About, Subject};
use crate::books::Books;
use crate::books::events::{self, Event};
use crate::model::{Moment, TxId};
use crate::paging::{Extent, Paging};

/// When, and by whom.
#[derive(Deserialize, JsonSchema)]
pub struct When {
    /// The earliest time or day, in UTC unless it has an offset.
    time_start: Option<Moment>,
    /// The latest time or day.
    time_end: Option<Moment>,
    /// Only what this caller or actor did.
    actor: Option<String>,
}

impl When {
    /// Refuses a range that holds no time.
    pub fn check(&self) -> Result<()> {
        match self.time_start.zip(self.time_end) {
            Some((start, end)) if start.first > end.last => {
                Err(Error::bad_argument("time_end", "it is before time_start"))
            }
            _ => Ok(()),
        }
    }

    /// Whether an event is one of these.
    pub fn admits(&self, event: &Event) -> bool {
        let is_by = |name: &String| {
            [Some(&event.caller), event.actor.as_ref()]
                .into_iter()
                .flatten()
                .any(|own| own.eq_ignore_ascii_case(name))
        };
        self.time_start
            .is_none_or(|start| start.first <= event.time)
            && self.time_end.is_none_or(|end| event.time <= end.last)
            && self.actor.as_ref().is_none_or(is_by)
    }
}

/// Who made an edit, and when.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Stamp {
    /// The event's number, from 1.
    event: u64,
    /// Its time.
    #[schemars(with = "String")]
    time: Timestamp,
    /// Who called, as the host saw it.
    caller: String,
    /// Whom the caller said it acted for.
    #[serde(skip_serializing_if = "Option::is_none")]
    actor: Option<String>,
    /// Such as imported, classified or committed.
    kind: String,
}

impl From<&Event> for Stamp {
    fn from(event: &Event) -> Stamp {
        Stamp {
            event: event.number,
            time: event.time,
            caller: event.caller.clone(),
            actor: event.actor.clone(),
            kind: event.kind.clone(),
        }
    }
}

/// One edit of the books.
#[derive(Serialize, JsonSchema)]
pub struct EventView {
    #[serde(flatten)]
    stamp: Stamp,
    /// What it did.
    summary: String,
    /// Its document.
    #[serde(skip_serializing_if = "Option::is_none")]
    doc_ref: Option<String>,
    /// How many changes it made to transactions.
    changes: u64,
    /// What it did to the transaction that was asked about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    effects: Vec<String>,
}

impl EventView {
    fn of(event: Event, effects: Vec<String>) -> EventView {
        EventView {
            stamp: Stamp::from(&event),
            summary: event.summary,
            doc_ref: event.document.map(|number| number.to_string()),
            changes: event.changes,
            effects,
        }
    }

    /// The events of one transaction.
    pub fn all_of(id: TxId) -> Result<Vec<EventView>> {
        let touched = touched(&Subject::of(id))?.into_iter();
        touched
            .map(|(number, effects)| Ok(EventView::of(events::get(number)?, effects)))
            .collect()
    }
}

/// The events that changed the subject's transactions, and for one transaction how.
fn touched(subject: &Subject) -> Result<BTreeMap<u64, Vec<String>>> {
    let mut touched: BTreeMap<u64, Vec<String>> = BTreeMap::new();
    for change in subject.changes() {
        let (event, change) = change?;
        touched
            .entry(event)
            .or_default()
            .extend(subject.transaction.map(|_| change.effect.to_string()));
    }
    Ok(touched)
}

#[derive(Deserialize, JsonSchema)]
pub struct EventHistory {
    #[serde(flatten)]
    about: About,
    #[serde(flatten)]
    when: When,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct History {
    #[serde(flatten)]
    extent: Extent,
    /// This page, oldest first.
    events: Vec<EventView>,
}

/// List the events of the books, or of one transaction or document. Each edit is one event.
#[action(
    effects(observe),
    timeout_seconds = 300,
    alias = "l3dg3rr_event_history"
)]
pub fn event_history(
    EventHistory {
        about,
        when,
        paging,
    }: EventHistory,
) -> Result<History> {
    when.check()?;
    let subject = about.resolve(&Books::open()?)?;
    let mut touched = (!subject.is_everything())
        .then(|| touched(&subject))
        .transpose()?;
    let document = subject
        .document
        .filter(|_| subject.transaction.is_none())
        .map(|own| own.number);
    let mut page = paging.page()?;
    for event in events::all(false) {
        let event = event?;
        let is_filed = document.is_some() && event.document == document;
        let effects = touched
            .as_mut()
            .map_or(Some(Vec::new()), |touched| touched.remove(&event.number));
        if (effects.is_some() || is_filed) && when.admits(&event) {
            page.offer(EventView::of(event, effects.unwrap_or_default()));
        }
    }
    Ok(History {
        extent: page.extent,
        events: page.items,
    })
}
