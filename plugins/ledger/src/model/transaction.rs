//! A bank's row, and what has been decided about it.
//!
//! These types are stored by position, in binary: a change to their fields is a new store format.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use ledger_statements::Place;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AccountNumber, Amount, Category, Confidence, Currency, Day, Document, DocumentNumber, spelled,
};

/// `20250131-5f3a09c2d1`. It holds the date, so a transaction is found with no index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TxId {
    day: Day,
    serial: u64,
}

spelled!(TxId, packed as (Day, u64));

impl TxId {
    /// An id of this day, from the low 40 bits of `serial`.
    pub fn new(day: Day, serial: u64) -> TxId {
        let serial = serial & 0xff_ffff_ffff;
        TxId { day, serial }
    }

    /// The transaction's date.
    pub fn day(self) -> Day {
        self.day
    }

    /// The id for a twin of this transaction.
    pub fn next(self) -> TxId {
        TxId::new(self.day, self.serial + 1)
    }

    fn pack(&self) -> (Day, u64) {
        (self.day, self.serial)
    }

    fn unpack((day, serial): (Day, u64)) -> Option<TxId> {
        Some(TxId::new(day, serial)).filter(|id| id.serial == serial)
    }
}

impl fmt::Display for TxId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:08}-{:010x}", self.day.pack(), self.serial)
    }
}

impl FromStr for TxId {
    type Err = String;

    fn from_str(text: &str) -> Result<TxId, String> {
        let parsed = text.trim().split_once('-').and_then(|(day, serial)| {
            let serial = u64::from_str_radix(serial, 16).ok()?;
            TxId::unpack((Day::unpack(day.parse().ok()?)?, serial))
        });
        parsed.ok_or_else(|| format!("{text:?} is not a transaction id"))
    }
}

/// Where a document shows a transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub document: DocumentNumber,
    pub place: Place,
    /// The caller's own reference, for a row that was given rather than read.
    pub reference: Option<String>,
}

/// The share of a transaction that belongs to one category.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    /// The category.
    pub category: Category,
    /// Its share, signed like the transaction.
    pub amount: Amount,
}

impl Part {
    /// The parts, with those of one category made one.
    pub fn merged(parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
        let mut merged: Vec<Part> = Vec::new();
        for part in parts {
            match merged.iter_mut().find(|own| own.category == part.category) {
                Some(own) => own.amount += part.amount,
                None => merged.push(part),
            }
        }
        merged
    }
}

/// Who classified a transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Author {
    /// Someone chose it for this very transaction. No rule overrides that.
    Person(String),
    /// A rule or script of this name.
    Rule(String),
}

impl fmt::Display for Author {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Author::Person(name) => formatter.write_str(name),
            Author::Rule(name) => write!(formatter, "rule {name}"),
        }
    }
}

/// A classification.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// They add up to the transaction's amount, and no category stands twice.
    pub parts: Vec<Part>,
    pub by: Author,
    pub confidence: Confidence,
    pub note: Option<String>,
    /// The other side of a matched transfer.
    pub partner: Option<TxId>,
}

impl Decision {
    /// The whole amount in one category, without doubt.
    pub fn whole(category: Category, amount: Amount, by: Author) -> Decision {
        Decision {
            parts: vec![Part { category, amount }],
            by,
            confidence: Confidence::CERTAIN,
            note: None,
            partner: None,
        }
    }

    /// Whether a person made it.
    pub fn is_chosen(&self) -> bool {
        matches!(self.by, Author::Person(_))
    }

    /// `Travel`, or `Travel + Meals` for a split.
    pub fn label(&self) -> String {
        let names: Vec<&str> = self
            .parts
            .iter()
            .map(|part| part.category.as_str())
            .collect();
        names.join(" + ")
    }
}

/// What a flag asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    Classification,
    Duplicate,
    Question,
}

/// An answer to a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    Approve,
    Reject,
    Dismiss,
    Escalate,
    Defer,
}

impl Resolution {
    /// The word for having answered so.
    pub fn done(self) -> &'static str {
        match self {
            Resolution::Approve => "Approved",
            Resolution::Reject => "Rejected",
            Resolution::Dismiss => "Dismissed",
            Resolution::Escalate => "Escalated",
            Resolution::Defer => "Deferred",
        }
    }
}

