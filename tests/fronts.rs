//! Every front takes the one path, and so gives the same answers (invariant 1).

use serde_json::{Value, json};

use crate::harness::{Home, Mcp, Server, in_repository};

#[test]
fn the_same_call_gives_the_same_result_or_error_on_each_front() {
    let home = Home::with_plugin("rogue");
    let statement = in_repository("examples/ledger/checking.csv");
    home.call(
        "ledgerr_documents.ingest_file",
        json!({ "path": statement, "account_id": "checking" }),
    )
    .value();
    let (server, mut grouped, mut flat) = (
        Server::start(&home),
        Mcp::start(&home, &[]),
        Mcp::start(&home, &["--flat"]),
    );
    let calls = [
        (
            "ledgerr_review.query_transactions",
            json!({ "account_id": "checking" }),
            0,
            200,
        ),
        (
            "honest.echo",
            json!({ "text": "é\u{0}\n", "number": "-7", "list": "[1]" }),
            0,
            200,
        ),
        ("honest.fail", json!({}), 1, 422),
        ("greedy.panic", json!({}), 1, 500),
        ("honest.echo", json!({ "numbr": 1 }), 2, 400),
        ("honest.keep", json!({}), 2, 400),
        (
            "ledgerr_documents.ingest_file",
            json!({ "path": statement, "account_id": "checking" }),
            3,
            403,
        ),
    ];
    for (address, arguments, exit_status, http_status) in calls {
        let outcome = home.call_as_agent(address, arguments.clone());
        assert_eq!(outcome.status, Some(exit_status), "{outcome:?}");
        let expected: Value = serde_json::from_str(&(outcome.stdout + &outcome.stderr)).unwrap();

        assert_eq!(
            server.call(address, arguments.clone()),
            (http_status, expected.clone())
        );
        assert_eq!(
            flat.call(&address.replace('.', "_"), arguments.clone()),
            expected
        );
        let by_name = json!({ "action": "call", "address": address, "arguments": arguments });
        assert_eq!(grouped.call("tollgate", by_name), expected);
        let ((tool, action), mut selected) = (address.split_once('.').unwrap(), arguments);
        selected["action"] = action.into();
        assert_eq!(grouped.call(tool, selected), expected);
    }
    let journal = home.journal();
    for front in ["cli", "mcp", "http"] {
        assert!(
            journal
                .iter()
                .any(|entry| entry["caller"]["front"] == front && entry["action"] == "honest.fail")
        );
    }
    assert_eq!(
        server.get("/v1/tools").1,
        home.run(&["tools", "--as", "agent"]).value()
    );
}

#[test]
fn a_statement_goes_from_upload_to_workbook_over_http() {
    let home = Home::new();
    let server = Server::start(&home);
    let statement = std::fs::read(in_repository("examples/ledger/checking.csv")).unwrap();
    let (status, upload) = server.ask_with(
        &server.token,
        "POST",
        "/v1/artifacts?name=checking.csv",
        &statement,
    );
    assert_eq!(status, 201);
    let (_, import) = server.call(
        "ledgerr_documents.ingest_file",
        json!({ "path": upload["uri"], "account_id": "checking" }),
    );
    assert_eq!(
        (&import["added"], &import["total"]),
        (&json!(12), &json!("3178.07"))
    );

    for transaction in server
        .call("ledgerr_review.query_transactions", json!({}))
        .1["transactions"]
        .as_array()
        .unwrap()
    {
        let choice = json!({ "tx_id": transaction["tx_id"], "category": "Expenses:Office" });
        assert_eq!(
            server.call("ledgerr_review.classify_transaction", choice).0,
            200
        );
    }
    let (status, waiting) = server.call(
        "ledgerr_reconciliation.commit",
        json!({ "account_id": "checking" }),
    );
    assert_eq!(
        (status, &waiting["error"]["code"]),
        (202, &json!("approval_required"))
    );
    let plan = waiting["error"]["plan"]["id"].as_str().unwrap();
    home.run(&["approve", plan]).value();
    assert_eq!(
        server.post(&format!("/v1/plans/{plan}/apply"), json!({})).1["committed"],
        12
    );

    assert_eq!(server.call("ledgerr_tax.export_workbook", json!({})).0, 200);
    let artifacts = server.get("/v1/artifacts").1;
    let path = format!(
        "/v1/artifacts/{}",
        artifacts["artifacts"][1]["id"].as_str().unwrap()
    );
    let workbook = server.fetch(&path);
    assert!(workbook.body().starts_with(b"PK"));
    assert!(
        workbook.headers()["content-type"]
            .to_str()
            .unwrap()
            .ends_with("spreadsheetml.sheet")
    );
}

#[test]
fn a_statement_goes_from_file_to_workbook_on_the_command_line() {
    let home = Home::new();
    home.write(
        "march.csv",
        "Date,Description,Amount\n2025-03-14,Tea,-2.50\n2025-03-14,Tea,-2.50\n",
    );
    let import = || {
        home.run(&[
            "call",
            "ledgerr_documents.ingest_file",
            "path=march.csv",
            "account_id=checking",
        ])
        .value()
    };
    assert_eq!(
        (&import()["added"], &import()["duplicates"]),
        (&json!(2), &json!(2))
    );

    let commit = [
        "call",
        "ledgerr_reconciliation.commit",
        "account_id=checking",
        "--yes",
    ];
    assert!(home.run(&commit).stderr.contains("allow_unclassified"));
    assert_eq!(
        home.run(&[&commit[..], &["allow_unclassified=true"]].concat())
            .value()["committed"],
        2
    );
    home.run(&["call", "ledgerr_tax.export_workbook", "--out", "books.xlsx"])
        .value();
    assert!(
        std::fs::read(home.file("books.xlsx"))
            .unwrap()
            .starts_with(b"PK")
    );
}
