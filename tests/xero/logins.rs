//! Logging in, and staying logged in.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use url::Url;

use super::{Office, client, sale};

impl Office {
    /// `tollgate login xero`, as on a machine with no browser.
    pub(super) fn log_in(&self, flags: &[&str]) {
        let mut login = self
            .home
            .command(&["login", "xero", "--no-browser", "--yes"]);
        login.args(flags).stdin(Stdio::piped());
        let login = login.stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut login, mut line) = (login.spawn().unwrap(), String::new());
        let mut errors = BufReader::new(login.stderr.as_mut().unwrap());
        errors.read_line(&mut line).unwrap();
        let page: Value = line.parse().unwrap();
        let address = agree(page["url"].as_str().expect(&line));
        writeln!(login.stdin.as_mut().unwrap(), "{address}").unwrap();
        let ended = login.wait_with_output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
    }

    fn pass_minutes(&self, minutes: u32) {
        self.control(json!({ "advance": minutes * 60 }));
    }
}

/// Where Xero's page sends the user's browser.
fn agree(page: &str) -> Url {
    let response = client().get(page).call().unwrap();
    let location = response.headers()["location"].to_str().unwrap();
    location.parse().unwrap()
}

#[test]
fn a_missing_login_is_reported_before_the_missing_grant_and_logging_in_gives_both() {
    let office = Office::new();
    for (action, arguments) in [("fetch_contacts", json!({})), ("create", sale("Ada"))] {
        let refused = office.call(action, arguments);
        refused.expect(3, "login_required", "tollgate login xero");
    }
    assert!(office.requests("").is_empty());

    office.log_in(&[]);
    let reach = office.call("organisations", json!({})).value();
    assert_eq!(reach["tenant_name"], "Demo Company");
}

#[test]
fn an_agent_can_lead_a_login_and_its_code_works_once() {
    let office = Office::new();
    let home = &office.home;
    home.run(&["grant", "xero", "--origin", &office.url]).text();
    let begun = home.call_as_agent("ledgerr_xero.get_auth_url", json!({}));
    let address = agree(begun.value()["auth_url"].as_str().unwrap());
    let query: HashMap<_, _> = address.query_pairs().collect();
    let answer = json!({ "code": query["code"], "state": query["state"] });

    let finished = home.call_as_agent("ledgerr_xero.exchange_code", answer.clone());
    assert_eq!(finished.value()["tenant_name"], "Demo Company");
    home.call_as_agent("ledgerr_xero.exchange_code", answer)
        .expect_error("login_failed");
    office.call("fetch_accounts", json!({})).value();
}

#[test]
fn a_custom_connection_logs_in_by_its_secret() {
    let office = Office::new();
    let words = ["login", "xero", "--client-credentials", "--yes"];
    let login = office.home.run_with_input(&words, "test-secret-4f1c9a\n");
    assert_eq!(login.value()["kind"], "client_credentials");
    office.pass_minutes(31);
    office.call("fetch_accounts", json!({})).value();
}

#[test]
fn processes_that_find_the_token_expired_refresh_it_once_and_the_login_lives_on() {
    let office = Office::logged_in();
    office.control(json!({ "terms": { "grace_seconds": 0 } }));
    for _ in 0..2 {
        office.pass_minutes(31);
        office.requests("");
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| office.call("fetch_accounts", json!({})).value());
            }
        });
        assert_eq!(office.requests("/connect/token").len(), 1);
    }
    let journal = Value::from(office.home.journal()).to_string();
    assert!(!journal.contains("access-") && !journal.contains("refresh-"));
}

#[test]
fn a_revoked_or_long_idle_login_says_to_log_in_again() {
    let office = Office::new();
    for ending in [json!("revoke"), json!({ "advance": 61 * 24 * 3600 })] {
        office.log_in(&[]);
        office.call("fetch_accounts", json!({})).value();
        office.control(ending);
        let refused = office.call("fetch_accounts", json!({}));
        refused.expect(3, "login_required", "tollgate login xero");
    }
}

#[test]
fn a_missing_scope_is_named() {
    let office = Office::new();
    office.log_in(&["--scope", "offline_access accounting.contacts.read"]);
    office.call("fetch_contacts", json!({})).value();
    office.requests("");
    let refused = office.call("fetch_invoices", json!({}));
    refused.expect(1, "missing_scope", "accounting.invoices");
    assert!(office.requests("/connect/token").is_empty());
}

#[test]
fn a_login_that_would_leave_the_machine_unencrypted_is_not_begun() {
    let home = crate::harness::Home::new();
    home.configure(
        "[plugins.xero.settings]\nidentity_url = 'http://login.example'\nclient_id = 'app'",
    );
    home.call("ledgerr_xero.get_auth_url", json!({}))
        .expect(2, "bad_config", "must be https");
}
