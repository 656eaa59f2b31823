use serde_json::{Value, json};

use crate::desk::{Desk, each, has, invoice, says};

fn sale() -> Value {
    json!({ "kind": "invoice", "fields": invoice("Ada", "2025-01-31", 19.9) })
}

#[test]
fn every_kind_can_be_created_once_and_then_changed() {
    let desk = Desk::new();
    let line =
        json!([{ "Description": "Work", "Quantity": 2, "UnitAmount": 50, "AccountCode": "200" }]);
    let region = desk.save("TrackingCategories", json!({ "Name": "Region" }));
    let journal = json!([{ "LineAmount": 5, "AccountCode": "469" }, { "LineAmount": -5, "AccountCode": "493" }]);
    let cases = json!([
        ["contact", "ContactID", { "Name": "Ada" }, { "EmailAddress": "ada@example.com" }],
        ["contact_group", "ContactGroupID", { "Name": "Authors" }, { "Name": "Writers" }],
        ["account", "AccountID", { "Code": "500", "Name": "Ink", "Type": "EXPENSE" }, { "Status": "ARCHIVED" }],
        ["bank_account", "AccountID", { "Name": "Savings", "BankAccountNumber": "12" }, { "Name": "Reserve" }],
        ["invoice", "InvoiceID", { "Contact": "Ada", "LineItems": line }, { "Status": "AUTHORISED" }],
        ["bill", "InvoiceID", { "Contact": "Ada", "LineItems": line }, { "DueDate": "2025-03-01" }],
        ["credit_note", "CreditNoteID", { "Type": "ACCRECCREDIT", "Contact": "Ada" }, { "Reference": "R" }],
        ["quote", "QuoteID", { "Contact": "Ada", "Date": "2025-01-02", "LineItems": line }, { "Status": "SENT" }],
        ["payment", "PaymentID", { "Invoice": "INV-0001", "Account": "090", "Date": "2025-01-02", "Amount": 40 }, { "Status": "DELETED" }],
        ["bank_transaction", "BankTransactionID", { "Type": "RECEIVE", "Contact": "Ada", "BankAccount": "090", "LineItems": line }, { "Reference": "R" }],
        ["manual_journal", "ManualJournalID", { "Narration": "Move", "JournalLines": journal }, { "Status": "POSTED" }],
        ["item", "ItemID", { "Code": "EDIT", "SalesDetails": { "UnitPrice": 0.0125 } }, { "Name": "Editing" }],
        ["tax_rate", "TaxType", { "Name": "State", "TaxComponents": [{ "Name": "State", "Rate": 2.25 }] }, { "Status": "DELETED" }],
        ["tracking_category", "TrackingCategoryID", { "Name": "Project" }, { "Name": "Job" }],
        ["tracking_option", "TrackingOptionID", { "Name": "North", "TrackingCategoryID": region["TrackingCategoryID"] }, { "Name": "South" }],
    ]);
    for case in cases.as_array().unwrap() {
        let (kind, create) = (&case[0], json!({ "kind": case[0], "fields": case[2] }));
        let created = desk.ask("create", create.clone());
        has(&created, json!({ "created": 1, "existing": 0 }));
        has(
            &desk.ask("create", create),
            json!({ "created": 0, "existing": 1 }),
        );
        let id = &created["results"][0]["record"][case[1].as_str().unwrap()];
        desk.ask(
            "update",
            json!({ "kind": kind, "id": id, "fields": case[3] }),
        );
        has(
            &desk.ask("get", json!({ "kind": kind, "id": id }))["record"],
            case[3].clone(),
        );
    }
}

