//! The transaction or document that an audit is about.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::Result;

use crate::books::{Books, events};
use crate::documents::raw;
use crate::model::{Change, Document, Effect, Span, TxId};

/// What a caller may name.
#[derive(Deserialize, JsonSchema)]
pub struct About {
    /// Only this transaction.
    tx_id: Option<String>,
    /// Only this document and its transactions: its id, file name, path or digest.
    document_ref: Option<String>,
}

/// What was named. Either may since have been withdrawn.
pub struct Subject {
    pub transaction: Option<TxId>,
    pub document: Option<Document>,
}

impl About {
    /// Looks it up.
    pub fn resolve(&self, books: &Books) -> Result<Subject> {
        let document = self
            .document_ref
            .as_deref()
            .map(|name| raw::named_or_referred_to(books, name));
        Ok(Subject {
            transaction: self
                .tx_id
                .as_deref()
                .map(|id| ever_held(books, id))
                .transpose()?,
            document: document.transpose()?,
        })
    }
}

fn ever_held(books: &Books, id: &str) -> Result<TxId> {
    if let Ok(id) = id.parse::<TxId>() {
        for change in events::changes(Span::only(id.day())) {
            if change?.1.id == id {
                return Ok(id);
            }
        }
    }
    Ok(books.transaction(id)?.id)
}

impl Subject {
    /// One transaction.
    pub fn of(id: TxId) -> Subject {
        Subject {
            transaction: Some(id),
            document: None,
        }
    }

    /// Whether nothing was named.
    pub fn is_everything(&self) -> bool {
        self.transaction.is_none() && self.document.is_none()
    }

    /// The days on which its transactions lie.
    pub fn span(&self) -> Span {
        let own = self.transaction.map(|id| Span::only(id.day()));
        own.or_else(|| self.document.as_ref()?.span())
            .unwrap_or(Span::ALL)
    }

    /// The changes to its transactions with the numbers of their events: by day, then in order.
    pub fn changes(&self) -> impl Iterator<Item = Result<(u64, Change)>> {
        let document = self.document.as_ref().map(|document| document.number);
        let (mut shown, mut day) = (HashSet::new(), None);
        events::changes(self.span()).filter(move |change| {
            let Ok((_, Change { id, effect, .. })) = change else {
                return true;
            };
            if day.replace(id.day()) != Some(id.day()) {
                shown.clear();
            }
            match (effect, document) {
                (Effect::Added(row), Some(own)) if row.is_in(own) => shown.insert(*id),
                (Effect::SeenAgain(source), Some(own)) if source.document == own => {
                    shown.insert(*id)
                }
                _ => false,
            };
            self.transaction.is_none_or(|only| only == *id)
                && (document.is_none() || shown.contains(id))
        })
    }
}
