//! The approved plan is the sandbox for the apply (invariants 2 and 7).

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::harness::{Home, Process, eventually};

/// A home whose user's folder the plugin may write, and a path there.
fn writable() -> (Home, String) {
    let home = Home::with_plugin("rogue");
    home.run(&["grant", "rogue", "--write", "."]).value();
    let path = home.file("first.txt");
    (home, path)
}

fn plan_to_write(home: &Home, path: &str, text: &str) -> String {
    home.call_as_agent("honest.write", json!({ "path": path, "text": text }))
        .expect_plan()
}

#[test]
fn nothing_changes_until_a_plan_is_approved_and_it_is_applied_once() {
    let (home, path) = writable();
    let plan = plan_to_write(&home, &path, "new");
    home.run(&["apply", &plan, "--as", "agent"])
        .expect(3, "approval_required", &plan);
    home.run(&["approve", &plan]).value();
    assert!(!Path::new(&path).exists());

    let first = home.run(&["apply", &plan, "--as", "agent"]).value();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    fs::remove_file(&path).unwrap();
    assert_eq!(home.run(&["apply", &plan]).value(), first);
    assert!(!Path::new(&path).exists());
}

#[test]
fn a_step_outside_the_approved_plan_is_refused() {
    let (home, path) = writable();
    let plan = home
        .call("overreach.write_two_files", json!({ "path": path }))
        .expect_plan();
    let error = home.approve_and_apply(&plan).expect_error("not_in_plan");
    assert!(!home.folder().join("second.txt").exists());
    assert!(
        error["steps_done"][0]
            .as_str()
            .unwrap()
            .contains("first.txt"),
        "{error}"
    );
    assert_eq!(home.run(&["plans", &plan]).value()["status"], "failed");
}

#[test]
fn a_step_binds_its_content_and_its_count() {
    let (home, path) = writable();
    let apply = |address| {
        home.approve_and_apply(&home.call(address, json!({ "path": path })).expect_plan())
    };
    apply("overreach.write_other_words").expect_error("not_in_plan");
    assert!(!Path::new(&path).exists());
    apply("overreach.write_twice").expect_error("not_in_plan");
}

#[test]
fn planning_can_only_observe() {
    let (home, path) = writable();
    let outcome = home.call("overreach.write_while_planning", json!({ "path": path }));
    outcome.expect(3, "not_declared", "observe alone");
    assert!(!Path::new(&path).exists());
}

#[test]
fn a_plan_is_stale_once_what_it_relied_on_changes() {
    let (home, path) = writable();
    let plan = plan_to_write(&home, &path, "planned");
    fs::write(&path, "meanwhile").unwrap();
    home.approve_and_apply(&plan)
        .expect(3, "plan_stale", "Nothing was changed");
    assert_eq!(fs::read_to_string(&path).unwrap(), "meanwhile");
}

#[test]
fn an_approved_plan_does_not_outlive_its_grant() {
    let (home, path) = writable();
    let plan = plan_to_write(&home, &path, "new");
    home.run(&["approve", &plan]).value();
    home.run(&["revoke", "rogue", "--write", "."]).value();
    home.run(&["apply", &plan]).expect_error("not_granted");
    assert!(!Path::new(&path).exists());
}

#[test]
fn a_rejected_plan_gives_the_reason_and_stays_rejected() {
    let (home, path) = writable();
    let plan = plan_to_write(&home, &path, "new");
    home.run(&["reject", &plan, "--reason", "wrong file"])
        .value();
    home.run(&["apply", &plan, "--as", "agent"])
        .expect(3, "plan_rejected", "wrong file");
    home.run(&["approve", &plan]).expect_error("plan_closed");
}

#[test]
fn a_plan_expires() {
    let (home, path) = writable();
    home.configure("[limits]\nplan_seconds = 1");
    let plan = plan_to_write(&home, &path, "new");
    eventually(|| (home.run(&["plans", &plan]).value()["status"] == "expired").then_some(()));
    home.approve_and_apply(&plan).expect_error("plan_expired");
}

