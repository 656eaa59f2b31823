//! The identity provider's endpoints and keys, as they were last fetched.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tollgate_policy::{Code, Error, Result};
use url::Url;

use super::token::{Key, Token};
use crate::outbound::{self, is_private};

/// So long may a key that the provider has withdrawn still be accepted.
const FRESH: Duration = Duration::from_secs(300);
/// The least time between fetches that an unknown key or a failure causes, so that made-up tokens
/// can't flood the provider.
const PAUSE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub(super) struct Endpoints {
    issuer: String,
    jwks_uri: Url,
    pub(super) authorization_endpoint: Option<Url>,
    pub(super) token_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Endpoints {
    pub(super) fn wants_secret_in_form(&self) -> bool {
        let methods = self.token_endpoint_auth_methods_supported.as_deref();
        let takes = |method: &str| methods.unwrap_or_default().iter().any(|it| it == method);
        takes("client_secret_post") && !takes("client_secret_basic")
    }
}

pub(super) struct Published {
    pub(super) endpoints: Endpoints,
    keys: Vec<Key>,
    fetched: Instant,
}

#[derive(Default)]
pub(crate) struct Provider {
    known: Mutex<Option<Arc<Published>>>,
    /// Held while fetching. It keeps the last fetch that came to nothing, with its error if it failed.
    in_vain: Mutex<Option<(Instant, Option<Error>)>>,
}

impl Published {
    fn fetch(issuer: &str) -> Result<Published> {
        let discovery = format!(
            "{}/.well-known/openid-configuration",
            issuer.trim_end_matches('/')
        );
        let endpoints: Endpoints = get(&tollgate_policy::web_url(&discovery)?)?;
        let optional = [&endpoints.authorization_endpoint, &endpoints.token_endpoint];
        let are_private = optional.into_iter().flatten().all(is_private);
        if endpoints.issuer != issuer || !are_private || !is_private(&endpoints.jwks_uri) {
            let message = format!(
                "sso.issuer is {issuer:?}, and the provider calls itself {:?}. They must be the same, and its endpoints https.",
                endpoints.issuer
            );
            return Err(Error::new(Code::BadConfig, message));
        }
        let set: Value = get(&endpoints.jwks_uri)?;
        let listed = set["keys"].as_array().into_iter().flatten();
        Ok(Published {
            keys: listed.filter_map(Key::of).collect(),
            fetched: Instant::now(),
            endpoints,
        })
    }
}

fn get<Body: DeserializeOwned>(url: &Url) -> Result<Body> {
    let (status, body) = outbound::send(Method::GET, url, |request| request)?;
    let parsed = serde_json::from_value(body).ok().filter(|_| status == 200);
    let message = || {
        format!("the identity provider's {url} answers {status}, and not as OpenID Connect has it")
    };
    parsed.ok_or_else(|| Error::new(Code::Unreachable, message()))
}

impl Provider {
    /// Fetched again if it is old or does not `suffice`. While the provider is away, the old serves.
    pub(super) fn published(
        &self,
        issuer: &str,
        suffices: impl Fn(&Published) -> bool,
    ) -> Result<Arc<Published>> {
        let known = || {
            self.known
                .lock()
                .clone()
                .filter(|it| it.endpoints.issuer == issuer)
        };
        let mut in_vain = match known().filter(|it| suffices(it)) {
            Some(fresh) if fresh.fetched.elapsed() < FRESH => return Ok(fresh),
            Some(old) => match self.in_vain.try_lock() {
                Some(turn) => turn,
                None => return Ok(old),
            },
            None => self.in_vain.lock(),
        };
        let is_served = known().is_some_and(|it| suffices(&it) && it.fetched.elapsed() < FRESH);
        if !is_served
            && in_vain
                .as_ref()
                .is_none_or(|(time, _)| time.elapsed() >= PAUSE)
        {
            *in_vain = match Published::fetch(issuer) {
                Ok(fetched) => {
                    let lack = (!suffices(&fetched)).then(|| (Instant::now(), None));
                    *self.known.lock() = Some(Arc::new(fetched));
                    lack
                }
                Err(error) => Some((Instant::now(), Some(error))),
            };
        }
        match (known(), in_vain.clone().and_then(|it| it.1)) {
            (Some(known), failure) if failure.is_none() || suffices(&known) => Ok(known),
            (_, failure) => Err(failure.unwrap_or_else(|| {
                Error::new(Code::Busy, "sso.issuer has just changed; try again")
            })),
        }
    }

    /// The claims of a token that the issuer signed for one of these audiences, and that holds now.
    pub(super) fn verify(&self, token: &str, issuer: &str, audiences: &[String]) -> Result<Value> {
        let token = Token::read(token)?;
        let published = self.published(issuer, |it| token.key(&it.keys).is_some())?;
        token.verify(&published.keys, issuer, audiences)
    }
}
