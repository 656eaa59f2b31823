//! OAuth against a strict server: a refresh token works once, and using it again ends the login.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::web::{Heard, Web, members, reply};
use super::{assert_not_stored, fetch};
use crate::harness::Home;

#[derive(Default)]
struct Service {
    challenge: String,
    /// The number of the tokens that are valid.
    issued: u32,
    has_expired: bool,
    is_revoked: bool,
    /// The error with which it answers every request for a token.
    trouble: Option<&'static str>,
    token_type: Option<&'static str>,
}

impl Service {
    fn answer(&mut self, heard: &Heard) -> String {
        if heard.target() != "/token" {
            let is_valid =
                heard.header("authorization") == Some(&format!("Bearer access-{:08}", self.issued));
            let status = if is_valid && !self.has_expired && !self.is_revoked {
                "200 OK"
            } else {
                "401 No"
            };
            return reply(status, "", "");
        }
        if let Some(error) = self.trouble {
            return reply("400 No", "", &json!({ "error": error }).to_string());
        }
        let form = members(&heard.body);
        let is_valid = match &*form["grant_type"] {
            "authorization_code" => {
                form["code"] == "the code"
                    && BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]))
                        == self.challenge
            }
            "refresh_token" => {
                form["refresh_token"] == format!("refresh-{:08}", self.issued) && !self.is_revoked
            }
            _ => {
                heard.header("authorization") == Some("Basic YXBwOnMlM0FjcmV0")
                    && form["scope"] == "read"
            }
        };
        (self.is_revoked, self.has_expired) = (!is_valid, false);
        if !is_valid {
            return reply(
                "400 No",
                "",
                &json!({ "error": "invalid_grant", "error_description": heard.body }).to_string(),
            );
        }
        // Long enough for other processes to find the old token due too.
        std::thread::sleep(Duration::from_millis(200));
        self.issued += 1;
        let [access, refresh] = ["access", "refresh"].map(|it| format!("{it}-{:08}", self.issued));
        reply(
            "200 OK",
            "",
            &json!({ "access_token": access, "refresh_token": refresh, "expires_in": 1800, "token_type": self.token_type })
                .to_string(),
        )
    }
}

fn start() -> (Home, Web, Arc<Mutex<Service>>) {
    let (home, service) = (
        Home::with_plugin("courier"),
        Arc::<Mutex<Service>>::default(),
    );
    let shared = service.clone();
    let web = Web::start(move |it| shared.lock().answer(it));
    home.configure(&format!(
        "[plugins.courier.settings]\nservice = '{}/'",
        web.url
    ));
    (home, web, service)
}

/// `tollgate login`, waiting, and the address that its page would send the browser to with `answer`.
fn begin(home: &Home, service: &Mutex<Service>, answer: &str) -> (Child, String) {
    let mut login = home.command(&[
        "login",
        "courier",
        "account",
        "--client-id",
        "app",
        "--yes",
        "--no-browser",
    ]);
    let mut login = login
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(login.stderr.as_mut().unwrap())
        .read_line(&mut line)
        .unwrap();
    let page: Value = line.parse().unwrap();
    let asked = members(
        page["url"]
            .as_str()
            .expect(&line)
            .split_once("/authorize?")
            .unwrap()
            .1,
    );
    assert_eq!(
        [
            &asked["client_id"],
            &asked["scope"],
            &asked["code_challenge_method"]
        ],
        ["app", "read offline_access", "S256"]
    );
    service.lock().challenge = asked["code_challenge"].clone();
    (
        login,
        format!(
            "{}?{answer}&state={}",
            asked["redirect_uri"], asked["state"]
        ),
    )
}

fn log_in_by_pasting(home: &Home, service: &Mutex<Service>) {
    let (mut login, address) = begin(home, service, "code=the+code");
    writeln!(login.stdin.as_mut().unwrap(), "  {address}\r").unwrap();
    assert!(login.wait_with_output().unwrap().status.success());
}

fn visit(address: &str) -> u16 {
    let agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .new_agent();
    agent.get(address).call().unwrap().status().as_u16()
}

