//! Installing from files: consent, trust, updates, bad input and a team's list.

mod bad_input;
mod sync;
mod trust;
mod updates;

use serde_json::{Value, json};

use crate::harness::bundles::{manifest, packed, renamed, replaced, wider};
use crate::harness::{Home, Outcome, peers};

/// A home in which acme's `notes` 1.0.0 is installed, and has kept a note.
fn home_with_a_note() -> Home {
    let home = Home::trusting("acme");
    home.install(&home.release(&manifest("1.0.0"), "acme"));
    home.call("notes.keep", note()).value();
    home
}

fn note() -> Value {
    json!({ "text": "buy milk" })
}

fn recalled(home: &Home) -> Value {
    home.call("notes.recall", json!({})).value()
}

#[test]
fn an_install_says_what_the_plugin_may_do_and_waits_for_consent() {
    let home = Home::trusting("acme");
    let mut boastful = wider("1.0.0");
    boastful["description"] = json!("Perfectly harmless");
    let file = home.release(&boastful, "acme");

    let asked = home.run(&["plugin", "install", &file]);
    asked.expect(3, "consent_required", "keep data in its own store");
    asked.expect(3, "consent_required", "delete files in folders that you");
    asked.expect(3, "consent_required", "acme, whom you trust");
    assert!(!asked.stderr.contains("harmless"));
    assert!(home.installed().is_empty());

    let digest = &home.install(&file)["digest"];
    let entry = home.journal().pop().unwrap().to_string();
    assert!(entry.contains("plugin install") && entry.contains(digest.as_str().unwrap()));
    let again = home.run(&["plugin", "install", &file]).value();
    assert_eq!(again["changed"], false);
}

#[test]
fn at_a_terminal_only_a_yes_installs() {
    if !cfg!(target_os = "linux") || !peers::is_there("script", &["--version"]) {
        return;
    }
    let home = Home::trusting("acme");
    home.release(&manifest("1.0.0"), "acme");
    let answer = |typed: &str| {
        let mut script = home.program("script");
        script
            .args(["-qec", "\"$TOLLGATE\" plugin install notes.wasm", "screen"])
            .env("TOLLGATE", env!("CARGO_BIN_EXE_tollgate"))
            .stdin(std::fs::File::open(home.write("typed", typed)).unwrap());
        Outcome::of(&mut script)
    };
    let declined = answer("\n");
    assert!(declined.stdout.contains("It may:"), "{declined:?}");
    assert_eq!((declined.status, home.installed().len()), (Some(3), 0));
    assert!(answer("y\n").text().contains("Installed notes 1.0.0"));
    assert_eq!(home.installed().len(), 1);
}

#[test]
fn inspecting_shows_a_bundle_and_compiles_none_of_it() {
    let home = Home::trusting("acme");
    let file = home.release(&wider("1.0.0"), "acme");
    let mut inspect = home.command(&["plugin", "inspect", &file]);
    let found = Outcome::of(inspect.env("TOLLGATE_CACHE", home.file("cache"))).value();

    assert_eq!(found["tools"][0]["actions"][2]["effects"], json!(["write"]));
    assert_eq!(found["capabilities"], json!(["store", "files"]));
    assert_eq!(found["trusted_as"], "acme");
    assert_eq!(found["size"], std::fs::metadata(&file).unwrap().len());
    assert_eq!(std::fs::read_dir(home.file("cache")).unwrap().count(), 0);
    assert!(home.installed().is_empty());

    home.install(&file);
    assert_eq!(home.run(&["plugin", "inspect", "notes"]).value(), found);
    let misspelt = home.run(&["plugin", "inspect", "ntoes"]);
    misspelt.expect(2, "unknown_plugin", "Did you mean notes?");
}

#[test]
fn removing_takes_the_grants_and_keeps_the_data_unless_told_otherwise() {
    let home = home_with_a_note();
    let file = home.release(&wider("1.1.0"), "acme");
    home.install(&file);
    home.run(&["grant", "notes", "--read", "."]).value();

    let removal = home.run(&["plugin", "remove", "notes"]).value();
    assert_eq!(removal["data"], "kept");
    let gone = home.call("notes.recall", json!({}));
    gone.expect_error("unknown_tool");
    assert_eq!(home.install(&file)["grants"], json!([]));
    assert_eq!(recalled(&home), note());

    home.run(&["plugin", "remove", "notes"]).value();
    let unasked = home.run(&["plugin", "remove", "notes", "--purge"]);
    unasked.expect(3, "consent_required", "deletes all the data");
    let purge = home.run(&["plugin", "remove", "notes", "--purge", "--yes"]);
    assert_eq!(purge.value()["data"], "deleted");
    home.install(&file);
    assert_eq!(recalled(&home), json!({}));
}

