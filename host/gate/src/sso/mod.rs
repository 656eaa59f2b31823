//! Single sign-on by OpenID Connect. A bearer token of the team's provider makes a caller, and never
//! more. Approvers and operators sign on to the console.

mod config;
mod console;
mod provider;
mod token;

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tollgate_policy::{CallerName, Code, Error, Front, Result, wording};

pub(crate) use self::config::SsoConfig;
use self::config::{Fitting, claim};
pub(crate) use self::provider::Provider;
use crate::{Gate, Session};

/// How far the provider's clock may be from this machine's.
const CLOCK_DOUBT_SECONDS: u32 = 30;

/// Someone whom the provider has vouched for.
#[derive(Serialize, Deserialize)]
struct Visitor {
    person: String,
    roles: Fitting,
    /// Until when, in seconds since 1970.
    exp: i64,
}

impl Visitor {
    fn of(sso: &SsoConfig, claims: &Value) -> Result<Visitor> {
        let name = sso.person_claim();
        let person = claim(claims, name)
            .as_str()
            .filter(|it| (1..=255).contains(&it.len()));
        let person =
            person.ok_or_else(|| refusal(format_args!("has no {name} to say whose it is")))?;
        Ok(Visitor {
            person: person.to_owned(),
            roles: sso.fitting(claims),
            exp: claims["exp"].as_f64().unwrap_or_default() as i64,
        })
    }

    fn session(&self, gate: &Arc<Gate>, name: CallerName, front: Front) -> Session {
        let mut session = gate.caller(name, front);
        session.caller_mut().person = Some(self.person.clone());
        session.expires_at =
            Timestamp::from_second(self.exp.saturating_add(CLOCK_DOUBT_SECONDS.into())).ok();
        session
    }
}

fn refusal(problem: impl std::fmt::Display) -> Error {
    Error::new(Code::Unauthorized, format!("the bearer token {problem}"))
}

impl Gate {
    pub(crate) fn authenticate_by_sso(
        self: &Arc<Gate>,
        sso: &SsoConfig,
        token: &str,
        front: Front,
    ) -> Result<Session> {
        let visitor = Visitor::of(
            sso,
            &self.provider.verify(token, &sso.issuer, &sso.audiences())?,
        )?;
        let name = sso.standing(&visitor.roles).caller.ok_or_else(|| {
            let message = format!(
                "no role makes {:?} a caller.\nTo allow it: add one under [[sso.roles]] in tollgate.toml",
                wording::clipped(&visitor.person, 100)
            );
            Error::new(Code::NotAllowed, message)
        })?;
        Ok(visitor.session(self, name, front))
    }

    /// Where the team reaches Tollgate, if it has single sign-on.
    pub fn public_url(&self) -> Result<Option<String>> {
        Ok(self
            .presumed_terms()?
            .config
            .sso
            .as_ref()
            .map(SsoConfig::public_url))
    }

    /// The metadata of RFC 9728, by which a client finds where to get a token for this path.
    pub fn protected_resource(&self, path: &str) -> Result<Value> {
        let terms = self.presumed_terms()?;
        let missing = || {
            Error::new(
                Code::NotFound,
                "this server has no single sign-on. Use a token from: tollgate token create",
            )
        };
        let sso = terms.config.sso.as_ref().ok_or_else(missing)?;
        let mut metadata = json!({
            "resource": sso.public_url() + path,
            "resource_name": "Tollgate",
            "authorization_servers": [sso.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !sso.scopes.is_empty() {
            metadata["scopes_supported"] = json!(sso.scopes);
        }
        Ok(metadata)
    }
}

impl Session {
    /// For a connection whose every request brings a token of its own, which is checked then.
    pub fn outlasting_its_token(mut self) -> Session {
        self.expires_at = None;
        self
    }
}
