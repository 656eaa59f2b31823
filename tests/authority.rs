//! What a plugin can reach: its classes, within its manifest, within the grant (invariants 2 to 5).

use std::path::Path;

use serde_json::{Value, json};
use tollgate_gate::registry::{self, Bundle};

use crate::harness::{Home, guests, in_repository};

fn with_grant(access: &str) -> Home {
    let home = Home::with_plugin("rogue");
    home.write("granted/inside.txt", "inside");
    home.write("outside.txt", "outside");
    home.run(&["grant", "rogue", access, "granted"]).value();
    home
}

#[test]
fn an_observe_action_cannot_write_even_where_writing_is_granted() {
    let home = with_grant("--write");
    let path = home.file("granted/new.txt");
    home.call("overreach.observe_and_write", json!({ "path": path }))
        .expect(3, "not_declared", "write");
    home.call("overreach.observe_and_keep", json!({}))
        .expect(3, "not_declared", "record");
    home.call("overreach.record_and_seal", json!({}))
        .expect(3, "not_declared", "commit");
    assert!(!Path::new(&path).exists());
    assert_eq!(
        home.call("honest.recall", json!({})).value()["got"],
        json!([null, []])
    );
}

#[test]
fn a_refusal_names_the_command_that_lifts_it() {
    let home = Home::with_plugin("rogue");
    home.write("bank/january.csv", "rows");
    let arguments = json!({ "path": "bank/january.csv" });
    let refusal = home
        .call_as_agent("honest.read", arguments.clone())
        .expect_error("not_granted");
    let command = refusal["message"]
        .as_str()
        .unwrap()
        .split("To allow it: tollgate ")
        .nth(1)
        .unwrap();
    home.run(&command.split(' ').collect::<Vec<_>>()).value();
    assert_eq!(
        home.call_as_agent("honest.read", arguments).value()["got"],
        "rows"
    );
}

#[test]
fn a_read_grant_allows_no_plan_to_write() {
    let home = with_grant("--read");
    let arguments = json!({ "path": home.file("granted/inside.txt"), "text": "new" });
    home.call_as_agent("honest.write", arguments)
        .expect(3, "not_granted", "--write");
}

#[test]
fn a_capability_that_the_manifest_leaves_out_is_not_had() {
    let bundle = Bundle::read(&guests::bundle("rogue")).unwrap();
    let mut manifest: Value = serde_json::from_slice(bundle.manifest_json().unwrap()).unwrap();
    manifest["capabilities"] = json!(["files", "artifacts"]);
    let component = std::fs::read(guests::component("rogue")).unwrap();
    let home = Home::new();
    home.write(
        "quiet.wasm",
        registry::pack(&component, manifest.to_string().as_bytes()).unwrap(),
    );
    home.install_unsigned("quiet.wasm").value();
    home.call("honest.keep", json!({ "text": "a" }))
        .expect(3, "not_declared", "store");
}

