//! Requests to one repository. `oci-client` logs in and uploads. Downloads are made here, because
//! that crate reads an answer of any size into memory.

use std::cell::OnceCell;
use std::error::Error as _;
use std::time::Duration;

use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, RegistryOperation};
use reqwest::header::{ACCEPT, HeaderValue};
use tokio::runtime::Runtime;
use tollgate_policy::{Code, Digest, Error, Result, wording};

use super::Reference;
use super::layout::{INDEX, MANIFEST};

const AGENT: &str = concat!("tollgate/", env!("CARGO_PKG_VERSION"));
const TO_CONNECT: Duration = Duration::from_secs(10);
const OF_SILENCE: Duration = Duration::from_secs(30);
/// A transfer gets a second for each of these bytes, on top of [`OF_SILENCE`].
const SLOWEST_RATE: usize = 64 << 10;
/// The user name with which registries take an identity token as a password.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

pub(super) struct Connection {
    pub reference: Reference,
    runtime: Runtime,
    http: reqwest::Client,
    client: Client,
    credentials: RegistryAuth,
    /// Why there are no credentials, where that is for the operator to mend.
    trouble: Option<&'static str>,
    token: OnceCell<Option<String>>,
}

impl Connection {
    pub(super) fn open(reference: &Reference) -> Result<Connection> {
        // An error means that the embedding program has chosen a provider, which serves as well.
        #[expect(deprecated, reason = "aws-lc, the alternative, is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let http = reqwest::Client::builder()
            .user_agent(AGENT)
            .https_only(reference.is_secure())
            .connect_timeout(TO_CONNECT)
            .read_timeout(OF_SILENCE)
            .build();
        let http = http.map_err(|cause| unreachable(reference, &deepest(&cause)))?;
        let client = Client::try_from(ClientConfig {
            protocol: match reference.is_secure() {
                true => ClientProtocol::Https,
                false => ClientProtocol::Http,
            },
            connect_timeout: Some(TO_CONNECT),
            use_monolithic_push: true,
            user_agent: AGENT,
            ..ClientConfig::default()
        });
        let (credentials, trouble) = stored_credentials(reference.host());
        Ok(Connection {
            reference: reference.clone(),
            runtime: runtime.map_err(|cause| Error::io("start the network client", &cause))?,
            http,
            client: client.map_err(|cause| unreachable(reference, &cause.to_string()))?,
            credentials,
            trouble,
            token: OnceCell::new(),
        })
    }

    /// Turns to another repository of the same registry.
    pub(super) fn turn_to(&mut self, reference: Reference) {
        (self.reference, self.token) = (reference, OnceCell::new());
    }

    /// What lies at a path of the repository, or nothing if the registry has no such thing.
    pub(super) fn get(&self, path: &str, most: usize) -> Result<Option<Vec<u8>>> {
        self.get_from_root(&format!("{}/{path}", self.reference.repository()), most)
    }

    /// As [`Connection::get`], for a path below `/v2/`.
    pub(super) fn get_from_root(&self, path: &str, most: usize) -> Result<Option<Vec<u8>>> {
        let scheme = if self.reference.is_secure() {
            "https"
        } else {
            "http"
        };
        let image = self.reference.for_client();
        let url = format!("{scheme}://{}/v2/{path}", image.resolve_registry());
        let request = self.http.get(url).header(ACCEPT, MANIFEST);
        let request = request.header(ACCEPT, INDEX).header(ACCEPT, "*/*");
        let request = match (self.token()?, &self.credentials) {
            (Some(token), _) => request.bearer_auth(token),
            (None, RegistryAuth::Basic(user, password)) => request.basic_auth(user, Some(password)),
            (None, _) => request,
        };
        let lost = |cause| unreachable(&self.reference, &deepest(&cause));
        self.within(most, async {
            let mut response = request.send().await.map_err(lost)?;
            match response.status().as_u16() {
                200 => {}
                404 => return Ok(None),
                status => return Err(self.status(status)),
            }
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await.map_err(lost)? {
                body.extend(&chunk);
                if body.len() > most {
                    return Err(self.breach(&format!("it sent more than the {most} bytes due")));
                }
            }
            Ok(Some(body))
        })
    }

    pub(super) fn put_blob(&self, bytes: &[u8]) -> Result<()> {
        let (image, digest) = (self.reference.for_client(), Digest::of(bytes));
        self.upload(bytes.len(), async {
            if !self.client.blob_exists(&image, digest.as_str()).await? {
                self.client
                    .push_blob(&image, bytes.to_vec(), digest.as_str())
                    .await?;
            }
            Ok(())
        })
    }

    pub(super) fn put_manifest(&self, json: Vec<u8>) -> Result<()> {
        let (image, kind) = (
            self.reference.for_client(),
            HeaderValue::from_static(MANIFEST),
        );
        self.upload(json.len(), async {
            self.client
                .push_manifest_raw(&image, json, kind)
                .await
                .map(drop)
        })
    }

