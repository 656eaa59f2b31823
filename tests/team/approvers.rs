//! Signing on to the console, and who must approve.

use std::collections::HashMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Team;
use super::issuer::Issuer;
use super::tokens::{URL, clerk};
use crate::console;
use crate::harness::{Home, Server};
use crate::network::web::{Web, members};

const STRICT: &str = "[approval]\napprovers = 2\nnot_the_requester = true\n";

/// Does what the page does, beginning on one server and finishing on another.
fn sign_on(servers: [&Server; 2], issuer: &Issuer, person: &str, groups: &[&str]) -> (u16, Value) {
    issuer.seat(person, groups);
    sign_on_as_seated(servers)
}

fn sign_on_as_seated(servers: [&Server; 2]) -> (u16, Value) {
    let verifier = "a".repeat(43);
    let departure = json!({ "state": "s", "challenge": BASE64.encode(Sha256::digest(&verifier)) });
    let page = servers[0].post("/console/sign-on", departure).1["page"].take();
    let browser = ureq::Agent::config_builder()
        .max_redirects(0)
        .proxy(None)
        .build()
        .new_agent();
    let sent_back = browser.get(page.as_str().unwrap()).call().unwrap();
    let address: url::Url = sent_back.headers()["location"]
        .to_str()
        .unwrap()
        .parse()
        .unwrap();
    let answer: HashMap<_, _> = address.query_pairs().collect();
    servers[1].post(
        "/console/sign-on/finish",
        json!({ "code": answer["code"], "verifier": verifier }),
    )
}

#[test]
fn two_people_who_did_not_ask_must_approve_on_whichever_replicas() {
    let Some(issuer) = Issuer::start() else {
        return;
    };
    let Some(team) = Team::start(&(issuer.config(URL) + STRICT)) else {
        return;
    };
    let [first, second, third] = team.serve();
    let [ada, grace, joan] = ["ada", "grace", "joan"].map(|person| {
        let (_, login) = sign_on(
            [&first, &second],
            &issuer,
            person,
            &["clerks", "controllers"],
        );
        login["key"].as_str().unwrap().to_owned()
    });
    let token = issuer.token(clerk(
        json!({ "groups": ["clerks", "controllers", "admins"] }),
    ));
    let waiting = first
        .ask_with(
            &token,
            "POST",
            "/v1/call/honest.seal",
            br#"{"text":"entry"}"#,
        )
        .1;
    let plan = waiting["error"]["plan"]["id"].as_str().unwrap();
    let approve = |key: &str| {
        third.ask_with(
            key,
            "POST",
            &format!("/console/api/plans/{plan}/approve"),
            b"",
        )
    };
    let as_caller =
        |verb: &str| second.ask_with(&token, "POST", &format!("/v1/plans/{plan}/{verb}"), b"");

    assert_eq!([approve(&token).0, as_caller("approve").0], [401, 403]);
    assert!(
        approve(&ada).1["error"]["message"]
            .as_str()
            .unwrap()
            .contains("someone else must approve")
    );
    for _ in 0..2 {
        assert_eq!(approve(&grace).1["approvals"], json!(["grace"]));
    }
    assert_eq!(as_caller("apply").1["error"]["code"], "approval_required");
    assert_eq!(approve(&joan).1["approver"], "grace and joan");
    assert_eq!(as_caller("apply"), (200, json!({ "got": "entry" })));
}

#[test]
fn a_role_decides_what_the_console_allows_from_the_next_request() {
    let (home, Some(issuer)) = (Home::with_plugin("rogue"), Issuer::start()) else {
        return;
    };
    home.configure(&issuer.config(URL));
    let server = Server::start(&home);
    let key = |groups: &[&str]| sign_on([&server; 2], &issuer, "ada", groups).1["key"].take();
    let status = |key: &Value, path| server.ask_with(key.as_str().unwrap(), "GET", path, b"").0;
    let paths = ["/console/api/plans", "/console/api/plugins", "/v1/tools"];

    assert_eq!(sign_on([&server; 2], &issuer, "ada", &["clerks"]).0, 403);
    let [approver, operator] = [key(&["controllers"]), key(&["admins"])];
    assert_eq!(paths.map(|it| status(&approver, it)), [200, 403, 401]);
    assert_eq!(paths.map(|it| status(&operator, it)), [200, 200, 401]);
    let id_token = issuer.token(json!({ "sub": "ada", "aud": "console", "groups": ["admins"] }));
    assert_eq!(status(&id_token.into(), paths[0]), 401);
    home.configure(&issuer.config(URL).replace("controllers", "others"));
    assert_eq!(status(&approver, paths[0]), 401);
}

