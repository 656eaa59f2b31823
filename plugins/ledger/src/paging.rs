//! Pages of a list, small enough for an agent's context.

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::{Error, Result};

const DEFAULT_LIMIT: usize = 50;
const GREATEST_LIMIT: usize = 1000;

/// Which page of a list.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct Paging {
    /// How many to return: 50 by default, at most 1000.
    pub limit: Option<usize>,
    /// How many to pass over.
    pub offset: Option<usize>,
}

/// One page, and the size of the whole list.
pub struct Page<T> {
    pub items: Vec<T>,
    pub count: usize,
    /// The offset of the next page, if there is one.
    pub next_offset: Option<usize>,
}

impl Paging {
    /// The size of the page.
    pub fn limit(self) -> Result<usize> {
        match self.limit.unwrap_or(DEFAULT_LIMIT) {
            limit @ 0..=GREATEST_LIMIT => Ok(limit),
            _ => Err(Error::bad_argument(
                "limit",
                format!("a page holds at most {GREATEST_LIMIT}"),
            )),
        }
    }

    /// Where the page starts.
    pub fn offset(self) -> usize {
        self.offset.unwrap_or_default()
    }

    /// Counts all the items and keeps those of this page.
    pub fn cut<T>(self, all: impl IntoIterator<Item = Result<T>>) -> Result<Page<T>> {
        let wanted = self.offset()..self.offset().saturating_add(self.limit()?);
        let (mut items, mut count) = (Vec::new(), 0);
        for item in all {
            let item = item?;
            if wanted.contains(&count) {
                items.push(item);
            }
            count += 1;
        }
        Ok(Page {
            items,
            count,
            next_offset: (wanted.end < count).then_some(wanted.end),
        })
    }
}
