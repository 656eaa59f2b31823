//! The books as a graph, and what a bookkeeper links to them.

use serde_json::{Value, json};

use crate::office::{Office, each, has, says};

/// A statement of three rows, one of them classified.
pub fn office() -> Office {
    let office = Office::new();
    office.import(
        "Checking",
        "january.csv",
        "2025-01-14,Rail ticket,-40.00
         2025-01-15,Northwind invoice,900.00
         2025-01-16,Phone bill,-60.00",
    );
    office.classify("Rail", "Travel");
    office
}

fn path(office: &Office, arguments: Value) -> Value {
    office.call("ontology.query_path", arguments)
}

fn labels(found: &Value) -> Value {
    each(&each(&found["nodes"], "attrs"), "label")
}

pub fn add(office: &Office, entities: Value) -> Value {
    office.call("ontology.upsert_entities", json!({"entities": entities}))
}

pub fn edge(from: impl Into<Value>, relation: &str, to: impl Into<Value>) -> Value {
    json!({"edges": [{"from_id": from.into(), "relation": relation, "to_id": to.into()}]})
}

pub fn snapshot(office: &Office) -> Value {
    office.call("ontology.export_snapshot", json!({}))
}

#[test]
fn an_import_is_in_the_graph_with_no_call_to_put_it_there() {
    let office = office();
    let found = path(&office, json!({"from_entity_id": "checking"}));
    assert_eq!(
        labels(&found),
        json!([
            "Checking",
            "january.csv",
            "Rail ticket",
            "Northwind invoice",
            "Phone bill",
            "Travel"
        ])
    );
    has(
        &found["edges"][1],
        json!({"relation": "documents_transaction", "provenance": {"line": 2}}),
    );
    has(
        &found["nodes"][2]["attrs"],
        json!({"tx_id": office.id("Rail"), "amount": "-40.00"}),
    );
    let near = path(
        &office,
        json!({"from_entity_id": "account:Checking", "max_depth": 1}),
    );
    assert_eq!(labels(&near), json!(["Checking", "january.csv"]));
}

#[test]
fn a_category_leads_back_to_the_statement_and_follows_the_books() {
    let office = office();
    let back = json!({"from_entity_id": "Travel", "direction": "incoming"});
    let found = path(&office, back.clone());
    assert_eq!(
        labels(&found),
        json!(["Travel", "Rail ticket", "january.csv", "Checking"])
    );
    office.classify("Rail", "Commuting");
    assert_eq!(labels(&path(&office, back)), json!(["Travel"]));
}

#[test]
fn a_split_leads_to_each_category_with_its_share_until_it_is_void() {
    let office = office();
    let phone = office.id("Phone");
    let parts = json!([{"category": "Office", "amount": "-45.00"}, {"category": "Personal"}]);
    office.call(
        "review.split_transaction",
        json!({"tx_id": phone, "parts": parts}),
    );
    let found = path(&office, json!({"from_entity_id": phone}));
    assert_eq!(
        each(&each(&found["edges"], "provenance"), "amount"),
        json!(["-45.00", "-15.00"])
    );
    office.call("review.void_transaction", json!({"tx_id": phone}));
    assert_eq!(
        path(&office, json!({"from_entity_id": phone}))["edges"],
        json!([])
    );
}

#[test]
fn a_client_linked_to_a_payment_has_a_path_to_the_statement() {
    let office = office();
    add(
        &office,
        json!([{"kind": "client", "id": "northwind", "label": "Northwind"}]),
    );
    office.call(
        "ontology.upsert_edges",
        edge(office.id("Northwind"), "Paid by", "northwind"),
    );
    let mut question = json!({"from_entity_id": "northwind", "to_entity_id": "january.csv"});
    let found = path(&office, question.clone());
    assert_eq!(
        labels(&found),
        json!(["Northwind", "Northwind invoice", "january.csv"])
    );
    assert_eq!(
        each(&found["edges"], "relation"),
        json!(["paid_by", "documents_transaction"])
    );
    question["relations"] = json!(["paid_by"]);
    let found = path(&office, question);
    assert_eq!(found["nodes"], json!([]));
    says(&found["notes"], "No such path");
}