#[test]
fn the_plan_names_the_organisation_and_each_field_and_changes_nothing() {
    let desk = Desk::new();
    let contact = desk.save("Contacts", json!({ "Name": "Ada" }));
    desk.ask("sync_catalog", json!({}));
    let fields = json!({ "Contact": contact, "Reference": "a\nb", "LineItems": { "UnitAmount": "1,200.50" } });
    let plan = desk
        .plan("create", json!({ "kind": "bill", "fields": fields }))
        .unwrap();
    says(
        plan.summary(),
        "Create 1 bill in the Xero organisation \"Demo Company\"",
    );
    says(
        plan.summary(),
        &format!(
            "Contact.ContactID: (unset) → {} (\"Ada\")",
            contact["ContactID"]
        ),
    );
    says(plan.summary(), "Reference: (unset) → \"a\\nb\"");
    says(
        plan.summary(),
        "LineItems[0].UnitAmount: (unset) → \"1200.5\"",
    );
    assert!(desk.records("Invoices").is_empty());
}

#[test]
fn fields_as_people_type_them_make_the_same_request() {
    let desk = Desk::new();
    let typed = json!({ "kind": "invoice", "fields": {
        "type": "accrec", "contact": " Ada ", "date": "31 Jan 2025", "status": "Authorised", "Url": null,
        "line_items": r#"[{"description": "Editing", "quantity": "1", "unit_amount": "19.90", "account_code": 200}]"#,
    } });
    let steps = |arguments| desk.plan("create", arguments).unwrap().steps().to_vec();
    assert_eq!(steps(typed), steps(sale()));
}

#[test]
fn a_field_that_xero_would_ignore_or_round_is_refused_by_name() {
    let desk = Desk::new();
    let check = |fields: Value, words| {
        desk.refused(
            "create",
            json!({ "kind": "invoice", "records": [fields] }),
            "bad_arguments",
            words,
        );
    };
    check(
        json!({ "Refrence": "x" }),
        "records[0].Refrence: no such field can be written. Did you mean Reference?",
    );
    check(
        json!({ "LineItems": [{ "Quantty": 1 }] }),
        "LineItems[0].Quantty",
    );
    check(
        json!({ "LineItems": [{ "LineAmount": 0.1 + 0.2 }] }),
        "2 decimals",
    );
    check(
        json!({ "Contact": { "Name": "Ada", "EmailAddress": "a@example.com" } }),
        "takes no EmailAddress",
    );
    check(json!({ "Total": 5 }), "Xero sets Total itself");
    check(json!({ "Date": "01/02/2025" }), "write 2025-01-31");
    check(
        json!({ "DueDate": "2025-01-01", "due_date": "2025-01-02" }),
        "given twice",
    );
    check(
        json!({ "Contact": "Ada", "Type": "ACCPAY" }),
        "has the Type ACCREC",
    );
    check(json!({ "Date": "2025-01-01" }), "needs Contact");
    assert!(desk.requests().is_empty());
}

#[test]
fn a_retry_has_the_same_key_and_after_the_key_is_forgotten_finds_the_record() {
    let desk = Desk::new();
    desk.fault("PUT /Invoices", 0, json!("lost_request"));
    desk.fault("PUT /Invoices", 0, json!("lost_reply"));
    for _ in 0..2 {
        desk.refused("create", sale(), "outcome_unknown", "makes no duplicate");
    }
    let writes = Vec::from_iter(
        desk.requests()
            .into_iter()
            .filter(|it| it["method"] == "PUT"),
    );
    assert_eq!(
        writes[0]["headers"]["idempotency-key"].as_str().unwrap(),
        writes[1]["headers"]["idempotency-key"]
    );

    desk.control(json!({ "advance": 7 * 60 }));
    let plan = desk.plan("create", sale()).unwrap();
    says(plan.summary(), "there already, as \"INV-0001\"");
    assert!(plan.steps().is_empty());
    assert_eq!(
        each(&desk.ask("create", sale())["results"], "outcome"),
        json!(["exists"])
    );
    assert_eq!(desk.records("Invoices").len(), 1);
}

#[test]
fn a_deliberate_twin_is_made_once() {
    let desk = Desk::new();
    desk.ask("create", sale());
    let mut twin = sale();
    twin["copies"] = 2.into();
    has(
        &desk.ask("create", twin.clone()),
        json!({ "created": 1, "existing": 1 }),
    );
    has(
        &desk.ask("create", twin),
        json!({ "created": 0, "existing": 2 }),
    );
    assert_eq!(desk.records("Invoices").len(), 2);
}