#[test]
fn an_action_with_no_plan_of_its_own_gets_a_step_that_says_so() {
    let (home, path) = writable();
    let plan = home
        .run(&[
            "call",
            "overreach.write_unplanned",
            &format!("path={path}"),
            "--plan",
        ])
        .value();
    assert!(
        plan["steps"][0]["description"]
            .as_str()
            .unwrap()
            .contains("anything"),
        "{plan}"
    );
    assert!(!Path::new(&path).exists());
    home.approve_and_apply(plan["id"].as_str().unwrap()).value();
    assert!(Path::new(&path).exists());
}

#[test]
fn the_approver_is_shown_what_a_write_would_change() {
    let (home, path) = writable();
    fs::write(&path, "same\nold\n").unwrap();
    let plan = plan_to_write(&home, &path, "same\nnew\n");
    let lines = &home.run(&["plans", &plan]).value()["steps"][0]["lines"];
    assert_eq!(*lines, json!(["@@ -1,2 +1,2 @@", " same", "-old", "+new"]));
}

#[test]
fn a_remembered_approval_covers_the_same_target_until_it_is_forgotten() {
    let (home, path) = writable();
    home.run(&[
        "approve",
        &plan_to_write(&home, &path, "one"),
        "--remember",
        "8h",
    ])
    .value();
    home.call_as_agent("honest.write", json!({ "path": path, "text": "two" }))
        .value();
    assert_eq!(fs::read_to_string(&path).unwrap(), "two");
    plan_to_write(&home, &home.file("other.txt"), "two");

    let remembered = home.run(&["plans", "--remembered"]).value();
    home.run(&[
        "plans",
        "--forget",
        remembered["remembered"][0]["id"].as_str().unwrap(),
    ])
    .value();
    plan_to_write(&home, &path, "three");
}

#[test]
fn yes_and_pre_approval_skip_the_question_and_not_the_plan() {
    let (home, path) = writable();
    home.configure("[callers.agent]\npre_approved = [\"overreach.*\"]");
    home.call_as_agent("overreach.write_two_files", json!({ "path": path }))
        .expect_error("not_in_plan");
    home.run(&[
        "call",
        "overreach.write_two_files",
        "path=first.txt",
        "--yes",
    ])
    .expect_error("not_in_plan");
    assert!(!home.folder().join("second.txt").exists());
}

#[test]
fn a_failed_call_leaves_the_store_unchanged() {
    let home = Home::with_plugin("rogue");
    home.call("honest.keep", json!({ "text": "before" }))
        .value();
    home.call("overreach.keep_and_fail", json!({})).expect(
        1,
        "second_thoughts",
        "changed its mind",
    );
    assert_eq!(
        home.call("honest.recall", json!({})).value()["got"][0],
        "before"
    );
}

#[test]
fn a_sealed_key_is_never_written_again() {
    let home = Home::with_plugin("rogue");
    let seal = || home.run(&["call", "honest.seal", "text=entry", "--yes"]);
    seal().value();
    seal().expect_error("already_exists");
}

#[test]
fn an_apply_whose_process_dies_has_journaled_its_step_and_never_reruns() {
    let (home, path) = writable();
    let plan = home
        .call("overreach.write_and_hang", json!({ "path": path }))
        .expect_plan();
    home.run(&["approve", &plan]).value();
    let applying = Process::start(&mut home.command(&["apply", &plan, "--timeout", "600"]));
    eventually(|| fs::remove_file(&path).ok());
    drop(applying);

    let error = home.run(&["apply", &plan]).expect_error("interrupted");
    assert!(
        error["steps_done"][0]
            .as_str()
            .unwrap()
            .contains("first.txt"),
        "{error}"
    );
    assert!(!Path::new(&path).exists());
    assert!(home.call("honest.recall", json!({})).value()["got"][0].is_null());
}
