//! The whole graph, in an order that depends on its content alone.

use std::io::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::artifacts::{self, Artifact, OutputPath};
use tollgate_sdk::{Result, action};

use super::entity::{Edge, Entity};
use super::graph::Graph;
use super::stored;
use crate::model::{Digest, words};
use crate::replaced::OntologyFile;

/// The version of the file's format.
const FORMAT: u32 = 1;
/// A larger snapshot would crowd an agent's context, so it goes into an artifact.
const MOST_INLINE_BYTES: usize = 64 * 1024;

#[derive(Deserialize, JsonSchema)]
pub struct ExportSnapshot {
    /// Where to save it as a JSON file.
    path: Option<OutputPath>,
    #[serde(flatten)]
    file: OntologyFile,
}

#[derive(Serialize, JsonSchema)]
pub struct Exported {
    /// Its size and digest.
    snapshot: Summary,
    /// The entities, unless they are in the artifact.
    #[serde(skip_serializing_if = "Option::is_none")]
    entities: Option<Vec<Entity>>,
    /// The edges, unless they are in the artifact.
    #[serde(skip_serializing_if = "Option::is_none")]
    edges: Option<Vec<Edge>>,
    /// The snapshot as a JSON file, if path was given or it is larger than 64 KiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    artifact: Option<Artifact>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    /// How many entities there are.
    entity_count: u64,
    /// How many edges there are.
    edge_count: u64,
    /// The BLAKE3 hash of the file. It changes only if the graph does.
    digest: Digest,
}

#[derive(Deserialize)]
struct Content {
    entities: Vec<Entity>,
    edges: Vec<Edge>,
}

/// Give every entity and edge. The same graph always gives the same bytes and digest.
#[action(
    effects(record),
    timeout_seconds = 600,
    alias = "l3dg3rr_ontology_export_snapshot"
)]
pub fn export_snapshot(ExportSnapshot { path, file }: ExportSnapshot) -> Result<Exported> {
    let graph = Graph::open()?;
    let mut output = Output::default();
    output.write(format!("{{\"format\":{FORMAT},\n\"entities\":[").as_bytes())?;
    let (mut entity_count, mut edge_count, mut loose) = (0, 0, 0_u64);
    graph.each_entity(true, |entity| output.item(&entity, &mut entity_count))?;
    output.write(b"\n],\n\"edges\":[")?;
    for edge in graph.derived.edges() {
        output.item(&edge?, &mut edge_count)?;
    }
    for edge in stored::edges() {
        let edge = edge?;
        match graph.node(&edge.from)?.and(graph.node(&edge.to)?) {
            Some(_) => output.item(&edge, &mut edge_count)?,
            None => loose += 1,
        }
    }
    output.write(b"\n]}\n")?;

    let mut notes = file.notes();
    if loose > 0 {
        let edges = words::counted(loose, "edge");
        notes.push(format!(
            "Left out: {edges} to something that is no longer in the books."
        ));
    }
    if path.is_some() || output.artifact.is_some() {
        output.spill()?;
    }
    let artifact = output.artifact.map(artifacts::Writer::finish).transpose()?;
    let content = artifact
        .is_none()
        .then(|| serde_json::from_slice(&output.held));
    let content: Option<Content> = content.transpose()?;
    let (entities, edges) = content
        .map(|content| (content.entities, content.edges))
        .unzip();
    let digest = output.hasher.finalize().into();
    Ok(Exported {
        snapshot: Summary {
            entity_count,
            edge_count,
            digest,
        },
        entities,
        edges,
        artifact,
        notes,
    })
}

/// The file's bytes: held while they are few, and from then on streamed into an artifact.
#[derive(Default)]
struct Output {
    held: Vec<u8>,
    hasher: blake3::Hasher,
    artifact: Option<artifacts::Writer>,
}

impl Output {
    /// Writes an item of a list on a line of its own, so that two snapshots can be compared by line.
    fn item(&mut self, item: &impl Serialize, count: &mut u64) -> Result<()> {
        self.write(if *count == 0 { b"\n" } else { b",\n" })?;
        *count += 1;
        self.write(&serde_json::to_vec(item)?)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.hasher.update(bytes);
        self.held.extend_from_slice(bytes);
        match self.held.len() > MOST_INLINE_BYTES {
            true => self.spill(),
            false => Ok(()),
        }
    }

    fn spill(&mut self) -> Result<()> {
        let artifact = match &mut self.artifact {
            Some(artifact) => artifact,
            none => none.insert(artifacts::Writer::new("ontology.json", "application/json")?),
        };
        artifact.write_all(&self.held)?;
        self.held.clear();
        Ok(())
    }
}
