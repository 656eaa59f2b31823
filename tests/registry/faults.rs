//! A registry that is down, or serves what it should not.

use std::fs;

use serde_json::json;

use super::distribution::Registry;
use super::front::{Front, response};
use crate::harness::Home;
use crate::harness::bundles::{manifest, replaced};

/// Installing is refused in these words, and what was installed is as it was.
#[track_caller]
fn check(source: &str, code: &str, words: &str) {
    let home = Home::trusting("acme");
    home.install(&home.release(&manifest("1.0.0"), "acme"));
    let before = home.installed();
    let install = home.install_unsigned(source);
    install.expect(1, code, words);
    assert_eq!(home.installed(), before);
}

#[track_caller]
fn check_answer(answer: String, code: &str, words: &str) {
    let front = Front::start("", move |_, _| Some(answer.clone()));
    check(&format!("{}/notes:1.1.0", front.host), code, words);
}

#[test]
fn a_registry_that_is_down() {
    // The port of a connection's own end is taken, and nothing listens on it.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let notes = format!("{}/notes", held.local_addr().unwrap());
    check(&notes, "registry_unreachable", "cannot reach the registry");
    let overloaded = response("503 Service Unavailable", "", "");
    check_answer(overloaded, "registry_unreachable", "HTTP 503");
    let cut_short = response("200 OK", "", "{}").replace("{}", "{");
    check_answer(cut_short, "registry_unreachable", "try again later");
}

#[test]
fn a_server_that_is_no_registry() {
    let page = response("200 OK", "", "<!DOCTYPE html>");
    check_answer(page, "bad_registry", "does not answer as an OCI registry");
    let endless = response("200 OK", "", &" ".repeat((4 << 20) + 1));
    check_answer(endless, "bad_registry", "it sent more than");
}

#[test]
fn an_oversized_layer_is_refused_before_it_is_asked_for() {
    let digest = format!("sha256:{}", "0".repeat(64));
    let layer = json!({ "mediaType": "application/wasm", "digest": digest, "size": 1_u64 << 40 });
    let image = response("200 OK", "", &json!({ "layers": [layer] }).to_string());
    check_answer(image, "limit_exceeded", "128 MiB");
}

#[test]
fn a_tag_or_repository_that_is_not_there() {
    let Some(registry) = Registry::start() else {
        return;
    };
    registry.publish(&manifest("1.1.0"), "notes");
    check(&registry.at("notes:7.0.0"), "not_found", "plugin search");
    check(&registry.at("ntoes"), "not_found", "plugin search");
}

#[test]
fn a_registry_that_serves_other_bytes() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let pinned = registry.publish(&manifest("1.1.0"), "notes");
    let found = registry.author.run(&["plugin", "inspect", &pinned]).value();
    let layer = registry.stored(found["digest"].as_str().unwrap());
    // A sound release by the same signer, which only the digest tells apart.
    fs::copy(registry.author.release(&manifest("1.2.0"), "acme"), layer).unwrap();
    check(&registry.at("notes"), "digest_mismatch", "other bytes");

    let pinned = registry.publish(&manifest("1.9.0"), "notes");
    let image = registry.stored(&pinned);
    let edited = replaced(fs::read(&image).unwrap(), "Keeps", "Loses");
    fs::write(image, edited).unwrap();
    check(&pinned, "digest_mismatch", "other bytes");
}

#[test]
fn trouble_with_what_lies_beside_a_bundle_stops_it_only_if_it_may_pass() {
    let Some(registry) = Registry::start() else {
        return;
    };
    registry.publish(&manifest("1.1.0"), "notes");
    let failing = |status: &'static str| {
        Front::start(&registry.host, move |_, head| {
            let is_beside = head.contains("/manifests/sha256-");
            is_beside.then(|| response(status, "", ""))
        })
    };
    let (closed, down) = (failing("403 Forbidden"), failing("502 Bad Gateway"));
    let installed = Home::trusting("acme").install(&format!("{}/notes", closed.host));
    assert_eq!(installed["trusted_as"], "acme");
    check(
        &format!("{}/notes", down.host),
        "registry_unreachable",
        "502",
    );
}
