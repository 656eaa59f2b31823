//! Each folder of `homes` is a home as a release left it, with its databases as SQL. `make-home.sh`
//! says what is in one, and how a release adds its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::harness::{Home, Server, in_repository};

/// What the release printed while it made the home.
#[derive(Deserialize)]
struct Facts {
    token: String,
    revoked_token: String,
    applied: String,
    waiting: String,
    artifact: String,
    artifact_sha256: String,
    checkpoint: String,
}

#[test]
fn each_releases_home_opens_whole() {
    for frozen in frozen_homes() {
        let home = Home::new();
        thaw(
            &frozen.join("tollgate.sql"),
            &home.path().join("tollgate.db"),
        );
        copy_privately(&frozen, "tollgate.toml", &home);
        copy_privately(&frozen, "secret.key", &home);
        check(&home, &frozen);
        check_reinstalling(&home);
    }
}

#[test]
fn each_releases_backup_restores_whole() {
    for frozen in frozen_homes() {
        let home = Home::new();
        thaw(&frozen.join("backup.sql"), &home.folder().join("backup"));
        copy_privately(&frozen, "secret.key", &home);
        let restored = home.run(&["restore", "backup"]).value();
        let counts = [&restored["credentials"], &restored["locked_credentials"]];
        assert_eq!(counts, [1, 0]);
        check(&home, &frozen);
    }
}

fn frozen_homes() -> Vec<PathBuf> {
    let folders = fs::read_dir(in_repository("tests/frozen/homes")).unwrap();
    let folders = Vec::from_iter(folders.map(|it| it.unwrap().path()));
    assert!(folders.iter().any(|it| it.ends_with("0.1.0")));
    folders
}

fn thaw(sql: &Path, database: &Path) {
    let database = rusqlite::Connection::open(database).unwrap();
    let sql = fs::read_to_string(sql).unwrap();
    database.execute_batch(&sql).unwrap();
}

/// Git keeps no file to its owner alone, as a key must be.
fn copy_privately(frozen: &Path, name: &str, home: &Home) {
    let mut copy = tempfile::NamedTempFile::new_in(home.path()).unwrap();
    let bytes = fs::read(frozen.join(name)).unwrap();
    copy.write_all(&bytes).unwrap();
    copy.persist(home.path().join(name)).unwrap();
}

fn check(home: &Home, frozen: &Path) {
    let facts = fs::read(frozen.join("facts.json")).unwrap();
    let facts: Facts = serde_json::from_slice(&facts).unwrap();
    check_rules(home);
    check_callers_things(home, &facts);
    check_books(home);

    let archive = frozen.join("archive.jsonl");
    let verify = ["journal", "verify", "--checkpoint", &facts.checkpoint];
    let through_archive = ["--archive", archive.to_str().unwrap()];
    home.run(&[&verify[..], &through_archive].concat()).value();
    let of_plan = home.run(&["journal", "--plan", &facts.applied]).value();
    let entries = of_plan["entries"].as_array().unwrap().iter();
    let kinds = Vec::from_iter(entries.map(|it| it["kind"].as_str().unwrap()));
    assert!(
        kinds.contains(&"approved") && kinds.contains(&"settled"),
        "{kinds:?}"
    );
}

fn check_rules(home: &Home) {
    let grants = home.run(&["grant", "ledger"]).value()["grants"].take();
    assert_eq!(grants, json!([{ "read": "/srv/books" }]));
    let trusted = home.run(&["trust", "list"]).value()["signers"].take();
    assert_eq!(trusted[0]["name"], "maker");
    assert_eq!(home.installed()[0]["name"], "adder");
    let secrets = home.run(&["secret", "list", "kiosk"]).value()["credentials"].take();
    assert_eq!([&secrets[0]["name"], &secrets[0]["state"]], ["key", "held"]);
}

/// The same bundle is no new release, in whichever form its manifest was stored.
fn check_reinstalling(home: &Home) {
    let database = rusqlite::Connection::open(home.path().join("tollgate.db")).unwrap();
    let sql = "SELECT bytes FROM blobs WHERE substr(bytes, 1, 4) = x'0061736d'";
    let bundle: Vec<u8> = database.query_row(sql, [], |row| row.get(0)).unwrap();
    let file = home.write("adder.wasm", bundle);
    let review = home.run(&["plugin", "install", &file, "--effects", "commit"]);
    assert_eq!(review.value()["changed"], false);
}

/// With the token that the release gave out.
fn check_callers_things(home: &Home, facts: &Facts) {
    let mut server = Server::start(home);
    server.token.clone_from(&facts.token);
    let (status, _) = server.ask_with(&facts.revoked_token, "GET", "/v1/tools", b"");
    assert_eq!(status, 401);
    let listed = server.get("/v1/tools").1["tools"].take();
    let names = listed.as_array().unwrap().iter();
    let mut names = Vec::from_iter(names.map(|it| it["name"].as_str().unwrap()));
    names.retain(|name| !name.starts_with("ledgerr_"));
    assert_eq!(names, ["adder"]);

    let apply = |plan: &str| server.post(&format!("/v1/plans/{plan}/apply"), json!({}));
    assert_eq!(apply(&facts.applied).1["committed"], 3);
    assert_eq!(apply(&facts.waiting).0, 202);
    home.run(&["approve", &facts.waiting]).value();
    assert_eq!(apply(&facts.waiting), (200, json!({ "result": 5 })));

    let path = format!("/v1/artifacts/{}", facts.artifact);
    let artifact = server.fetch(&path);
    let digest = hex::encode(Sha256::digest(artifact.body()));
    assert_eq!(digest, facts.artifact_sha256);
}

/// They are as they were left, and can be carried on.
fn check_books(home: &Home) {
    let account = json!({ "account_id": "checking" });
    let ask = |address: &str, arguments: &Value| home.call(address, arguments.clone()).value();
    let found = ask("ledgerr_review.query_transactions", &account);
    assert_eq!(
        [&found["count"], &found["total"]],
        [&json!(3), &json!("3175.50")]
    );
    assert_eq!(
        ask("ledgerr_reconciliation.list_entries", &account)["count"],
        3
    );

    let february = "Date,Description,Amount,Balance\n2025-02-08,Desk rent,-220.00,2955.50\n";
    let import = json!({ "path": home.write("february.csv", february), "account_id": "checking" });
    assert_eq!(ask("ledgerr_documents.ingest_file", &import)["added"], 1);
    // The frozen rule has classified it, or it could not be committed.
    let plan = home
        .call("ledgerr_reconciliation.commit", account)
        .expect_plan();
    assert_eq!(home.approve_and_apply(&plan).value()["committed"], 1);
    let replay = ask("ledgerr_audit.event_replay", &json!({}));
    assert_eq!(
        [&replay["consistent"], &replay["transactions"]],
        [&json!(true), &json!(4)]
    );
}
