//! Suggesting categories from how like payees were classified.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Result, action};

use crate::books::{Books, Facet, Filter, Order};
use crate::model::{
    AccountId, Amount, Category, Confidence, Currency, Day, Transaction, TxId, words,
};
use crate::paging::{Extent, Paging};
use crate::span;

/// Of the classified and of the unclassified, so that memory is bounded.
const MOST_PAYEES: usize = 100_000;
const MOST_IDS: usize = 20;
/// A payee less alike than this says nothing.
const LEAST_LIKENESS: f64 = 0.4;

/// Whether money came in, and the payee.
type Payee = (bool, String);

fn payee(row: &Transaction) -> Payee {
    (row.amount.is_positive(), words::payee(&row.description))
}

/// How each payee has been classified.
#[derive(Default)]
struct History {
    choices: BTreeMap<Payee, BTreeMap<Category, u32>>,
}

/// Finds payees by their words. A word weighs less the more categories it occurs in, so that
/// `card` or `payment` says little.
struct Index<'a> {
    payees: Vec<(&'a Payee, &'a BTreeMap<Category, u32>)>,
    by_word: HashMap<&'a str, (Vec<usize>, BTreeSet<&'a Category>)>,
}

impl History {
    fn note(&mut self, row: &Transaction) {
        let Some(decision) = row.decision.as_ref().filter(|_| row.open_flag().is_none()) else {
            return;
        };
        let payee = payee(row);
        if self.choices.len() < MOST_PAYEES || self.choices.contains_key(&payee) {
            let choices = self.choices.entry(payee).or_default();
            for part in &decision.parts {
                *choices.entry(part.category.clone()).or_default() += 1;
            }
        }
    }

    fn index(&self) -> Index<'_> {
        let payees = Vec::from_iter(&self.choices);
        let mut by_word: HashMap<_, (Vec<_>, BTreeSet<_>)> = HashMap::new();
        for (position, ((_, name), choices)) in payees.iter().enumerate() {
            for word in BTreeSet::from_iter(name.split_whitespace()) {
                let (positions, categories) = by_word.entry(word).or_default();
                positions.push(position);
                categories.extend(choices.keys());
            }
        }
        Index { payees, by_word }
    }
}

impl Index<'_> {
    fn weight(&self, word: &str) -> f64 {
        let categories = self
            .by_word
            .get(word)
            .map_or(1, |(_, categories)| categories.len());
        (categories as f64).powi(-2)
    }

    fn weight_of(&self, name: &str) -> f64 {
        let words = BTreeSet::from_iter(name.split_whitespace());
        words.into_iter().map(|word| self.weight(word)).sum()
    }

    fn suggest(&self, (is_in, name): &Payee) -> Option<Suggestion> {
        let mut shared: BTreeMap<usize, f64> = BTreeMap::new();
        for word in BTreeSet::from_iter(name.split_whitespace()) {
            let weight = self.weight(word);
            let having = self
                .by_word
                .get(word)
                .into_iter()
                .flat_map(|(positions, _)| positions);
            for position in having.take(1000) {
                *shared.entry(*position).or_default() += weight;
            }
        }
        let own = self.weight_of(name);
        let likeness = |(position, shared): (usize, f64)| {
            let (other_is_in, other) = self.payees[position].0;
            // Money the other way is most often a refund, which belongs with the purchase.
            let way = if other_is_in == is_in { 1.0 } else { 0.7 };
            (position, way * 2.0 * shared / (own + self.weight_of(other)))
        };
        let best = shared
            .into_iter()
            .map(likeness)
            .max_by(|left, right| left.1.total_cmp(&right.1));
        let (position, likeness) = best.filter(|(_, likeness)| *likeness >= LEAST_LIKENESS)?;
        let ((_, other), choices) = self.payees[position];
        let (category, times) = choices.iter().max_by_key(|(_, times)| **times)?;
        let all: u32 = choices.values().sum();
        let sure = likeness * f64::from(*times) / (f64::from(all) + 0.25);
        Some(Suggestion {
            category: category.clone(),
            confidence: Confidence::new((sure * 100.0).round() / 100.0)?,
            because: format!("{times} of {all} from \"{other}\" went there."),
        })
    }
}

#[derive(Serialize, JsonSchema)]
struct Suggestion {
    /// The likeliest category.
    category: Category,
    /// From 0 to 1.
    confidence: Confidence,
    /// The past choices behind it.
    because: String,
}

#[derive(Serialize, JsonSchema)]
struct Group {
    /// The description of the first of them.
    description: String,
    /// How many transactions.
    count: u64,
    /// Their sum.
    total: Amount,
    /// Their currency, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    currency: Option<Currency>,
    /// The first 20.
    tx_ids: Vec<TxId>,
    /// Null if no like payee has been classified.
    suggestion: Option<Suggestion>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Suggest {
    /// Only this account.
    account_id: Option<AccountId>,
    /// The first day.
    start_date: Option<Day>,
    /// The last day.
    end_date: Option<Day>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Suggested {
    /// How many transactions are unclassified.
    unclassified: u64,
    #[serde(flatten)]
    extent: Extent,
    /// This page of their payees, the most frequent first.
    payees: Vec<Group>,
}

/// Group the unclassified transactions by payee, each with a category suggested by past choices.
///
/// Nothing is changed. Settle a group with set_rule, apply_mapping_bulk or batch_classify.
#[action(effects(observe), timeout_seconds = 300)]
pub fn suggest_categories(arguments: Suggest) -> Result<Suggested> {
    let books = Books::open()?;
    let only = books.only(arguments.account_id.as_ref())?;
    let span = span::between(arguments.start_date, arguments.end_date)?;
    let wanted = Filter::of(Facet::Unclassified).in_account(only);
    let (mut history, mut groups, mut unclassified) = (History::default(), BTreeMap::new(), 0);
    for row in Filter::of(Facet::Counted).rows(&books, Order::OldestFirst) {
        let row = row?;
        history.note(&row);
        if !span.contains(row.day()) || wanted.share(&books, &row).is_none() {
            continue;
        }
        unclassified += 1;
        let key = (payee(&row), books.currency(&row));
        if groups.len() < MOST_PAYEES || groups.contains_key(&key) {
            let currency = key.1.stated();
            let group = groups.entry(key).or_insert_with(|| Group {
                description: row.description,
                count: 0,
                total: Amount::ZERO,
                currency,
                tx_ids: Vec::new(),
                suggestion: None,
            });
            group.count += 1;
            group.total += row.amount;
            group
                .tx_ids
                .extend((group.tx_ids.len() < MOST_IDS).then_some(row.id));
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, group)| Reverse((group.count, group.total.abs())));
    let (page, index) = (arguments.paging.cut(groups)?, history.index());
    let suggested = |((payee, _), group)| Group {
        suggestion: index.suggest(&payee),
        ..group
    };
    Ok(Suggested {
        unclassified,
        extent: page.extent,
        payees: page.items.into_iter().map(suggested).collect(),
    })
}
