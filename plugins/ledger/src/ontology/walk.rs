//! Breadth-first walks through the graph.

use std::collections::BTreeMap;
use std::iter;

use tollgate_sdk::{Error, Result};

use super::entity::{Edge, Entity, EntityId, Term};
use super::graph::{Direction, Graph, Node};

/// How many entities a walk may visit.
const MOST_VISITED: usize = 10_000;
/// How many are visited around a path's goal before setting out from its start.
const AROUND_GOAL: usize = 200;

/// An entity, and the edge by which it was reached unless it is the start.
pub type Stop = (Entity, Option<Edge>);

/// Which edges may be followed.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub graph: &'a Graph,
    pub direction: Direction,
    pub relations: Option<&'a [Term]>,
    pub max_depth: usize,
}

impl Rules<'_> {
    /// Up to `count` of the entities that `start` leads to, itself first.
    pub fn nearest(self, start: Node, count: usize) -> Result<Vec<Stop>> {
        let walk = Walk::until(self, start, |steps| steps.len() >= count)?;
        let steps = walk.steps.into_iter();
        Ok(steps.map(|step| (step.node.entity, step.edge)).collect())
    }

    /// A shortest path, or nothing if there is none.
    ///
    /// A document has an edge to each of its transactions, and a transaction has few. Walking a
    /// little way back from the goal spares the walk from the start from listing them all.
    pub fn shortest_path(self, start: Node, goal: Node) -> Result<Vec<Stop>> {
        let direction = match self.direction {
            Direction::Outgoing => Direction::Incoming,
            Direction::Incoming => Direction::Outgoing,
            Direction::Both => Direction::Both,
        };
        let mut back = Walk::until(Rules { direction, ..self }, goal, |steps| {
            steps.len() >= AROUND_GOAL
        })?;
        let is_whole = back.steps.len() < AROUND_GOAL;
        let mut radius = back.last().depth;
        // With only complete levels, the first entity that is met lies on a shortest path.
        if !is_whole {
            radius -= 1;
            let steps = &back.steps;
            back.positions
                .retain(|_, position| steps[*position].depth <= radius);
        }
        let max_depth = if is_whole { 0 } else { self.max_depth - radius };
        let meeting = |steps: &[Step]| back.positions.get(&steps.last()?.node.entity.id);
        let out = Walk::until(Rules { max_depth, ..self }, start, |steps| {
            meeting(steps).is_some()
        })?;
        let Some(position) = meeting(&out.steps) else {
            return Ok(Vec::new());
        };
        let first_half = out
            .trail(out.last())
            .map(|step| (step.node.entity.clone(), step.edge.clone()));
        let mut path = Vec::from_iter(first_half);
        path.reverse();
        let second_half = Vec::from_iter(back.trail(&back.steps[*position]));
        let onwards = |pair: &[&Step]| (pair[1].node.entity.clone(), pair[0].edge.clone());
        path.extend(second_half.windows(2).map(onwards));
        Ok(path)
    }
}

struct Step {
    node: Node,
    edge: Option<Edge>,
    depth: usize,
}

/// The entities reached so far, nearest first. There is always the start.
struct Walk {
    steps: Vec<Step>,
    positions: BTreeMap<EntityId, usize>,
}

impl Walk {
    /// Walks until `is_done`, or until nothing more can be reached.
    fn until(rules: Rules, start: Node, is_done: impl Fn(&[Step]) -> bool) -> Result<Walk> {
        let mut walk = Walk {
            positions: BTreeMap::from([(start.entity.id.clone(), 0)]),
            steps: vec![Step {
                node: start,
                edge: None,
                depth: 0,
            }],
        };
        let mut next = 0;
        while let Some(step) = walk
            .steps
            .get(next)
            .filter(|step| step.depth < rules.max_depth)
        {
            let (id, depth) = (step.node.entity.id.clone(), step.depth + 1);
            for edge in rules.graph.edges(&step.node, rules.direction) {
                if is_done(&walk.steps) {
                    return Ok(walk);
                }
                let edge = edge?;
                if rules
                    .relations
                    .is_none_or(|only| only.contains(&edge.relation))
                {
                    walk.follow(rules.graph, edge, &id, depth)?;
                }
            }
            next += 1;
        }
        Ok(walk)
    }

    fn follow(&mut self, graph: &Graph, edge: Edge, from: &EntityId, depth: usize) -> Result<()> {
        let other = edge.other_end(from).clone();
        if self.positions.contains_key(&other) {
            return Ok(());
        }
        if self.steps.len() == MOST_VISITED {
            let message = format!(
                "More than {MOST_VISITED} entities lie within reach. Narrow the walk with max_depth, relations or direction."
            );
            return Err(Error::new("walk_too_long", message));
        }
        if let Some(node) = graph.node(&other)? {
            self.positions.insert(other, self.steps.len());
            self.steps.push(Step {
                node,
                edge: Some(edge),
                depth,
            });
        }
        Ok(())
    }

    fn last(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    /// The steps from this one back to the start.
    fn trail<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Step> {
        iter::successors(Some(step), |step| {
            let before = step.edge.as_ref()?.other_end(&step.node.entity.id);
            self.steps.get(*self.positions.get(before)?)
        })
    }
}