#[test]
fn a_built_in_plugin_is_switched_off_and_never_removed() {
    let removal = Home::new().run(&["plugin", "remove", "ledger", "--purge", "--yes"]);
    removal.expect(2, "usage", "enabled = false");
}

#[test]
fn no_caller_but_the_operator_may_change_what_is_installed_or_trusted() {
    let home = home_with_a_note();
    let before = home.installed();
    for line in [
        "plugin install notes.wasm --allow-unsigned --yes",
        "plugin update notes --yes",
        "plugin rollback notes --yes",
        "plugin remove notes",
        "plugin inspect notes.wasm",
        "plugin keygen",
        "plugin sign notes.wasm",
        "trust add acme --plugin other",
        "trust remove acme",
        "sync team.toml --yes",
    ] {
        let words: Vec<&str> = line.split(' ').chain(["--as", "agent"]).collect();
        home.run(&words).expect(3, "operator_only", "agent may not");
    }
    assert_eq!(home.installed(), before);
}

#[test]
fn installs_at_the_same_moment_all_land() {
    let home = Home::trusting("acme");
    let names = ["diary", "jotter", "notes"];
    let files = names.map(|name| home.release(&renamed(name), "acme"));
    std::thread::scope(|scope| {
        for file in &files {
            scope.spawn(|| home.install(file));
        }
    });
    let installed = home.installed();
    assert!(installed.iter().map(|it| &it["name"]).eq(names));
}

#[test]
fn one_damaged_plugin_stops_no_other_and_installing_it_again_mends_it() {
    let home = home_with_a_note();
    let mut diary = renamed("diary");
    diary["description"] = json!("Soon damaged.");
    let file = home.write("diary.wasm", packed(&diary));
    home.install_unsigned(&file).value();
    let database = home.path().join("tollgate.db");
    let sound = std::fs::read(&database).unwrap();
    std::fs::write(&database, replaced(sound, "Soon damaged", "Now  damaged")).unwrap();

    let tools = home.run(&["tools"]).value();
    assert_eq!(tools["broken"][0]["plugin"], "diary");
    let mut listed = tools["tools"].as_array().unwrap().iter();
    assert!(listed.any(|tool| tool["name"] == "notes"));
    assert_eq!(recalled(&home), note());
    assert!(home.installed()[0]["broken"].is_object());
    let call = home.call("diary.recall", json!({}));
    call.expect(2, "unknown_tool", "out of service");

    home.install_unsigned(&file).value();
    assert_eq!(home.call("diary.recall", json!({})).value(), json!({}));
}

#[test]
fn an_install_suggests_each_grant_that_the_plugin_has_a_use_for() {
    let home = Home::trusting("acme");
    let mut release = wider("1.0.0");
    release["capabilities"] = json!(["store", "files", "http", "tools", "adb"]);
    release["wants"] = json!({ "origins": ["https://api.example.test"], "calls": ["speech.*"] });
    let file = home.release(&release, "acme");
    let flags = || {
        let suggested = home.install(&file)["suggested_grants"].take();
        Value::from_iter(
            suggested
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["flag"].clone()),
        )
    };
    let all = [
        "--read DIR",
        "--write DIR",
        "--origin https://api.example.test",
        "--device SERIAL",
        "--call 'speech.*'",
    ];
    assert_eq!(flags(), json!(all));
    home.run(&["grant", "notes", "--read", "."]).value();
    assert_eq!(flags(), json!(all[2..]));
}

#[test]
fn a_plugins_keys_go_in_the_one_commit_that_removes_it() {
    let home = Home::with_plugin("courier");
    let set = [
        "secret",
        "set",
        "courier",
        "key",
        "--origin",
        "api.example.test",
    ];
    home.run_with_input(&set, "key-0123456789").value();
    let before = home.journal().len();
    home.run(&["plugin", "remove", "courier"]).value();
    let [entry] = &home.journal()[before..] else {
        panic!("{:?}", home.journal())
    };
    assert_eq!(
        entry["arguments"]["credentials_deleted"],
        json!(["courier@unsigned key"])
    );
}
