//! The two ways to name an element.

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::browser::Target;
use tollgate_sdk::{Error, Result};

#[derive(Deserialize, JsonSchema)]
pub struct Element {
    /// An element's ref from a snapshot, such as r1.4.
    #[serde(rename = "ref")]
    reference: Option<String>,
    /// In place of a ref, CSS that matches one element.
    selector: Option<String>,
}

/// Some clients fill in every argument, with nothing.
pub fn given(text: Option<String>) -> Option<String> {
    text.filter(|it| !it.trim().is_empty())
}

impl Element {
    pub fn optional(self) -> Result<Option<Target>> {
        match (given(self.reference), given(self.selector)) {
            (Some(_), Some(_)) => Err(Error::bad_argument("ref", "give ref or selector, not both")),
            (Some(reference), None) => Ok(Some(Target::Reference(reference))),
            (None, selector) => Ok(selector.map(Target::Selector)),
        }
    }

    pub fn required(self) -> Result<Target> {
        let missing = || Error::bad_argument("ref", "give a ref from a snapshot, or a selector");
        self.optional()?.ok_or_else(missing)
    }
}