#[test]
fn a_login_is_asked_for_first_offers_the_grant_and_ends_in_the_browser() {
    let (home, web, service) = start();
    fetch(&home, &web.url).expect(3, "login_required", "tollgate login courier account");
    home.run(&["login", "courier", "account", "--client-id", "app"])
        .expect_error("consent_required");

    let (refused, address) = begin(&home, &service, "error=access_denied");
    assert_eq!(visit(&address), 400);
    assert!(
        String::from_utf8_lossy(&refused.wait_with_output().unwrap().stderr)
            .contains("access_denied")
    );

    let (login, address) = begin(&home, &service, "code=the+code");
    assert_eq!(visit(&format!("{address}-forged")), 404);
    assert_eq!(visit(&address.replace("/callback", "/other")), 404);
    assert_eq!(visit(&address), 200);
    assert!(login.wait_with_output().unwrap().status.success());
    assert_eq!(fetch(&home, &web.url).value()["got"]["status"], 200);
    assert_not_stored(&home, "-00000001");

    home.run(&["login", "courier", "account", "--forget"])
        .value();
    fetch(&home, &web.url).expect_error("login_required");
}

#[test]
fn processes_that_refresh_at_once_rotate_the_token_once() {
    let (home, web, service) = start();
    log_in_by_pasting(&home, &service);
    for round in 2..4 {
        service.lock().has_expired = true;
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(fetch(&home, &web.url).value()["got"]["status"], 200));
            }
        });
        assert_eq!(service.lock().issued, round);
    }
}

#[test]
fn a_revoked_login_says_so_once_asked_and_then_without_asking() {
    let (home, web, service) = start();
    log_in_by_pasting(&home, &service);
    service.lock().is_revoked = true;
    let refused = fetch(&home, &web.url);
    refused.expect(3, "login_required", "expired or was revoked");
    assert!(!refused.stderr.contains("refresh-0"));
    let heard = web.heard().len();
    fetch(&home, &web.url).expect(3, "login_required", "tollgate login courier");
    assert_eq!(web.heard().len(), heard);
}

#[test]
fn client_credentials_need_no_browser_and_are_fetched_again() {
    let (home, web, service) = start();
    let words = [
        "login",
        "courier",
        "account",
        "--client-id",
        "app",
        "--client-credentials",
        "--yes",
    ];
    home.run_with_input(&words, "wrong")
        .expect_error("login_failed");
    assert_eq!(
        home.run_with_input(&words, "s:cret\n").value()["kind"],
        "client_credentials"
    );
    service.lock().has_expired = true;
    assert_eq!(fetch(&home, &web.url).value()["got"]["status"], 200);
    assert_eq!(service.lock().issued, 2);
    assert_not_stored(&home, "s:cret");
}

#[test]
fn a_login_outlives_a_refresh_that_fails_for_another_reason_than_its_token() {
    let (home, web, service) = start();
    log_in_by_pasting(&home, &service);
    service.lock().has_expired = true;
    service.lock().trouble = Some("temporarily_unavailable");
    fetch(&home, &web.url).expect(1, "unreachable", "gave no token");
    service.lock().trouble = Some("invalid_client");
    fetch(&home, &web.url).expect(3, "login_required", "Check the app's id");
    service.lock().trouble = None;
    assert_eq!(fetch(&home, &web.url).value()["got"]["status"], 200);
}

#[test]
fn a_pasted_address_of_another_place_gives_the_service_no_code() {
    let (home, web, service) = start();
    for (own, other) in [("/callback", "/other"), ("127.0.0.1", "books.example")] {
        let (mut login, address) = begin(&home, &service, "code=the+code");
        let address = address.replace(own, other);
        writeln!(login.stdin.as_mut().unwrap(), "{address}").unwrap();
        let said = String::from_utf8(login.wait_with_output().unwrap().stderr).unwrap();
        assert!(said.contains("where this login was to end"), "{said}");
    }
    assert!(web.heard().is_empty());
}

#[test]
fn a_token_that_needs_a_proof_is_never_sent_as_a_bearer_token() {
    let (home, web, service) = start();
    service.lock().token_type = Some("bearer");
    log_in_by_pasting(&home, &service);
    service.lock().has_expired = true;
    service.lock().token_type = Some("dpop");
    fetch(&home, &web.url).expect(3, "login_required", "of the type DPoP");
    assert_eq!(web.heard().last().unwrap().target(), "/token");
}
