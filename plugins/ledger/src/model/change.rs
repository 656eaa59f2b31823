//! The only ways in which a transaction changes. Editing and replaying both go through here.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Decision, DocumentNumber, Flag, Posted, Source, Transaction, TxId};

/// One change to one of a day's transactions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub id: TxId,
    /// Its place among the day's transactions at the time.
    pub position: usize,
    pub effect: Effect,
}

/// What a change does. Stored by position: add variants at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Added(Transaction),
    /// Another document shows it too.
    SeenAgain(Source),
    /// A document was withdrawn. With its last source, the transaction goes.
    Withdrawn(DocumentNumber),
    Classified(Option<Decision>),
    Flagged(Option<Flag>),
    Voided(Option<String>),
    Committed(Posted),
}

impl Change {
    /// Changes the day's transactions. `None` if the change does not fit them.
    pub fn apply(self, rows: &mut Vec<Transaction>) -> Option<()> {
        let is_last = self.position == rows.len();
        let row = rows.get_mut(self.position).filter(|row| row.id == self.id);
        match self.effect {
            Effect::Added(row) => is_last.then(|| rows.push(row))?,
            Effect::SeenAgain(source) => row?.sources.push(source),
            Effect::Withdrawn(document) => {
                let sources = &mut row?.sources;
                sources.retain(|source| source.document != document);
                if sources.is_empty() {
                    rows.remove(self.position);
                }
            }
            Effect::Classified(decision) => row?.decision = decision.map(Box::new),
            Effect::Flagged(flag) => row?.flag = flag.map(Box::new),
            Effect::Voided(reason) => row?.void = reason,
            Effect::Committed(posted) => row?.posted = Some(Box::new(posted)),
        }
        Some(())
    }
}

/// A sentence for the audit log.
impl fmt::Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Effect::Added(row) => {
                write!(out, "Imported as {} {}", row.amount, row.description)?;
                row.decision
                    .iter()
                    .try_for_each(|decision| write!(out, ". {decision}"))?;
                row.flag
                    .iter()
                    .try_for_each(|flag| write!(out, ". Flagged: {}", flag.reason))
            }
            Effect::SeenAgain(source) => {
                write!(out, "Also in {}, {}", source.document, source.place)
            }
            Effect::Withdrawn(document) => write!(out, "Withdrawn with {document}"),
            Effect::Classified(Some(decision)) => decision.fmt(out),
            Effect::Classified(None) => out.write_str("Classification taken back"),
            Effect::Flagged(Some(flag)) => match &flag.answer {
                Some(answer) => write!(out, "Flag answered: {answer}"),
                None => write!(out, "Flagged: {}", flag.reason),
            },
            Effect::Flagged(None) => out.write_str("Flag removed"),
            Effect::Voided(Some(reason)) => write!(out, "Voided: {reason}"),
            Effect::Voided(None) => out.write_str("Counted again"),
            Effect::Committed(Posted { entries, parts }) => {
                let how = if parts.is_empty() {
                    "Reversed by"
                } else {
                    "Committed as"
                };
                write!(out, "{how} entry {}", entries.last().unwrap_or(&0))
            }
        }
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Classified as {} by {}", self.label(), self.by)?;
        self.note
            .iter()
            .try_for_each(|note| write!(out, ": {note}"))
    }
}
