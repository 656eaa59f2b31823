//! OAuth 2: the authorisation code with PKCE (RFC 6749 and 7636), client credentials, and refresh.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tollgate_policy::{Code, Credential, Error, Named, OAuth, Origin, Result, Spent, random_bytes};
use url::Url;

use super::protocol::{Proof, TokenRequest, Tokens};
use super::vault::{Held, Record, Vault};
use crate::outbound::is_private;

/// How long a login may wait for its code.
pub const LOGIN_PATIENCE: Duration = Duration::from_secs(15 * 60);
const MOST_BEGUN: usize = 8;
/// A token is renewed so long before its end, or half way through a shorter life.
const MARGIN: Duration = Duration::from_secs(60);

/// What the operator may choose at a login. What is left out comes from the settings, the last
/// login and the manifest.
#[derive(Clone, Default)]
pub struct LoginChoices {
    /// The app's id.
    pub client_id: Option<String>,
    /// The app's secret, if it has one.
    pub client_secret: Option<String>,
    /// The scopes to ask for.
    pub scopes: Vec<String>,
    /// Where the user is sent back to, if the manifest leaves that open.
    pub redirect_uri: Option<Url>,
}

/// All that is needed to fetch the next token.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Login {
    token_url: Url,
    client_id: String,
    pub(super) client_secret: Option<String>,
    pub(super) scopes: Vec<String>,
    /// Whether the operator chose the scopes, which later logins then keep.
    has_own_scopes: bool,
    /// Whether it is by client credentials, with no user.
    pub(super) is_for_app: bool,
    pub(super) refresh_token: Option<String>,
    renew_at: Option<Timestamp>,
    /// Whether the server has said that the refresh token is dead.
    has_ended: bool,
}

/// A login that waits for its code.
#[derive(Serialize, Deserialize)]
pub(super) struct Begun {
    state: String,
    verifier: String,
    redirect_uri: String,
    pub(super) expires_at: Timestamp,
    held: Held,
}

impl Login {
    pub(super) fn is_due(&self) -> bool {
        self.renew_at.is_some_and(|time| time <= Timestamp::now())
    }

    pub(super) fn can_renew(&self) -> bool {
        self.is_for_app || self.refresh_token.is_some()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_ended || (self.is_due() && !self.can_renew())
    }
}

fn check_private(endpoint: &Url) -> Result<()> {
    if is_private(endpoint) {
        return Ok(());
    }
    let message = format!(
        "a login at {} would send passwords and tokens unencrypted. Its address must be https.",
        Origin::of(endpoint)
    );
    Err(Error::new(Code::BadConfig, message))
}

