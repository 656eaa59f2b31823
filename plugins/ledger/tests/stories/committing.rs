use serde_json::json;
use tollgate_sdk::Step;
use tollgate_sdk::store::{self, Entry, Space};

use crate::office::{Office, each, example, has, says};

fn sealed() -> Vec<Entry> {
    Space::Sealed
        .scan_prefix("")
        .collect::<Result<_, _>>()
        .expect("entries")
}

#[test]
fn a_statement_is_imported_classified_committed_and_exported() {
    let office = Office::new();
    let import = json!({"path": example("checking.csv"), "account_id": "checking"});
    let imported = office.call("documents.ingest_file", import.clone());
    has(
        &imported,
        json!({"rows": 12, "added": 12, "duplicates": 0, "total": "3178.07"}),
    );
    has(
        &office.call("documents.ingest_file", import),
        json!({"added": 0, "duplicates": 12}),
    );

    let found = office.query(json!({"account_id": "checking"}));
    has(
        &found,
        json!({"count": 12, "total": "3178.07", "next": null}),
    );
    has(
        &found["transactions"][0],
        json!({"date": "2025-01-02", "amount": "-220.00", "category": null}),
    );
    has(
        &office.classify("January desk", "Rent"),
        json!({"category": "Rent"}),
    );

    let refusal = office.refusal(
        "reconciliation.commit",
        json!({"account_id": "checking"}),
        "unclassified",
    );
    says(&refusal, "11 unclassified transactions");
    let commit = json!({"account_id": "checking", "allow_unclassified": true});
    assert_eq!(
        office.call("reconciliation.commit", commit),
        json!({"committed": 12})
    );

    let exported = office.call("tax.export_workbook", json!({}));
    assert!(office.artifact(&exported).starts_with(b"PK"));
}

#[test]
fn the_plan_shows_the_very_postings_that_are_sealed() {
    let office = Office::new();
    office.import("checking", "jan.csv", "2025-01-17,Rail ticket,-38.20");
    office.classify("rail", "Travel");
    let plan = office.plan("reconciliation.commit", json!({"account_id": "checking"}));
    office.commit("checking");

    assert_eq!(plan.steps(), [Step::append(sealed())]);
    let text = String::from_utf8(sealed().remove(0).value).unwrap();
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    says(&words, "2025-01-17 Rail ticket");
    says(&words, "Assets:Checking -38.20 Expenses:Travel 38.20");
}

#[test]
fn committing_again_needs_no_approval_and_posts_nothing() {
    let office = Office::new();
    office.import("checking", "jan.csv", "2025-01-17,Rail ticket,-38.20");
    office.classify("rail", "Travel");
    office.commit("checking");
    assert_eq!(
        office
            .plan("reconciliation.commit", json!({"account_id": "checking"}))
            .steps(),
        []
    );
    assert_eq!(office.commit("checking"), json!({"committed": 0}));
}

#[test]
fn a_correction_reverses_the_sealed_entry_and_leaves_it_standing() {
    let office = Office::new();
    office.import("checking", "jan.csv", "2025-01-17,Rail ticket,-38.20");
    office.classify("rail", "Meals");
    office.commit("checking");
    let before = sealed();

    says(
        &office.classify("rail", "Travel")["notes"],
        "posts the correction",
    );
    assert_eq!(
        office.commit("checking"),
        json!({"committed": 1, "reversed": 1})
    );
    let after = sealed();
    assert_eq!((after.len(), &after[..1]), (3, &before[..]));
    says(
        &String::from_utf8_lossy(&after[1].value),
        "reverses entry 1",
    );

    office.call(
        "review.void_transaction",
        json!({"tx_id": office.id("rail")}),
    );
    assert_eq!(
        office.commit("checking"),
        json!({"committed": 0, "reversed": 1})
    );
}

#[test]
fn a_commit_stops_at_the_day_that_is_given() {
    let office = Office::new();
    office.import(
        "checking",
        "all.csv",
        "2025-12-31,Desk,-200\n2026-01-02,Unknown,-5",
    );
    office.classify("desk", "Rent");
    office.call(
        "reconciliation.commit",
        json!({"account_id": "CHECKING", "end_date": "2025-12-31"}),
    );
    assert_eq!(
        each(&office.query(json!({}))["transactions"], "committed"),
        json!([true, false])
    );
}

#[test]
fn a_commit_of_totals_alone_checks_them_and_asks_for_the_account() {
    let office = Office::new();
    let totals = |extracted: &str, posting: &str| json!({"source_total": "42.50", "extracted_total": extracted, "posting_amounts": ["-42.50", posting]});
    let checked = office.call("reconciliation.commit", totals("42.5", "42.50"));
    has(&checked, json!({"committed": 0, "needs": "account_id"}));
    office.refusal(
        "reconciliation.commit",
        totals("42.00", "42.50"),
        "totals_mismatch",
    );
    office.refusal(
        "reconciliation.commit",
        totals("42.50", "42.00"),
        "imbalance_postings",
    );
    says(
        &office.refusal("reconciliation.commit", json!({}), "bad_arguments"),
        "account_id",
    );
}

#[test]
fn books_in_a_newer_format_are_refused() {
    store::put("head", r#"{"format":2}"#).unwrap();
    Office::new().refusal("review.query_transactions", json!({}), "newer_format");
}