    /// The error for an answer that no sound registry gives.
    pub(super) fn breach(&self, problem: &str) -> Error {
        let (host, problem) = (self.reference.host(), wording::clipped(problem, 300));
        let message = format!("{host} does not answer as an OCI registry should: {problem}");
        Error::new(Code::BadRegistry, message)
    }

    fn upload(
        &self,
        bytes: usize,
        work: impl Future<Output = Result<(), OciDistributionError>>,
    ) -> Result<()> {
        self.log_in(RegistryOperation::Push)?;
        self.within(bytes, async {
            work.await.map_err(|cause| self.explain(cause))
        })
    }

    fn token(&self) -> Result<Option<&str>> {
        if self.token.get().is_none() {
            let _ = self.token.set(self.log_in(RegistryOperation::Pull)?);
        }
        Ok(self.token.get().and_then(Option::as_deref))
    }

    fn log_in(&self, operation: RegistryOperation) -> Result<Option<String>> {
        let image = self.reference.for_client();
        let login = self.client.auth(&image, &self.credentials, operation);
        let token = self.within(0, async {
            login.await.map_err(|cause| self.explain(cause))
        })?;
        match token.as_deref().map(HeaderValue::from_str) {
            Some(Err(_)) => Err(self.breach("its token is not fit for a header")),
            _ => Ok(token),
        }
    }

    fn within<Value>(
        &self,
        bytes: usize,
        work: impl Future<Output = Result<Value>>,
    ) -> Result<Value> {
        let patience = OF_SILENCE + Duration::from_secs((bytes / SLOWEST_RATE) as u64);
        let outcome = self
            .runtime
            .block_on(async { tokio::time::timeout(patience, work).await });
        let late = format!("no answer in {} seconds", patience.as_secs());
        outcome.unwrap_or_else(|_| Err(unreachable(&self.reference, &late)))
    }

    fn explain(&self, cause: OciDistributionError) -> Error {
        use OciDistributionError as Cause;
        match cause {
            Cause::AuthenticationFailure(_) | Cause::UnauthorizedError { .. } => self.status(401),
            Cause::ServerError { code, .. } => self.status(code),
            Cause::RequestError(cause) => match cause.status() {
                Some(status) => self.status(status.as_u16()),
                None => unreachable(&self.reference, &deepest(&cause)),
            },
            Cause::RegistryError { envelope, .. }
                if envelope
                    .errors
                    .iter()
                    .any(|it| it.code == OciErrorCode::Denied) =>
            {
                self.status(403)
            }
            other => self.breach(&other.to_string()),
        }
    }

    fn status(&self, status: u16) -> Error {
        let (host, said) = (self.reference.host(), format!("it answered HTTP {status}"));
        let problem = match (status, &self.credentials) {
            (408 | 429 | 500.., _) => return unreachable(&self.reference, &said),
            (401 | 403, RegistryAuth::Anonymous) => {
                self.trouble.unwrap_or("Docker has no login for it")
            }
            (401 | 403, _) => "it did not accept Docker's login for this",
            _ => return self.breach(&said),
        };
        let message = format!("{host} refused access: {problem}.\nTo log in: docker login {host}");
        Error::new(Code::RegistryDenied, message)
    }
}

/// A broken configuration must not stop an anonymous pull, so it is mentioned only on a refusal.
fn stored_credentials(host: &str) -> (RegistryAuth, Option<&'static str>) {
    use CredentialRetrievalError::{ConfigNotFound, ConfigReadError, NoCredentialConfigured};
    let server = match host {
        "docker.io" => "https://index.docker.io/v1/",
        host => host,
    };
    let (user, password) = match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => (user, password),
        Ok(DockerCredential::IdentityToken(token)) => (TOKEN_USER.to_owned(), token),
        Err(ConfigNotFound | NoCredentialConfigured) => return (RegistryAuth::Anonymous, None),
        Err(ConfigReadError) => {
            return (
                RegistryAuth::Anonymous,
                Some("Docker's config.json is missing or unreadable"),
            );
        }
        Err(_) => {
            return (
                RegistryAuth::Anonymous,
                Some("Docker's credential store gave no login"),
            );
        }
    };
    (RegistryAuth::Basic(user, password), None)
}

fn unreachable(reference: &Reference, cause: &str) -> Error {
    let (host, cause) = (reference.host(), wording::clipped(cause, 300));
    let message = format!(
        "cannot reach the registry {host}: {cause}. Check the address, or try again later."
    );
    Error::new(Code::RegistryUnreachable, message)
}

/// reqwest's own words are only "error sending request".
fn deepest(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    causes
        .last()
        .map_or_else(|| error.to_string(), ToString::to_string)
}
