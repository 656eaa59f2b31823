//! Many processes share one home (invariant 8).

use serde_json::json;

use crate::harness::{Home, Mcp, Outcome, guests};

fn at_once(count: usize, work: impl Fn() -> Outcome + Sync) -> Vec<Outcome> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(&work)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn processes_that_start_together_make_one_home() {
    let home = Home::new();
    for outcome in at_once(8, || home.run(&["token", "create", "agent"])) {
        outcome.value();
    }
    assert_eq!(
        home.run(&["token", "list"]).value()["tokens"]
            .as_array()
            .unwrap()
            .len(),
        8
    );
}

#[test]
fn writers_in_many_processes_lose_nothing() {
    let home = Home::with_plugin("rogue");
    for outcome in at_once(8, || home.call("honest.keep", json!({ "text": "x" }))) {
        outcome.value();
    }
    assert_eq!(
        home.call("honest.recall", json!({})).value()["got"][0],
        "xxxxxxxx"
    );
    home.run(&["journal", "verify"]).value();
}

#[test]
fn a_plan_that_many_apply_at_once_is_applied_once() {
    let home = Home::with_plugin("rogue");
    let plan = home
        .call("honest.seal", json!({ "text": "entry" }))
        .expect_plan();
    for outcome in at_once(6, || home.approve_and_apply(&plan)) {
        assert_eq!(outcome.value()["got"], "entry");
    }
    assert_eq!(
        home.journal()
            .iter()
            .filter(|entry| entry["kind"] == "started")
            .count(),
        1
    );
}

#[test]
fn an_install_grant_revocation_or_setting_holds_from_a_running_servers_next_call() {
    let (home, bundle) = (Home::new(), guests::bundle("rogue"));
    let mut client = Mcp::start(&home, &[]);
    let path = home.write("note.txt", "note");
    let mut read = || client.call("honest", json!({ "action": "read", "path": path }));

    assert_eq!(read()["error"]["code"], "unknown_tool");
    home.install_unsigned(bundle).value();
    assert_eq!(read()["error"]["code"], "not_granted");
    home.run(&["grant", "rogue", "--read", "."]).value();
    assert_eq!(read()["got"], "note");
    home.run(&["revoke", "rogue", "--read", "."]).value();
    assert_eq!(read()["error"]["code"], "not_granted");
    home.configure("[callers.agent]\nallow = []");
    assert_eq!(read()["error"]["code"], "not_allowed");
}
