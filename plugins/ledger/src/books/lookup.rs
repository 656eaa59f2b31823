//! Finding what a caller names, or saying what could be named instead.

use tollgate_sdk::{Error, Result};

use super::{Books, days, records};
use crate::model::{Account, AccountId, AccountNumber, Document, Span, Transaction};

pub(super) fn unknown_transaction(id: &str) -> Error {
    let message =
        format!("There is no transaction {id}. ledgerr_review.query_transactions lists their ids.");
    Error::new("unknown_transaction", message).with_detail("tx_id", id)
}

impl Books {
    /// The account of this id, in any letter case.
    pub fn account_named(&self, id: &AccountId) -> Result<&Account> {
        let key = id.key();
        let found = self.accounts.iter().find(|known| known.id.key() == key);
        found.ok_or_else(|| {
            let known: Vec<&str> = self.accounts.iter().map(|each| each.id.as_str()).collect();
            let advice = match known.is_empty() {
                true => "Import a statement with ledgerr_documents.ingest_file first".to_owned(),
                false => format!("The accounts are: {}", known.join(", ")),
            };
            Error::new(
                "unknown_account",
                format!("There is no account {id}. {advice}."),
            )
        })
    }

    /// The number of the account, if one is named.
    pub fn only(&self, id: Option<&AccountId>) -> Result<Option<AccountNumber>> {
        id.map(|id| Ok(self.account_named(id)?.number)).transpose()
    }

    /// The transaction of this id, or of the content hash that older clients compute themselves.
    pub fn transaction(&self, id: &str) -> Result<Transaction> {
        let found = match (id.parse(), blake3::Hash::from_hex(id.trim())) {
            (Ok(id), _) => days::find(id)?,
            (_, Ok(hash)) => self.transaction_with_hash(hash)?,
            _ => None,
        };
        found.ok_or_else(|| unknown_transaction(id))
    }

    fn transaction_with_hash(&self, hash: blake3::Hash) -> Result<Option<Transaction>> {
        for row in days::rows(Span::ALL, false) {
            let row = row?;
            let account = self.account(row.account)?.id.as_str().to_uppercase();
            let description = row.description.to_lowercase();
            let content = format!("{account}|{}|{}|{description}", row.day(), row.amount);
            if blake3::hash(content.as_bytes()) == hash {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// The documents that have not been withdrawn.
    pub fn documents(&self) -> Result<Vec<Document>> {
        let mut documents: Vec<Document> = records::all()?;
        documents.retain(|document| !document.withdrawn);
        Ok(documents)
    }

    /// The documents with this id, path, file name, or digest of at least eight digits.
    pub fn documents_named(&self, reference: &str) -> Result<Vec<Document>> {
        let reference = reference.trim();
        let lower = reference.to_lowercase();
        let tail = format!("/{}", reference.replace('\\', "/").trim_start_matches("./"));
        let mut documents: Vec<Document> = records::all()?;
        documents.retain(|document| {
            let path = document.path.as_deref().unwrap_or_default();
            document.id() == lower
                || document.name.to_lowercase() == lower
                || (!path.is_empty() && path == reference)
                || path.replace('\\', "/").ends_with(&tail)
                || (lower.len() >= 8 && document.digest.as_str().starts_with(&lower))
        });
        if documents.iter().any(|document| !document.withdrawn) {
            documents.retain(|document| !document.withdrawn);
        }
        Ok(documents)
    }

    /// The one document that a caller means.
    pub fn document(&self, reference: &str) -> Result<Document> {
        let mut documents = self.documents_named(reference)?;
        if documents.iter().filter(|each| !each.withdrawn).count() > 1 {
            let ids: Vec<String> = documents.iter().map(Document::id).collect();
            let message = format!(
                "{reference} could be any of {}. Give its id.",
                ids.join(", ")
            );
            return Err(Error::new("ambiguous_document", message).with_detail("documents", ids));
        }
        documents.pop().ok_or_else(|| {
            let message = format!(
                "No imported document is called {reference}. ledgerr_documents.document_inventory lists them."
            );
            Error::new("unknown_document", message)
        })
    }
}
