//! An identity provider's bearer tokens, on HTTP and MCP.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use serde_json::{Value, json};

use super::issuer::Issuer;
use super::signer::Signer;
use crate::harness::{Home, Server, eventually};

pub(super) const URL: &str = "https://tollgate.example";

fn start() -> Option<(Home, Issuer, Server)> {
    let (home, issuer) = (Home::with_plugin("rogue"), Issuer::start()?);
    home.configure(&issuer.config(URL));
    let server = Server::start(&home);
    Some((home, issuer, server))
}

/// A clerk's claims, with these in their place.
pub(super) fn clerk(changes: Value) -> Value {
    let mut claims = json!({ "sub": "ada", "aud": URL, "groups": ["staff", "clerks"] });
    claims
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    claims
}

fn call(server: &Server, token: &str, action: &str) -> (u16, Value) {
    server.ask_with(token, "POST", &format!("/v1/call/honest.{action}"), b"")
}

#[test]
fn claims_make_a_caller_and_the_journal_names_the_person() {
    let Some((home, issuer, server)) = start() else {
        return;
    };
    assert_eq!(
        call(&server, &issuer.token(clerk(json!({}))), "nothing").0,
        200
    );
    let caller = home.journal().pop().unwrap()["caller"].take();
    assert_eq!([&caller["name"], &caller["person"]], ["agent", "ada"]);

    let reader = issuer.token(clerk(
        json!({ "groups": null, "realm_access": { "roles": ["reader"] } }),
    ));
    assert_eq!(
        ["recall", "nothing"].map(|it| call(&server, &reader, it).0),
        [200, 403]
    );
    for (verified, status) in [(true, 200), (false, 403)] {
        let claims = clerk(
            json!({ "groups": [], "email": "admin@example.com", "email_verified": verified }),
        );
        assert_eq!(call(&server, &issuer.token(claims), "nothing").0, status);
    }
    assert_eq!(server.call("honest.nothing", json!({})).0, 200);
}

#[test]
fn expired_foreign_and_unsigned_tokens_are_refused_with_the_reason() {
    let Some((_home, issuer, server)) = start() else {
        return;
    };
    let (now, good) = (
        jiff::Timestamp::now().as_second(),
        issuer.token(clerk(json!({}))),
    );
    let [header, claims, signature] = good.split('.').collect::<Vec<_>>()[..] else {
        panic!()
    };
    let headed = |header: Value| format!("{}.{claims}.", BASE64.encode(header.to_string()));
    let other = issuer.token(clerk(json!({ "sub": "grace" })));
    let impostor = Issuer::start()
        .unwrap()
        .token(clerk(json!({ "iss": issuer.web.url })));
    for (token, words) in [
        (
            issuer.token(clerk(json!({ "exp": now - 31 }))),
            "has expired",
        ),
        (issuer.token(clerk(json!({ "exp": null }))), "has no exp"),
        (
            issuer.token(clerk(json!({ "nbf": now + 3000 }))),
            "not valid yet",
        ),
        (
            issuer.token(clerk(json!({ "aud": "https://other.example" }))),
            "another audience",
        ),
        (
            issuer.token(clerk(json!({ "aud": "console" }))),
            "another audience",
        ),
        (issuer.token(clerk(json!({ "aud": null }))), "has no aud"),
        (
            issuer.token(clerk(json!({ "iss": "https://other.example" }))),
            "another issuer",
        ),
        (issuer.token(clerk(json!({ "sub": null }))), "has no sub"),
        (headed(json!({ "alg": "none" })), "is not signed"),
        (
            headed(json!({ "alg": "HS256", "kid": "first" })) + signature,
            "is not signed",
        ),
        (format!("{header}.{claims}."), "wrong signature"),
        (
            format!("{header}.{}.{signature}", other.split('.').nth(1).unwrap()),
            "wrong signature",
        ),
        (impostor, "wrong signature"),
    ] {
        let (status, refusal) = call(&server, &token, "nothing");
        let message = refusal["error"]["message"].as_str().unwrap_or_default();
        assert!(
            status == 401 && message.contains(words),
            "{words}: {status} {refusal}"
        );
    }
    let early = issuer.token(clerk(json!({ "nbf": now + 30 })));
    assert_eq!(call(&server, &early, "nothing").0, 200);
}

