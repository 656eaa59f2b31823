use serde_json::json;
use tollgate_sdk::testing;

use crate::desk::{Desk, each, has, invoice, says};

#[test]
fn a_list_comes_a_page_for_each_request() {
    let desk = Desk::new();
    desk.control(json!({ "contacts": 250 }));
    has(
        &desk.ask("fetch_contacts", json!({})),
        json!({ "count": 250, "next_page": 2 }),
    );
    let last = desk.ask("fetch_contacts", json!({ "page": 3 }));
    has(&last, json!({ "count": 250, "next_page": null }));
    has(
        &last["contacts"][49],
        json!({ "entity_type": "contact", "display_name": "Customer 000250" }),
    );
    assert_eq!(desk.requests().len(), 2);
}

#[test]
fn invoices_are_filtered_by_status_dates_contact_and_text_and_come_newest_first() {
    let desk = Desk::new();
    let first = desk.save("Invoices", invoice("Ada", "2025-01-31", 0.1));
    desk.save("Invoices", invoice("Bo", "2025-02-01", 1200.0));
    desk.save(
        "Invoices",
        json!({ "Type": "ACCREC", "Date": "2025-03-01", "Reference": "PO \"7\"" }),
    );
    desk.save(
        "Invoices",
        json!({ "Type": "ACCPAY", "Date": "2025-02-02", "Status": "AUTHORISED" }),
    );
    let check = |mut filter: serde_json::Value, dates: &[&str]| {
        filter["kind"] = "invoice".into();
        assert_eq!(
            each(&desk.ask("list", filter)["records"], "Date"),
            json!(dates)
        );
    };
    check(json!({}), &["2025-03-01", "2025-02-01", "2025-01-31"]);
    check(json!({ "status": "draft" }), &["2025-03-01"]);
    check(
        json!({ "start_date": "1 Feb 2025", "end_date": "2025-02-28" }),
        &["2025-02-01"],
    );
    check(
        json!({ "contact_id": first["Contact"]["ContactID"] }),
        &["2025-01-31"],
    );
    check(json!({ "query": "po \"7" }), &["2025-03-01"]);
    check(json!({ "modified_since": "2999-01-01" }), &[]);
    let both = desk.ask("fetch_invoices", json!({ "status": "Authorised" }));
    assert_eq!(
        each(&both["invoices"], "Total"),
        json!([null, "1200.00", "0.10"])
    );
}

#[test]
fn text_never_enters_a_where_clause() {
    let desk = Desk::new();
    let name = r#"Joe's "Best" & Co") OR Name!=(""#;
    desk.save("Contacts", json!({ "Name": "Joe" }));
    desk.save("CreditNotes", json!({ "Contact": { "Name": name } }));
    desk.save("CreditNotes", json!({ "Contact": { "Name": "Joe" } }));
    let found = desk.ask("search_contacts", json!({ "query": name }));
    assert_eq!(each(&found["contacts"], "display_name"), json!([name]));
    assert_eq!(
        desk.ask("list", json!({ "kind": "credit_note", "query": name }))["count"],
        1
    );
    assert_eq!(
        desk.ask("get", json!({ "kind": "contact", "id": name }))["record"]["Name"],
        name
    );
    desk.refused(
        "list",
        json!({ "kind": "payment", "status": name }),
        "bad_arguments",
        "AUTHORISED",
    );
    desk.refused(
        "list",
        json!({ "kind": "payment", "contact_id": name }),
        "bad_arguments",
        "UUID",
    );
    assert!(
        desk.requests()
            .iter()
            .all(|it| it["query"]["where"].is_null())
    );
}

#[test]
fn quotes_are_paged_although_xero_gives_no_count() {
    let desk = Desk::new();
    desk.control(json!({ "save": ["Quotes", vec![json!({ "Date": "2025-01-01" }); 230]] }));
    let page = |number: u32| {
        desk.ask(
            "list",
            json!({ "kind": "quote", "limit": 80, "page": number }),
        )
    };
    has(&page(1), json!({ "count": null, "next_page": 2 }));
    assert_eq!(desk.requests().len(), 1);
    has(&page(3), json!({ "count": 230, "next_page": null }));
    assert_eq!(page(3)["records"].as_array().unwrap().len(), 70);
}

#[test]
fn what_is_archived_shows_only_on_request() {
    let desk = Desk::new();
    desk.save(
        "Contacts",
        json!({ "Name": "Gone", "ContactStatus": "ARCHIVED" }),
    );
    desk.save(
        "Accounts",
        json!({ "Name": "Gone", "Code": "999", "Status": "ARCHIVED" }),
    );
    for kind in ["contact", "account"] {
        let count = |filter| desk.ask("list", filter)["count"].clone();
        assert_eq!(count(json!({ "kind": kind, "query": "gone" })), 0);
        assert_eq!(
            count(json!({ "kind": kind, "query": "gone", "include_archived": true })),
            1
        );
        assert_eq!(count(json!({ "kind": kind, "status": "archived" })), 1);
    }
    let banks = desk.ask("fetch_bank_accounts", json!({}));
    assert_eq!(each(&banks["bank_accounts"], "code"), json!(["090"]));
}