#[test]
fn another_amount_day_contact_or_reference_is_no_twin() {
    let desk = Desk::new();
    let mut referenced = invoice("Ada", "2025-01-31", 19.9);
    referenced["Reference"] = "PO 7".into();
    let others = [
        referenced,
        invoice("Ada", "2025-01-31", 19.91),
        invoice("Ada", "2025-02-01", 19.9),
        invoice("Bo", "2025-01-31", 19.9),
    ];
    desk.control(json!({ "save": ["Invoices", others] }));
    assert_eq!(desk.ask("create", sale())["created"], 1);

    let mut later = sale();
    later["fields"]["DueDate"] = "2025-03-01".into();
    says(
        &desk.ask("create", later)["results"][0]["note"],
        "It differs in DueDate",
    );
}

#[test]
fn a_record_that_was_voided_or_edited_within_six_minutes_is_not_passed_off_as_new() {
    let desk = Desk::new();
    let create =
        |arguments| desk.ask("create", arguments)["results"][0]["record"]["InvoiceID"].take();
    let first = create(sale());
    desk.save(
        "Invoices",
        json!({ "InvoiceID": first, "Status": "VOIDED" }),
    );
    let second = create(sale());
    assert_ne!(second, first);

    desk.save(
        "Invoices",
        json!({ "InvoiceID": second, "Reference": "Edited" }),
    );
    desk.refused("create", sale(), "validation_failed", "made no new one");
    let mut fresh = sale();
    fresh["fresh_key"] = true.into();
    create(fresh);
    assert_eq!(desk.records("Invoices").len(), 3);
}

#[test]
fn a_partly_refused_batch_says_what_was_made_and_its_retry_makes_the_rest() {
    let desk = Desk::new();
    let mut records = [1.0, 2.0, 3.0].map(|amount| invoice("Ada", "2025-01-31", amount));
    records[1]["LineItems"][0]["AccountCode"] = "777".into();
    let batch = json!({ "kind": "invoice", "records": records });
    let error = desk.refused(
        "create",
        batch.clone(),
        "validation_failed",
        "record 1: Account code '777'",
    );
    says(&error, "Only part was made: record 0 as \"INV-0001\"");
    assert_eq!(
        each(&error.details["results"], "outcome"),
        json!(["created", "refused", "created"])
    );

    desk.save("Accounts", json!({ "Code": "777", "Type": "REVENUE" }));
    let retried = desk.ask("create", batch);
    assert_eq!(
        each(&retried["results"], "outcome"),
        json!(["exists", "created", "exists"])
    );
}

#[test]
fn records_that_go_one_by_one_say_how_far_they_came() {
    let desk = Desk::new();
    let account = |code| json!({ "Code": code, "Name": "New", "Type": "EXPENSE" });
    let batch =
        json!({ "kind": "account", "records": [account("200"), account("501"), account("502")] });
    desk.fault("PUT /Accounts", 2, json!({ "status": 503 }));
    let error = desk.refused(
        "create",
        batch,
        "xero_unavailable",
        "Only part was made: record 1",
    );
    assert_eq!(
        each(&error.details["results"], "note"),
        json!(["The Code 200 is already in use.", null])
    );
}

#[test]
fn tax_rates_and_contact_groups_go_one_to_a_request() {
    let desk = Desk::new();
    let rate = |name| json!({ "Name": name, "TaxComponents": [{ "Name": name, "Rate": 2 }] });
    for (kind, records) in [
        ("tax_rate", json!([rate("State"), rate("City")])),
        (
            "contact_group",
            json!([{ "Name": "Authors" }, { "Name": "Printers" }]),
        ),
    ] {
        let created = desk.ask("create", json!({ "kind": kind, "records": records }));
        has(&created, json!({ "created": 2 }));
        let requests = desk.requests();
        let writes = requests.iter().filter(|it| it["method"] == "PUT");
        assert_eq!(writes.count(), 2, "{kind}");
    }
}