#[test]
fn an_approver_can_neither_delete_an_artifact_nor_upset_an_install_or_login() {
    let (home, Some(issuer)) = (Home::with_plugin("rogue"), Issuer::start()) else {
        return;
    };
    home.configure(&issuer.config(URL));
    let server = Server::start(&home);
    let key = sign_on([&server; 2], &issuer, "ada", &["controllers"]).1["key"].take();
    let status = |method, path: &str, body: &str| {
        let path = format!("/console/api/{path}");
        server
            .ask_with(key.as_str().unwrap(), method, &path, body.as_bytes())
            .0
    };
    home.call_as_agent("honest.draw", json!({})).value();
    let kept = || home.run(&["artifacts"]).value()["artifacts"][0]["id"].take();
    let artifact = format!("artifacts/{}", kept().as_str().unwrap());

    assert_eq!(status("DELETE", &artifact, ""), 403);
    assert!(kept().is_string());
    assert_eq!(status("POST", "bundles?name=a.wasm", "bytes"), 403);
    assert_eq!(status("POST", "logins/finish", r#"{"address":"a"}"#), 403);
}

#[test]
fn nothing_stands_in_for_the_approvers_that_the_config_asks_for() {
    let home = Home::with_plugin("rogue");
    home.configure("[approval]\nnot_the_requester = true");
    let own = home
        .run(&["call", "honest.seal", "text=a", "--yes"])
        .expect_plan();
    home.run(&["approve", &own])
        .expect(3, "not_allowed", "someone else");

    let plan = home
        .call_as_agent("honest.seal", json!({ "text": "b" }))
        .expect_plan();
    let remembered = home.run(&["approve", &plan, "--remember", "1h"]);
    remembered.expect(3, "not_allowed", "no approval is remembered");
    home.approve_and_apply(&plan).value();
}

#[test]
fn a_waiting_plan_is_announced_without_its_arguments_and_waits_even_if_nobody_listens() {
    let (home, hook) = (Home::with_plugin("rogue"), Web::echo());
    home.configure(&format!("[approval]\nwebhook = '{}/hook'", hook.url));
    home.run(&["call", "honest.seal", "text=a", "--yes"])
        .value();
    let plan = home
        .call_as_agent("honest.seal", json!({ "text": "private" }))
        .expect_plan();
    let [heard] = &hook.heard()[..] else {
        panic!("{:?}", hook.heard())
    };
    let notice: Value = heard.body.parse().unwrap();
    assert_eq!(
        [&notice["event"], &notice["plan"]["id"]],
        ["plan_waiting", &plan]
    );
    assert!(!heard.body.contains("private"));

    drop(hook);
    home.call_as_agent("honest.seal", json!({ "text": "b" }))
        .expect_plan();
}

#[test]
fn in_a_browser_an_approver_signs_on_and_gives_one_of_two_approvals() {
    let (home, Some(issuer)) = (Home::with_plugin("rogue"), Issuer::start()) else {
        return;
    };
    if console::has_peers() {
        let server = Server::start(&home);
        home.configure(&(issuer.config(&server.url) + STRICT));
        issuer.seat("grace", &["controllers"]);
        let plan = home
            .call_as_agent("honest.seal", json!({ "text": "entry" }))
            .expect_plan();
        console::tell(
            "sign-on",
            &home,
            &[format!("{}/#/approvals/{plan}", server.url).as_ref()],
        );
        assert_eq!(
            home.run(&["approve", &plan]).value()["approver"],
            "grace and operator"
        );
    }
}

#[test]
fn the_console_presents_its_secret_in_one_way_that_the_provider_takes() {
    let (Some(issuer), home) = (Issuer::start(), Home::new()) else {
        return;
    };
    let file = home.write("console.secret", "s:cret\n");
    let console = format!("client_id = 'console', client_secret_file = '{file}'");
    home.configure(
        &issuer
            .config(URL)
            .replace("client_id = 'console'", &console),
    );
    let presented = |methods: &[&str]| {
        issuer.take_secrets_by(methods);
        let server = Server::start(&home);
        assert_eq!(sign_on([&server; 2], &issuer, "ada", &["admins"]).0, 200);
        let heard = issuer
            .web
            .heard()
            .into_iter()
            .rfind(|it| it.target() == "/token")
            .unwrap();
        let form = members(&heard.body);
        json!([
            heard.header("authorization"),
            form.get("client_id"),
            form.get("client_secret")
        ])
    };
    assert_eq!(
        presented(&["client_secret_post", "client_secret_basic"]),
        json!(["Basic Y29uc29sZTpzJTNBY3JldA==", null, null])
    );
    assert_eq!(
        presented(&["client_secret_post"]),
        json!([null, "console", "s:cret"])
    );
}

#[test]
fn an_id_token_that_was_issued_to_another_client_opens_no_console() {
    let (Some(issuer), home) = (Issuer::start(), Home::new()) else {
        return;
    };
    home.configure(&issuer.config(URL));
    let server = Server::start(&home);
    for (party, status) in [(Some("console"), 200), (Some("wiki"), 401), (None, 401)] {
        issuer.seat_with(
            json!({ "sub": "ada", "groups": ["admins"], "aud": ["console", "wiki"], "azp": party }),
        );
        assert_eq!(sign_on_as_seated([&server; 2]).0, status, "{party:?}");
    }
}

#[test]
fn the_console_asks_for_openid_whichever_scopes_are_named() {
    let (Some(issuer), home) = (Issuer::start(), Home::new()) else {
        return;
    };
    let server = Server::start(&home);
    for (named, asked) in [
        ("", "openid profile email"),
        (", scopes = ['groups']", "openid groups"),
        (", scopes = ['email', 'openid']", "openid email"),
    ] {
        let console = format!("'console'{named}");
        home.configure(&issuer.config(URL).replace("'console'", &console));
        let departure = json!({ "state": "s", "challenge": "c" });
        let page = server.post("/console/sign-on", departure).1["page"].take();
        let (_, query) = page.as_str().unwrap().split_once('?').unwrap();
        assert_eq!(members(query)["scope"], asked);
    }
}
