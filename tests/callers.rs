//! Who may call, approve and administer (invariants 6 and 9).

use serde_json::json;

use crate::harness::{Home, Mcp, Outcome, Server};

fn waiting_plan(home: &Home) -> String {
    home.call_as_agent("honest.seal", json!({ "text": "entry" }))
        .expect_plan()
}

#[test]
fn an_agent_cannot_approve_on_any_front() {
    let home = Home::with_plugin("rogue");
    let plan = waiting_plan(&home);
    home.run(&["approve", &plan, "--as", "agent"])
        .expect(3, "operator_only", "approve");
    home.run(&[
        "call",
        "honest.seal",
        "text=other",
        "--yes",
        "--as",
        "agent",
    ])
    .expect_error("operator_only");
    for caller in ["agent", "operator"] {
        let server = Server::start(&home);
        let (status, body) = server.ask_with(
            &Server::token_for(&home, caller),
            "POST",
            &format!("/v1/plans/{plan}/approve"),
            b"",
        );
        assert_eq!(
            (status, &body["error"]["code"]),
            (403, &json!("operator_only"))
        );
    }
    let answer =
        Mcp::start(&home, &[]).call("tollgate", json!({ "action": "approve", "id": plan }));
    assert_eq!(answer["error"]["code"], "unknown_tool");
    assert_eq!(home.run(&["plans", &plan]).value()["status"], "pending");
}

#[test]
fn a_narrowed_command_line_cannot_administer_or_widen_itself() {
    let home = Home::new();
    let commands: [&[&str]; 7] = [
        &["grant", "ledger", "--read", "."],
        &["revoke", "ledger", "--read", "."],
        &["token", "create", "agent"],
        &["plugin", "install", "any.wasm", "--allow-unsigned", "--yes"],
        &["serve", "--listen", "127.0.0.1:0"],
        &["journal", "verify"],
        &["tools", "--as", "operator"],
    ];
    for words in commands {
        Outcome::of(home.command(words).env("TOLLGATE_CALLER", "agent")).expect(
            3,
            "operator_only",
            "agent",
        );
    }
}

#[test]
fn a_caller_lists_and_calls_only_its_allowlist() {
    let home = Home::with_plugin("rogue");
    home.configure("[callers.reader]\nallow = [\"honest.recall\"]");
    let tools = home.run(&["tools", "--as", "reader"]).value();
    assert_eq!(tools["tools"].as_array().unwrap().len(), 1);
    assert_eq!(tools["tools"][0]["actions"].as_array().unwrap().len(), 1);
    home.run(&["call", "honest.recall", "--as", "reader"])
        .value();
    for words in [
        ["honest.nothing", "--json"],
        ["honest_nothing", "--json"],
        ["honest", "action=nothing"],
    ] {
        home.run(&["call", words[0], words[1], "--as", "reader"])
            .expect(3, "not_allowed", "callers.reader");
    }
    home.run(&["call", "honest.recall", "--as", "stranger"])
        .expect_error("not_allowed");
}

#[test]
fn a_caller_sees_only_its_own_plans_artifacts_and_entries() {
    let home = Home::with_plugin("rogue");
    home.configure("[callers.other]\nallow = [\"honest\"]");
    let plan = waiting_plan(&home);
    home.run(&["approve", &plan]).value();
    let drawing = home.call_as_agent("honest.draw", json!({})).value()["got"]["uri"].take();

    let as_other = |words: &[&str]| home.run(&[words, &["--as", "other"]].concat());
    assert_eq!(as_other(&["journal"]).value()["entries"], json!([]));
    assert_eq!(as_other(&["plans"]).value()["plans"], json!([]));
    as_other(&["apply", &plan]).expect_error("unknown_id");
    as_other(&["reject", &plan]).expect_error("unknown_id");
    as_other(&[
        "call",
        "honest.read",
        &format!("path={}", drawing.as_str().unwrap()),
    ])
    .expect_error("not_found");
}

#[test]
fn dictation_and_the_clipboard_are_never_exposed() {
    let home = Home::new();
    for name in [
        "clipboard.read",
        "Dictation.start",
        "speech.deliverText",
        "clip_board",
    ] {
        home.run(&["call", name]).expect_error("not_exposed");
    }
}

#[test]
fn an_unknown_setting_is_an_error_that_names_it() {
    let home = Home::new();
    for (config, key) in [
        ("memory = 1", "memory"),
        ("[limits]\nmemory_mb = 1", "memory_mb"),
        ("[plugins.ledgr]\nenabled = false", "ledgr"),
    ] {
        home.configure(config);
        home.run(&["tools"]).expect(2, "bad_config", key);
    }
    home.configure("[plugins.ledger.settings]\ncolour = \"red\"");
    home.call("ledgerr_review.query_transactions", json!({}))
        .expect(2, "bad_config", "colour");
}

#[cfg(unix)]
#[test]
fn the_admission_command_sees_each_call_and_refuses_unless_it_succeeds() {
    let home = Home::with_plugin("rogue");
    home.configure(r#"admission.command = ["sh", "-c", "! grep -q forbidden || { echo not that word; exit 1; }"]"#);
    home.call("honest.echo", json!({ "text": "fine" })).value();
    home.call("honest.echo", json!({ "text": "forbidden" }))
        .expect(3, "not_admitted", "not that word");
    home.configure(r#"admission.command = ["./missing"]"#);
    home.call("honest.nothing", json!({}))
        .expect(3, "not_admitted", "could not be run");
    home.configure("[admission]\ncommand = [\"sleep\", \"600\"]\ntimeout_seconds = 1");
    home.call("honest.nothing", json!({}))
        .expect(3, "not_admitted", "no answer");
}