#[test]
fn older_clients_build_a_graph_of_their_own_and_learn_that_no_file_is_used() {
    let office = Office::new();
    let entities = json!([
        {"kind": "Document", "id": "doc-1", "properties": {"source_ref": "statement.pdf"}},
        {"kind": "Transaction", "id": "tx-1"},
        {"kind": "TaxCategory", "label": "Office"},
        {"kind": "EvidenceReference", "custom_kind": "Receipt", "id": "receipt-1"},
    ]);
    let arguments = json!({"ontology_path": "graph.json", "schema_store_path": "kinds.json", "entities": entities});
    let added = office.call("ontology.upsert_entities", arguments.clone());
    assert_eq!(added["upserted"], 4);
    says(
        &added["notes"],
        "ontology_path (graph.json) was neither read nor written",
    );
    says(&added["notes"], "schema_store_path");
    has(
        &office.call("ontology.upsert_entities", arguments),
        json!({"upserted": 0, "unchanged": 4, "entity_ids": added["entity_ids"]}),
    );
    let edges = json!([
        {"from_id": "tx-1", "to_id": added["entity_ids"][2], "relation": "links_tax_category"},
        {"from_id": "doc-1", "to_id": "tx-1", "relation": "documents_transaction", "provenance": {"page": "2"}},
        {"from_id": "tx-1", "to_id": "receipt-1", "relation": "links_evidence"},
    ]);
    let linked = office.call(
        "ontology.upsert_edges",
        json!({"ontology_path": "graph.json", "edges": edges}),
    );
    assert_eq!(linked["upserted"], 3);
    let found = path(
        &office,
        json!({"ontology_path": "graph.json", "from_entity_id": "doc-1", "max_depth": 4}),
    );
    assert_eq!(
        each(&found["nodes"], "kind"),
        json!(["document", "transaction", "receipt", "tax_category"])
    );
    has(
        &snapshot(&office)["snapshot"],
        json!({"entity_count": 4, "edge_count": 3}),
    );
}

#[test]
fn an_upsert_merges_properties_and_null_removes_one() {
    let office = Office::new();
    let project = |properties| json!({"kind": "project", "id": "site", "properties": properties});
    let added = add(
        &office,
        json!([
            project(json!({"budget": 900, "lead": "design"})),
            project(json!({"lead": null, "open": true}))
        ]),
    );
    has(&added, json!({"upserted": 1, "updated": 1}));
    let found = office.call("ontology.find_entities", json!({"kind": "Project"}));
    assert_eq!(
        found["entities"][0]["attrs"],
        json!({"budget": 900, "open": true})
    );
    let other_kind = json!({"entities": [{"kind": "client", "id": "site"}]});
    says(
        &office.refusal("ontology.upsert_entities", other_kind, "bad_arguments"),
        "entities[0].kind",
    );
}

#[test]
fn properties_can_be_added_to_a_transaction_but_its_facts_stay_the_books() {
    let office = office();
    let rail = office.id("Rail");
    let properties = json!({"tx_id": rail, "trip": "Leeds", "amount": "-4.00"});
    let added = add(
        &office,
        json!([{"kind": "Transaction", "properties": properties}]),
    );
    has(&added, json!({"upserted": 0, "updated": 1}));
    says(&added["notes"], "stays \\\"-40.00\\\"");
    let found = office.call("ontology.find_entities", json!({"text": "LEEDS"}));
    assert_eq!(found["count"], 1);
    has(
        &found["entities"][0]["attrs"],
        json!({"trip": "Leeds", "amount": "-40.00"}),
    );
    office.call("ontology.remove_entity", json!({"entity_id": rail}));
    let found = office.call("ontology.find_entities", json!({"text": "rail"}));
    has(
        &found["entities"][0]["attrs"],
        json!({"trip": null, "amount": "-40.00"}),
    );
}