/// A request that someone look at a transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub kind: FlagKind,
    pub reason: String,
    pub resolution: Option<Resolution>,
    /// Who answered, and why.
    pub answer: Option<String>,
    pub updated: Timestamp,
}

impl Flag {
    /// A flag that nobody has answered.
    pub fn open(kind: FlagKind, reason: String, updated: Timestamp) -> Flag {
        Flag {
            kind,
            reason,
            resolution: None,
            answer: None,
            updated,
        }
    }

    /// Escalating or deferring a flag does not close it.
    pub fn is_open(&self) -> bool {
        matches!(
            self.resolution,
            None | Some(Resolution::Escalate | Resolution::Defer)
        )
    }
}

/// What the sealed entries say of a transaction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posted {
    /// The numbers of its entries, oldest first, reversals included.
    pub entries: Vec<u64>,
    /// What the last entry posted, or nothing if that was a reversal.
    pub parts: Vec<Part>,
}

/// One movement of money in one account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transaction {
    pub id: TxId,
    pub account: AccountNumber,
    pub amount: Amount,
    /// `None` is the account's currency.
    pub currency: Option<Currency>,
    pub description: String,
    pub bank_id: Option<String>,
    /// Each document that shows it, so that it outlives the withdrawal of one of them.
    pub sources: Vec<Source>,
    pub decision: Option<Box<Decision>>,
    pub flag: Option<Box<Flag>>,
    /// Why it counts for nothing. It stays, so that importing it again does not bring it back.
    pub void: Option<String>,
    pub posted: Option<Box<Posted>>,
}

/// As messages name it.
impl fmt::Display for Transaction {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} {} {}",
            self.day(),
            self.amount,
            self.description
        )
    }
}

impl Transaction {
    /// The booking date.
    pub fn day(&self) -> Day {
        self.id.day()
    }

    /// Where its money belongs now: nowhere if it is void.
    pub fn parts(&self) -> Vec<Part> {
        match (&self.void, &self.decision) {
            (Some(_), _) => Vec::new(),
            (None, Some(decision)) => decision.parts.clone(),
            (None, None) => vec![Part {
                category: Category::unclassified(),
                amount: self.amount,
            }],
        }
    }

    /// Whether a commit would post something for it: its first entry, or a correction.
    pub fn awaits_commit(&self) -> bool {
        match &self.posted {
            None => self.void.is_none(),
            Some(posted) => posted.parts != self.parts(),
        }
    }

    /// Its flag, unless that is settled.
    pub fn open_flag(&self) -> Option<&Flag> {
        self.flag.as_deref().filter(|flag| flag.is_open())
    }

    /// The other side, if this is a matched transfer.
    pub fn partner(&self) -> Option<TxId> {
        self.decision.as_ref()?.partner
    }

    /// Whether a person chose its category.
    pub fn is_chosen(&self) -> bool {
        self.decision.as_deref().is_some_and(Decision::is_chosen)
    }

    /// Whether a person has rejected the category that it was given.
    pub fn is_rejected(&self) -> bool {
        self.flag.as_ref().is_some_and(|flag| {
            flag.kind == FlagKind::Classification && flag.resolution == Some(Resolution::Reject)
        })
    }

    /// Whether a rule may classify it: no person has chosen or rejected its category, and it is
    /// neither a matched transfer nor committed with a category.
    pub fn is_open_to_rules(&self) -> bool {
        let is_sealed = self.posted.is_some() && self.decision.is_some();
        let is_settled = self.is_chosen() || self.is_rejected() || is_sealed;
        self.void.is_none() && self.partner().is_none() && !is_settled
    }

    /// Its first source, such as `jan.csv, line 7`, given the documents in the order of their numbers.
    pub fn source_in(&self, documents: &[Document]) -> Option<String> {
        let source = self.sources.first()?;
        let position = documents.binary_search_by_key(&source.document, |each| each.number);
        Some(format!(
            "{}, {}",
            documents[position.ok()?].name,
            source.place
        ))
    }

    /// Whether this document shows it.
    pub fn is_in(&self, document: DocumentNumber) -> bool {
        self.sources
            .iter()
            .any(|source| source.document == document)
    }
}
