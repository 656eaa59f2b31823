//! The entities that the books hold.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tollgate_sdk::Result;

use super::entity::{Attributes, Entity, EntityId, Term};
use crate::books::tally::Tally;
use crate::books::{Books, Chart, Facet, days};
use crate::model::{
    Account, AccountId, Category, Document, DocumentNumber, Span, Transaction, TxId,
};

/// Each prefix of the books' ids, and the kind of the entities that have it.
pub const KINDS: [(&str, &str); 5] = [
    ("institution", "institution"),
    ("account", "account"),
    ("document", "document"),
    ("transaction", "transaction"),
    ("category", "tax_category"),
];

/// Something in the books.
#[derive(Clone)]
pub enum Subject {
    Institution(String),
    Account(Account),
    Document(Document),
    Transaction(Transaction),
    Category(Category),
}

impl Subject {
    /// Its id in the graph.
    pub fn id(&self) -> EntityId {
        match self {
            Subject::Institution(name) => institution_id(name),
            Subject::Account(account) => account_id(&account.id),
            Subject::Document(document) => document_id(document.number),
            Subject::Transaction(row) => transaction_id(row.id),
            Subject::Category(category) => category_id(category),
        }
    }
}

pub(super) fn institution_id(name: &str) -> EntityId {
    EntityId::in_books("institution", name.to_lowercase())
}

pub(super) fn account_id(id: &AccountId) -> EntityId {
    EntityId::in_books("account", id.key())
}

pub(super) fn document_id(number: DocumentNumber) -> EntityId {
    EntityId::in_books("document", number)
}

pub(super) fn transaction_id(id: TxId) -> EntityId {
    EntityId::in_books("transaction", id)
}

pub(super) fn category_id(category: &Category) -> EntityId {
    EntityId::in_books("category", category.key())
}

/// The fields of a JSON object that have a value.
pub(super) fn without_nulls(object: Value) -> Attributes {
    let Value::Object(fields) = object else {
        return Attributes::new();
    };
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .collect()
}

/// The books, seen as a graph.
pub struct Derived {
    pub(super) books: Books,
    pub(super) documents: BTreeMap<DocumentNumber, Document>,
    chart: Chart,
    categories: BTreeMap<String, Category>,
}

impl Derived {
    /// Reads all but the transactions.
    pub fn open() -> Result<Derived> {
        let books = Books::open()?;
        let documents = books.documents()?.into_iter();
        let (chart, tally) = (Chart::read()?, Tally::overall()?);
        // A category can be in use with no profile, as that of matched transfers is.
        let used = tally.cells().filter_map(|(cell, _)| match &cell.facet {
            Facet::Category(category) => Some(category),
            _ => None,
        });
        let categories = used.chain(chart.profiles().map(|profile| &profile.name));
        Ok(Derived {
            categories: categories.map(|each| (each.key(), each.clone())).collect(),
            documents: documents.map(|each| (each.number, each)).collect(),
            chart,
            books,
        })
    }

    /// What an id such as `account:checking` stands for.
    pub fn with_id(&self, id: &EntityId) -> Result<Option<Subject>> {
        match id.as_str().split_once(':') {
            Some((prefix, name)) => self.named(prefix, name),
            None => Ok(None),
        }
    }

    /// What the other tools know by `name`, among the things whose ids have this prefix.
    pub fn named(&self, prefix: &str, name: &str) -> Result<Option<Subject>> {
        let key = name.trim().to_lowercase();
        let mut accounts = self.books.accounts.iter();
        Ok(match prefix {
            "institution" => self.institutions().remove(&key).map(Subject::Institution),
            "account" => (accounts.find(|account| account.id.key() == key))
                .map(|account| Subject::Account(account.clone())),
            "document" => self.document(&key, name)?.map(Subject::Document),
            "transaction" => match name.parse() {
                Ok(id) => days::find(id)?.map(Subject::Transaction),
                Err(_) => None,
            },
            "category" => self.categories.get(&key).cloned().map(Subject::Category),
            _ => None,
        })
    }

    fn document(&self, key: &str, name: &str) -> Result<Option<Document>> {
        let number = key
            .strip_prefix("doc-")
            .and_then(|number| number.parse().ok());
        if let Some(number) = number {
            return Ok(self.documents.get(&DocumentNumber(number)).cloned());
        }
        let is_called =
            |each: &Document| each.name.to_lowercase() == key || each.path.as_deref() == Some(name);
        match self.documents.values().any(is_called) {
            true => self.books.document(name).map(Some),
            false => Ok(None),
        }
    }

    /// Each institution's first spelling, by its name in lower case.
    fn institutions(&self) -> BTreeMap<String, String> {
        let names = self
            .books
            .accounts
            .iter()
            .rev()
            .filter_map(|each| each.institution.clone());
        names.map(|name| (name.to_lowercase(), name)).collect()
    }

    /// Everything in the books, in the order of [`KINDS`].
    pub fn subjects(&self, with_transactions: bool) -> impl Iterator<Item = Result<Subject>> {
        let institutions = self.institutions().into_values().map(Subject::Institution);
        let accounts = self.books.accounts.iter().cloned().map(Subject::Account);
        let documents = self.documents.values().cloned().map(Subject::Document);
        let rows = with_transactions.then(|| days::rows(Span::ALL, false));
        (institutions.chain(accounts).chain(documents).map(Ok))
            .chain(
                rows.into_iter()
                    .flatten()
                    .map(|row| row.map(Subject::Transaction)),
            )
            .chain(
                self.categories
                    .values()
                    .cloned()
                    .map(Subject::Category)
                    .map(Ok),
            )
    }

    /// What the books say of a subject.
    pub fn entity(&self, subject: &Subject) -> Result<Entity> {
        let (kind, attributes) = match subject {
            Subject::Institution(name) => ("institution", json!({"label": name})),
            Subject::Account(account) => (
                "account",
                json!({
                    "label": account.name.as_deref().unwrap_or(account.id.as_str()),
                    "account_id": account.id,
                    "account_kind": account.kind,
                    "currency": self.books.currency_of(account.number).stated(),
                }),
            ),
            Subject::Document(document) => (
                "document",
                json!({
                    "label": document.name,
                    "document_ref": document.id(),
                    "format": document.format,
                    "digest": document.digest,
                    "rows": document.rows,
                }),
            ),
            Subject::Transaction(row) => (
                "transaction",
                json!({
                    "label": row.description,
                    "tx_id": row.id,
                    "account_id": self.books.account(row.account)?.id,
                    "date": row.day(),
                    "amount": row.amount,
                    "currency": self.books.currency(row).stated(),
                    "void": row.void,
                }),
            ),
            Subject::Category(category) => (
                "tax_category",
                json!({
                    "label": category,
                    "category_kind": self.chart.kind(category),
                    "schedule": self.chart.schedule(category),
                    "tax_line": self.chart.profile(category).tax_line,
                }),
            ),
        };
        Ok(Entity {
            id: subject.id(),
            kind: Term::fixed(kind),
            attrs: without_nulls(attributes),
            in_books: true,
        })
    }
}
