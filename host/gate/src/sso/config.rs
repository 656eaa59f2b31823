//! The `[sso]` table, and what it makes of a token's claims.

use std::num::NonZeroU32;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use tollgate_policy::CallerName;
use url::Url;

use crate::outbound::is_private;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SsoConfig {
    /// The provider's URL, which a token's `iss` must be to the letter.
    pub(super) issuer: String,
    /// Where the team reaches Tollgate.
    pub(crate) url: Url,
    /// What a token's `aud` must hold. By default `url`, or that and `/mcp`.
    audience: Option<String>,
    /// What MCP clients are told to ask for.
    #[serde(default)]
    pub(super) scopes: Vec<String>,
    /// The claim that tells people apart: `sub` by default.
    person_claim: Option<String>,
    pub(super) console: Option<ConsoleClient>,
    roles: Vec<Role>,
}

/// The console, as the provider knows it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConsoleClient {
    /// The console's id at the provider.
    pub(super) client_id: String,
    /// A file with that client's secret, if it has one.
    pub(super) client_secret_file: Option<PathBuf>,
    /// What a login asks for: `openid`, `profile` and `email` by default.
    pub(super) scopes: Option<Vec<String>>,
    /// How long a login lasts: 3,600 by default.
    pub(super) login_seconds: Option<NonZeroU32>,
}

impl ConsoleClient {
    /// Without `openid`, a provider gives no ID token.
    pub(super) fn scope(&self) -> String {
        let named = self.scopes.as_ref().map(|it| it.join(" "));
        let named = named.as_deref().unwrap_or("profile email");
        let others = named.split_whitespace().filter(|it| *it != "openid");
        Vec::from_iter(["openid"].into_iter().chain(others)).join(" ")
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Role {
    /// A claim's name, or a path such as `realm_access.roles`.
    claim: String,
    /// What the claim must be, or hold, for the role to fit.
    value: String,
    /// The caller that a bearer token acts as.
    caller: Option<CallerName>,
    /// Whether the person may approve in the console.
    #[serde(default)]
    approver: bool,
    /// Whether the person may also administer there.
    #[serde(default)]
    operator: bool,
}

/// The claims and values of the roles that fit a token.
pub(super) type Fitting = Vec<(String, String)>;

/// What those roles come to.
#[derive(Default)]
pub(super) struct Standing {
    pub(super) caller: Option<CallerName>,
    pub(super) is_approver: bool,
    pub(super) is_operator: bool,
}

impl SsoConfig {
    pub(crate) fn public_url(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// MCP clients ask for a token for the URL that they were given.
    pub(super) fn audiences(&self) -> Vec<String> {
        let own = ["", "/", "/mcp"].map(|path| self.public_url() + path);
        self.audience.clone().map_or(own.into(), |it| vec![it])
    }

    pub(super) fn person_claim(&self) -> &str {
        self.person_claim.as_deref().unwrap_or("sub")
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let is_idle = |it: &Role| it.caller.is_none() && !it.approver && !it.operator;
        let client_id = self.console.as_ref().map(|it| &it.client_id);
        Some(match () {
            () if !self.issuer.parse().is_ok_and(|it| is_private(&it)) => {
                "sso.issuer must be an https URL"
            }
            () if !is_private(&self.url) || self.url.path() != "/" => {
                "sso.url must be an https URL with no path"
            }
            () if self.roles.iter().any(is_idle) => {
                "each of sso.roles must give a caller, approver = true or operator = true"
            }
            () if self
                .roles
                .iter()
                .any(|it| it.caller == Some(CallerName::operator())) =>
            {
                "no token calls as operator. For the console, give the role operator = true"
            }
            () if client_id.is_some_and(|it| self.audiences().contains(it)) => {
                "sso.audience must not be the console's client_id"
            }
            () => return None,
        })
    }

    pub(super) fn fitting(&self, claims: &Value) -> Fitting {
        let fits = |role: &&Role| match claim(claims, &role.claim) {
            Value::Array(items) => items.iter().any(|it| *it == role.value),
            Value::String(words) if matches!(&*role.claim, "scope" | "scp") => {
                words.split(' ').any(|it| it == role.value)
            }
            other => *other == role.value,
        };
        let fitting = self.roles.iter().filter(fits);
        fitting
            .map(|it| (it.claim.clone(), it.value.clone()))
            .collect()
    }

    /// The caller is that of the first role that names one.
    pub(super) fn standing(&self, fitting: &Fitting) -> Standing {
        let fits = |role: &&Role| {
            fitting
                .iter()
                .any(|it| (&it.0, &it.1) == (&role.claim, &role.value))
        };
        let roles = self.roles.iter().filter(fits);
        roles.fold(Standing::default(), |so_far, role| Standing {
            caller: so_far.caller.or_else(|| role.caller.clone()),
            is_approver: so_far.is_approver || role.approver,
            is_operator: so_far.is_operator || role.operator,
        })
    }
}

/// A claim by its name, or by a path such as `realm_access.roles`. An address that the provider says
/// is unverified is anyone's to claim.
pub(super) fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    let verified = &claims["email_verified"];
    if name == "email" && (*verified == false || *verified == "false") {
        return &Value::Null;
    }
    let by_path = || name.split('.').fold(claims, |within, part| &within[part]);
    claims.get(name).unwrap_or_else(by_path)
}
