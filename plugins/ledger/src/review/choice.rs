//! What follows from classifying a transaction: its flag, and the other side of a transfer.

use tollgate_sdk::{Error, Result};

use crate::books::{Edit, now};
use crate::model::{
    Author, Category, Confidence, Decision, Effect, Flag, FlagKind, Part, Resolution, Transaction,
    words,
};

/// A person's classification, apart from the categories.
pub struct Choice {
    author: String,
    confidence: Confidence,
    note: Option<String>,
}

impl Choice {
    /// A choice by whoever makes the edit.
    pub fn new(edit: &Edit, confidence: Option<Confidence>, note: Option<String>) -> Choice {
        Choice {
            author: edit.author(),
            confidence: confidence.unwrap_or(Confidence::CERTAIN),
            note: note.as_deref().map(words::one_line),
        }
    }

    /// Puts the whole transaction in one category.
    pub fn apply_whole(
        &self,
        edit: &mut Edit,
        row: &Transaction,
        category: &Category,
    ) -> Result<Transaction> {
        let whole = Part {
            category: category.clone(),
            amount: row.amount,
        };
        let parts = (!category.is_unclassified()).then_some(whole);
        self.apply(edit, row, Vec::from_iter(parts))
    }

    /// Divides the transaction so. With no parts it becomes unclassified.
    pub fn apply(
        &self,
        edit: &mut Edit,
        row: &Transaction,
        parts: Vec<Part>,
    ) -> Result<Transaction> {
        refuse_void(row)?;
        if row.parts() != parts {
            unmatch(edit, row)?;
        }
        edit.change(row.id, |row| {
            let decision = (!parts.is_empty()).then(|| Decision {
                parts,
                by: Author::Person(self.author.clone()),
                confidence: self.confidence,
                note: self.note.clone(),
                partner: row.partner(),
            });
            Ok(effects(row, decision, doubt(&self.author, self.confidence)))
        })
    }
}

/// Why a person's choice needs a second look, if it does.
pub fn doubt(author: &str, confidence: Confidence) -> Option<String> {
    let is_doubtful = confidence < Confidence::REVIEW_THRESHOLD;
    is_doubtful.then(|| format!("{author} is only {confidence} sure of the category."))
}

/// A void transaction takes no category.
pub fn refuse_void(row: &Transaction) -> Result<()> {
    if row.void.is_none() {
        return Ok(());
    }
    let message = format!(
        "{} is void. ledgerr_review.void_transaction undo=true counts it again.",
        row.id
    );
    Err(Error::new("void_transaction", message))
}

/// The changes that give a transaction this decision. A doubt raises a flag, and a decision without
/// one settles the flag that an earlier doubt raised. Other open flags are left alone.
pub fn effects(
    row: &Transaction,
    decision: Option<Decision>,
    doubt: Option<String>,
) -> Vec<Effect> {
    let is_new = row.decision.as_deref() != decision.as_ref();
    let flag = match (row.open_flag(), doubt, &decision) {
        (None, Some(doubt), _) if is_new || row.flag.is_none() => {
            Some(Flag::open(FlagKind::Classification, doubt, now()))
        }
        (Some(open), None, Some(decision)) if open.kind == FlagKind::Classification => Some(Flag {
            resolution: Some(Resolution::Approve),
            answer: Some(decision.to_string()),
            updated: now(),
            ..open.clone()
        }),
        _ => None,
    };
    let classified = is_new.then_some(Effect::Classified(decision));
    classified
        .into_iter()
        .chain(flag.map(|flag| Effect::Flagged(Some(flag))))
        .collect()
}

/// Undoes a matched transfer. Both sides become unclassified, since each was a transfer only
/// because of the other.
pub fn unmatch(edit: &mut Edit, row: &Transaction) -> Result<()> {
    for side in row
        .partner()
        .into_iter()
        .flat_map(|partner| [row.id, partner])
    {
        edit.change(side, |_| Ok(vec![Effect::Classified(None)]))?;
    }
    Ok(())
}
