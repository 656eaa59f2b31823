//! What the first release installed, every later one must. The inputs here are frozen: mend the
//! host, never these tests.

use std::fs;

use serde_json::json;

use crate::harness::bundles::with_section;
use crate::harness::{Home, guests};

const MANIFEST: &str = include_str!("guests/compatibility/manifest.json");
const EMPTY_COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";
const PUBLIC_KEY: &str = "\
-----BEGIN PUBLIC KEY-----
MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEC/yJbyQ2tVlK1JM3zMXl+x+MBTa6
7gVWqhuC4PejF2u9Qfpip+3hw+kCkw7yxWI/vrQE3MAx74K9bWx8tJ7KhA==
-----END PUBLIC KEY-----
";
/// Made by that key's private half, which was not kept, for the empty component.
const SIGNATURE: &str = r#"{"signature_version":1,"public_key":"MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEC/yJbyQ2tVlK1JM3zMXl+x+MBTa67gVWqhuC4PejF2u9Qfpip+3hw+kCkw7yxWI/vrQE3MAx74K9bWx8tJ7KhA==","signature":"hjZFfRZK9akHS3IP0rFRsHTlLSrh7x0lpw9daNqM2S8qSfNQs4rCc/sXF+XiFE773/aQ6/tB40aiH7HBp8TbTg=="}"#;

fn home_with_fixture() -> Home {
    let (home, component) = (Home::new(), fs::read(guests::component("compatibility")));
    let bundle = with_section(component.unwrap(), "tollgate-manifest", MANIFEST);
    let file = home.write("fixture.wasm", bundle);
    home.install_unsigned(&file).value();
    home
}

#[test]
fn a_first_contract_plugin_reads_its_context_and_reports_its_errors() {
    let home = home_with_fixture();
    home.configure("[plugins.fixture.settings]\ngreeting = 'hello'");
    let expected = json!({
        "caller": "agent", "has_time": true, "seed_bytes": 32, "settings": { "greeting": "hello" },
    });
    for address in ["fixture.greet", "fixture", "fixture_hello"] {
        assert_eq!(home.call_as_agent(address, json!({})).value(), expected);
    }
    let complaint = home.call("fixture.complain", json!({}));
    let error = complaint.expect_error("out_of_ink");
    assert_eq!(error["retryable"], true);
    assert_eq!(error["details"], json!({ "colour": "blue" }));
}

#[test]
fn a_first_contract_plugin_uses_files_artifacts_its_store_and_a_plan() {
    let home = home_with_fixture();
    home.write("desk/old.txt", "draft");
    let survey = home.run(&["call", "fixture.survey", "folder=desk", "--out", "copy.txt"]);
    assert_eq!(survey.value(), json!({ "files": ["old.txt"], "copied": 5 }));
    assert_eq!(fs::read_to_string(home.file("copy.txt")).unwrap(), "draft");

    let filing = home.call("fixture.file", json!({ "folder": "desk" }));
    home.approve_and_apply(&filing.expect_plan()).value();
    let kept = fs::read_to_string(home.file("desk/kept.txt")).unwrap();
    assert!(kept.starts_with("note "), "{kept}");
    assert_eq!(fs::read_dir(home.file("desk")).unwrap().count(), 1);
    let recalled = home.call("fixture.recall", json!({})).value();
    assert_eq!(
        recalled,
        json!({ "surveyed": "draft", "sealed": ["filed"] })
    );
}

#[test]
fn a_first_contract_component_packs_into_the_same_bundle() {
    let packed = fs::read(guests::bundle("compatibility")).unwrap();
    let component = fs::read(guests::component("compatibility")).unwrap();
    assert!(packed == with_section(component, "tollgate-manifest", MANIFEST));
}

#[test]
fn a_signature_of_the_first_format_verifies() {
    let home = Home::new();
    let key = home.write("first.pub", PUBLIC_KEY);
    home.run(&["trust", "add", "first", &key]).value();
    let signed = with_section(EMPTY_COMPONENT.to_vec(), "tollgate-signature", SIGNATURE);
    let file = home.write("empty.wasm", signed);
    // Only a bundle whose signature has passed is looked at for functions to call.
    let install = home.run(&["plugin", "install", &file, "--yes"]);
    install.expect(1, "bad_bundle", "exports no function");
}

#[test]
fn a_home_of_the_first_database_format_opens_with_its_grants_and_store() {
    let home = Home::new();
    let database = rusqlite::Connection::open(home.path().join("tollgate.db")).unwrap();
    database
        .execute_batch(include_str!("../host/state/src/sqlite/1.sql"))
        .unwrap();
    database
        .execute_batch(
            "PRAGMA user_version = 1; INSERT INTO stores VALUES (1, 'notes@unsigned', 0)",
        )
        .unwrap();
    let grants = json!([{ "read": home.folder() }]);
    let rules = json!({ "grants": { "ledger@built-in": grants } }).to_string();
    database
        .execute("UPDATE rules SET body = ?", [rules])
        .unwrap();
    drop(database);

    assert_eq!(home.run(&["grant", "ledger"]).value()["grants"], grants);
    home.run(&["secret", "list"]).value();
    assert_eq!(
        home.run(&["plugin", "remove", "notes", "--purge", "--yes"])
            .value()["data"],
        "deleted"
    );
    home.run(&["journal", "verify"]).value();
}
