//! A match rule, which needs no script.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AccountId, Amount, Author, Category, Decision, Transaction, words};

/// Which way money moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    In,
    Out,
}

/// What a rule matches. All that are given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conditions {
    /// Text in the description, in any letter case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description_contains: Option<String>,
    /// Only this account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account_id: Option<AccountId>,
    /// Only money in, or only money out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// The least amount. Money out is negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_amount: Option<Amount>,
    /// The greatest amount. Money out is negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_amount: Option<Amount>,
}

impl Conditions {
    /// Whether a transaction meets those that concern its amount.
    pub fn admit_amount(&self, amount: Amount) -> bool {
        let is_in = |direction| direction == Direction::In;
        self.direction
            .is_none_or(|way| is_in(way) == amount.is_positive())
            && self.min_amount.is_none_or(|least| least <= amount)
            && self.max_amount.is_none_or(|most| amount <= most)
    }
}

/// A saved rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    /// What it is known by.
    pub name: String,
    /// What it matches.
    pub when: Conditions,
    /// The category that it gives.
    pub category: Category,
    /// Of two rules that match, the higher priority wins, and then the longer text.
    pub priority: i32,
}

impl Rule {
    /// Orders rules so that the first match is the one that wins.
    pub fn sort(rules: &mut [Rule]) {
        rules.sort_by_key(|rule| {
            let text = rule.when.description_contains.as_deref();
            let rank = std::cmp::Reverse((rule.priority, text.map_or(0, str::len)));
            (rank, rule.name.to_lowercase())
        });
    }

    /// The decision of the first of the sorted rules that matches.
    pub fn decide(rules: &[Rule], row: &Transaction, account: &AccountId) -> Option<Decision> {
        if rules.is_empty() {
            return None;
        }
        let description = words::folded(&row.description);
        let rule = rules.iter().find(|Rule { when, .. }| {
            (when.description_contains.as_ref()).is_none_or(|text| description.contains(text))
                && when.account_id.as_ref().is_none_or(|only| only == account)
                && when.admit_amount(row.amount)
        })?;
        let by = Author::Rule(rule.name.clone());
        Some(Decision::whole(rule.category.clone(), row.amount, by))
    }
}
