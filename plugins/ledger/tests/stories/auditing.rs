use serde_json::json;
use tollgate_sdk::store::{self, Entry, Space};
use tollgate_sdk::testing;

use crate::office::{Office, each, has, says};

fn office() -> Office {
    let office = Office::new();
    office.import("bank", "a.csv", "2025-01-02,Desk,-200\n2025-02-09,Rail,-38");
    office.import("card", "b.csv", "2025-01-05,Pens,-2");
    office.classify("desk", "Meals");
    testing::set_caller("agent");
    office.call(
        "review.reconcile_excel_classification",
        json!({"tx_id": office.id("desk"), "category": "Rent", "actor": "sam", "note": "Lease"}),
    );
    office.call(
        "reconciliation.commit",
        json!({"account_id": "bank", "allow_unclassified": true}),
    );
    office
}

#[test]
fn the_history_says_who_changed_what() {
    let office = office();
    let events = |arguments| {
        each(
            &office.call("audit.event_history", arguments)["events"],
            "event",
        )
    };
    assert_eq!(events(json!({"tx_id": office.id("rail")})), json!([1, 5]));
    assert_eq!(
        events(json!({"document_ref": "a.csv"})),
        json!([1, 3, 4, 5])
    );
    assert_eq!(
        events(json!({"actor": "agent", "time_end": "2026-01-01"})),
        json!([4, 5])
    );
    assert_eq!(
        events(json!({"time_start": "2026-01-01T00:00:01Z"})),
        json!([])
    );
    office.refusal(
        "audit.event_history",
        json!({"time_start": "2026-02-01", "time_end": "2026-01-01"}),
        "bad_arguments",
    );

    let log = office.call("audit.query_audit_log", json!({"limit": 1}));
    has(&log, json!({"count": 2, "next_offset": 1}));
    has(
        &log["entries"][0],
        json!({"caller": "agent", "actor": "sam", "previous_category": "Meals", "change": "Classified as Rent by sam: Lease"}),
    );
}

#[test]
fn a_withdrawn_transaction_keeps_its_history() {
    let office = office();
    let id = office.id("pens");
    office.call("documents.withdraw_import", json!({"doc_ref": "b.csv"}));
    assert_eq!(
        each(
            &office.call("audit.event_history", json!({"tx_id": id}))["events"],
            "kind"
        ),
        json!(["imported", "withdrawn"])
    );
    has(
        &office.call("audit.event_replay", json!({"tx_id": id})),
        json!({"consistent": true, "transactions": 0}),
    );
}

#[test]
fn a_replay_notices_the_loss_of_any_key() {
    let office = office();
    has(
        &office.call("audit.event_replay", json!({})),
        json!({"consistent": true, "transactions": 3, "events": 5}),
    );
    has(
        &office.call("audit.event_replay", json!({"tx_id": office.id("desk")}))["transaction"],
        json!({"category": "Rent"}),
    );
    let entries: Vec<Entry> = Space::Working
        .scan_prefix("")
        .collect::<Result<_, _>>()
        .unwrap();
    for Entry { key, value } in entries {
        store::delete(&key).unwrap();
        let replayed = office.attempt("audit.event_replay", json!({}));
        assert!(
            !replayed.is_ok_and(|replayed| replayed["consistent"] == true),
            "{key} was not missed"
        );
        store::put(key, value).unwrap();
    }
}

#[test]
fn a_replay_notices_an_edit_that_has_no_event() {
    let office = office();
    let (key, id) = ("day/2025-01-05/000000", office.id("pens"));
    let before = Space::Working.get(key).unwrap().unwrap();
    office.classify("pens", "Supplies");
    store::put(key, before).unwrap();
    store::append(&[Entry::new(
        "entry/card/00000001",
        "2025-01-05 Slipped in\n  ; 20250105-0000000001",
    )])
    .unwrap();
    let differences = office.call("audit.event_replay", json!({}))["differences"].clone();
    says(
        &differences[0],
        &format!(
            "{} is not stored as its history leaves it",
            id.as_str().unwrap()
        ),
    );
    says(&differences[1], "sealed entries of card");
}
