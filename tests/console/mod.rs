//! The console in real Chromium. Each test prepares a home, and a script of `stories/` then does in
//! it what a person would. Wherever a story calls `audit`, axe checks the page.

mod entry;

use std::ffi::OsStr;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::adb::Adb;
use crate::harness::{Home, Outcome, among_peers, guests, in_repository, peers};

/// Where `cargo xtask peers` installs Node's packages.
pub fn packages() -> PathBuf {
    among_peers("js/node_modules")
}

pub fn has_peers() -> bool {
    let driver = packages().join("playwright-core/cli.js");
    peers::is_there("chromium", &["--version"])
        && peers::is_there("node", &[driver.to_str().unwrap(), "--version"])
}

#[track_caller]
pub fn tell(story: &str, home: &Home, words: &[&OsStr]) {
    let mut node = home.program("node");
    node.arg(in_repository(&format!("tests/console/stories/{story}.js")))
        .args(words)
        .env("NODE_PATH", packages())
        .env("TOLLGATE", env!("CARGO_BIN_EXE_tollgate"));
    assert_eq!(Outcome::of(&mut node).text(), "the end\n");
}

fn statement() -> PathBuf {
    in_repository("examples/ledger/checking.csv")
}

#[test]
#[cfg(unix)]
fn an_mcp_clients_commit_is_approved_in_the_inbox_and_the_client_gets_its_result() {
    if has_peers() {
        let home = Home::new();
        tell("approval", &home, &[statement().as_ref()]);
        let journal = home.journal();
        let approval = journal.iter().find(|it| it["kind"] == "approved").unwrap();
        assert_eq!(approval["approver"], "operator, in the console");
    }
}

#[test]
fn a_bookkeeper_gets_from_a_statement_to_the_workbook_with_no_terminal() {
    if has_peers() {
        tell("bookkeeper", &Home::new(), &[statement().as_ref()]);
    }
}

#[test]
fn a_plan_shows_its_diff_or_body_and_all_that_a_plugin_wrote_stays_text() {
    if has_peers() {
        let courier = guests::bundle("courier");
        tell("steps", &Home::with_plugin("rogue"), &[courier.as_ref()]);
    }
}

#[test]
fn a_plan_for_several_headsets_has_a_row_for_each() {
    if !has_peers() {
        return;
    }
    let home = Home::new();
    let Some(adb) = Adb::start() else { return };
    let headsets = [adb.headset(), adb.headset()];
    for headset in &headsets {
        headset.install("org.museum.tour", 3);
    }
    home.run(&["grant", "quest", "--device", "@all"]).text();
    let arguments = json!({ "serial": "@all", "package": "org.museum.tour" });
    home.call_as_agent("quest.launch", arguments).expect_plan();
    let serials = headsets.each_ref().map(|it| it.serial.as_ref());
    tell("headsets", &home, &serials);
    assert!(headsets.iter().all(|it| it.get("foreground").is_some()));
}

#[test]
fn a_plugin_is_installed_with_consent_granted_from_its_refusal_and_logged_in() {
    if has_peers() {
        let bundles = ["rogue", "courier"].map(guests::bundle);
        tell(
            "plugins",
            &Home::new(),
            &bundles.each_ref().map(AsRef::as_ref),
        );
    }
}

#[test]
fn the_journal_is_live_and_filtered_and_shows_what_a_call_used() {
    if has_peers() {
        tell("journal", &Home::with_plugin("rogue"), &[]);
    }
}

#[test]
fn a_damaged_journal_is_still_shown_and_its_chain_is_called_broken() {
    if has_peers() {
        let home = Home::with_plugin("rogue");
        home.call("honest.nothing", json!({})).value();
        let database = rusqlite::Connection::open(home.path().join("tollgate.db")).unwrap();
        let edit = "UPDATE journal SET body = 'scribbled' WHERE sequence = 2";
        assert_eq!(database.execute(edit, []).unwrap(), 1);
        tell("damage", &home, &[]);
    }
}

#[test]
fn a_link_logs_one_browser_in_and_another_sites_page_can_do_nothing() {
    if has_peers() {
        tell("login", &Home::with_plugin("rogue"), &[]);
    }
}