#[test]
fn an_edge_cannot_say_of_the_books_what_they_do_not() {
    let office = office();
    let classified = |words| edge(office.id(words), "links_tax_category", "Travel");
    has(
        &office.call("ontology.upsert_edges", classified("Rail")),
        json!({"unchanged": 1}),
    );
    says(
        &office.refusal(
            "ontology.upsert_edges",
            classified("Phone"),
            "bad_arguments",
        ),
        "the books do not say",
    );
    let own = json!({"from_entity_id": office.id("Rail"), "relation": "links_tax_category", "to_entity_id": "Travel"});
    office.refusal("ontology.remove_edge", own, "unknown_edge");
}

#[test]
fn one_missing_end_refuses_the_whole_call_and_names_the_edge() {
    let office = office();
    let before = snapshot(&office);
    let edges = json!([
        {"from_id": "checking", "to_id": "Travel", "relation": "pays_for"},
        {"from_id": "checking", "to_id": "nobody", "relation": "pays_for"},
    ]);
    let refusal = office.refusal(
        "ontology.upsert_edges",
        json!({"edges": edges}),
        "unknown_entity",
    );
    says(&refusal, "edges[1].to_id: there is no entity nobody");
    assert_eq!(snapshot(&office), before);
}

#[test]
fn a_name_that_two_things_have_asks_for_the_id() {
    let office = office();
    office.import("Travel", "card.csv", "2025-01-20,Hotel,-120.00");
    let refusal = office.refusal(
        "ontology.query_path",
        json!({"from_entity_id": "travel"}),
        "ambiguous_entity",
    );
    says(&refusal, "account:travel or category:travel");
}

#[test]
fn a_walk_round_a_cycle_ends_and_its_pages_join_up() {
    let office = Office::new();
    let id = |number: usize| format!("step {:02}", number % 60);
    add(
        &office,
        (0..60)
            .map(|number| json!({"kind": "step", "id": id(number)}))
            .collect(),
    );
    let edges: Value = (0..60)
        .map(|number| json!({"from_id": id(number), "to_id": id(number + 1), "relation": "next"}))
        .collect();
    office.call("ontology.upsert_edges", json!({"edges": edges}));
    let first = path(&office, json!({"from_entity_id": id(0)}));
    assert_eq!(first["next_offset"], 50);
    let rest = path(&office, json!({"from_entity_id": id(0), "offset": 50}));
    assert_eq!(
        each(&rest["nodes"], "id"),
        Value::from_iter((50..60).map(id))
    );
    assert_eq!(rest["next_offset"], Value::Null);
    let shortest = path(
        &office,
        json!({"from_entity_id": id(0), "to_entity_id": id(58)}),
    );
    assert_eq!(
        each(&shortest["nodes"], "id"),
        json!([id(0), id(59), id(58)])
    );
}

#[test]
fn input_just_past_a_limit_is_refused() {
    let office = Office::new();
    let many = |count| {
        Value::from_iter((0..count).map(|id: u32| json!({"kind": "tag", "id": id.to_string()})))
    };
    let noted = |bytes: usize| json!([{"kind": "tag", "id": "noted", "properties": {"n": "x".repeat(bytes - 8)}}]);
    let named = |bytes| json!([{"kind": "tag", "id": "x".repeat(bytes)}]);
    for (fitting, excessive) in [
        (many(1000), many(1001)),
        (noted(4096), noted(4097)),
        (named(450), named(451)),
    ] {
        office.refusal(
            "ontology.upsert_entities",
            json!({"entities": excessive}),
            "bad_arguments",
        );
        assert_ne!(add(&office, fitting)["upserted"], 0);
    }
}

