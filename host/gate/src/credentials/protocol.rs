//! OAuth 2's messages to and from a token endpoint (RFC 6749), for plugins' logins and the console's.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use tollgate_policy::{Code, Error, Origin, Result};
use url::form_urlencoded::{Serializer, byte_serialize};

/// The types of token that need a proof with each request, or are no access tokens. Servers give
/// bearer tokens many names of their own, so any other is taken for one.
const UNUSABLE_TYPES: [&str; 4] = ["DPoP", "PoP", "mac", "N_A"];

/// How a client proves who it is. A request may use only one way.
#[derive(Clone, Copy)]
pub(crate) enum Proof<'a> {
    /// It has no secret, and only names itself.
    None,
    /// The way that every server must take.
    SecretInHeader(&'a str),
    SecretInForm(&'a str),
}

/// A request for a token.
pub(crate) struct TokenRequest {
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) form: String,
}

impl TokenRequest {
    /// An empty member of `grant` is left out.
    pub(crate) fn new(client_id: &str, proof: Proof<'_>, grant: &[(&str, &str)]) -> TokenRequest {
        let mut headers = vec![("accept", "application/json".to_owned())];
        let mut members = grant.to_vec();
        members.retain(|(_, value)| !value.is_empty());
        match proof {
            Proof::None => members.push(("client_id", client_id)),
            Proof::SecretInForm(secret) => {
                members.extend([("client_id", client_id), ("client_secret", secret)]);
            }
            Proof::SecretInHeader(secret) => {
                let both =
                    [client_id, secret].map(|it| String::from_iter(byte_serialize(it.as_bytes())));
                let both = BASE64_STANDARD.encode(both.join(":"));
                headers.push(("authorization", format!("Basic {both}")));
            }
        }
        let form = Serializer::new(String::new())
            .extend_pairs(members)
            .finish();
        TokenRequest { headers, form }
    }
}

/// What a server gave.
pub(super) struct Tokens {
    pub(super) access: String,
    pub(super) refresh: Option<String>,
    pub(super) life: Option<Duration>,
}

impl Tokens {
    pub(super) fn read(server: &Origin, status: u16, body: &[u8]) -> Result<Tokens> {
        let answer: Value = serde_json::from_slice(body).unwrap_or_default();
        let text = |name: &str| answer[name].as_str().filter(|it| !it.is_empty());
        let access = text("access_token").filter(|_| status == 200);
        let access = access.ok_or_else(|| refusal(server, status, text("error")))?;
        let stated = text("token_type").unwrap_or_default();
        if let Some(kind) = UNUSABLE_TYPES
            .iter()
            .find(|it| it.eq_ignore_ascii_case(stated))
        {
            let message = format!(
                "{server} gave a token of the type {kind}, and Tollgate sends only bearer tokens."
            );
            return Err(Error::new(Code::LoginFailed, message));
        }
        let seconds = answer["expires_in"].as_u64();
        let seconds = seconds.or_else(|| text("expires_in")?.parse().ok());
        Ok(Tokens {
            access: access.to_owned(),
            refresh: text("refresh_token").map(str::to_owned),
            life: seconds.map(Duration::from_secs),
        })
    }
}

/// Only the error's code is passed on, since the server's own words might quote a secret.
fn refusal(server: &Origin, status: u16, code: Option<&str>) -> Error {
    let is_code = |it: &&str| {
        it.len() <= 40
            && it
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    };
    let may_pass = status >= 500
        || status == 429
        || matches!(code, Some("temporarily_unavailable" | "server_error"));
    let Some(code) = code.filter(is_code).filter(|_| !may_pass) else {
        let message = format!("{server} gave no token: it answers {status}");
        return Error::new(Code::Unreachable, message);
    };
    let hint = match code {
        "invalid_grant" => ". The code is used, expired or mistyped: begin again",
        "invalid_client" | "unauthorized_client" => ". Check the app's id, secret and kind",
        "invalid_scope" => ". Name the scopes that the app has with --scope",
        _ => "",
    };
    let message = format!("{server} refused the login with {code}{hint}.");
    Error::new(Code::LoginFailed, message).with("oauth_error", code)
}
