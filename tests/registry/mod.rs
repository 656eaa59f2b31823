//! Publishing to, and installing from, a real OCI registry.

mod cosign;
pub mod distribution;
mod faults;
mod front;
mod logins;
mod protocol;

use std::fs;

use serde_json::{Value, json};

use self::distribution::Registry;
use crate::harness::bundles::{key_file, manifest, renamed, wider};
use crate::harness::{Home, Outcome, guests, peers};

#[test]
fn a_pushed_plugin_installs_pinned_updates_and_rolls_back_offline() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let pinned = registry.publish(&manifest("1.9.0"), "acme/notes");
    assert!(pinned.starts_with(&registry.at("acme/notes:1.9.0@sha256:")));
    assert_eq!(registry.publish(&manifest("1.9.0"), "acme/notes"), pinned);

    let home = Home::trusting("acme");
    assert_eq!(home.install(&registry.at("acme/notes"))["source"], pinned);
    home.call("notes.keep", json!({ "text": "a" })).value();

    registry.publish(&wider("1.10.0"), "acme/notes");
    registry.publish(&manifest("2.0.0-rc.1"), "acme/notes");
    let asked = home.run(&["plugin", "update", "notes"]);
    asked.expect(3, "consent_required", "notes.export is new");
    let updated = home.run(&["plugin", "update", "notes", "--yes"]).value();
    assert_eq!(updated["version"], "1.10.0");

    drop(registry);
    let back = home.run(&["plugin", "rollback", "notes", "--yes"]).value();
    assert_eq!(back["source"], pinned);
    assert_eq!(home.call("notes.recall", json!({})).value()["text"], "a");
}

#[test]
fn a_moved_tag_is_followed_by_an_update_and_never_by_a_pin() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let first = registry.publish(&manifest("1.0.0"), "notes:stable");
    registry.publish(&manifest("1.1.0"), "notes:stable");
    let home = Home::trusting("acme");
    assert_eq!(home.install(&first)["version"], "1.0.0");
    let update = || home.run(&["plugin", "update", "notes"]);
    assert_eq!(update().value()["version"], "1.1.0");

    home.install(&first.replace(":stable", ""));
    update().expect(2, "usage", "by digest alone");
    let all = home.run(&["plugin", "update", "--all"]).value();
    assert_eq!(all["plugins"], json!([]));
}

#[test]
fn a_search_finds_plugins_by_path_name_and_description() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let mut diary = renamed("diary");
    diary["description"] = json!("A private Journal.");
    registry.publish(&diary, "globex/diary");
    for version in ["1.9.0", "1.10.0"] {
        registry.publish(&manifest(version), "acme/notes");
    }
    let found = |words: &[&str]| {
        let search = Home::new().run(&[&["plugin", "search"], words].concat());
        let plugins = search.value()["plugins"].as_array().unwrap().clone();
        Value::from_iter(plugins.iter().map(|it| it["reference"].clone()))
    };
    let [notes, diary] = ["acme/notes:1.10.0", "globex/diary:1.0.0"].map(|it| registry.at(it));
    assert_eq!(found(&[&registry.host]), json!([notes, diary]));
    assert_eq!(found(&[&registry.host, "journal"]), json!([diary]));
    assert_eq!(found(&[&registry.at("acme")]), json!([notes]));
    assert_eq!(found(&[&registry.host, "weather"]), json!([]));
}

#[test]
fn a_teams_list_installs_from_a_registry_and_then_needs_it_no_more() {
    let Some(registry) = Registry::start() else {
        return;
    };
    let (home, key) = (Home::new(), key_file("acme", "pub"));
    let pinned = registry.publish(&manifest("1.0.0"), "notes");
    let list = format!(
        "version = 1\nsigners.acme.key = '{key}'\nplugins.notes = {{ source = '{pinned}', signer = 'acme' }}"
    );
    let list = home.write("team.toml", list);
    home.run(&["sync", &list, "--yes"]).value();
    drop(registry);
    assert_eq!(home.run(&["sync", &list]).value()["changed"], false);
    assert_eq!(home.installed()[0]["source"], pinned);
}

#[test]
fn oras_reads_what_tollgate_pushed_and_tollgate_what_oras_pushed() {
    let is_there = peers::is_there("oras", &["version"]);
    let Some(registry) = is_there.then(Registry::start).flatten() else {
        return;
    };
    let author = &registry.author;
    let oras = |words: &[&str]| Outcome::of(author.program("oras").args(words).arg("--plain-http"));
    let pinned = registry.publish(&manifest("1.0.0"), "notes");
    oras(&["pull", &pinned, "--output", "pulled"]).text();
    let read = |name| fs::read(author.file(name)).unwrap();
    assert!(read("pulled/notes.wasm") == read("notes.wasm"));
    let image = oras(&["manifest", "fetch", &pinned]).value();
    let config = oras(&["manifest", "fetch-config", &pinned]).value();
    let kind = &image["config"]["mediaType"];
    assert_eq!(kind, "application/vnd.wasm.config.v0+json");
    assert_eq!(config["os"], "wasip2");
    assert_eq!(config["layerDigests"][0], image["layers"][0]["digest"]);
    let exports = &config["component"]["exports"];
    assert_eq!(*exports, json!(["tollgate:plugin/tools@1.0.0"]));

    author.write("probe.wasm", fs::read(guests::component("probe")).unwrap());
    let [probe, picture] = ["probe:latest", "picture:latest"].map(|it| registry.at(it));
    oras(&["push", &probe, "probe.wasm:application/wasm"]).text();
    oras(&["push", &picture, "probe.wasm:image/png"]).text();
    let home = Home::new();
    home.install_unsigned(picture)
        .expect(1, "bad_bundle", "not a WebAssembly artifact");
    home.install_unsigned(probe).value();
    let counted = home.call("probe.text_count", json!({ "text": "abc" }));
    assert_eq!(counted.value()["result"], 3);
}
