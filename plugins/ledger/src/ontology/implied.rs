//! The edges that the books imply.
//!
//! They run one way, from where a figure comes from to what it counts as:
//! institution → account → document → transaction → category.

use std::iter;

use ledger_statements::Place;
use serde_json::{Value, json};
use tollgate_sdk::Result;

use super::derived::{
    Derived, Subject, account_id, category_id, document_id, institution_id, transaction_id,
    without_nulls,
};
use super::entity::{Edge, EntityId, Term};
use crate::books::tally::Tally;
use crate::books::{Facet, days};
use crate::model::{Account, Category, Document, Part, Source, Span, Transaction};

/// Items that are read from the store as they are asked for.
pub type Lazy<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;

/// The relations that only the books make between their own entities.
pub const RELATIONS: [&str; 5] = [
    "holds_account",
    "has_document",
    "documents_transaction",
    "links_tax_category",
    "transfers_to",
];

impl Derived {
    /// The edges that start at a subject.
    pub fn edges_from(&self, subject: &Subject) -> Lazy<'_, Edge> {
        let edges: Vec<Edge> = match subject {
            Subject::Institution(_) => {
                let edges = self.books.accounts.iter().filter_map(holds);
                edges.filter(|edge| edge.from == subject.id()).collect()
            }
            Subject::Account(account) => {
                let own = self
                    .documents
                    .values()
                    .filter(|each| each.account == account.number);
                own.map(|document| has_document(account, document))
                    .collect()
            }
            Subject::Document(document) => {
                let number = document.number;
                let rows = document
                    .span()
                    .into_iter()
                    .flat_map(|span| days::rows(span, false));
                return Box::new(days::flattened(rows.map(move |row| {
                    let row = row?;
                    let source = row.sources.iter().find(|source| source.document == number);
                    Ok(source.map(|source| documents(source, &row)))
                })));
            }
            Subject::Transaction(row) => {
                let classified = parts(row).iter().map(|part| links_category(row, part));
                classified
                    .chain(transfer(row).filter(|_| !row.amount.is_positive()))
                    .collect()
            }
            Subject::Category(_) => Vec::new(),
        };
        Box::new(edges.into_iter().map(Ok))
    }

    /// The edges that lead to a subject.
    pub fn edges_to(&self, subject: &Subject) -> Lazy<'_, Edge> {
        let edges: Vec<Edge> = match subject {
            Subject::Institution(_) => Vec::new(),
            Subject::Account(account) => Vec::from_iter(holds(account)),
            Subject::Document(document) => {
                let account = self.books.account(document.account);
                return Box::new(iter::once(
                    account.map(|account| has_document(account, document)),
                ));
            }
            Subject::Transaction(row) => {
                let shown = row.sources.iter().map(|source| documents(source, row));
                shown
                    .chain(transfer(row).filter(|_| row.amount.is_positive()))
                    .collect()
            }
            Subject::Category(category) => return self.classified_as(category.clone()),
        };
        Box::new(edges.into_iter().map(Ok))
    }

    fn classified_as(&self, category: Category) -> Lazy<'_, Edge> {
        let facet = Facet::Category(category.clone());
        let months = Tally::monthly(Span::ALL, false).map(move |month| {
            let (month, tally) = month?;
            let rows = (tally.count(&facet, None) > 0).then(|| days::rows(month, false));
            Ok(rows.into_iter().flatten())
        });
        Box::new(days::flattened(days::flattened(months).map(move |row| {
            let row = row??;
            let part = parts(&row).iter().find(|part| part.category == category);
            Ok(part.map(|part| links_category(&row, part)))
        })))
    }

    /// Each edge once, with every transaction read only once.
    pub fn edges(&self) -> impl Iterator<Item = Result<Edge>> {
        let around = |subject: Subject| -> Lazy<'_, Edge> {
            match subject {
                Subject::Transaction(ref row) => {
                    let shown: Vec<Edge> = row
                        .sources
                        .iter()
                        .map(|source| documents(source, row))
                        .collect();
                    Box::new(shown.into_iter().map(Ok).chain(self.edges_from(&subject)))
                }
                Subject::Category(_) => Box::new(iter::empty()),
                _ => self.edges_to(&subject),
            }
        };
        days::flattened(self.subjects(true).map(move |subject| subject.map(around)))
            .map(|edge| edge?)
    }
}

fn implied(from: EntityId, relation: &'static str, to: EntityId, provenance: Value) -> Edge {
    Edge {
        provenance: without_nulls(provenance),
        in_books: true,
        ..Edge::new(from, Term::fixed(relation), to)
    }
}

fn holds(account: &Account) -> Option<Edge> {
    let institution = institution_id(account.institution.as_ref()?);
    Some(implied(
        institution,
        "holds_account",
        account_id(&account.id),
        Value::Null,
    ))
}

fn has_document(account: &Account, document: &Document) -> Edge {
    implied(
        account_id(&account.id),
        "has_document",
        document_id(document.number),
        Value::Null,
    )
}

fn documents(source: &Source, row: &Transaction) -> Edge {
    let provenance = match source.place {
        Place::Line(line) => json!({"line": line, "source_ref": source.reference}),
        Place::Page(page) => json!({"page": page, "source_ref": source.reference}),
    };
    implied(
        document_id(source.document),
        "documents_transaction",
        transaction_id(row.id),
        provenance,
    )
}

/// The shares that were chosen for a transaction, unless it is void.
fn parts(row: &Transaction) -> &[Part] {
    let decision = row.decision.as_deref().filter(|_| row.void.is_none());
    decision.map_or(&[], |decision| &decision.parts)
}

fn links_category(row: &Transaction, part: &Part) -> Edge {
    let by = row
        .decision
        .as_ref()
        .map(|decision| decision.by.to_string());
    let provenance = json!({"amount": part.amount, "by": by});
    implied(
        transaction_id(row.id),
        "links_tax_category",
        category_id(&part.category),
        provenance,
    )
}

/// The edge between the two sides of a matched transfer, which runs as the money did.
fn transfer(row: &Transaction) -> Option<Edge> {
    let (from, to) = match row.amount.is_positive() {
        true => (row.partner()?, row.id),
        false => (row.id, row.partner()?),
    };
    Some(implied(
        transaction_id(from),
        "transfers_to",
        transaction_id(to),
        Value::Null,
    ))
}
