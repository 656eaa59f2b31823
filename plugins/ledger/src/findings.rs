//! Something in the books that a person should look at.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{AccountId, Amount, TxId};

/// An error means that a figure is wrong. A warning means that it may be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// One thing to look at.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Finding {
    /// Its kind.
    pub code: &'static str,
    /// An error means that a figure is wrong, and a warning that it may be.
    pub severity: Severity,
    /// What it is, and what to do.
    pub message: String,
    /// The account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account_id: Option<AccountId>,
    /// The document.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_ref: Option<String>,
    /// The transactions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tx_ids: Vec<TxId>,
    /// The stated figure less that of the books.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Amount>,
}

impl Finding {
    /// A figure is wrong.
    pub fn error(code: &'static str, message: String) -> Finding {
        Finding {
            code,
            severity: Severity::Error,
            message,
            account_id: None,
            doc_ref: None,
            tx_ids: Vec::new(),
            difference: None,
        }
    }

    /// A figure may be wrong.
    pub fn warning(code: &'static str, message: String) -> Finding {
        Finding {
            severity: Severity::Warning,
            ..Finding::error(code, message)
        }
    }

    /// Names the account.
    pub fn in_account(mut self, account: &AccountId) -> Finding {
        self.account_id = Some(account.clone());
        self
    }

    /// Names the transactions.
    pub fn about(mut self, ids: impl IntoIterator<Item = TxId>) -> Finding {
        self.tx_ids.extend(ids);
        self
    }

    /// Whether a figure is known to be wrong.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
