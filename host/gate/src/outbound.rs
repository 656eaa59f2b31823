//! The gate's own requests, to addresses that the operator's config names.

use std::io::Read;
use std::time::Duration;

use reqwest::blocking::{ClientBuilder, RequestBuilder};
use reqwest::{Method, redirect};
use serde_json::Value;
use tollgate_policy::{Code, Error, Origin, Result};
use url::{Host, Url};

const PATIENCE: Duration = Duration::from_secs(5);
const MOST_BYTES: u64 = 1 << 20;

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// Whether keys and codes may cross it: it is HTTPS, or does not leave the machine.
pub(crate) fn is_private(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

/// Gives the status, and the body if it is JSON. An error names the origin alone, since a webhook's
/// path is a secret.
pub(crate) fn send(
    method: Method,
    url: &Url,
    complete: impl FnOnce(RequestBuilder) -> RequestBuilder,
) -> Result<(u16, Value)> {
    let failed = |error: &(dyn std::error::Error + 'static)| {
        let (origin, cause) = (Origin::of(url), tollgate_https::cause(error));
        Error::new(Code::Unreachable, format!("cannot reach {origin}: {cause}"))
    };
    let mut client = ClientBuilder::from(tollgate_https::client())
        .timeout(PATIENCE)
        .redirect(redirect::Policy::none());
    if is_loopback(url) {
        client = client.no_proxy();
    }
    let response = (client.build())
        .and_then(|client| complete(client.request(method, url.clone())).send())
        .map_err(|cause| failed(&cause.without_url()))?;
    let (status, mut body) = (response.status().as_u16(), Vec::new());
    let read = response.take(MOST_BYTES).read_to_end(&mut body);
    read.map_err(|cause| failed(&cause))?;
    Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
}
