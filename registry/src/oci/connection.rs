//! Requests to one repository. `oci-client` uploads. Downloads are made here, because that crate
//! reads an answer of any size into memory, and can't get a token for the catalogue.

use std::cell::RefCell;
use std::error::Error as _;
use std::time::Duration;

use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::errors::{OciDistributionError, OciErrorCode};
use oci_client::{Client, RegistryOperation};
use reqwest::header::{ACCEPT, HeaderValue};
use reqwest::{Response, StatusCode, Url};
use serde_json::Value;
use tokio::runtime::Runtime;
use tollgate_policy::{Code, Digest, Error, Result, wording};

use super::Reference;
use super::layout::{INDEX, MANIFEST};
use super::login::{self, Login, Pass};

const AGENT: &str = concat!("tollgate/", env!("CARGO_PKG_VERSION"));
const TO_CONNECT: Duration = Duration::from_secs(10);
const OF_SILENCE: Duration = Duration::from_secs(30);
/// A transfer gets a second for each of these bytes, on top of [`OF_SILENCE`].
const SLOWEST_RATE: usize = 64 << 10;
const MOST_TOKEN_BYTES: usize = 256 << 10;

pub(super) struct Connection {
    pub reference: Reference,
    runtime: Runtime,
    http: reqwest::Client,
    login: Login,
    /// What the registry last asked for.
    pass: RefCell<Pass>,
}

impl Connection {
    pub(super) fn open(reference: &Reference) -> Result<Connection> {
        // An error means that the embedding program has chosen a provider, which serves as well.
        #[expect(deprecated, reason = "aws-lc, the alternative, is a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let mut http = reqwest::Client::builder()
            .user_agent(AGENT)
            .https_only(reference.is_secure())
            .connect_timeout(TO_CONNECT)
            .read_timeout(OF_SILENCE);
        if reference.is_local() {
            http = http.no_proxy();
        }
        Ok(Connection {
            reference: reference.clone(),
            runtime: runtime.map_err(|cause| Error::io("start the network client", &cause))?,
            http: (http.build()).map_err(|cause| unreachable(reference, &deepest(&cause)))?,
            login: Login::stored_for(reference.host()),
            pass: RefCell::default(),
        })
    }

    /// What lies at a path of the repository, or nothing if the registry has no such thing.
    pub(super) fn get(&self, path: &str, most: usize) -> Result<Option<Vec<u8>>> {
        self.get_from_root(&format!("{}/{path}", self.reference.repository()), most)
    }

    /// As [`Connection::get`], for a path below `/v2/`.
    pub(super) fn get_from_root(&self, path: &str, most: usize) -> Result<Option<Vec<u8>>> {
        let (scheme, image) = (self.reference.scheme(), self.reference.for_client());
        let url = format!("{scheme}://{}/v2/{path}", image.resolve_registry());
        let url: Url = url
            .parse()
            .map_err(|_| self.breach("its address is no URL"))?;
        self.within(most, async {
            let earlier = self.pass.borrow().clone();
            let mut response = self.send(&url, &earlier).await?;
            // A host that the registry redirected to has no claim on the login.
            let is_own = response.url().origin() == url.origin();
            if response.status() == StatusCode::UNAUTHORIZED && is_own {
                let pass = match login::token_service(&response) {
                    Some(service) => self.token(&service).await?,
                    None => Pass::Password,
                };
                response = self.send(&url, &pass).await?;
                self.pass.replace(pass);
            }
            self.body(response, most).await
        })
    }

    /// Uploads the blobs that the repository lacks, and then the manifest that names them.
    pub(super) fn put(&self, blobs: &[&[u8]], manifest: Vec<u8>) -> Result<()> {
        let (client, image) = (self.uploader()?, self.reference.for_client());
        let upload = async {
            let login = self.login.for_client();
            client.auth(&image, &login, RegistryOperation::Push).await?;
            for bytes in blobs {
                let digest = Digest::of(bytes);
                if !client.blob_exists(&image, digest.as_str()).await? {
                    (client.push_blob(&image, bytes.to_vec(), digest.as_str())).await?;
                }
            }
            let kind = HeaderValue::from_static(MANIFEST);
            client.push_manifest_raw(&image, manifest, kind).await
        };
        let bytes = blobs.iter().map(|bytes| bytes.len()).sum();
        self.within(bytes, async {
            upload.await.map(drop).map_err(|cause| self.explain(cause))
        })
    }

    /// The error for an answer that no sound registry gives.
    pub(super) fn breach(&self, problem: &str) -> Error {
        let (host, problem) = (self.reference.host(), wording::clipped(problem, 300));
        let message = format!("{host} does not answer as an OCI registry should: {problem}");
        Error::new(Code::BadRegistry, message)
    }

    async fn send(&self, url: &Url, pass: &Pass) -> Result<Response> {
        let request = self.http.get(url.clone()).header(ACCEPT, MANIFEST);
        let request = request.header(ACCEPT, INDEX).header(ACCEPT, "*/*");
        let sent = self.login.present(pass, request).send().await;
        sent.map_err(|cause| unreachable(&self.reference, &deepest(&cause)))
    }

    async fn body(&self, mut response: Response, most: usize) -> Result<Option<Vec<u8>>> {
        match response.status().as_u16() {
            200 => {}
            404 => return Ok(None),
            status => return Err(self.status(status)),
        }
        let lost = |cause| unreachable(&self.reference, &deepest(&cause));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            body.extend(&chunk);
            if body.len() > most {
                return Err(self.breach(&format!("it sent more than the {most} bytes due")));
            }
        }
        Ok(Some(body))
    }

    async fn token(&self, service: &Url) -> Result<Pass> {
        let response = self.send(service, &Pass::Password).await?;
        let json = self.body(response, MOST_TOKEN_BYTES).await?;
        let answer: Value = serde_json::from_slice(&json.unwrap_or_default()).unwrap_or_default();
        let token = answer["token"].as_str().or(answer["access_token"].as_str());
        let fit = token.filter(|it| HeaderValue::from_str(it).is_ok());
        fit.map(|it| Pass::Token(it.to_owned()))
            .ok_or_else(|| self.breach("its token service gave no token"))
    }

    fn uploader(&self) -> Result<Client> {
        let reference = &self.reference;
        // The client leaves the environment's proxies aside only for one of its own, so on
        // loopback it gets one that it is told never to use.
        let local = reference
            .is_local()
            .then(|| reference.host_name().to_owned());
        let client = Client::try_from(ClientConfig {
            protocol: match reference.is_secure() {
                true => ClientProtocol::Https,
                false => ClientProtocol::Http,
            },
            http_proxy: local
                .as_ref()
                .map(|_| format!("http://{}", reference.host())),
            no_proxy: local,
            connect_timeout: Some(TO_CONNECT),
            use_monolithic_push: true,
            user_agent: AGENT,
            ..ClientConfig::default()
        });
        client.map_err(|cause| unreachable(reference, &cause.to_string()))
    }

    fn within<Outcome>(
        &self,
        bytes: usize,
        work: impl Future<Output = Result<Outcome>>,
    ) -> Result<Outcome> {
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
        let said = format!("it answered HTTP {status}");
        match status {
            408 | 429 | 500.. => unreachable(&self.reference, &said),
            401 | 403 => self.login.refused_by(self.reference.host()),
            _ => self.breach(&said),
        }
    }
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
