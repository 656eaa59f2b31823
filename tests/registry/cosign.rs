//! Signatures that the real cosign makes, with a key and offline.

use super::distribution::Registry;
use super::front::Front;
use crate::harness::bundles::{manifest, packed};
use crate::harness::{Home, Outcome, peers};

/// Runs cosign behind a proxy that lets nothing out, and sees that it never tried.
fn cosign(author: &Home, words: &[&str]) {
    let proxy = Front::closed();
    let mut command = author.program("cosign");
    command
        .args(words)
        .env("COSIGN_PASSWORD", "")
        .env("HOME", author.folder());
    for variable in ["HTTP_PROXY", "HTTPS_PROXY"] {
        command.env(variable, format!("http://{}", proxy.host));
    }
    Outcome::of(command.env("NO_PROXY", "127.0.0.1")).text();
    assert_eq!(*proxy.heads.lock(), [""; 0]);
}

fn check(format: &str) {
    let is_there = peers::is_there("cosign", &["version"]);
    let Some(registry) = is_there.then(Registry::start).flatten() else {
        return;
    };
    let author = &registry.author;
    let push = |version| {
        let file = author.write("notes.wasm", packed(&manifest(version)));
        registry.push(&file, "notes:stable")
    };
    let signed = push("1.0.0").replace(":stable", "");
    cosign(author, &["generate-key-pair"]);
    let offline = ["--use-signing-config=false", "--tlog-upload=false"];
    let sign = ["sign", "--yes", "--key", "cosign.key", format, &signed];
    cosign(author, &[&sign[..], &offline].concat());

    let (home, stable) = (Home::trusting("acme"), registry.at("notes:stable"));
    let stranger = home.run(&["plugin", "install", &stable, "--yes"]);
    stranger.expect(3, "untrusted_signer", "has a cosign signature");
    let key = author.file("cosign.pub");
    home.run(&["trust", "add", "globex", &key]).value();
    assert_eq!(home.install(&stable)["trusted_as"], "globex");

    push("1.1.0");
    let replaced = home.run(&["plugin", "update", "notes", "--yes"]);
    replaced.expect(3, "unsigned", "not signed");
    assert_eq!(home.installed()[0]["version"], "1.0.0");
    let found = home.run(&["plugin", "search", &registry.host]).value();
    assert_eq!(found["plugins"][0]["tags"], serde_json::json!(["stable"]));
}

#[test]
fn a_signature_in_a_sigstore_bundle_verifies() {
    check("--new-bundle-format=true");
}

#[test]
fn a_signature_in_the_older_format_verifies() {
    check("--new-bundle-format=false");
}
