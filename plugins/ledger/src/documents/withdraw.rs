//! Taking an import back.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use crate::books::{Books, Edit, days};
use crate::model::words::counted;
use crate::model::{Account, Document, Effect, Span};

#[derive(Deserialize, JsonSchema)]
pub struct Withdraw {
    /// The document: its id, file name, path or digest.
    doc_ref: String,
    /// Show what would be removed, and change nothing.
    #[serde(default)]
    preview: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Withdrawn {
    /// The document's id.
    doc_ref: String,
    /// How many transactions went with it.
    removed: u64,
    /// How many stay, because another document shows them too.
    kept: u64,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Take back an import that is not committed yet. Transactions that another document shows stay.
#[action(effects(record), timeout_seconds = 600)]
pub fn withdraw_import(Withdraw { doc_ref, preview }: Withdraw) -> Result<Withdrawn> {
    let books = Books::open()?;
    let mut document = books.document(&doc_ref)?;
    let mut outcome = Withdrawn {
        doc_ref: document.id(),
        ..Withdrawn::default()
    };
    if document.withdrawn {
        outcome.notes.push("It was withdrawn already.".to_owned());
        return Ok(outcome);
    }
    let (number, span) = (document.number, document.span().unwrap_or(Span::ALL));
    let (mut partners, mut chosen) = (BTreeMap::new(), 0_u64);
    for row in days::rows(span, false) {
        let row = row?;
        let brought_it = row
            .sources
            .first()
            .is_some_and(|first| first.document == number);
        if brought_it && row.posted.is_some() {
            return Err(committed(&document));
        }
        if brought_it && row.sources.len() == 1 {
            outcome.removed += 1;
            chosen += u64::from(row.is_chosen());
            partners.extend(row.partner().map(|partner| (partner, ())));
        } else {
            outcome.kept += u64::from(row.is_in(number));
        }
    }

    let mut edit = Edit::begin("withdrawn")?.dry_run(preview);
    edit.concerning(number);
    edit.change_each(&partners, |_, ()| vec![Effect::Classified(None)])?;
    edit.revise(span, |row| {
        Ok(Vec::from_iter(
            row.is_in(number).then_some(Effect::Withdrawn(number)),
        ))
    })?;
    edit.put(&without_lessons(&books, &document)?)?;
    document.withdrawn = true;
    edit.put(&document)?;
    edit.finish(format!(
        "{}: {} removed",
        document.name,
        counted(outcome.removed, "transaction")
    ))?;

    let notes = [
        (chosen > 0).then(|| format!("Categories that a person chose go with them: {chosen}.")),
        (!partners.is_empty()).then(|| {
            format!(
                "The other sides of their transfers become unclassified: {}.",
                partners.len()
            )
        }),
        preview.then(|| "This is a preview: nothing was changed.".to_owned()),
    ];
    outcome.notes.extend(notes.into_iter().flatten());
    Ok(outcome)
}

fn committed(document: &Document) -> Error {
    let message = format!(
        "{} is committed, and sealed entries never change. To cancel one of its transactions, use ledgerr_review.void_transaction and commit again.",
        document.name
    );
    Error::new("already_committed", message)
}

/// The account without what only this document taught it, since it may have been the wrong file.
fn without_lessons(books: &Books, document: &Document) -> Result<Account> {
    let mut account = books.account(document.account)?.clone();
    let mut others = books.documents()?;
    others.retain(|other| other.account == account.number && other.number != document.number);
    if others.iter().all(|other| other.format != document.format) {
        account.habits.remove(&document.format);
    }
    if others.is_empty() {
        for period in &document.periods {
            account
                .currency
                .take_if(|own| period.currency == Some(*own));
            account
                .bank_account
                .take_if(|own| period.bank_account.as_ref() == Some(own));
        }
        account.reconciled = None;
    }
    Ok(account)
}
