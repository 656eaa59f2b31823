//! Finding entities, and walking from one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::entity::{Edge, Entity, EntityId, Term};
use super::graph::{Direction, Graph, Node};
use crate::model::words;
use crate::paging::Paging;
use crate::replaced::OntologyFile;

/// How many entities the search for one path may visit.
const MOST_VISITED: usize = 50_000;

#[derive(Deserialize, JsonSchema)]
pub struct QueryPath {
    /// An entity's id, or the name of a transaction, document, account or category.
    from_entity_id: EntityId,
    /// The entity at the other end.
    to_entity_id: Option<EntityId>,
    /// How many edges to follow in a row. By default, any number.
    max_depth: Option<usize>,
    /// Which way to follow edges: outgoing by default, and both when to_entity_id is given.
    direction: Option<Direction>,
    /// Follow only these relations.
    relations: Option<Vec<Term>>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(flatten)]
    file: OntologyFile,
}

#[derive(Serialize, JsonSchema)]
pub struct Reached {
    /// The entities, nearest first. Empty if no path leads to to_entity_id.
    nodes: Vec<Entity>,
    /// The edge by which each of them was reached.
    edges: Vec<Edge>,
    /// The offset of the next page, if there is one.
    next_offset: Option<usize>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// List what an entity leads to, nearest first. With to_entity_id, give a shortest path to that.
///
/// The books' edges run from institution to account, document, transaction and category.
#[action(effects(observe), alias = "l3dg3rr_ontology_query_path")]
pub fn query_path(arguments: QueryPath) -> Result<Reached> {
    let graph = Graph::open()?;
    let start = graph.resolve("from_entity_id", &arguments.from_entity_id)?;
    let goal = arguments.to_entity_id.as_ref();
    let goal = goal
        .map(|name| graph.resolve("to_entity_id", name))
        .transpose()?;
    let goal = goal.map(|node| node.entity.id);
    let (offset, limit) = (arguments.paging.offset(), arguments.paging.limit()?);
    let end = offset.saturating_add(limit);
    let default = if goal.is_some() {
        Direction::Both
    } else {
        Direction::Outgoing
    };
    let mut walk = Walk {
        graph: &graph,
        direction: arguments.direction.unwrap_or(default),
        relations: arguments.relations,
        max_depth: arguments.max_depth.unwrap_or(usize::MAX),
        positions: BTreeMap::from([(start.entity.id.clone(), 0)]),
        steps: vec![Step {
            node: start,
            edge: None,
            depth: 0,
        }],
    };
    let mut notes = arguments.file.notes();
    let positions = match &goal {
        Some(goal) => walk.path_to(goal)?,
        None => {
            walk.until(|walk| walk.steps.len() > end)?;
            Vec::from_iter(0..walk.steps.len())
        }
    };
    if let Some(goal) = goal.filter(|_| positions.is_empty()) {
        notes.push(format!("No such path leads to {goal}."));
    }
    let page = || {
        positions
            .iter()
            .skip(offset)
            .take(limit)
            .map(|position| &walk.steps[*position])
    };
    Ok(Reached {
        nodes: page().map(|step| step.node.entity.clone()).collect(),
        edges: page().filter_map(|step| step.edge.clone()).collect(),
        next_offset: (positions.len() > end).then_some(end),
        notes,
    })
}

struct Step {
    node: Node,
    /// The edge by which it was reached, unless it is the start.
    edge: Option<Edge>,
    depth: usize,
}

/// A breadth-first walk.
struct Walk<'a> {
    graph: &'a Graph,
    direction: Direction,
    relations: Option<Vec<Term>>,
    max_depth: usize,
    steps: Vec<Step>,
    positions: BTreeMap<EntityId, usize>,
}

impl Walk<'_> {
    /// Walks until `is_done`, or until nothing more can be reached.
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) -> Result<()> {
        let graph = self.graph;
        for next in 0.. {
            let Some(step) = self
                .steps
                .get(next)
                .filter(|step| step.depth < self.max_depth)
            else {
                break;
            };
            let (id, depth) = (step.node.entity.id.clone(), step.depth + 1);
            for edge in graph.edges(&step.node, self.direction) {
                if is_done(self) {
                    return Ok(());
                }
                self.follow(edge?, &id, depth)?;
            }
        }
        Ok(())
    }

    fn follow(&mut self, edge: Edge, from: &EntityId, depth: usize) -> Result<()> {
        let other = edge.other_end(from).clone();
        let is_wanted = self
            .relations
            .as_ref()
            .is_none_or(|only| only.contains(&edge.relation));
        if !is_wanted || self.positions.contains_key(&other) {
            return Ok(());
        }
        if self.steps.len() == MOST_VISITED {
            let message = format!(
                "More than {MOST_VISITED} entities lie within reach. Narrow the walk with max_depth, relations or direction."
            );
            return Err(Error::new("walk_too_long", message));
        }
        if let Some(node) = self.graph.node(&other)? {
            self.positions.insert(other, self.steps.len());
            self.steps.push(Step {
                node,
                edge: Some(edge),
                depth,
            });
        }
        Ok(())
    }

    /// The positions of the steps from the start to `goal`, or none if it can't be reached.
    fn path_to(&mut self, goal: &EntityId) -> Result<Vec<usize>> {
        self.until(|walk| walk.positions.contains_key(goal))?;
        let before = |position: &usize| {
            let Step { node, edge, .. } = &self.steps[*position];
            self.positions
                .get(edge.as_ref()?.other_end(&node.entity.id))
                .copied()
        };
        let mut path = Vec::from_iter(std::iter::successors(
            self.positions.get(goal).copied(),
            before,
        ));
        path.reverse();
        Ok(path)
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct FindEntities {
    /// Only this kind, such as document or client.
    kind: Option<Term>,
    /// Only those whose id or properties hold this text, in any letter case.
    text: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// How many there are, on all pages.
    count: usize,
    /// This page of them.
    entities: Vec<Entity>,
    /// The offset of the next page, if there is one.
    next_offset: Option<usize>,
}

/// List entities, with the ids that the other actions take.
#[action(effects(observe), timeout_seconds = 300)]
pub fn find_entities(FindEntities { kind, text, paging }: FindEntities) -> Result<Found> {
    let text = text.as_deref().map(words::folded);
    let page = paging.offset()..paging.offset().saturating_add(paging.limit()?);
    let with_transactions = kind
        .as_ref()
        .is_none_or(|kind| *kind == Term::fixed("transaction"));
    let (mut count, mut entities) = (0, Vec::new());
    Graph::open()?.each_entity(with_transactions, |entity| {
        let is_of_kind = kind.as_ref().is_none_or(|kind| *kind == entity.kind);
        if is_of_kind && text.as_ref().is_none_or(|text| mentions(&entity, text)) {
            entities.extend(page.contains(&count).then_some(entity));
            count += 1;
        }
        Ok(())
    })?;
    Ok(Found {
        count,
        entities,
        next_offset: (page.end < count).then_some(page.end),
    })
}

fn mentions(entity: &Entity, folded: &str) -> bool {
    let holds = |text: &str| words::folded(text).contains(folded);
    let mut values = entity.attrs.values();
    holds(entity.id.as_str())
        || values.any(|value| {
            value
                .as_str()
                .map_or_else(|| holds(&value.to_string()), holds)
        })
}
