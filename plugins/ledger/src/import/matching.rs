//! Telling which of a day's incoming rows are stored already.
//!
//! Rows match one to one, so twin purchases stay two. The date, amount and currency must be equal:
//! neither a bank's id nor a nearby date is ever enough.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::model::{Amount, Currency, words};

/// How many unmatched rows of one amount are compared word by word.
const MOST_COMPARED: usize = 64;
/// A shorter id is likely a counter that starts anew in each download.
const SHORTEST_TELLING_ID: usize = 6;

/// What is compared of a row.
pub struct Likeness<'a> {
    pub amount: Amount,
    pub currency: Currency,
    pub description: &'a str,
    pub bank_id: Option<&'a str>,
}

/// A stored row of the same day and account.
pub struct Stored<'a> {
    pub likeness: Likeness<'a>,
    /// Its document and the incoming one share more than this day. If they merely meet here, one
    /// download may have ended in the middle of the day, and weak evidence is not trusted.
    pub overlaps: bool,
    /// The incoming document opens with the balance that this row's closed with, so it should not
    /// hold this row again.
    pub precedes: bool,
}

/// What an incoming row is, by position among the stored rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    New,
    Same(usize),
    /// The same, though the bank now words it differently.
    Reworded(usize),
    /// New, but so like an unmatched row that a person should look.
    Doubtful(usize),
}

struct Matching<'a> {
    stored: &'a [Stored<'a>],
    incoming: &'a [Likeness<'a>],
    taken: Vec<bool>,
    verdicts: Vec<Verdict>,
}

impl<'a> Matching<'a> {
    /// Pairs the rows that are left, where their keys are equal and `fits` agrees.
    fn pair<Key: Hash + Eq>(
        &mut self,
        key: impl Fn(&Likeness<'a>) -> Key,
        fits: impl Fn(&Stored, &Likeness) -> bool,
        verdict: fn(usize) -> Verdict,
    ) {
        let key = |row: &Likeness<'a>| (row.amount, row.currency, key(row));
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (position, row) in self.stored.iter().enumerate() {
            if !self.taken[position] {
                waiting
                    .entry(key(&row.likeness))
                    .or_default()
                    .push_back(position);
            }
        }
        for (row, outcome) in self.incoming.iter().zip(&mut self.verdicts) {
            if *outcome != Verdict::New || waiting.is_empty() {
                continue;
            }
            let found = waiting.get_mut(&key(row)).and_then(|candidates| {
                let mut compared = candidates.iter().take(MOST_COMPARED);
                let place = compared.position(|position| fits(&self.stored[*position], row))?;
                candidates.remove(place)
            });
            if let Some(position) = found {
                self.taken[position] = true;
                *outcome = verdict(position);
            }
        }
    }
}

/// The verdict on each incoming row.
pub fn judge(stored: &[Stored], incoming: &[Likeness]) -> Vec<Verdict> {
    let mut matching = Matching {
        stored,
        incoming,
        taken: vec![false; stored.len()],
        verdicts: vec![Verdict::New; incoming.len()],
    };
    let text = |row: &Likeness| words::squashed(row.description);
    let repeated = |old: &Stored, new: &Likeness| !old.precedes || new.bank_id.is_some();
    matching.pair(|row| (text(row), row.bank_id), repeated, Verdict::Same);

    let ids_differ = |old: &Likeness, new: &Likeness| {
        old.bank_id
            .zip(new.bank_id)
            .is_some_and(|(old, new)| old != new)
    };
    let renumbered = |old: &Stored, new: &Likeness| {
        old.overlaps || !(old.precedes || ids_differ(&old.likeness, new))
    };
    matching.pair(text, renumbered, Verdict::Same);

    let reworded = |Stored {
                        likeness: old,
                        overlaps,
                        ..
                    }: &Stored,
                    new: &Likeness| {
        let same_id = old.bank_id.is_some() && old.bank_id == new.bank_id;
        let extended = words::one_extends_the_other(old.description, new.description);
        let is_telling = same_id
            && new
                .bank_id
                .is_some_and(|id| id.len() >= SHORTEST_TELLING_ID);
        (same_id && extended) || (*overlaps && !ids_differ(old, new) && (is_telling || extended))
    };
    matching.pair(|_| (), reworded, Verdict::Reworded);
    matching.pair(|_| (), |_, _| true, Verdict::Doubtful);
    matching.verdicts
}
