//! Schemathesis, which makes requests from `/openapi.json` and holds the answers against it.

use serde_json::json;

use crate::harness::{Home, Outcome, Server, among_peers, in_repository, peers};

/// The ledger is granted nothing, so these reach only the home's own store. Every other action is
/// refused, whatever address is made up for `/v1/call/{address}`.
const CONFIG: &str = "
[limits]
deadline_seconds = 300

[callers.agent]
allow = [
    'ledgerr_audit.*', 'ledgerr_documents.*', 'ledgerr_ontology.*', 'ledgerr_reconciliation.*',
    'ledgerr_review.*', 'ledgerr_tax.*', 'ledgerr_workflow.*',
]";

#[test]
fn the_server_answers_as_its_description_says() {
    let schemathesis = among_peers("schemathesis/bin/schemathesis");
    if !peers::is_there(schemathesis.to_str().unwrap(), &["--version"]) {
        return;
    }
    let home = Home::new();
    home.configure(CONFIG);
    // So that results are not empty, and there is a plan to ask about.
    let statement = in_repository("examples/ledger/checking.csv");
    let import = json!({ "path": statement, "account_id": "checking", "currency": "USD" });
    home.call("ledgerr_documents.ingest_file", import).value();
    let commit = json!({ "account_id": "checking", "allow_unclassified": true });
    let plan = home
        .call_as_agent("ledgerr_reconciliation.commit", commit)
        .expect_plan();

    let server = Server::start(&home);
    let mut run = home.program(schemathesis);
    run.arg("--config-file")
        .arg(in_repository("tests/conformance/schemathesis.toml"))
        .args(["run", &format!("{}/openapi.json", server.url), "--no-color"])
        .env("TOKEN", &server.token)
        .env("PLAN", plan)
        .env("NO_PROXY", "*");
    let report = Outcome::of(&mut run).text();
    println!("{report}");
    let is_call =
        |it: &&serde_json::Value| it["caller"]["front"] == "http" && it["outcome"] == "ok";
    assert!(
        home.journal().iter().filter(is_call).count() > 20,
        "{report}"
    );
}
