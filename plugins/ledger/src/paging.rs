//! Pages of a list, small enough for an agent's context.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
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
    pub extent: Extent,
    wanted: Range<usize>,
}

/// How far a list goes.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Extent {
    /// How many there are, on all pages.
    pub count: usize,
    /// The offset of the next page. Null on the last.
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

    /// A page to which the whole list is then offered.
    pub fn page<T>(self) -> Result<Page<T>> {
        Ok(Page {
            items: Vec::new(),
            extent: Extent::default(),
            wanted: self.offset()..self.offset().saturating_add(self.limit()?),
        })
    }

    /// This page of a list.
    pub fn cut<T>(self, all: impl IntoIterator<Item = T>) -> Result<Page<T>> {
        let mut page = self.page()?;
        all.into_iter().for_each(|item| page.offer(item));
        Ok(page)
    }
}

impl<T> Page<T> {
    /// Counts the list's next item, and keeps it if it is on this page.
    pub fn offer(&mut self, item: T) {
        if self.wanted.contains(&self.extent.count) {
            self.items.push(item);
        }
        self.extent.count += 1;
        self.extent.next_offset = Some(self.wanted.end).filter(|end| *end < self.extent.count);
    }
}
