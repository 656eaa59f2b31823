//! Entities and edges, as callers see them and as they are stored.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{spelled, words};

/// Two ids and a relation make a key of the store, which must stay under 1,024 bytes.
const LONGEST_ID: usize = 450;
const LONGEST_TERM: usize = 64;

/// Named values.
pub type Attributes = BTreeMap<String, Value>;

/// An entity's id, or any other name for one. It is one line of text with no tab.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntityId(String);

spelled!(EntityId);

impl EntityId {
    /// The id of something in the books, such as `account:checking`.
    pub fn in_books(prefix: &str, name: impl fmt::Display) -> EntityId {
        EntityId(format!("{prefix}:{name}"))
    }

    /// The id of an entity that was given none, so that giving it again adds nothing.
    pub fn of_content(kind: &Term, attributes: &Attributes) -> EntityId {
        let mut content = format!("entity|{kind}");
        for (name, value) in attributes {
            let value = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            content += &format!("|{}", format!("{name}={value}").replace('|', "||"));
        }
        EntityId(blake3::hash(content.as_bytes()).to_hex().to_string())
    }

    /// The id as it was spelt.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl FromStr for EntityId {
    type Err = String;

    fn from_str(text: &str) -> Result<EntityId, String> {
        let id = words::one_line(text);
        match id.len() {
            0 => Err("it is empty".to_owned()),
            1..=LONGEST_ID => Ok(EntityId(id)),
            _ => Err(format!("it is longer than {LONGEST_ID} bytes")),
        }
    }
}

/// A kind or a relation. `TaxCategory`, `Tax category` and `tax_category` are one term.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term(String);

spelled!(Term);

impl Term {
    /// A term that is already in lower case, with `_` between its words.
    pub fn fixed(term: &'static str) -> Term {
        Term(term.to_owned())
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl FromStr for Term {
    type Err = String;

    fn from_str(text: &str) -> Result<Term, String> {
        let mut spaced = String::new();
        for letter in text.chars() {
            if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
                spaced.push(' ');
            }
            spaced.push(letter);
        }
        let term = Vec::from_iter(words::of(&spaced)).join("_");
        match term.len() {
            0 => Err("it has no letter or digit".to_owned()),
            1..=LONGEST_TERM => Ok(Term(term)),
            _ => Err(format!("it is longer than {LONGEST_TERM} bytes")),
        }
    }
}

/// A thing in the graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entity {
    /// Its id.
    pub id: EntityId,
    /// What it is, such as transaction or client.
    pub kind: Term,
    /// Its properties, and its `label`.
    pub attrs: Attributes,
    /// Whether it stands for something in the books.
    pub in_books: bool,
}

/// A link from one entity to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Edge {
    /// A hash of its ends and its relation.
    pub id: String,
    /// Where it starts.
    pub from: EntityId,
    /// Where it leads.
    pub to: EntityId,
    /// What it means.
    pub relation: Term,
    /// What it rests on.
    pub provenance: Attributes,
    /// Whether the books imply it.
    pub in_books: bool,
}

impl Edge {
    /// A caller's edge, with no provenance yet.
    pub fn new(from: EntityId, relation: Term, to: EntityId) -> Edge {
        let content = format!("edge\t{from}\t{relation}\t{to}");
        Edge {
            id: blake3::hash(content.as_bytes()).to_hex()[..32].to_owned(),
            from,
            to,
            relation,
            provenance: Attributes::new(),
            in_books: false,
        }
    }

    /// The end that is not `end`.
    pub fn other_end(&self, end: &EntityId) -> &EntityId {
        if self.from == *end {
            &self.to
        } else {
            &self.from
        }
    }
}
