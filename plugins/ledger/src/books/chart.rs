//! The categories in use.

use std::collections::BTreeMap;

use tollgate_sdk::{Error, Result};

use super::tally::Tally;
use super::{Edit, Facet, records};
use crate::model::{Amount, Category, CategoryKind, CategoryProfile, Schedule, words};

const MOST_COMPARED: usize = 100;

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

    /// What is known of a category that the caller names, or else what it may have meant.
    pub fn known(&self, category: &Category) -> Result<CategoryProfile> {
        if self.knows(category) {
            return Ok(self.profile(category));
        }
        let advice = self
            .nearest(category)
            .map(|known| format!(" Did you mean {known}?"));
        let message = format!(
            "There is no category {category}.{}",
            advice.unwrap_or_default()
        );
        Err(Error::new("unknown_category", message))
    }

    /// The category as it is spelt in the books. A new one is added to them.
    pub fn enrol(&mut self, category: &Category, edit: &mut Edit) -> Result<Category> {
        let mut new = Vec::new();
        let spelt = self.spell(category, &mut new);
        new.iter().try_for_each(|profile| edit.put(profile))?;
        Ok(spelt)
    }

    /// The category as it is spelt in the books. A new one joins `new`, for the caller to store.
    pub fn spell(&mut self, category: &Category, new: &mut Vec<CategoryProfile>) -> Category {
        if category.is_unclassified() {
            return Category::unclassified();
        }
        let profile = self.profile(category);
        if !self.knows(category) {
            // A script may make categories by the thousand, and each is compared with all.
            let known = (new.len() < MOST_COMPARED).then(|| self.nearest(category));
            if let Some(known) = known.flatten() {
                let note = format!("{category} is a new category. Did you mean {known}?");
                self.notes.push(note);
            }
            new.push(profile.clone());
            self.profiles.insert(category.key(), profile.clone());
        }
        profile.name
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
