use serde_json::json;

use crate::office::{Office, each, has, says};

fn office() -> Office {
    let office = Office::new();
    office.import("bank", "a.csv", "2025-04-05,Client early,500\n2025-04-06,Client,900\n2025-05-01,Rail,-40\n2025-05-09,Rail,15\n2025-06-01,Tenant,300");
    for (text, category) in [("client", "Sales"), ("rail", "Travel"), ("tenant", "Rents")] {
        office.call(
            "review.set_rule",
            json!({"description_contains": text, "category": category}),
        );
    }
    office
}

#[test]
fn any_fiscal_year_is_totalled_by_category_and_schedule() {
    let office = office();
    office.call("workflow.configure", json!({"fiscal_year_start": "04-06"}));
    let totals = office.call("tax.category_totals", json!({"year": 2025}));
    has(
        &totals,
        json!({"period": {"start": "2025-04-06", "end": "2026-04-05"}}),
    );
    assert_eq!(
        each(&totals["categories"], "total"),
        json!(["300.00", "900.00", "-25.00"])
    );

    office.call(
        "review.set_category",
        json!({"category": "rents", "schedule": "ScheduleE"}),
    );
    let total = |schedule| {
        office.call(
            "tax.schedule_summary",
            json!({"year": 2025, "schedule": schedule}),
        )["total"]
            .clone()
    };
    assert_eq!(
        [total("ScheduleC"), total("ScheduleD"), total("ScheduleE")],
        ["875.00", "0.00", "300.00"]
    );
    office.refusal("tax.category_totals", json!({"year": 25}), "bad_arguments");
}

#[test]
fn a_figure_is_traced_to_the_statements_lines() {
    let office = office();
    let chain = office.call(
        "tax.evidence_chain",
        json!({"category": "travel", "year": 2025}),
    );
    has(&chain, json!({"total": "-25.00", "count": 2}));
    let digest = blake3::hash(&std::fs::read(office.path("a.csv")).unwrap())
        .to_hex()
        .to_string();
    has(
        &chain["evidence"][1]["sources"][0],
        json!({"file": "a.csv", "digest": digest, "place": {"line": 5}, "text": "2025-05-09,Rail,15"}),
    );
    has(
        &office.call(
            "tax.evidence_chain",
            json!({"figure": "income", "limit": 1}),
        ),
        json!({"total": "1700.00", "next_offset": 1}),
    );

    office.commit("bank");
    let chain = office.call("tax.evidence_chain", json!({"tx_id": office.id("tenant")}));
    assert_eq!(
        each(&chain["events"], "kind"),
        json!(["imported", "rule_set", "committed"])
    );
    assert_eq!(
        each(&chain["entries"][0]["postings"], "account"),
        json!(["Assets:Bank", "Income:Rents"])
    );
    office.refusal(
        "tax.evidence_chain",
        json!({"category": "Travle"}),
        "unknown_category",
    );
}

#[test]
fn a_report_can_start_from_an_entity_that_is_linked_to_the_books() {
    let office = office();
    office.call(
        "ontology.upsert_entities",
        json!({"entities": [{"kind": "client", "id": "northwind"}]}),
    );
    office.call("ontology.upsert_edges", json!({"edges": [{"from_id": "northwind", "to_id": office.id("early"), "relation": "paid"}]}));
    let chain = office.call(
        "tax.evidence_chain",
        json!({"ontology_path": "/tmp/o.json", "from_entity_id": "northwind"}),
    );
    has(&chain, json!({"total": "500.00"}));
    says(&chain["notes"], "ontology_path");
    has(
        &office.call(
            "tax.evidence_chain",
            json!({"from_entity_id": "BANK", "document_ref": "a.csv"}),
        ),
        json!({"count": 5}),
    );
}

#[test]
fn assist_is_ready_only_when_nothing_is_known_to_be_wrong() {
    let office = office();
    office.import(
        "bank",
        "b.csv",
        "2025-06-05,Unknown,-9\n2025-06-07,Client,100",
    );
    office.call("review.classify_transaction", json!({"tx_id": office.query(json!({"start_date": "2025-06-07"}))["transactions"][0]["tx_id"], "category": "Gifts"}));
    let review = office.call("tax.ambiguity_review", json!({"year": 2025}));
    assert_eq!(
        each(&review["ambiguities"], "code"),
        json!([
            "opposite_sign",
            "unclassified",
            "inconsistent_payee",
            "inferred_kind"
        ])
    );
    assert_eq!(
        each(
            &office.call("tax.assist", json!({"year": 2025}))["blockers"],
            "code"
        ),
        json!(["unclassified"])
    );

    office.classify("unknown", "Software");
    has(
        &office.call("tax.assist", json!({"year": 2025})),
        json!({"ready": true}),
    );
    has(
        &office.call("tax.assist", json!({"year": 2023})),
        json!({"ready": false}),
    );
    let totals = json!({"source_total": "1", "extracted_total": "2", "posting_amounts": []});
    let older = office.call(
        "tax.assist",
        json!({"from_entity_id": "bank", "max_depth": 4, "reconciliation": totals}),
    );
    assert_eq!(each(&older["blockers"], "code"), json!(["totals_mismatch"]));
}
