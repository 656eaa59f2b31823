//! Snapshots of the graph.

use serde_json::{Value, json};

use crate::office::{Office, has};
use crate::ontology::{add, edge, office, snapshot};

#[test]
fn the_snapshot_does_not_depend_on_the_order_in_which_things_were_added() {
    let built = |names: [&'static str; 3]| {
        // Each thread has books of its own.
        let build = move || {
            let office = office();
            for name in names {
                add(&office, json!([{"kind": "client", "id": name}]));
                office.call("ontology.upsert_edges", edge(name, "pays_into", "checking"));
            }
            snapshot(&office)
        };
        std::thread::spawn(build).join().expect("a snapshot")
    };
    let first = built(["a", "b", "c"]);
    assert_eq!(first, built(["c", "a", "b"]));
    has(
        &first["snapshot"],
        json!({"entity_count": 9, "edge_count": 8}),
    );
    assert_ne!(
        first["snapshot"]["digest"],
        built(["a", "b", "d"])["snapshot"]["digest"]
    );
}

#[test]
fn removing_an_entity_takes_its_edges_and_restores_the_snapshot() {
    let office = office();
    let before = snapshot(&office);
    add(&office, json!([{"kind": "client", "id": "northwind"}]));
    office.call(
        "ontology.upsert_edges",
        edge("northwind", "pays_into", "checking"),
    );
    office.call(
        "ontology.upsert_edges",
        edge("Travel", "billed_to", "northwind"),
    );
    office.call(
        "ontology.upsert_edges",
        edge("Travel", "paid_from", "checking"),
    );
    let removed = office.call("ontology.remove_entity", json!({"entity_id": "northwind"}));
    assert_eq!(removed, json!({"entities_removed": 1, "edges_removed": 2}));
    let last =
        json!({"from_entity_id": "Travel", "relation": "paid_from", "to_entity_id": "checking"});
    office.call("ontology.remove_edge", last);
    assert_eq!(snapshot(&office), before);
}

#[test]
fn a_large_snapshot_is_an_artifact_with_the_stated_digest() {
    let office = Office::new();
    let rows: String = (0..300)
        .map(|number| format!("2025-01-14,Sale {number},5.00\n"))
        .collect();
    office.import("till", "sales.csv", &rows);
    let exported = snapshot(&office);
    assert_eq!(exported["entities"], Value::Null);
    let bytes = office.artifact(&exported);
    assert_eq!(
        exported["snapshot"]["digest"],
        blake3::hash(&bytes).to_hex().as_str()
    );
    let file: Value = serde_json::from_slice(&bytes).expect("JSON");
    let length = |list: &str| file[list].as_array().map(Vec::len);
    assert_eq!(
        (length("entities"), length("edges")),
        (Some(302), Some(301))
    );
}

#[test]
fn a_snapshot_that_is_saved_holds_what_the_result_would() {
    let office = office();
    let saved = office.call("ontology.export_snapshot", json!({"path": "graph.json"}));
    let file: Value = serde_json::from_slice(&office.artifact(&saved)).expect("JSON");
    let inline = snapshot(&office);
    has(
        &file,
        json!({"format": 1, "entities": inline["entities"], "edges": inline["edges"]}),
    );
    assert_eq!(saved["snapshot"], inline["snapshot"]);
}
