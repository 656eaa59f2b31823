//! The categories in use.

use std::collections::BTreeMap;

use tollgate_sdk::Result;

use super::tally::Tally;
use super::{Edit, Facet, records};
use crate::model::{Amount, Category, CategoryKind, CategoryProfile, Schedule, words};

/// Every category, with what is needed to tell its kind.
pub struct Chart {
    profiles: BTreeMap<String, CategoryProfile>,
    /// Summed across currencies, since only the sign is used.
    nets: BTreeMap<Category, Amount>,
    /// What the caller should know of categories that were new.
    pub notes: Vec<String>,
}

impl Chart {
    /// Reads it from the store.
    pub fn read() -> Result<Chart> {
        let mut nets = BTreeMap::new();
        for (cell, sum) in Tally::overall()?.cells() {
            if let Facet::Category(category) = &cell.facet {
                *nets.entry(category.clone()).or_default() += sum.total;
            }
        }
        let profiles = records::all::<CategoryProfile>()?.into_iter();
        Ok(Chart {
            profiles: profiles
                .map(|profile| (profile.name.key(), profile))
                .collect(),
            nets,
            notes: Vec::new(),
        })
    }

    /// Each category, by name.
    pub fn profiles(&self) -> impl Iterator<Item = &CategoryProfile> {
        self.profiles.values()
    }

    /// What is known of a category, however its name is cased.
    pub fn profile(&self, category: &Category) -> CategoryProfile {
        let known = self.profiles.get(&category.key()).cloned();
        known.unwrap_or_else(|| CategoryProfile::new(category.clone()))
    }

    /// Whether the category has been used or described.
    pub fn knows(&self, category: &Category) -> bool {
        self.profiles.contains_key(&category.key())
    }

    /// The category as it is spelt in the books. A new one is added to them.
    pub fn enrol(&mut self, category: &Category, edit: &mut Edit) -> Result<Category> {
        if category.is_unclassified() {
            return Ok(Category::unclassified());
        }
        let profile = self.profile(category);
        if !self.knows(category) {
            if let Some(known) = self.nearest(category) {
                let note = format!("{category} is a new category. Did you mean {known}?");
                self.notes.push(note);
            }
            edit.put(&profile)?;
            self.profiles.insert(category.key(), profile.clone());
        }
        Ok(profile.name)
    }

    /// The known category that this one may be a slip for.
    pub fn nearest(&self, category: &Category) -> Option<&str> {
        let known = self.profiles().map(|profile| profile.name.as_str());
        words::nearest(category.as_str(), known)
    }

    /// A category's kind.
    pub fn kind(&self, category: &Category) -> CategoryKind {
        let net = self.nets.get(category).copied().unwrap_or_default();
        self.profile(category).kind(net)
    }

    /// The schedule that a category is reported on. Income and expenses default to Schedule C.
    pub fn schedule(&self, category: &Category) -> Option<Schedule> {
        let default = self.kind(category).is_profit().then_some(Schedule::C);
        self.profile(category).schedule.or(default)
    }

    /// A category's name in postings.
    pub fn ledger_name(&self, category: &Category) -> String {
        category.ledger_name(self.kind(category))
    }
}