#[test]
fn a_transfer_joins_two_banks() {
    let office = office();
    office.import("savings", "savings.csv", "2025-01-20,From checking,300.00");
    office.import("checking", "later.csv", "2025-01-20,To savings,-300.00");
    office.call(
        "documents.set_account",
        json!({"account_id": "savings", "institution": "Example Bank"}),
    );
    office.call("reconciliation.match_transfers", json!({}));
    let relations = [
        "transfers_to",
        "documents_transaction",
        "has_document",
        "holds_account",
    ];
    let found = path(
        &office,
        json!({"from_entity_id": office.id("To savings"), "to_entity_id": "example bank"}),
    );
    assert_eq!(each(&found["edges"], "relation"), json!(relations));
    let edges = each(&snapshot(&office)["edges"], "relation").to_string();
    assert_eq!(edges.matches("transfers_to").count(), 1);
}

#[test]
fn an_edge_to_a_withdrawn_transaction_is_hidden_until_it_is_imported_again() {
    let office = Office::new();
    let import = || office.import("checking", "a.csv", "2025-01-15,Northwind invoice,900.00");
    let reached = || labels(&path(&office, json!({"from_entity_id": "northwind"})));
    import();
    add(
        &office,
        json!([{"kind": "client", "id": "northwind", "label": "Northwind"}]),
    );
    office.call(
        "ontology.upsert_edges",
        edge("northwind", "paid", office.id("Northwind")),
    );
    office.call("documents.withdraw_import", json!({"doc_ref": "a.csv"}));
    assert_eq!(reached(), json!(["Northwind"]));
    says(&snapshot(&office)["notes"], "Left out: 1 edge");
    import();
    assert_eq!(reached(), json!(["Northwind", "Northwind invoice"]));
    office.assert_consistent();
}

#[test]
fn edges_and_properties_follow_a_renamed_account_and_category() {
    let office = office();
    add(
        &office,
        json!([{"kind": "tax_category", "id": "Travel", "properties": {"budget": 500}}]),
    );
    office.call(
        "ontology.upsert_edges",
        edge("Travel", "paid_from", "checking"),
    );
    office.call(
        "documents.set_account",
        json!({"account_id": "checking", "rename_to": "main"}),
    );
    office.call(
        "review.rename_category",
        json!({"category": "Travel", "rename_to": "Trips"}),
    );
    let found = path(&office, json!({"from_entity_id": "Trips", "max_depth": 1}));
    assert_eq!(
        each(&found["nodes"], "id"),
        json!(["category:trips", "account:main"])
    );
    assert_eq!(found["nodes"][0]["attrs"]["budget"], 500);
    assert_eq!(snapshot(&office)["notes"], Value::Null);
    office.refusal(
        "ontology.query_path",
        json!({"from_entity_id": "category:travel"}),
        "unknown_entity",
    );
    office.assert_consistent();
}

#[test]
fn a_path_into_a_long_statement_is_found_though_listing_it_all_is_refused() {
    let office = office();
    let row = |number| {
        format!(
            "2024-{:02}-{:02},Sale {number},5.00\n",
            number % 12 + 1,
            number % 28 + 1
        )
    };
    office.import(
        "till",
        "sales.csv",
        &(0..10_000).map(row).collect::<String>(),
    );
    office.call("ontology.upsert_edges", edge("checking", "fed_by", "till"));
    let mut question = json!({"from_entity_id": "january.csv", "to_entity_id": office.id("Sale 9995"), "max_depth": 4});
    let found = path(&office, question.clone());
    assert_eq!(
        labels(&found),
        json!(["january.csv", "Checking", "till", "sales.csv", "Sale 9995"])
    );
    assert_eq!(
        each(&found["edges"], "relation"),
        json!([
            "has_document",
            "fed_by",
            "has_document",
            "documents_transaction"
        ])
    );
    question["max_depth"] = json!(3);
    assert_eq!(path(&office, question)["nodes"], json!([]));
    office.refusal(
        "ontology.query_path",
        json!({"from_entity_id": "sales.csv", "offset": 9_990}),
        "walk_too_long",
    );
}
