//! `ledgrrr_start_service` and `ledgrrr_stop_service`.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::account::{Account, PROGRAM, assert_mentions, is_healthy};
use crate::harness::{Outcome, Server, eventually, signal};

#[test]
fn an_agent_starts_and_stops_the_real_server_only_with_approval() {
    let account = Account::new();
    let as_agent = |words: &[&str]| {
        Outcome::of(
            account
                .program(PROGRAM, words)
                .env("TOLLGATE_CALLER", "agent"),
        )
    };
    let plan = as_agent(&["call", "ledgrrr_start_service"]).expect_plan();
    assert_eq!(account.status("service")["state"], "absent");
    account.run(&["approve", &plan]).text();
    let service = as_agent(&["apply", &plan]).value()["service"].take();
    assert_eq!(service["state"], "running");
    assert!(is_healthy(&service["url"]));

    let again = as_agent(&["call", "ledgrrr_start_service"]).value();
    assert_eq!((&again["done"], &again["service"]), (&json!([]), &service));

    let plan = as_agent(&["call", "ledgrrr_stop_service"]).expect_plan();
    assert!(is_healthy(&service["url"]));
    account.run(&["approve", &plan, "--apply"]).value();
    assert!(!is_healthy(&service["url"]));

    let journal = account.home.journal().into_iter();
    let steps = journal.filter(|entry| entry["kind"] == "step");
    assert_eq!(
        Value::from_iter(steps.map(|mut entry| entry["steps"][0].take())),
        json!([
            "start Tollgate's server in the background, listening at \"127.0.0.1:0\"",
            "stop Tollgate's server"
        ])
    );
}

#[test]
fn a_server_that_was_started_by_hand_is_seen_and_ends_cleanly() {
    let account = Account::new();
    let mut server = Server::start(&account.home);
    assert_eq!(account.status("service")["pid"], server.process.child.id());
    account.call("stop_service", &[]).value();
    assert!(server.process.child.wait().unwrap().success());
    assert_eq!(account.call("stop_service", &[]).value()["done"], json!([]));
}

#[test]
fn a_server_answers_the_call_that_stops_it() {
    let account = Account::new();
    account.configure("[callers.agent]\npre_approved = [\"ledgrrr_stop_service.*\"]");
    let serve = ["serve", "--listen", "127.0.0.1:0"];
    let mut server = Server::of(&account.home, &mut account.program(PROGRAM, &serve));
    let (status, reply) = server.call("ledgrrr_stop_service", json!({}));
    assert_eq!(status, 200, "{reply}");
    assert!(eventually(|| server.process.child.try_wait().unwrap()).success());
}

#[test]
fn a_crashed_server_is_not_reported_as_running_and_starts_again() {
    let account = Account::new();
    let pid = account.call("start_service", &[]).value()["service"]["pid"].to_string();
    signal("KILL", pid);
    account.wait_until("service", "absent");
    let started = account.call("start_service", &[]).value();
    assert!(is_healthy(&started["service"]["url"]));
}

#[test]
fn a_port_that_is_taken_is_named_with_the_setting_that_moves_it() {
    let (account, squatter) = (Account::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = squatter.local_addr().unwrap();
    let config = format!("[service]\nlisten = \"localhost:{}\"", address.port());
    account.home.configure(&config);
    let error = account.call("start_service", &[]).expect_error("io");
    assert_mentions(&error, &format!("cannot listen at {address}"));
    assert_mentions(&error, "set listen under [service]");

    account.home.configure("[service]\nlisten = \"everywhere\"");
    let outcome = account.call("status", &[]);
    outcome.expect(2, "bad_config", "listen must be a port");
}

#[test]
fn a_plan_does_not_start_the_server_at_an_address_that_was_set_since() {
    let account = Account::new();
    let plan = account
        .run(&["call", "ledgrrr_start_service"])
        .expect_plan();
    account
        .home
        .configure("[service]\nlisten = \"127.0.0.2:0\"");
    let outcome = account.run(&["approve", &plan, "--apply"]);
    outcome.expect_error("plan_stale");
    assert_eq!(account.status("service")["state"], "absent");
}