#[test]
fn a_path_cannot_climb_out_of_its_folder() {
    let home = with_grant("--read");
    home.write("granted-too/file.txt", "outside");
    let read = |address, path: &str| home.call(address, json!({ "text": home.file(path) }));
    assert_eq!(
        read("pry.read", "granted/inside.txt").value()["got"],
        "inside"
    );
    assert_eq!(
        read("pry.read_by_wasi", "granted/inside.txt").value()["got"],
        "inside"
    );
    for path in [
        "outside.txt",
        "granted/../outside.txt",
        "granted-too/file.txt",
    ] {
        read("pry.read", path).expect_error("not_granted");
        assert_eq!(read("pry.read_by_wasi", path).value()["got"], Value::Null);
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_does_not_lead_out_of_a_folder() {
    let home = with_grant("--write");
    for (target, link) in [
        ("../outside.txt", "relative"),
        (&home.file("outside.txt"), "absolute"),
        ("..", "up"),
    ] {
        std::os::unix::fs::symlink(target, home.folder().join("granted").join(link)).unwrap();
    }
    for path in [
        "granted/relative",
        "granted/absolute",
        "granted/up/outside.txt",
    ]
    .map(|path| home.file(path))
    {
        home.call("pry.read", json!({ "text": path }))
            .expect_error("not_granted");
        home.call_as_agent("honest.read", json!({ "path": path }))
            .expect_error("not_granted");
        assert_eq!(
            home.call("pry.read_by_wasi", json!({ "text": path }))
                .value()["got"],
            Value::Null
        );
    }
    home.configure("[callers.agent]\npre_approved = [\"honest.write\"]");
    let arguments = json!({ "path": home.file("granted/up/outside.txt"), "text": "changed" });
    home.call_as_agent("honest.write", arguments)
        .expect_error("not_granted");
    assert_eq!(
        std::fs::read_to_string(home.file("outside.txt")).unwrap(),
        "outside"
    );
}

#[test]
fn a_file_that_the_operator_names_is_granted_for_that_call_alone() {
    let home = Home::with_plugin("rogue");
    let path = home.write("named.txt", "named");
    assert_eq!(
        home.run(&["call", "honest.read", "path=named.txt"]).value()["got"],
        "named"
    );
    home.call("pry.read", json!({ "text": path }))
        .expect_error("not_granted");
    home.call_as_agent("honest.read", json!({ "path": path }))
        .expect_error("not_granted");
}

#[test]
fn the_home_can_be_neither_granted_nor_named() {
    let home = Home::with_plugin("rogue");
    home.configure("");
    for folder in [home.path(), home.path().parent().unwrap().to_owned()] {
        home.run(&["grant", "rogue", "--read", folder.to_str().unwrap()])
            .expect_error("protected_folder");
    }
    home.call(
        "honest.read",
        json!({ "path": home.path().join("tollgate.toml") }),
    )
    .expect_error("protected_folder");
}

#[test]
fn wasi_gives_an_sdk_plugin_no_way_to_write_or_connect() {
    let home = with_grant("--write");
    let path = home.file("granted/new.txt");
    let plan = home
        .call("pry.write_by_wasi", json!({ "text": path }))
        .expect_plan();
    assert_eq!(home.approve_and_apply(&plan).value()["got"], false);
    assert!(!Path::new(&path).exists());

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    assert_eq!(
        home.call("pry.connect", json!({ "text": port })).value()["got"],
        false
    );
}

#[test]
fn a_guest_sees_no_environment_arguments_or_input() {
    let home = Home::with_plugin("rogue");
    let seen = home
        .run_with_input(&["call", "pry.surroundings"], "typed")
        .value();
    assert_eq!(seen["got"], json!([[], [], ""]));
}

#[test]
fn nothing_of_one_call_is_left_in_the_next() {
    let script = json!([{ "tool": "pry.remember" }, { "tool": "pry.remember" }]);
    let outcomes = Home::with_plugin("rogue")
        .run_with_input(&["run"], &script.to_string())
        .value();
    assert_eq!(outcomes[1]["result"]["got"], 0);
}

#[test]
fn a_guest_cannot_speak_in_the_hosts_name_or_outside_its_schema() {
    let home = Home::with_plugin("rogue");
    for code in ["approval_required", "not_granted", "plan_stale"] {
        let outcome = home.call("pry.forge_error", json!({ "text": code }));
        assert_eq!(outcome.status, Some(1), "{outcome:?}");
        assert!(
            !outcome.stderr.contains(&format!("\"code\":\"{code}\"")),
            "{outcome:?}"
        );
    }
    home.call("pry.break_schema", json!({}))
        .expect(1, "bad_result", "count");
}

#[test]
fn a_built_in_plugin_needs_a_grant_like_any_other() {
    let home = Home::new();
    let arguments =
        json!({ "path": in_repository("examples/ledger/checking.csv"), "account_id": "checking" });
    home.call_as_agent("ledgerr_documents.ingest_file", arguments)
        .expect(3, "not_granted", "tollgate grant ledger --read");
}

#[test]
fn without_its_plugin_the_host_knows_no_ledger() {
    let home = Home::new();
    home.configure("[plugins.ledger]\nenabled = false");
    let tools = home.run(&["tools"]).value()["tools"].take();
    assert!(
        tools
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["plugin"] != "ledger")
    );
    home.call("ledgerr_review.query_transactions", json!({}))
        .expect_error("unknown_tool");
}

#[test]
fn explain_shows_only_what_the_actions_classes_can_use() {
    let home = with_grant("--write");
    let explained = |address| home.run(&["explain", address]).value()["can"].to_string();
    assert!(explained("honest.read").contains(&home.file("granted")));
    assert!(!explained("honest.nothing").contains(&home.file("granted")));
}
