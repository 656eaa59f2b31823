//! Signatures that the real cosign makes, with a key and offline.

use serde_json::{Value, json};

use super::distribution::Registry;
use super::front::{Front, response};
use crate::harness::bundles::{manifest, packed};
use crate::harness::{Home, Outcome, http_client, peers};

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

fn push(registry: &Registry, version: &str) -> String {
    let file = (registry.author).write("notes.wasm", packed(&manifest(version)));
    registry.push(&file, "notes:stable")
}

/// A registry whose `notes:stable` cosign has signed, and the digest that it signed.
fn signed(format: &str) -> Option<(Registry, String)> {
    let is_there = peers::is_there("cosign", &["version"]);
    let registry = is_there.then(Registry::start).flatten()?;
    let pinned = push(&registry, "1.0.0").replace(":stable", "");
    cosign(&registry.author, &["generate-key-pair"]);
    let offline = ["--use-signing-config=false", "--tlog-upload=false"];
    let sign = ["sign", "--yes", "--key", "cosign.key", format, &pinned];
    cosign(&registry.author, &[&sign[..], &offline].concat());
    Some((registry, pinned.split_once('@').unwrap().1.to_owned()))
}

fn check(format: &str) {
    let Some((registry, _)) = signed(format) else {
        return;
    };
    let (home, stable) = (Home::trusting("acme"), registry.at("notes:stable"));
    let stranger = home.run(&["plugin", "install", &stable, "--yes"]);
    stranger.expect(3, "untrusted_signer", "has a cosign signature");
    let key = registry.author.file("cosign.pub");
    home.run(&["trust", "add", "globex", &key]).value();
    assert_eq!(home.install(&stable)["trusted_as"], "globex");

    push(&registry, "1.1.0");
    let replaced = home.run(&["plugin", "update", "notes", "--yes"]);
    replaced.expect(3, "unsigned", "not signed");
    assert_eq!(home.installed()[0]["version"], "1.0.0");
    let found = home.run(&["plugin", "search", &registry.host]).value();
    assert_eq!(found["plugins"][0]["tags"], json!(["stable"]));
}

#[test]
fn a_signature_in_a_sigstore_bundle_verifies() {
    check("--new-bundle-format=true");
}

#[test]
fn a_signature_in_the_older_format_verifies() {
    check("--new-bundle-format=false");
}

#[test]
fn a_signature_is_found_on_a_later_page_of_referrers_behind_many_others() {
    let Some((registry, digest)) = signed("--new-bundle-format=true") else {
        return;
    };
    let tag = format!("/v2/notes/manifests/{}", digest.replace(':', "-"));
    let request = http_client().get(format!("http://{}{tag}", registry.host));
    let index = request
        .header("accept", "application/vnd.oci.image.index.v1+json")
        .call();
    let index = index.unwrap().body_mut().read_to_string().unwrap();
    let others = (0..40).map(|it| json!({ "digest": format!("sha256:{it:064}"), "artifactType": "application/spdx+json" }));
    let others = json!({ "manifests": Value::from_iter(others) }).to_string();
    let front = Front::start(&registry.host, move |_, head| {
        match head.split(' ').nth(1)? {
            path if path == tag => Some(response("404 Not Found", "", "")),
            path if path.ends_with("?page=2") => Some(response("200 OK", "", &index)),
            path if path.contains("/referrers/") => Some(response(
                "200 OK",
                &format!("Link: <{path}?page=2>; rel=\"next\"\r\n"),
                &others,
            )),
            _ => None,
        }
    });
    let (home, key) = (Home::new(), registry.author.file("cosign.pub"));
    home.run(&["trust", "add", "globex", &key]).value();
    let installed = home.install(&format!("{}/notes:stable", front.host));
    assert_eq!(installed["trusted_as"], "globex");
}
