use serde_json::json;

use super::{home_with_a_note, note, recalled};
use crate::harness::Home;
use crate::harness::bundles::{manifest, packed, renamed, wider};

#[test]
fn a_trusted_update_that_widens_nothing_asks_nothing_and_keeps_the_data() {
    let home = home_with_a_note();
    let update = || home.run(&["plugin", "update", "notes"]).value();
    assert_eq!(update()["changed"], false);
    home.release(&manifest("1.1.0"), "acme");
    assert_eq!(update()["replaces"]["version"], "1.0.0");
    assert_eq!(home.installed()[0]["version"], "1.1.0");
    assert_eq!(recalled(&home), note());
}

#[test]
fn an_update_shows_what_widened_and_waits_for_consent() {
    let home = home_with_a_note();
    home.release(&wider("1.1.0"), "acme");
    let asked = home.run(&["plugin", "update", "notes"]);
    asked.expect(3, "consent_required", "Wider than before:");
    let widened = &asked.expect_error("consent_required")["review"]["widened"];
    assert_eq!(
        widened[0],
        "it now asks for files in folders that you grant"
    );
    let added = widened[1].as_str().unwrap();
    assert!(added.starts_with("notes.export is new, and may create"));
    assert_eq!(home.installed()[0]["version"], "1.0.0");

    home.run(&["plugin", "update", "notes", "--yes"]).value();
    assert_eq!(home.installed()[0]["version"], "1.1.0");
}

#[test]
fn an_older_release_is_not_slipped_in_as_an_update() {
    let home = home_with_a_note();
    home.release(&manifest("0.9.0"), "acme");
    let asked = home.run(&["plugin", "update", "notes"]);
    asked.expect(3, "consent_required", "older than the installed one");
}

#[test]
fn any_replacement_of_an_unsigned_plugin_needs_consent_and_ends_remembered_approvals() {
    let home = Home::new();
    let file = home.write("notes.wasm", packed(&wider("1.0.0")));
    home.install_unsigned(&file).value();
    let export = || home.call_as_agent("notes.export", json!({}));
    let plan = export().expect_plan();
    home.run(&["approve", &plan, "--remember", "8h"]).value();
    export().value();

    home.write("notes.wasm", packed(&wider("1.1.0")));
    let unsigned = home.run(&["plugin", "update", "notes", "--yes"]);
    unsigned.expect(3, "unsigned", "--allow-unsigned");
    let asked = home.run(&["plugin", "update", "notes", "--allow-unsigned"]);
    asked.expect(3, "consent_required", "This clears 1 approval");
    home.install_unsigned(&file).value();
    export().expect_plan();
    home.run(&["plugin", "rollback", "notes", "--yes"]).value();
    export().expect_plan();
}

#[test]
fn a_rollback_needs_no_source_and_a_second_undoes_it() {
    let home = home_with_a_note();
    let rollback = || home.run(&["plugin", "rollback", "notes", "--yes"]);
    rollback().expect(2, "usage", "no earlier release");
    let file = home.release(&wider("1.1.0"), "acme");
    home.install(&file);
    std::fs::remove_file(file).unwrap();

    assert_eq!(rollback().value()["version"], "1.0.0");
    let gone = home.call("notes.export", json!({}));
    gone.expect_error("unknown_tool");
    assert_eq!(recalled(&home), note());
    assert_eq!(rollback().value()["version"], "1.1.0");
}

#[test]
fn an_update_cannot_turn_out_to_be_another_plugin() {
    let home = home_with_a_note();
    let diary = home.release(&renamed("diary"), "acme");
    let update = home.run(&["plugin", "update", "notes", &diary, "--yes"]);
    update.expect(2, "usage", "the plugin diary, not notes");
}

#[test]
fn updating_all_goes_on_past_one_that_fails() {
    let home = home_with_a_note();
    let diary = home.release(&renamed("diary"), "acme");
    home.install(&diary);
    std::fs::remove_file(diary).unwrap();
    home.release(&manifest("1.1.0"), "acme");

    let all = home.run(&["plugin", "update", "--all"]);
    all.expect(1, "not_found", "diary was not updated");
    assert_eq!(home.installed()[1]["version"], "1.1.0");
}
