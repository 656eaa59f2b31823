//! What a server needs to know before it has a session for a request.

use std::sync::Arc;

use tollgate_policy::{Code, Digest, Error, Front, Limits, Result};

use crate::config::HttpConfig;
use crate::terms::Terms;
use crate::{Gate, Session};

/// The config and the tokens, as they are when a request arrives.
pub struct Door {
    gate: Arc<Gate>,
    terms: Arc<Terms>,
}

impl Gate {
    /// For one request.
    pub fn door(self: &Arc<Gate>) -> Result<Door> {
        Ok(Door {
            terms: self.presumed_terms()?,
            gate: self.clone(),
        })
    }

    /// The caller that a bearer token stands for.
    pub fn authenticate(self: &Arc<Gate>, secret: &str, front: Front) -> Result<Session> {
        self.door()?.authenticate(secret, front)
    }
}

impl Door {
    /// The `[http]` table, with the name that single sign-on gives the server.
    pub fn http(&self) -> HttpConfig {
        let config = &self.terms.config;
        let (mut http, public) = (config.http.clone(), config.sso.as_ref());
        http.hosts
            .extend(public.and_then(|it| it.url.host_str()).map(str::to_owned));
        http
    }

    /// The limits.
    pub fn limits(&self) -> Limits {
        self.terms.config.limits
    }

    /// The caller that a bearer token stands for.
    pub fn authenticate(&self, secret: &str, front: Front) -> Result<Session> {
        let Door { gate, terms } = self;
        // Tollgate's own tokens have no dots, and a JWT has two.
        if let Some(sso) = terms.config.sso.as_ref().filter(|_| secret.contains('.')) {
            return gate.authenticate_by_sso(sso, secret, front);
        }
        // Comparing digests takes a time that says nothing about the secret.
        let digest = Digest::of(secret);
        let find = |terms: &Terms| {
            let mut tokens = terms.rules.tokens.iter();
            tokens.find(|it| it.digest == digest).cloned()
        };
        // One that was revoked a moment ago is refused by whatever the session then does.
        let token = match find(terms) {
            None if !secret.is_empty() => find(&*gate.terms()?),
            found => found,
        };
        let token = token.ok_or_else(|| {
            let message = "the bearer token is missing, unknown or revoked.\nTo make one: tollgate token create agent";
            Error::new(Code::Unauthorized, message)
        })?;
        let mut session = gate.caller(token.caller, front);
        session.caller_mut().token = Some(token.id);
        Ok(session)
    }
}
