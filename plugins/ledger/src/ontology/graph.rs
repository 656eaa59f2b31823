//! The books' entities and edges, with the callers' laid over them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::{Error, Result};

use super::derived::{Derived, KINDS, Subject};
use super::entity::{Edge, Entity, EntityId};
use super::implied::Lazy;
use super::stored;

/// Which way edges are followed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    #[default]
    Outgoing,
    Incoming,
    Both,
}

/// An entity, and what it stands for in the books, if anything.
pub struct Node {
    pub entity: Entity,
    pub subject: Option<Subject>,
}

/// The whole graph. Transactions and stored parts are read as they are needed.
pub struct Graph {
    pub derived: Derived,
}

impl Graph {
    /// Opens the books.
    pub fn open() -> Result<Graph> {
        let derived = Derived::open()?;
        Ok(Graph { derived })
    }

    /// The node of this id. A withdrawn import takes its entities with it, so there may be none.
    pub fn node(&self, id: &EntityId) -> Result<Option<Node>> {
        match self.derived.with_id(id)? {
            Some(subject) => self.node_of(subject).map(Some),
            None => Ok(stored::entity(id)?.map(|entity| Node {
                entity,
                subject: None,
            })),
        }
    }

    fn node_of(&self, subject: Subject) -> Result<Node> {
        let entity = self.derived.entity(&subject)?;
        let added = stored::entity(&entity.id)?;
        Ok(Node {
            entity: annotated(entity, added),
            subject: Some(subject),
        })
    }

    /// The node that a caller means in `argument`: by its id, or else as the other tools name it.
    pub fn resolve(&self, argument: &str, name: &EntityId) -> Result<Node> {
        if let Some(node) = self.node(name)? {
            return Ok(node);
        }
        let mut found = Vec::new();
        for (prefix, _) in KINDS {
            found.extend(self.derived.named(prefix, name.as_str())?);
        }
        if found.len() > 1 {
            let ids: Vec<String> = found.iter().map(|each| each.id().to_string()).collect();
            let message = format!(
                "{argument}: {name} could be {}. Give its id.",
                ids.join(" or ")
            );
            return Err(Error::new("ambiguous_entity", message).with_detail("entity_ids", ids));
        }
        let subject = found.pop().ok_or_else(|| {
            let message = format!(
                "{argument}: there is no entity {name}. ledgerr_ontology.find_entities lists them, and upsert_entities adds one."
            );
            Error::new("unknown_entity", message).with_detail("field", argument)
        })?;
        self.node_of(subject)
    }

    /// A node's edges: the callers' first, since there are few, and then the books'.
    pub fn edges(&self, node: &Node, direction: Direction) -> Lazy<'_, Edge> {
        let (id, subject) = (&node.entity.id, node.subject.as_ref());
        let (out, into) = (
            direction != Direction::Incoming,
            direction != Direction::Outgoing,
        );
        let added = (out.then(|| stored::edges_from(id)).into_iter().flatten())
            .chain(into.then(|| stored::edges_to(id)).into_iter().flatten());
        let implied = [
            subject
                .filter(|_| out)
                .map(|subject| self.derived.edges_from(subject)),
            subject
                .filter(|_| into)
                .map(|subject| self.derived.edges_to(subject)),
        ];
        Box::new(added.chain(implied.into_iter().flatten().flatten()))
    }

    /// Every entity: the books' in the order of [`KINDS`], and then the callers' by id.
    pub fn each_entity(
        &self,
        with_transactions: bool,
        mut visit: impl FnMut(Entity) -> Result<()>,
    ) -> Result<()> {
        let mut annotations = BTreeMap::new();
        for entity in stored::entities() {
            let entity = entity?;
            if self
                .derived
                .with_id(&entity.id)?
                .is_some_and(|subject| subject.id() == entity.id)
            {
                annotations.insert(entity.id.clone(), entity);
            }
        }
        for subject in self.derived.subjects(with_transactions) {
            let entity = self.derived.entity(&subject?)?;
            let added = annotations.get(&entity.id).cloned();
            visit(annotated(entity, added))?;
        }
        for entity in stored::entities() {
            let entity = entity?;
            if !annotations.contains_key(&entity.id) {
                visit(entity)?;
            }
        }
        Ok(())
    }
}

/// An entity of the books with what callers added to it. Where they differ, the books are right.
fn annotated(mut entity: Entity, added: Option<Entity>) -> Entity {
    for (name, value) in added.into_iter().flat_map(|added| added.attrs) {
        entity.attrs.entry(name).or_insert(value);
    }
    entity
}
