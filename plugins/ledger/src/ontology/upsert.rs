//! Adding entities and edges, or changing them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::{Error, Result, action};

use super::derived::{KINDS, Subject};
use super::entity::{Attributes, Edge, Entity, EntityId, Term};
use super::graph::{Direction, Graph, Node};
use super::implied::RELATIONS;
use super::stored;
use crate::books::Edit;
use crate::model::words;
use crate::replaced::{self, OntologyFile};

/// Entities or edges in one call.
const MOST_ITEMS: usize = 1_000;
/// Bytes of an entity's properties or an edge's provenance, as JSON.
const MOST_ATTRIBUTE_BYTES: usize = 4_096;

/// What an upsert did.
#[derive(Default, Serialize, JsonSchema)]
pub struct Counts {
    /// How many were new.
    upserted: usize,
    /// How many were there, and changed.
    updated: usize,
    /// How many were there, just as given.
    unchanged: usize,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl Counts {
    fn count(&mut self, is_new: bool, is_changed: bool) {
        match (is_new, is_changed) {
            (true, _) => self.upserted += 1,
            (false, true) => self.updated += 1,
            (false, false) => self.unchanged += 1,
        }
    }

    fn summary(&self, what: &str) -> String {
        format!("{what}: {} added, {} updated", self.upserted, self.updated)
    }
}

fn check_length(argument: &str, length: usize) -> Result<()> {
    match length > MOST_ITEMS {
        true => Err(Error::bad_argument(
            argument,
            format!("one call takes at most {MOST_ITEMS}"),
        )),
        false => Ok(()),
    }
}

/// Sets the given values, removes those given as null, and tells whether anything changed.
fn merge(argument: &str, into: &mut Attributes, given: Attributes) -> Result<bool> {
    let before = into.clone();
    into.extend(given);
    into.retain(|_, value| !value.is_null());
    if serde_json::to_vec(into)?.len() > MOST_ATTRIBUTE_BYTES {
        let problem = format!("as JSON, they come to more than {MOST_ATTRIBUTE_BYTES} bytes");
        return Err(Error::bad_argument(argument, problem));
    }
    Ok(*into != before)
}

#[derive(Deserialize, JsonSchema)]
pub struct UpsertEntities {
    /// The entities, up to 1000.
    entities: Vec<GivenEntity>,
    /// Not used: any kind is allowed.
    schema_store_path: Option<String>,
    #[serde(flatten)]
    file: OntologyFile,
}

#[derive(Deserialize, JsonSchema)]
struct GivenEntity {
    /// What it is, such as client, project or transaction.
    kind: Term,
    /// Takes the place of kind.
    custom_kind: Option<Term>,
    /// Its id; by default, a hash of its content. Name something in the books to add properties to that.
    id: Option<EntityId>,
    /// What people call it.
    label: Option<String>,
    /// Values to set. Null removes one.
    properties: Option<Attributes>,
}

#[derive(Serialize, JsonSchema)]
pub struct UpsertedEntities {
    /// Their ids, in the order given.
    entity_ids: Vec<EntityId>,
    #[serde(flatten)]
    counts: Counts,
}

/// Add entities such as clients and projects, or set properties of existing ones.
#[action(effects(record), alias = "l3dg3rr_ontology_upsert_entities")]
pub fn upsert_entities(arguments: UpsertEntities) -> Result<UpsertedEntities> {
    check_length("entities", arguments.entities.len())?;
    let (graph, mut edit) = (Graph::open()?, Edit::begin("entities_upserted")?);
    let (mut counts, mut entity_ids) = (Counts::default(), Vec::new());
    let mut written: BTreeMap<EntityId, Entity> = BTreeMap::new();
    for (index, given) in arguments.entities.into_iter().enumerate() {
        let field = |name| format!("entities[{index}].{name}");
        let kind = given.custom_kind.unwrap_or(given.kind);
        let mut attributes = given.properties.unwrap_or_default();
        let label = given.label.as_deref().map(words::one_line);
        attributes.extend(label.map(|label| ("label".to_owned(), label.into())));
        let subject = subject_of(&graph, &kind, given.id.as_ref(), &attributes)?;
        let id = subject.as_ref().map(Subject::id).or(given.id);
        let id = id.unwrap_or_else(|| EntityId::of_content(&kind, &attributes));
        let known = match written.remove(&id) {
            Some(entity) => Some(entity),
            None => stored::entity(&id)?,
        };
        let settled = kind_in_books(&id).or(known.as_ref().map(|known| known.kind.clone()));
        if let Some(settled) = settled.filter(|settled| *settled != kind) {
            return Err(Error::bad_argument(
                &field("kind"),
                format!("{id} is of the kind {settled}, not {kind}"),
            ));
        }
        if let Some(subject) = &subject {
            leave_to_the_books(
                &graph.derived.entity(subject)?,
                &mut attributes,
                &mut counts.notes,
            );
        }
        let is_new = known.is_none() && subject.is_none();
        let mut entity = known.unwrap_or(Entity {
            id: id.clone(),
            kind,
            attrs: Attributes::new(),
            in_books: false,
        });
        counts.count(
            is_new,
            merge(&field("properties"), &mut entity.attrs, attributes)?,
        );
        match subject.is_some() && entity.attrs.is_empty() {
            true => edit.remove(&entity),
            false => edit.put(&entity)?,
        }
        written.insert(id.clone(), entity);
        entity_ids.push(id);
    }
    edit.finish(counts.summary("Entities"))?;
    counts.notes.extend(arguments.file.notes());
    counts.notes.extend(replaced::note(
        "schema_store_path",
        &arguments.schema_store_path,
    ));
    Ok(UpsertedEntities { entity_ids, counts })
}

/// The kind that an id such as `account:checking` is kept for.
fn kind_in_books(id: &EntityId) -> Option<Term> {
    let (prefix, _) = id.as_str().split_once(':')?;
    let (_, kind) = KINDS.iter().find(|(known, _)| *known == prefix)?;
    Some(Term::fixed(kind))
}

/// What in the books a given entity is: by its id, or with none, by the property that names it.
fn subject_of(
    graph: &Graph,
    kind: &Term,
    id: Option<&EntityId>,
    attributes: &Attributes,
) -> Result<Option<Subject>> {
    if let Some(node) = id.map(|id| graph.node(id)).transpose()?.flatten() {
        return Ok(node.subject);
    }
    let Some((prefix, _)) = KINDS.iter().find(|(_, known)| Term::fixed(known) == *kind) else {
        return Ok(None);
    };
    let properties: &[&str] = match *prefix {
        "transaction" => &["tx_id"],
        "document" => &["document_ref", "source_ref"],
        "account" => &["account_id"],
        "category" => &["category"],
        _ => &["label"],
    };
    let in_properties = || {
        properties
            .iter()
            .find_map(|name| attributes.get(*name)?.as_str())
    };
    match id.map(EntityId::as_str).or_else(in_properties) {
        Some(name) => graph.derived.named(prefix, name),
        None => Ok(None),
    }
}

/// Drops the given values that the books state themselves, and says so where they differ.
fn leave_to_the_books(entity: &Entity, given: &mut Attributes, notes: &mut Vec<String>) {
    for (name, own) in &entity.attrs {
        if given.remove(name).is_some_and(|value| value != *own) {
            notes.push(format!(
                "The {name} of {} comes from the books, and stays {own}.",
                entity.id
            ));
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct UpsertEdges {
    /// The edges, up to 1000.
    edges: Vec<GivenEdge>,
    #[serde(flatten)]
    file: OntologyFile,
}

#[derive(Deserialize, JsonSchema)]
struct GivenEdge {
    /// Where it starts: an entity's id, or the name of something in the books.
    from_id: EntityId,
    /// Where it leads.
    to_id: EntityId,
    /// What it means, such as billed_to.
    relation: Term,
    /// What it rests on. Null removes a value.
    provenance: Option<Attributes>,
}

#[derive(Serialize, JsonSchema)]
pub struct UpsertedEdges {
    /// Their ids, in the order given.
    edge_ids: Vec<String>,
    #[serde(flatten)]
    counts: Counts,
}

/// Link entities, such as a payment to the project that it was for. Both ends must exist.
#[action(effects(record), alias = "l3dg3rr_ontology_upsert_edges")]
pub fn upsert_edges(arguments: UpsertEdges) -> Result<UpsertedEdges> {
    check_length("edges", arguments.edges.len())?;
    let (graph, mut edit) = (Graph::open()?, Edit::begin("edges_upserted")?);
    let (mut counts, mut edge_ids) = (Counts::default(), Vec::new());
    let mut written: BTreeMap<String, Edge> = BTreeMap::new();
    for (index, given) in arguments.edges.into_iter().enumerate() {
        let field = |name| format!("edges[{index}].{name}");
        let from = graph.resolve(&field("from_id"), &given.from_id)?;
        let to = graph.resolve(&field("to_id"), &given.to_id)?;
        let edge = Edge::new(from.entity.id.clone(), given.relation, to.entity.id.clone());
        edge_ids.push(edge.id.clone());
        if from.entity.in_books && to.entity.in_books && is_the_books_own(&edge.relation) {
            require_implied(&graph, &field("relation"), [from, to], &edge)?;
            counts.count(false, false);
            continue;
        }
        let known = match written.remove(&edge.id) {
            Some(edge) => Some(edge),
            None => stored::edge(&edge)?,
        };
        let (is_new, mut edge) = (known.is_none(), known.unwrap_or(edge));
        let provenance = given.provenance.unwrap_or_default();
        counts.count(
            is_new,
            merge(&field("provenance"), &mut edge.provenance, provenance)?,
        );
        stored::link(&mut edit, &edge)?;
        written.insert(edge.id.clone(), edge);
    }
    edit.finish(counts.summary("Edges"))?;
    counts.notes.extend(arguments.file.notes());
    Ok(UpsertedEdges { edge_ids, counts })
}

fn is_the_books_own(relation: &Term) -> bool {
    RELATIONS
        .into_iter()
        .any(|own| Term::fixed(own) == *relation)
}

/// Refuses an edge that would claim something of the books that they do not say.
fn require_implied(
    graph: &Graph,
    argument: &str,
    [from, to]: [Node; 2],
    edge: &Edge,
) -> Result<()> {
    // A transaction has few edges, where a document or a category has many.
    let edges = match from.subject {
        Some(Subject::Transaction(_)) => graph.edges(&from, Direction::Outgoing),
        _ => graph.edges(&to, Direction::Incoming),
    };
    for implied in edges {
        if implied?.id == edge.id {
            return Ok(());
        }
    }
    let Edge {
        from, relation, to, ..
    } = edge;
    Err(Error::bad_argument(
        argument,
        format!(
            "the books do not say {from} {relation} {to}; import or classify to change them, or use another relation"
        ),
    ))
}
