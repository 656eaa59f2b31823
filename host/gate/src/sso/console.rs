//! Signing on to the console. The browser brings a code, and leaves with a key that Tollgate signed.
//! So no token of the provider's opens the console, and any replica knows the key.

use std::sync::Arc;

use jiff::Timestamp;
use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use reqwest::Method;
use serde_json::{Value, json};
use tollgate_policy::{CallerName, Code, Error, Front, Result};
use tollgate_state::journal::{Entry, Kind, Stage};

use super::config::{ConsoleClient, SsoConfig};
use super::{Visitor, refusal};
use crate::credentials::{Proof, TokenRequest};
use crate::terms::Terms;
use crate::{Gate, Session, outbound};

const LOGIN_SECONDS: u32 = 3600;
const KEY_PURPOSE: &str = "console key";

fn client(terms: &Terms) -> Result<(&SsoConfig, &ConsoleClient)> {
    let sso = terms.config.sso.as_ref();
    let found = sso.and_then(|sso| Some((sso, sso.console.as_ref()?)));
    found.ok_or_else(|| {
        Error::new(
            Code::Unauthorized,
            "the console has no single sign-on: tollgate.toml has no [sso.console]",
        )
    })
}

fn lacking(endpoint: &str) -> Error {
    Error::new(
        Code::LoginFailed,
        format!("the identity provider has no {endpoint}"),
    )
}

/// An ID token with several audiences must say which of them it was issued to.
fn was_issued_to(client_id: &str, claims: &Value) -> bool {
    match &claims["azp"] {
        Value::Null => claims["aud"].as_array().is_none_or(|all| all.len() == 1),
        party => party == client_id,
    }
}

impl Gate {
    /// Whether people can sign on to the console.
    pub fn has_sign_on(&self) -> Result<bool> {
        Ok(client(&*self.presumed_terms()?).is_ok())
    }

    /// The provider's page, for a browser that keeps this `state` and the verifier of this challenge.
    pub fn sign_on_page(&self, state: &str, challenge: &str) -> Result<String> {
        let terms = self.presumed_terms()?;
        let (sso, client) = client(&terms)?;
        let published = self.provider.published(&sso.issuer, |_| true)?;
        let page = published.endpoints.authorization_endpoint.clone();
        let mut page = page.ok_or_else(|| lacking("authorization_endpoint"))?;
        page.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &client.client_id),
            ("redirect_uri", sso.url.as_str()),
            ("scope", &client.scope()),
            ("state", state),
            ("code_challenge", challenge),
            ("code_challenge_method", "S256"),
        ]);
        Ok(page.into())
    }

    /// Gives the key for [`Gate::signed_on`], if the code is an approver's or an operator's.
    pub fn sign_on(self: &Arc<Gate>, code: &str, verifier: &str) -> Result<String> {
        let terms = self.terms()?;
        let (sso, client) = client(&terms)?;
        let token = self.redeem(sso, client, code, verifier)?;
        let claims =
            self.provider
                .verify(&token, &sso.issuer, std::slice::from_ref(&client.client_id))?;
        if !was_issued_to(&client.client_id, &claims) {
            let message = "the identity provider's ID token was issued to another client";
            return Err(Error::new(Code::Unauthorized, message));
        }
        let life = client.login_seconds.map_or(LOGIN_SECONDS, Into::into);
        let visitor = Visitor {
            exp: Timestamp::now().as_second() + i64::from(life),
            ..Visitor::of(sso, &claims)?
        };
        let session = self.console_session(sso, &visitor)?;
        let entry: Entry = session.entry(Kind::Command, "sign on");
        if let Err(error) = session.check_approver("sign on to the console") {
            return Err(session.refuse(&entry, Stage::Administration, error));
        }
        self.record(&entry.ending(None), Vec::new())?;
        let signer = EncodingKey::from_secret(&self.secret_for(KEY_PURPOSE));
        let key = jsonwebtoken::encode(&Header::default(), &visitor, &signer);
        key.map_err(|cause| Error::new(Code::LoginFailed, cause.to_string()))
    }

    /// The session of a browser that has this key, by the roles as they are now.
    pub fn signed_on(self: &Arc<Gate>, key: &str) -> Result<Session> {
        let terms = self.presumed_terms()?;
        let (sso, _) = client(&terms)?;
        let checker = DecodingKey::from_secret(&self.secret_for(KEY_PURPOSE));
        let mut validation = Validation::default();
        validation.leeway = 0;
        let visitor = jsonwebtoken::decode(key, &checker, &validation).ok();
        let session = visitor
            .map(|it| self.console_session(sso, &it.claims))
            .transpose()?;
        let session = session.filter(|it| it.check_approver("").is_ok());
        session.ok_or_else(|| refusal("is no current login to the console"))
    }

    fn console_session(self: &Arc<Gate>, sso: &SsoConfig, visitor: &Visitor) -> Result<Session> {
        let standing = sso.standing(&visitor.roles);
        let name = match standing.caller {
            _ if standing.is_operator => CallerName::operator(),
            Some(name) => name,
            None => "approver".parse()?,
        };
        Ok(Session {
            is_operator: standing.is_operator,
            is_approver: standing.is_approver,
            ..visitor.session(self, name, Front::Console)
        })
    }

    /// Gives the ID token.
    fn redeem(
        &self,
        sso: &SsoConfig,
        client: &ConsoleClient,
        code: &str,
        verifier: &str,
    ) -> Result<String> {
        let secret = client.client_secret_file.as_ref().map(|file| {
            let secret = std::fs::read_to_string(self.home.folder.join(file));
            secret.map_err(|cause| {
                Error::new(
                    Code::BadConfig,
                    format!("cannot read sso.console.client_secret_file: {cause}"),
                )
            })
        });
        let secret = secret.transpose()?;
        let published = self.provider.published(&sso.issuer, |_| true)?;
        let endpoint = published.endpoints.token_endpoint.as_ref();
        let endpoint = endpoint.ok_or_else(|| lacking("token_endpoint"))?;
        let proof = match secret.as_deref().map(str::trim) {
            None => Proof::None,
            Some(secret) if published.endpoints.wants_secret_in_form() => {
                Proof::SecretInForm(secret)
            }
            Some(secret) => Proof::SecretInHeader(secret),
        };
        let grant = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", verifier),
            ("redirect_uri", sso.url.as_str()),
        ];
        let TokenRequest { headers, form } = TokenRequest::new(&client.client_id, proof, &grant);
        let (status, answer) = outbound::send(Method::POST, endpoint, |mut request| {
            for (name, value) in headers {
                request = request.header(name, value);
            }
            (request.header("content-type", "application/x-www-form-urlencoded")).body(form)
        })?;
        match &answer["id_token"] {
            Value::String(token) if status == 200 => Ok(token.clone()),
            _ => {
                let said = answer.get("error").unwrap_or(&json!(status)).to_string();
                Err(Error::new(
                    Code::Unauthorized,
                    format!("the identity provider gave no ID token: it answers {said:.80}"),
                ))
            }
        }
    }
}
