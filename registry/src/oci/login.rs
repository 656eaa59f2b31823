//! The login that Docker has stored for a registry, and what a registry's challenge asks for.

use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::secrets::RegistryAuth;
use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{RequestBuilder, Response, Url};
use tollgate_policy::{Code, Error};

/// The user name with which registries take an identity token as a password.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

pub(super) enum Login {
    Stored {
        user: String,
        password: String,
    },
    /// With the reason. A broken configuration must not stop an anonymous pull, so it is mentioned
    /// only on a refusal.
    Lacking(&'static str),
}

/// How a request says who makes it.
#[derive(Clone, Default)]
pub(super) enum Pass {
    #[default]
    Anonymous,
    Password,
    Token(String),
}

impl Login {
    pub(super) fn stored_for(host: &str) -> Login {
        use CredentialRetrievalError::{ConfigNotFound, ConfigReadError, NoCredentialConfigured};
        let server = match host {
            "docker.io" => "https://index.docker.io/v1/",
            host => host,
        };
        let stored = |user, password| Login::Stored { user, password };
        match docker_credential::get_credential(server) {
            Ok(DockerCredential::UsernamePassword(user, password)) => stored(user, password),
            Ok(DockerCredential::IdentityToken(token)) => stored(TOKEN_USER.to_owned(), token),
            Err(ConfigNotFound | NoCredentialConfigured) => {
                Login::Lacking("Docker has no login for it")
            }
            Err(ConfigReadError) => Login::Lacking("Docker's config.json is missing or unreadable"),
            Err(_) => Login::Lacking("Docker's credential store gave no login for it"),
        }
    }

    pub(super) fn present(&self, pass: &Pass, request: RequestBuilder) -> RequestBuilder {
        match (pass, self) {
            (Pass::Token(token), _) => request.bearer_auth(token),
            (Pass::Password, Login::Stored { user, password }) => {
                request.basic_auth(user, Some(password))
            }
            _ => request,
        }
    }

    pub(super) fn for_client(&self) -> RegistryAuth {
        match self {
            Login::Stored { user, password } => RegistryAuth::Basic(user.clone(), password.clone()),
            Login::Lacking(_) => RegistryAuth::Anonymous,
        }
    }

    pub(super) fn refused_by(&self, host: &str) -> Error {
        let problem = match self {
            Login::Stored { .. } => "it did not accept Docker's login for this",
            Login::Lacking(reason) => reason,
        };
        let message = format!("{host} refused access: {problem}.\nTo log in: docker login {host}");
        Error::new(Code::RegistryDenied, message)
    }
}

/// Where to get the token that a refusal asks for. With none, the password itself is wanted.
pub(super) fn token_service(refusal: &Response) -> Option<Url> {
    let headers = refusal.headers().get_all(WWW_AUTHENTICATE).iter();
    let parsed = headers.filter_map(|it| http_auth::parse_challenges(it.to_str().ok()?).ok());
    let bearer = (parsed.flatten()).find(|it| it.scheme.eq_ignore_ascii_case("bearer"))?;
    let parameter = |wanted: &str| {
        let mut parameters = bearer.params.iter();
        let found = parameters.find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| value.to_unescaped())
    };
    let mut url: Url = parameter("realm")?.parse().ok()?;
    for name in ["service", "scope"] {
        let pair = parameter(name).map(|value| (name, value));
        url.query_pairs_mut().extend_pairs(pair);
    }
    Some(url)
}
