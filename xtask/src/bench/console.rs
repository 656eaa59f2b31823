//! The console's journal page, on a million entries and on a thousand.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::cmd;

use super::client::Client;
use super::served::Served;
use super::{Bench, Target, homes, median, timed};
use crate::checkout::Checkout;
use crate::{lint, peers};

const SCRIPTS: &str = "xtask/src/bench/console";
/// Both journals end in so many real entries, which is enough for Tollgate to tally the others.
const REAL_ENTRIES: u64 = 500;

pub fn measure(checkout: &Checkout, bench: &mut Bench) -> Result<()> {
    peers::system_packages(checkout, &["chromium"])?;
    let packages = lint::js::node_packages(checkout)?.join("node_modules");
    let (_large, large) = serve(checkout, bench, 1_000_000)?;
    let (_small, small) = serve(checkout, bench, 1000)?;
    let shell = checkout.shell()?;
    let opening = cmd!(shell, "node {SCRIPTS}/open.js {large} {small}");
    let times: Value = opening.env("NODE_PATH", packages).read()?.parse()?;
    for (part, what) in [
        ("page", "journal page, 1,000,000 / 1,000 entries"),
        ("requests", "its requests alone, 1,000,000 / 1,000"),
    ] {
        let [large, small] = [0, 1].map(|home| {
            let all = times[home][part].as_array().into_iter().flatten();
            let seconds = all.filter_map(Value::as_f64).map(|it| it / 1000.0);
            median(seconds.map(Duration::from_secs_f64).collect())
        });
        bench.compare(what, large, small, Target::AtMost(2.0));
    }
    Ok(())
}

/// Serves a journal of so many entries, and gives a link to its console.
fn serve(checkout: &Checkout, bench: &Bench, entries: u64) -> Result<(Served, String)> {
    let home = format!("console-{entries}");
    call(bench, &home, 20)?;
    homes::lengthen_journal(checkout, bench, &home, entries - REAL_ENTRIES)?;
    call(bench, &home, REAL_ENTRIES)?;
    let (_, verified) = timed(&mut bench.tollgate(&home, &["journal", "verify"]))?;
    ensure!(verified["entries"] == entries, "the journal is {verified}");

    let served = Served::tollgate(bench, &home)?;
    let (_, printed) = timed(&mut bench.tollgate(&home, &["console", "--no-browser"]))?;
    Ok((
        served,
        printed["url"].as_str().context("no link")?.to_owned(),
    ))
}

/// Makes real calls, each of which is two entries. The first waits for the plugin to be compiled.
fn call(bench: &Bench, home: &str, entries: u64) -> Result<()> {
    timed(&mut bench.tollgate(home, &["call", "ledgerr_workflow.status"]))?;
    let calls = [
        ("ledgerr_documents", "list_accounts"),
        ("ledgerr_review", "query_transactions"),
        ("ledgerr_review", "list_rules"),
    ];
    let mut client = Client::start(&mut bench.tollgate(home, &["mcp"]))?;
    for (tool, action) in calls.iter().cycle().take((entries / 2 - 1).try_into()?) {
        client.call(tool, &json!({ "action": action }))?;
    }
    // A server that is killed leaves entries in its spool, where the lengthening would not count them.
    client.hang_up()
}