impl Vault<'_> {
    pub(crate) fn oauth(&self, name: &str) -> Result<(&Credential, &OAuth)> {
        let credential = self.authority.reach.wanted.declared.credentials.get(name);
        credential.and_then(|it| Some((it, it.oauth.as_ref()?))).ok_or_else(|| {
            let plugin = &self.authority.plugin;
            let message = format!("{plugin} has no login called {name}.\nTo give it a key: tollgate secret set {plugin}");
            Error::new(Code::Usage, message)
        })
    }

    /// Gives the page that the user must visit.
    pub(crate) fn begin_login(&self, name: &str, choices: &LoginChoices) -> Result<Url> {
        let ((_, oauth), settings) = (self.oauth(name)?, &self.authority.reach.wanted.settings);
        let (mut record, _lock) = self.lock(name)?;
        let (held, login) = self.prepare(name, &record, choices)?;
        let url_of = |named: &Option<Named>| named.as_ref().map_or(Ok(None), |it| it.url(settings));
        let mut page = url_of(&oauth.authorize_url)?.ok_or_else(|| {
            self.login_required(name, "it has no login page, so add --client-credentials")
        })?;
        check_private(&page)?;
        // Servers compare this as text, so it is sent as it was written.
        let redirect_uri = oauth.redirect_uri.as_ref().and_then(|it| it.text(settings));
        let redirect_uri = redirect_uri.or_else(|| choices.redirect_uri.clone().map(String::from));
        let begun = Begun {
            redirect_uri: redirect_uri
                .ok_or_else(|| self.login_required(name, "only the command line can log it in"))?,
            state: BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<18>()),
            verifier: BASE64_URL_SAFE_NO_PAD.encode(random_bytes::<48>()),
            expires_at: Timestamp::now() + LOGIN_PATIENCE,
            held: Held {
                login: Some(login.clone()),
                ..held
            },
        };
        page.query_pairs_mut().extend_pairs(
            [
                ("response_type", "code"),
                ("client_id", &login.client_id),
                ("redirect_uri", &begun.redirect_uri),
                ("scope", &login.scopes.join(" ")),
                ("state", &begun.state),
                (
                    "code_challenge",
                    &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&begun.verifier)),
                ),
                ("code_challenge_method", "S256"),
            ]
            .into_iter()
            .filter(|(_, value)| !value.is_empty()),
        );
        record.begun.insert(0, begun);
        record.begun.truncate(MOST_BEGUN);
        self.save(name, record, "a login was begun").map(|()| page)
    }

    pub(crate) fn finish_login(&self, name: &str, code: &str, state: &str) -> Result<()> {
        let (mut record, _lock) = self.lock(name)?;
        let is_meant = |it: &Begun| it.state == state && it.expires_at > Timestamp::now();
        let position = record.begun.iter().position(is_meant).ok_or_else(|| {
            let message = "that state is of no login that is under way: it is mistyped, used, or older than 15 minutes. Begin again.";
            Error::new(Code::LoginFailed, message)
        })?;
        let Begun {
            verifier,
            redirect_uri,
            held,
            ..
        } = record.begun.remove(position);
        let form = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &redirect_uri),
            ("code_verifier", &verifier),
        ];
        record.held = Some(self.fetch(held, &form)?);
        self.save(name, record, "logged in")
    }

    pub(crate) fn log_in_as_app(&self, name: &str, choices: &LoginChoices) -> Result<()> {
        let (mut record, _lock) = self.lock(name)?;
        let (held, mut login) = self.prepare(name, &record, choices)?;
        login.is_for_app = true;
        // These ask for a user's identity and a refresh token, and there is neither.
        login
            .scopes
            .retain(|it| !["offline_access", "openid", "profile", "email"].contains(&it.as_str()));
        self.gate.sealing_key()?;
        record.held = Some(self.fetch_next(Held {
            login: Some(login),
            ..held
        })?);
        self.save(name, record, "logged in by client credentials")
    }

    /// Replaces the token `stale`, unless another call or process has done so. The new one is on
    /// disk before anyone uses it.
    pub(super) fn renew(&self, name: &str, stale: &str) -> Result<Held> {
        let (mut record, _lock) = self.lock(name)?;
        let mut held = self.usable(name, record.held.take())?;
        if held.secret != stale {
            return Ok(held);
        }
        match self.fetch_next(held.clone()) {
            Ok(renewed) => {
                record.held = Some(renewed.clone());
                self.save(name, record, "the token was renewed")
                    .map(|()| renewed)
            }
            Err(refusal) if refusal.code == Code::LoginFailed => {
                if refusal
                    .facts
                    .get("oauth_error")
                    .is_none_or(|it| it != "invalid_grant")
                {
                    return Err(self.login_required(name, refusal.message.trim_end_matches('.')));
                }
                held.login.iter_mut().for_each(|it| it.has_ended = true);
                record.held = Some(held);
                self.save(name, record, "the login has expired or was revoked")?;
                Err(self
                    .login_required(name, "its login has expired or was revoked (invalid_grant)"))
            }
            Err(error) => Err(error),
        }
    }

    fn prepare(
        &self,
        name: &str,
        record: &Record,
        choices: &LoginChoices,
    ) -> Result<(Held, Login)> {
        let ((credential, oauth), settings) =
            (self.oauth(name)?, &self.authority.reach.wanted.settings);
        let plugin = &self.authority.plugin;
        let token_url = oauth.token_url.url(settings)?;
        let token_url = token_url.ok_or_else(|| {
            Error::new(
                Code::BadConfig,
                format!("{plugin} needs {}", oauth.token_url),
            )
        })?;
        check_private(&token_url)?;
        let last = record.held.as_ref().and_then(|it| it.login.as_ref());
        let last = last.filter(|it| it.token_url == token_url);
        let client_id = (choices.client_id.clone())
            .or_else(|| oauth.client_id.as_ref()?.text(settings))
            .or_else(|| Some(last?.client_id.clone()))
            .ok_or_else(|| {
                let message = format!("{plugin} is not logged in, and needs the id of an app that you register with the service.\nTo log in: tollgate login {plugin} --client-id ID");
                Error::new(Code::LoginRequired, message)
            })?;
        let last = last.filter(|it| it.client_id == client_id);
        let own_scopes = Some(&choices.scopes).filter(|it| !it.is_empty());
        let own_scopes = own_scopes.or(last.filter(|it| it.has_own_scopes).map(|it| &it.scopes));
        let login = Login {
            client_secret: choices
                .client_secret
                .clone()
                .or_else(|| last?.client_secret.clone()),
            scopes: own_scopes.unwrap_or(&oauth.scopes).clone(),
            has_own_scopes: own_scopes.is_some(),
            is_for_app: false,
            refresh_token: None,
            renew_at: None,
            has_ended: false,
            token_url,
            client_id,
        };
        let origins = Named::origins(&credential.origins, settings)?;
        Ok((
            Held::new(origins, credential.header.as_deref(), String::new()),
            login,
        ))
    }

    fn fetch_next(&self, held: Held) -> Result<Held> {
        let (grant_type, member, value) = match &held.login {
            None => return Ok(held),
            Some(login) if login.is_for_app => {
                ("client_credentials", "scope", login.scopes.join(" "))
            }
            Some(login) => (
                "refresh_token",
                "refresh_token",
                login.refresh_token.clone().unwrap_or_default(),
            ),
        };
        self.fetch(held, &[("grant_type", grant_type), (member, &value)])
    }

    /// Asks for a token. The server's origin must be granted like any other, since a manifest names it.
    fn fetch(&self, mut held: Held, grant: &[(&str, &str)]) -> Result<Held> {
        let Some(login) = &mut held.login else {
            return Ok(held);
        };
        let proof = (login.client_secret.as_deref()).map_or(Proof::None, Proof::SecretInHeader);
        let TokenRequest { headers, form } = TokenRequest::new(&login.client_id, proof, grant);
        let (status, answer) =
            tollgate_sandbox::post_form(&login.token_url, &headers, form, |dial| {
                self.authority.permit(dial, &Spent::default())
            })?;
        let tokens = Tokens::read(&Origin::of(&login.token_url), status, &answer)?;
        let early = tokens.life.map(|life| life - MARGIN.min(life / 2));
        login.renew_at = early.and_then(|early| Timestamp::now().checked_add(early).ok());
        login.refresh_token = tokens.refresh.or(login.refresh_token.take());
        held.former = Some(std::mem::replace(&mut held.secret, tokens.access));
        Ok(held)
    }
}
