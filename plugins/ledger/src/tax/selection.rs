//! Narrowing a report to what an entity stands for, or is linked to.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::Result;

use crate::books::Books;
use crate::model::{AccountNumber, Category, DocumentNumber, Transaction, TxId};
use crate::ontology::{Direction, EntityId, Graph, Subject};
use crate::replaced::OntologyFile;

/// Where a report starts from.
#[derive(Deserialize, JsonSchema)]
pub struct Start {
    /// Only this account, document, category or transaction, or those that an entity of
    /// ledgerr_ontology, such as a client, is linked to.
    from_entity_id: Option<EntityId>,
    /// How many of that entity's links to follow in a row. By default, any number.
    max_depth: Option<usize>,
    #[serde(flatten)]
    pub file: OntologyFile,
}

/// Some shares of transactions. By default, all.
#[derive(Default)]
pub struct Selection(Option<Members>);

#[derive(Default)]
struct Members {
    accounts: BTreeSet<AccountNumber>,
    documents: BTreeSet<DocumentNumber>,
    transactions: BTreeSet<TxId>,
    categories: BTreeSet<Category>,
}

impl Selection {
    /// Whether it holds one category's share of a transaction.
    pub fn holds(&self, row: &Transaction, category: &Category) -> bool {
        self.0.as_ref().is_none_or(|members| {
            members.accounts.contains(&row.account)
                || members.transactions.contains(&row.id)
                || members.categories.contains(category)
                || row
                    .sources
                    .iter()
                    .any(|source| members.documents.contains(&source.document))
        })
    }
}

impl Start {
    /// Follows links until they reach the books.
    pub fn selection(&self, books: &Books) -> Result<Selection> {
        let Some(name) = &self.from_entity_id else {
            return Ok(Selection::default());
        };
        let (graph, mut members) = (Graph::open()?, Members::default());
        let mut nodes = vec![graph.resolve("from_entity_id", name)?];
        let mut seen = BTreeSet::from([nodes[0].entity.id.clone()]);
        for _ in (0..=self.max_depth.unwrap_or(usize::MAX)).take(1000) {
            for node in std::mem::take(&mut nodes) {
                match &node.subject {
                    Some(Subject::Account(account)) => members.accounts.extend([account.number]),
                    Some(Subject::Document(document)) => {
                        members.documents.extend([document.number])
                    }
                    Some(Subject::Transaction(row)) => members.transactions.extend([row.id]),
                    Some(Subject::Category(category)) => {
                        members.categories.extend([category.clone()])
                    }
                    Some(Subject::Institution(name)) => {
                        let is_its = |own: &String| own.to_lowercase() == name.to_lowercase();
                        let accounts = books
                            .accounts
                            .iter()
                            .filter(|account| account.institution.as_ref().is_some_and(is_its));
                        members
                            .accounts
                            .extend(accounts.map(|account| account.number));
                    }
                    None => {
                        for edge in graph.edges(&node, Direction::Both) {
                            let other = edge?.other_end(&node.entity.id).clone();
                            if seen.insert(other.clone()) {
                                nodes.extend(graph.node(&other)?);
                            }
                        }
                    }
                }
            }
        }
        Ok(Selection(Some(members)))
    }
}
