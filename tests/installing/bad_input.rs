use std::fs;

use serde_json::{Value, json};

use super::{home_with_a_note, note, recalled};
use crate::harness::bundles::{manifest, packed, renamed, replaced};
use crate::harness::guests;

/// The file is refused in these words, and what was installed is as it was.
#[track_caller]
fn check(bytes: impl AsRef<[u8]>, status: i32, code: &str, words: &str) {
    let home = home_with_a_note();
    let (before, file) = (home.installed(), home.write("bad.wasm", bytes));
    let install = home.install_unsigned(file);
    install.expect(status, code, words);
    assert_eq!(home.installed(), before);
    assert_eq!(recalled(&home), note());
}

fn next_release() -> Vec<u8> {
    packed(&manifest("2.0.0"))
}

fn edited(pointer: &str, value: Value) -> Vec<u8> {
    let mut manifest = renamed("diary");
    *manifest.pointer_mut(pointer).unwrap() = value;
    packed(&manifest)
}

#[test]
fn a_truncated_file() {
    let whole = next_release();
    check(&whole[..whole.len() / 2], 1, "bad_bundle", "truncated");
    check(&whole[..whole.len() - 1], 1, "bad_bundle", "truncated");
    check("", 1, "bad_bundle", "empty");
}

#[test]
fn a_core_module() {
    check(b"\0asm\x01\0\0\0", 1, "bad_bundle", "core WebAssembly");
}

#[test]
fn a_web_page_that_was_saved_in_the_bundles_place() {
    check("<!DOCTYPE html>", 1, "bad_bundle", "not WebAssembly");
}

#[test]
fn a_plugin_that_was_never_packed() {
    let bare = fs::read(guests::component("notes")).unwrap();
    check(bare, 1, "bad_manifest", "no manifest in it");
}

#[test]
fn an_unknown_import() {
    let stranger = replaced(next_release(), "plugin/store@", "plugin/radio@");
    check(stranger, 1, "unknown_import", "tollgate:plugin/radio@1.0.0");
}

#[test]
fn a_newer_contract() {
    for interface in ["plugin/tools", "plugin/store"] {
        let (old, new) = (format!("{interface}@1.0.0"), format!("{interface}@2.0.0"));
        let newer = replaced(next_release(), &old, &new);
        check(newer, 1, "newer_version", &new);
    }
}

#[test]
fn a_newer_manifest() {
    let newer = edited("/manifest_version", json!(2));
    check(newer, 1, "newer_version", "Update Tollgate");
}

#[test]
fn a_name_collision() {
    let tool = |name: &str| edited("/tools/0/name", json!(name));
    check(tool("NOTES"), 3, "name_collision", "plugin remove notes");
    check(tool("notes_keep"), 3, "name_collision", "notes_keep");
    check(tool("tollgate"), 3, "name_collision", "the host's own");
    let built_in = edited("/name", json!("ledger"));
    check(built_in, 3, "name_collision", "built-in plugin ledger");
}

#[test]
fn a_forbidden_tool_name() {
    let forbidden = edited("/tools/0/name", json!("Clip_Board"));
    check(forbidden, 3, "not_exposed", "clipboard");
}

#[test]
fn a_schema_that_is_not_whole_or_not_valid() {
    let input = |property: Value| {
        let schema = json!({ "type": "object", "properties": { "text": property } });
        edited("/tools/0/actions/0/input", schema)
    };
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/text.json", listener.local_addr().unwrap());
    let remote = input(json!({ "$ref": url }));
    check(remote, 1, "bad_manifest", "diary.keep has the remote $ref");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "the schema was asked for");

    let dangling = input(json!({ "$ref": "#/$defs/missing" }));
    check(dangling, 1, "bad_manifest", "is invalid");
}

#[test]
fn an_oversized_manifest() {
    let wordy = edited("/description", json!("a".repeat(4 << 20)));
    check(wordy, 1, "limit_exceeded", "the limit is 4 MiB");
}

#[test]
fn an_oversized_bundle() {
    let home = home_with_a_note();
    let (before, file) = (home.installed(), home.write("big.wasm", next_release()));
    let sparse = fs::OpenOptions::new().write(true).open(&file).unwrap();
    sparse.set_len((128 << 20) + 1).unwrap();
    let install = home.install_unsigned(file);
    install.expect(1, "limit_exceeded", "the limit is 128 MiB");
    assert_eq!(home.installed(), before);
}
