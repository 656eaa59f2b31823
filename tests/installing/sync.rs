use std::fs;

use serde_json::json;

use super::{home_with_a_note, note, recalled};
use crate::harness::bundles::{key_file, renamed, wider};
use crate::harness::{Home, Outcome, guests};

/// Fills the folder `team` with a release, its signer's key and a folder to grant, and gives a list
/// that names them.
fn team_list(home: &Home) -> String {
    let release = fs::read(home.release(&wider("1.1.0"), "acme")).unwrap();
    let file = home.write("team/vendor/notes.wasm", release);
    let digest = &home.run(&["plugin", "inspect", &file]).value()["digest"];
    home.write("team/acme.pub", fs::read(key_file("acme", "pub")).unwrap());
    home.write("team/reports/q3.txt", "");
    format!(
        r#"version = 1
[signers.acme]
key = "acme.pub"
[plugins.notes]
source = "vendor/notes.wasm"
digest = {digest}
signer = "acme"
read = ["reports"]
[callers.agent]
allow = ["notes.recall"]
"#
    )
}

fn sync(home: &Home, list: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    let file = home.write("team/list.toml", list);
    home.run(&[&["sync", &file], flags].concat())
}

#[test]
fn a_new_machine_is_shown_the_difference_and_then_brought_to_the_list() {
    let home = Home::new();
    let list = team_list(&home);
    assert_eq!(sync(&home, &list, &["--dry-run"]).value()["changed"], true);
    let asked = sync(&home, &list, &[]);
    for words in [
        "Install notes 1.1.0",
        "trust acme",
        "grant notes --read",
        "agent may call notes.recall",
    ] {
        asked.expect(3, "consent_required", words);
    }
    assert!(home.installed().is_empty());

    sync(&home, &list, &["--yes"]).value();
    let grants = json!([{ "read": home.folder().join("team").join("reports") }]);
    assert_eq!(home.installed()[0]["grants"], grants);
    let trusted = home.run(&["trust", "list"]).value();
    assert_eq!(trusted["signers"][0]["plugins"], json!(["notes"]));
    home.call_as_agent("notes.recall", json!({})).value();
    let unlisted = home.call_as_agent("notes.keep", note());
    unlisted.expect_error("not_allowed");

    fs::remove_file(home.file("team/vendor/notes.wasm")).unwrap();
    assert_eq!(sync(&home, &list, &[]).value()["changed"], false);
}

#[test]
fn what_the_list_leaves_out_goes_and_the_data_stays() {
    let home = home_with_a_note();
    let list = team_list(&home);
    home.install(&home.release(&renamed("diary"), "acme"));
    home.run(&["grant", "ledger", "--read", "."]).value();

    let changes = sync(&home, &list, &["--yes"]).value();
    assert_eq!(changes["remove"], json!(["diary"]));
    let revoked = changes["grants"][0].as_str().unwrap();
    assert!(revoked.starts_with("revoke ledger --read"), "{changes}");
    assert_eq!(home.run(&["grant", "ledger"]).value()["grants"], json!([]));
    assert_eq!(home.installed().len(), 1);
    assert_eq!(recalled(&home), note());
}

#[test]
fn a_list_with_any_fault_changes_nothing() {
    let home = home_with_a_note();
    let list = team_list(&home);
    let state = || (home.installed(), home.run(&["trust", "list"]).value());
    let before = state();
    let check = |old: &str, new: &str, status, code, words| {
        assert!(list.contains(old));
        let outcome = sync(&home, list.replace(old, new), &["--yes"]);
        outcome.expect(status, code, words);
        assert_eq!(state(), before);
    };
    check(&list, "", 2, "bad_list", "missing field `version`");
    check("version = 1", "version = 2", 1, "newer_version", "Update");
    check("read =", "raed =", 2, "bad_list", "line 8: unknown field");
    check("digest =", "# digest =", 2, "bad_list", "needs a digest");
    check("= \"acme\"", "= \"acne\"", 2, "bad_list", "Did you mean");
    check("reports", "missing", 2, "usage", "is not a folder");
    check("reports", "../..", 3, "protected_folder", "Tollgate's home");
    let other = fs::read(key_file("globex", "pub")).unwrap();
    home.write("team/globex.pub", other);
    check("acme.pub", "globex.pub", 3, "untrusted_signer", "by acme");
    home.release(&wider("1.0.0"), "acme");
    check("vendor/", "../", 1, "digest_mismatch", "the list pins");
}

#[test]
fn a_plugin_with_no_signer_in_the_list_must_be_allowed_as_such() {
    let home = Home::new();
    let list = team_list(&home).replace("[signers.acme]\nkey = \"acme.pub\"\n", "");
    let list = list.replace("signer = \"acme\"\n", "");
    sync(&home, &list, &["--yes"]).expect(3, "untrusted_signer", "--allow-unsigned");
    sync(&home, &list, &["--yes", "--allow-unsigned"]).value();
    assert_eq!(home.installed()[0]["version"], "1.1.0");
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let home = Home::new();
    let list = team_list(&home);
    let expected = sync(&home, &list, &["--dry-run"]).value();
    let windows = format!("\u{feff}{}", list.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pem = fs::read_to_string(key_file("acme", "pub")).unwrap();
    let indented = format!("'''\n  {}'''", pem.replace('\n', "\n  "));
    let inline = list.replace("\"acme.pub\"", &indented);
    for saved in [windows.as_bytes(), &wide, inline.as_bytes()] {
        assert_eq!(sync(&home, saved, &["--dry-run"]).value(), expected);
    }
    sync(&home, b"# caf\xe9\nversion = 1", &[]).expect(2, "bad_list", "not UTF-8");
}

#[test]
fn an_exported_list_brings_another_machine_to_the_same_state() {
    let first = Home::new();
    sync(&first, team_list(&first), &["--yes"]).value();
    first.write("probe.wasm", fs::read(guests::component("probe")).unwrap());
    let install = "plugin install probe.wasm --effects write --allow-unsigned --yes";
    first.run(&Vec::from_iter(install.split(' '))).value();
    first.run(&["grant", "probe", "--write", "team"]).value();
    first.run(&["grant", "ledger", "--read", "."]).value();
    let list = first.run(&["sync", "--export"]).text();
    assert!(!list.contains(&first.file("")), "{list}");
    first.write("team.toml", &list);
    assert_eq!(first.run(&["sync", "team.toml"]).value()["changed"], false);

    let second = Home::new();
    fs::remove_dir(second.folder()).unwrap();
    fs::rename(first.folder(), second.folder()).unwrap();
    let changes = second.run(&["sync", "team.toml", "--allow-unsigned", "--yes"]);
    assert_eq!(changes.value()["grants"].as_array().unwrap().len(), 3);
    second.call("probe.nothing", json!({})).expect_plan();
    assert_eq!(second.run(&["sync", "--export"]).text(), list);
}