#[test]
fn each_kind_of_key_verifies_by_its_own_algorithms_and_no_other() {
    let Some((_home, issuer, server)) = start() else {
        return;
    };
    let [rsa, p256, p384, p521, edwards] =
        ["RSA", "P-256", "P-384", "P-521", "Ed25519"].map(Signer::generate);
    // Keys of different kinds may share an id.
    for signer in [&rsa, &p256, &p384, &p521, &edwards] {
        let mut key = signer.public.clone();
        key["kid"] = json!("shared");
        issuer.publish(key);
    }
    let mut narrow = rsa.public.clone();
    (narrow["kid"], narrow["alg"]) = (json!("narrow"), json!("PS256"));
    issuer.publish(narrow);

    let (claims, stranger) = (issuer.claims(clerk(json!({}))), Signer::generate("P-256"));
    let by = |alg: &str, kid: &str| json!({ "alg": alg, "kid": kid });
    let typed = |typ: &str| json!({ "alg": "ES256", "kid": "shared", "typ": typ });
    let critical = json!({ "alg": "ES256", "kid": "shared", "crit": ["bound"], "bound": true });
    for (signer, header, refusal) in [
        (&rsa, by("RS512", "shared"), None),
        (&rsa, by("PS384", "shared"), None),
        (&p256, by("ES256", "shared"), None),
        (&p384, by("ES384", "shared"), None),
        (&edwards, by("EdDSA", "shared"), None),
        (&edwards, json!({ "alg": "EdDSA" }), None),
        (&rsa, by("PS256", "narrow"), None),
        (&rsa, by("RS256", "narrow"), Some("for that algorithm")),
        (&stranger, by("ES256", "shared"), Some("wrong signature")),
        (&p521, by("ES512", "shared"), Some("ES256, ES384 or EdDSA")),
        (&p256, critical, Some("critical extension")),
        (&p256, typed("at+jwt"), None),
        (&p256, typed("application/AT+JWT"), None),
        (&p256, typed("logout+jwt"), Some("has a typ")),
    ] {
        let (status, answer) = call(&server, &signer.sign(&header, &claims), "nothing");
        let is_right = refusal.map_or(status == 200, |words| {
            status == 401 && answer.to_string().contains(words)
        });
        assert!(is_right, "{header}: {status} {answer}");
    }
}

#[test]
fn a_new_key_is_followed_the_old_one_ends_and_unknown_ones_do_not_flood_the_issuer() {
    let Some((_home, issuer, server)) = start() else {
        return;
    };
    let old = issuer.token(clerk(json!({})));
    assert_eq!(call(&server, &old, "nothing").0, 200);
    issuer.rotate("second");
    let new = issuer.token(clerk(json!({})));
    assert_eq!(call(&server, &new, "nothing").0, 200);

    let fetches = || {
        issuer
            .web
            .heard()
            .iter()
            .filter(|it| it.target() == "/keys")
            .count()
    };
    assert_eq!(fetches(), 2);
    assert!((0..30).all(|_| call(&server, &old, "nothing").0 == 401) && fetches() < 15);
    issuer.rotate("third");
    let newest = issuer.token(clerk(json!({})));
    eventually(|| (call(&server, &newest, "nothing").0 == 200).then_some(()));
    drop(issuer);
    assert_eq!(call(&server, &newest, "nothing").0, 200);
}

#[test]
fn an_mcp_client_is_led_to_the_issuer_and_its_session_outlasts_a_token() {
    let Some((_home, issuer, server)) = start() else {
        return;
    };
    let post = |own: &[(&str, &str)], message: Value| {
        let usual = [
            ("Host", "tollgate.example"),
            ("Accept", "application/json, text/event-stream"),
            ("Content-Type", "application/json"),
        ];
        server.send(
            "POST",
            "/mcp",
            &[&usual, own].concat(),
            message.to_string().as_bytes(),
        )
    };
    let client = json!({ "name": "test-client", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello });
    let path = "/.well-known/oauth-protected-resource/mcp";
    let challenge = format!("Bearer resource_metadata=\"{URL}{path}\"");
    assert_eq!(
        post(&[], hello.clone()).headers()["www-authenticate"],
        challenge
    );
    let metadata = server.ask_with("", "GET", path, b"").1;
    assert_eq!(metadata["authorization_servers"], json!([issuer.web.url]));

    let bearer = |person, id| {
        let claims = clerk(json!({ "sub": person, "jti": id, "aud": metadata["resource"] }));
        format!("Bearer {}", issuer.token(claims))
    };
    let greeted = post(&[("Authorization", &bearer("ada", "1"))], hello);
    let session = (
        "Mcp-Session-Id",
        greeted.headers()["mcp-session-id"].to_str().unwrap(),
    );
    let greeting = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let status = |person| {
        post(
            &[session, ("Authorization", &bearer(person, "2"))],
            greeting.clone(),
        )
        .status()
    };
    assert_eq!(["ada", "grace"].map(status), [202, 404]);
}

#[test]
fn a_401_names_no_metadata_that_is_of_another_url() {
    let (home, Some(issuer)) = (Home::new(), Issuer::start()) else {
        return;
    };
    home.configure(&issuer.config(URL));
    let server = Server::start(&home);
    let refusal = server.send("GET", "/v1/tools", &[("Authorization", "Bearer a")], b"");
    assert_eq!(
        refusal.headers()["www-authenticate"],
        r#"Bearer realm="tollgate", error="invalid_token""#
    );
}
