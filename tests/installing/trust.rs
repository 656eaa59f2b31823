use std::fs;

use serde_json::json;

use super::{home_with_a_note, note, recalled};
use crate::harness::Home;
use crate::harness::bundles::{key_file, manifest, packed, renamed, replaced, with_section};

#[test]
fn an_author_signs_and_an_operator_trusts_the_key_and_installs() {
    let home = Home::new();
    home.write("notes.wasm", packed(&manifest("1.0.0")));
    let install = || home.run(&["plugin", "install", "notes.wasm", "--yes"]);
    install().expect(3, "unsigned", "--allow-unsigned");

    let signer = &home.run(&["plugin", "keygen"]).value()["signer"];
    home.run(&["plugin", "sign", "notes.wasm"]).value();
    install().expect(3, "untrusted_signer", signer.as_str().unwrap());
    assert!(home.installed().is_empty());

    home.run(&["trust", "add", "ada", "tollgate.pub"]).value();
    assert_eq!(install().value()["trusted_as"], "ada");
    let expected = json!([{ "name": "ada", "key": signer, "plugins": [], "installed": ["notes"] }]);
    assert_eq!(home.run(&["trust", "list"]).value()["signers"], expected);
}

#[test]
fn a_new_key_is_private_and_replaces_no_file() {
    let home = Home::new();
    home.run(&["plugin", "keygen", "acme.key"]).value();
    let key = fs::read(home.file("acme.key")).unwrap();
    let again = home.run(&["plugin", "keygen", "acme"]);
    again.expect(1, "already_exists", "acme.key");
    assert_eq!(fs::read(home.file("acme.key")).unwrap(), key);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(
            fs::metadata(home.file("acme.key")).unwrap().mode() & 0o77,
            0
        );
    }
}

#[test]
fn a_signer_that_is_bound_to_one_plugin_vouches_for_no_other() {
    let (home, key) = (Home::new(), key_file("acme", "pub"));
    let bound = home.run(&["trust", "add", "acme", &key, "--plugin", "notes"]);
    assert_eq!(bound.value()["plugins"], json!(["notes"]));
    let diary = home.release(&renamed("diary"), "acme");

    let refusal = home.run(&["plugin", "install", &diary, "--yes"]);
    refusal.expect(3, "untrusted_signer", "trust add acme --plugin diary");
    let wider = home.run(&["trust", "add", "acme", "--plugin", "diary"]);
    assert_eq!(wider.value()["plugins"], json!(["diary", "notes"]));
    assert_eq!(home.install(&diary)["trusted_as"], "acme");
}

#[test]
fn a_bundle_changed_after_signing_is_refused_whatever_the_options() {
    let home = Home::trusting("acme");
    let signed = fs::read(home.release(&manifest("1.0.0"), "acme")).unwrap();
    for changed in [
        replaced(signed.clone(), "\"record\"", "\"commit\""),
        replaced(signed.clone(), "no action has", "no actress is"),
        with_section(signed, "note", "added later"),
    ] {
        let file = home.write("changed.wasm", changed);
        let install = home.install_unsigned(file);
        install.expect(3, "bad_signature", "changed after it was signed");
    }
    assert!(home.installed().is_empty());
}

#[test]
fn another_signers_plugin_of_the_same_name_inherits_no_data() {
    let home = home_with_a_note();
    let key = key_file("globex", "pub");
    home.run(&["trust", "add", "globex", &key]).value();
    home.release(&manifest("1.1.0"), "globex");

    let asked = home.run(&["plugin", "update", "notes"]);
    asked.expect(
        3,
        "consent_required",
        "The installed notes is signed by acme",
    );
    home.run(&["plugin", "update", "notes", "--yes"]).value();
    assert_eq!(recalled(&home), json!({}));
    home.run(&["plugin", "rollback", "notes", "--yes"]).value();
    assert_eq!(recalled(&home), note());
}

#[test]
fn a_signer_taken_off_the_list_brings_in_nothing_more() {
    let home = home_with_a_note();
    home.install(&home.release(&manifest("1.1.0"), "acme"));
    let removed = home.run(&["trust", "remove", "acme"]).value();
    assert_eq!(removed["installed"], json!(["notes"]));

    home.release(&manifest("1.2.0"), "acme");
    for command in ["update", "rollback"] {
        let refusal = home.run(&["plugin", command, "notes", "--yes"]);
        refusal.expect(3, "untrusted_signer", "--allow-unsigned");
    }
    assert_eq!(home.installed()[0]["trusted_as"], json!(null));
    assert_eq!(recalled(&home), note());
}

#[test]
fn a_key_reads_the_same_however_it_was_saved() {
    let pem = fs::read_to_string(key_file("acme", "pub")).unwrap();
    let windows = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let pasted = format!("\n    {}", pem.replace('\n', "\n    "));
    let home = Home::trusting("acme");
    for saved in [windows.as_bytes(), &wide, pasted.as_bytes()] {
        let added = home.run(&["trust", "add", "twin", &home.write("key.pub", saved)]);
        added.expect(1, "already_exists", "already, as acme");
    }
}

#[test]
fn the_wrong_half_of_a_key_pair_is_named() {
    let home = Home::new();
    let (private, public) = (key_file("acme", "key"), key_file("acme", "pub"));
    let trusted = home.run(&["trust", "add", "acme", &private]);
    trusted.expect(2, "bad_key", "this is a private key");
    let nameless = home.run(&["trust", "add", "acme.pub"]);
    nameless.expect(2, "usage", "put it before the key's file");
    let file = home.write("notes.wasm", packed(&manifest("1.0.0")));
    let signed = home.run(&["plugin", "sign", &file, "--key", &public]);
    signed.expect(2, "bad_key", "this is a public key");
}