#[test]
fn a_filter_that_would_be_ignored_is_refused() {
    let desk = Desk::new();
    let check = |arguments, words| drop(desk.refused("list", arguments, "bad_arguments", words));
    check(
        json!({ "kind": "item", "start_date": "2025-01-01" }),
        "does not apply to items",
    );
    check(
        json!({ "kind": "tax_rate", "modified_since": "2025-01-01" }),
        "modified_since",
    );
    check(
        json!({ "kind": "bill", "status": "authorized" }),
        "Did you mean AUTHORISED?",
    );
    check(
        json!({ "kind": "bill", "start_date": "2025-02-01", "end_date": "2025-01-01" }),
        "before",
    );
    assert!(desk.requests().is_empty());
}

#[test]
fn a_record_is_got_by_its_id_or_number_unless_that_is_ambiguous() {
    let desk = Desk::new();
    let saved = desk.save("Invoices", invoice("Ada", "2025-01-31", 19.9));
    for id in [&saved["InvoiceID"], &json!("inv-0001")] {
        let record = &desk.ask("get", json!({ "kind": "invoice", "id": id }))["record"];
        has(
            &record["LineItems"][0],
            json!({ "UnitAmount": "19.9000", "LineAmount": "19.90" }),
        );
    }
    for _ in 0..2 {
        desk.save(
            "Invoices",
            json!({ "Type": "ACCPAY", "InvoiceNumber": "7" }),
        );
    }
    desk.refused(
        "get",
        json!({ "kind": "bill", "id": "7" }),
        "ambiguous_record",
        "several bills",
    );
    let absent = json!({ "kind": "quote", "id": saved["InvoiceID"] });
    desk.refused("get", absent, "not_found", "Demo Company has no quote");
}

#[test]
fn a_report_is_a_flat_table_and_takes_only_its_own_arguments() {
    let desk = Desk::new();
    let saved = desk.save("Invoices", invoice("Ada", "2025-01-31", 80.0));
    let contact_id = &saved["Contact"]["ContactID"];
    let aged = desk.ask(
        "report",
        json!({ "report": "aged_receivables", "contact_id": contact_id }),
    );
    assert_eq!(aged["columns"], json!(["", "Amount"]));
    assert_eq!(
        aged["rows"],
        json!([
            { "section": "Invoices", "cells": ["2025-01-31", "80.00"], "xero_id": saved["InvoiceID"] },
            { "section": "Invoices", "cells": ["Total", "80.00"], "is_total": true },
        ])
    );
    desk.ask("report", json!({ "report": "balance_sheet", "end_date": "2025-12-31", "periods": 2, "timeframe": "year" }));
    assert_eq!(
        desk.requests()[1]["query"],
        json!({ "date": "2025-12-31", "periods": "2", "timeframe": "YEAR" })
    );
    desk.refused(
        "report",
        json!({ "report": "aged_payables" }),
        "bad_arguments",
        "contact_id",
    );
    desk.refused(
        "report",
        json!({ "report": "trial_balance", "periods": 2 }),
        "bad_arguments",
        "periods",
    );
}

#[test]
fn among_several_organisations_none_is_guessed() {
    let desk = Desk::new();
    let second = desk.control(json!({ "organisation": "Harbour Ltd" }));
    let error = desk.refused(
        "fetch_accounts",
        json!({}),
        "ambiguous_organisation",
        "\"Harbour Ltd\"",
    );
    assert_eq!(error.details["organisations"][1]["tenant_id"], second);
    assert_eq!(
        desk.ask("organisations", json!({}))["tenant_id"],
        json!(null)
    );
    desk.refused(
        "fetch_accounts",
        json!({ "organisation": "Harbour" }),
        "unknown_organisation",
        "Demo Company",
    );

    testing::set_settings(
        &json!({ "api_url": "http://xero.invalid/", "organisation": "demo company" }),
    );
    let name = |named| {
        desk.ask(
            "list",
            json!({ "kind": "organisation", "organisation": named }),
        )["records"][0]["Name"]
            .take()
    };
    assert_eq!(name(json!(null)), "Demo Company");
    assert_eq!(name(second), "Harbour Ltd");
}

#[test]
fn a_list_takes_the_statuses_that_only_xero_can_give() {
    let desk = Desk::new();
    for (kind, status) in [
        ("contact", "GDPRREQUEST"),
        ("bank_transaction", "VOIDED"),
        ("manual_journal", "ARCHIVED"),
    ] {
        desk.ask("list", json!({ "kind": kind, "status": status }));
        says(&desk.requests()[0], status);
    }
}

#[test]
fn one_search_reads_at_most_twenty_pages() {
    let desk = Desk::new();
    let quotes =
        |count| json!({ "save": ["Quotes", vec![json!({ "Date": "2025-01-31" }); count]] });
    let search = json!({ "kind": "quote", "query": "absent" });
    desk.control(quotes(1999));
    has(&desk.ask("list", search.clone()), json!({ "count": 0 }));
    assert_eq!(desk.requests().len(), 20);
    desk.control(quotes(2));
    desk.refused("list", search, "too_many_records", "20 pages");
    assert_eq!(desk.requests().len(), 20);
}
