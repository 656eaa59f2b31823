use serde_json::json;

use crate::office::{Office, has, says};

fn enter(state: &str) -> serde_json::Value {
    json!({"target_state": state, "target_substate": "ready"})
}

#[test]
fn each_state_is_left_only_when_its_work_is_done() {
    let office = Office::new();
    let blocked = |state, words| {
        says(
            &office.refusal("workflow.transition", enter(state), "blocked"),
            words,
        )
    };
    let advance = |state| {
        has(
            &office.call("workflow.transition", enter(state)),
            json!({"state": state, "substate": "ready"}),
        )
    };
    has(
        &office.call("workflow.status", json!({})),
        json!({"state_marker": "ingest:pending:advanced"}),
    );
    blocked("normalize", "ingest_file");
    office.import("bank", "a.csv", "2025-01-02,Desk,-200");
    office.refusal("workflow.transition", enter("commit"), "invalid_transition");
    advance("normalize");
    blocked("validate", "Unclassified: 1 transaction");
    office.classify("desk", "Rent");
    advance("validate");
    advance("reconcile");
    blocked("commit", "No stated balance confirms bank");
    office.call(
        "reconciliation.reconcile",
        json!({"account_id": "bank", "balance": "-200"}),
    );
    advance("commit");

    let next = office.call("workflow.status", json!({}))["next"][0].clone();
    office.call(
        &next["action"].as_str().unwrap()["ledgerr_".len()..],
        next["arguments"].clone(),
    );
    advance("summarize");
    has(
        &office.call("documents.pipeline_status", json!({})),
        json!({"state": "summarize", "transactions": 1, "entries": 1}),
    );
}

#[test]
fn a_late_import_sends_the_year_back_but_one_of_the_next_year_does_not() {
    let office = Office::new();
    office.call(
        "documents.set_account",
        json!({"account_id": "till", "kind": "cash"}),
    );
    office.import("till", "a.csv", "2025-01-02,Desk,-200");
    office.classify("desk", "Rent");
    let reached = office.call("workflow.resume", json!({"year": 2025}));
    has(&reached, json!({"state_marker": "commit:ready:advanced"}));
    office.import("till", "b.csv", "2026-01-02,Pens,-2");
    has(
        &office.call("workflow.status", json!({})),
        json!({"substate": "ready"}),
    );

    office.import("till", "c.csv", "2025-02-02,Ink,-9");
    has(
        &office.call("workflow.status", json!({})),
        json!({"state": "commit", "substate": "pending"}),
    );
    let resumed = office.call(
        "workflow.resume",
        json!({"state_marker": reached["state_marker"]}),
    );
    has(&resumed, json!({"state": "normalize"}));
    office.refusal(
        "workflow.resume",
        json!({"state_marker": "summarize:ready:advanced"}),
        "unknown_marker",
    );
    office.refusal(
        "workflow.resume",
        json!({"state_marker": "commit"}),
        "bad_arguments",
    );
}

#[test]
fn open_work_can_be_waived_on_the_record() {
    let office = Office::new();
    office.import("bank", "a.csv", "2025-01-02,Desk,-200");
    office.call("workflow.resume", json!({}));
    let waived = office.call(
        "workflow.transition",
        json!({"target_state": "validate", "waive": "The accountant will classify"}),
    );
    has(
        &waived,
        json!({"substate": "ready", "waived": ["normalize"]}),
    );
    says(
        &office.call("audit.event_history", json!({})),
        "waiving open work: The accountant will classify",
    );
    has(
        &office.call("workflow.transition", json!({"target_state": "normalize"})),
        json!({"can_reach": "normalize"}),
    );
}
