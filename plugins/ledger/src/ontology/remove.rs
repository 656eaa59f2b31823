//! Taking back what was added. What the books imply changes only with the books.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::entity::{Edge, EntityId, Term};
use super::graph::Graph;
use super::stored;
use crate::books::Edit;
use crate::model::words;

/// What was removed.
#[derive(Serialize, JsonSchema)]
pub struct Removed {
    /// Entities, or sets of properties added to one of the books'.
    entities_removed: usize,
    /// Edges.
    edges_removed: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct RemoveEntity {
    /// The entity.
    entity_id: EntityId,
}

/// Remove an entity that was added, and its edges. One from the books loses only what was added to it.
#[action(effects(record))]
pub fn remove_entity(RemoveEntity { entity_id }: RemoveEntity) -> Result<Removed> {
    let id = id_of(&Graph::open()?, "entity_id", entity_id)?;
    let mut edit = Edit::begin("entity_removed")?;
    let mut edges = BTreeMap::new();
    for edge in stored::edges_from(&id).chain(stored::edges_to(&id)) {
        let edge = edge?;
        edges.insert(edge.id.clone(), edge);
    }
    let entity = stored::entity(&id)?;
    let removed = Removed {
        entities_removed: usize::from(entity.is_some()),
        edges_removed: edges.len(),
    };
    entity.iter().for_each(|entity| edit.remove(entity));
    edges
        .into_values()
        .for_each(|edge| stored::unlink(&mut edit, edge));
    edit.finish(format!(
        "{id} and {}",
        words::counted(removed.edges_removed, "edge")
    ))?;
    Ok(removed)
}

#[derive(Deserialize, JsonSchema)]
pub struct RemoveEdge {
    /// An entity's id, or the name of a transaction, document, account or category.
    from_entity_id: EntityId,
    /// The entity at the other end.
    to_entity_id: EntityId,
    /// The edge's relation.
    relation: Term,
}

/// Remove an edge that was added.
#[action(effects(record))]
pub fn remove_edge(arguments: RemoveEdge) -> Result<Removed> {
    let graph = Graph::open()?;
    let from = id_of(&graph, "from_entity_id", arguments.from_entity_id)?;
    let to = id_of(&graph, "to_entity_id", arguments.to_entity_id)?;
    let words = format!("{from} {} {to}", arguments.relation);
    let edge = stored::edge(&Edge::new(from, arguments.relation, to))?.ok_or_else(|| {
        let message =
            format!("No edge {words} was added. The books' own edges change only with the books.");
        Error::new("unknown_edge", message)
    })?;
    let mut edit = Edit::begin("edge_removed")?;
    stored::unlink(&mut edit, edge);
    edit.finish(words)?;
    Ok(Removed {
        entities_removed: 0,
        edges_removed: 1,
    })
}

/// The id that a caller means. It may be all that is left of something that was withdrawn.
fn id_of(graph: &Graph, argument: &str, name: EntityId) -> Result<EntityId> {
    let mut edges = stored::edges_from(&name).chain(stored::edges_to(&name));
    match edges.next().transpose()? {
        Some(_) => Ok(name),
        None => Ok(graph.resolve(argument, &name)?.entity.id),
    }
}
