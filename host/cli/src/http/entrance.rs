//! What every request passes first: the Host and Origin checks, and then its bearer token,
//! which is a caller's or, for the console alone, a logged-in browser's.

use std::net::{IpAddr, SocketAddr};

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tollgate_gate::policy::{Code, Error, Front, Limits, Result, wording};
use tollgate_gate::{FROM_PLUGIN, Session};

use super::wire::Failure;
use super::{Shared, discovery};
use crate::blocking::ask;
use crate::console::{Need, Site};

/// The API's routes that need no token.
const OPEN: [&str; 4] = [
    "/healthz",
    "/readyz",
    discovery::METADATA,
    discovery::MCP_METADATA,
];

/// Gives the request its [`Session`] and [`Limits`], or answers it.
pub(super) async fn admit(shared: &Shared, mut request: Request, next: Next) -> Response {
    // No header can be added to what a plugin's browser sends through TLS.
    let is_plugins_browser = text(request.headers(), header::USER_AGENT)
        .is_some_and(|it| it.ends_with(tollgate_browser::USER_AGENT_MARK));
    if is_plugins_browser || request.headers().contains_key(FROM_PLUGIN) {
        let refusal = Error::new(Code::NotGranted, "no plugin may reach a Tollgate server");
        return ([(FROM_PLUGIN, "refused")], Failure(refusal)).into_response();
    }
    let (headers, address) = (request.headers().clone(), shared.address);
    let (path, console) = (request.uri().path(), shared.console.clone());
    let need = Site::need(path).or(OPEN.contains(&path).then_some(Need::Nothing));
    let check = move |nobody: &Session| {
        let (gate, secret) = (nobody.gate(), bearer(&headers).unwrap_or_default());
        let door = gate.door()?;
        check_addressed_to_us(&headers, address, &door.http().hosts)?;
        let session = match (need, text(&headers, header::USER_AGENT)) {
            (Some(Need::Nothing), _) => nobody.clone(),
            // A key from single sign-on is signed, and so has dots.
            (Some(Need::Login), _) if secret.contains('.') => gate.signed_on(secret)?,
            (Some(Need::Login), _) => console.authenticate(secret)?,
            (None, Some(client)) => door.authenticate(secret, Front::Http)?.with_client(client),
            (None, None) => door.authenticate(secret, Front::Http)?,
        };
        Ok((session, door.limits()))
    };
    let mut response = match ask(&shared.nobody, check).await {
        Ok((session, limits)) => {
            request.extensions_mut().insert::<Session>(session);
            request.extensions_mut().insert::<Limits>(limits);
            next.run(request).await
        }
        Err(error) if error.code == Code::Unauthorized => {
            let (path, has_token) = (
                request.uri().path().to_owned(),
                bearer(request.headers()).is_some(),
            );
            let mut refusal = Failure(error).into_response();
            discovery::challenge(&shared.nobody, &path, has_token, &mut refusal).await;
            refusal
        }
        Err(error) => Failure(error).into_response(),
    };
    // Only the console's page sets a policy of its own, so no browser takes a plugin's bytes for one.
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'none'; sandbox",
        ),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

pub fn text(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A web page can make its own name resolve to this server, so an unknown name is refused. It can
/// also send to the right name, but then its browser says where it came from.
fn check_addressed_to_us(headers: &HeaderMap, address: SocketAddr, names: &[String]) -> Result<()> {
    let named = text(headers, header::HOST).unwrap_or_default();
    let is_ours = |authority: Authority| {
        let host = authority.host();
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if named.contains('@') => false,
            _ if names.iter().any(|name| {
                name.eq_ignore_ascii_case(host) || name.eq_ignore_ascii_case(named)
            }) =>
            {
                true
            }
            Ok(ip) => ip.is_loopback() || ip == address.ip() || address.ip().is_unspecified(),
            Err(_) => host.eq_ignore_ascii_case("localhost"),
        }
    };
    if !named.parse().is_ok_and(is_ours) {
        let message = format!(
            "{:?} is not a name of this server.\nTo make it one: add it to hosts under [http] in tollgate.toml",
            wording::clipped(named, 300)
        );
        return Err(Error::new(Code::ForeignOrigin, message));
    }
    let is_same = |origin: &HeaderValue| {
        let parts = origin
            .to_str()
            .ok()
            .and_then(|origin| origin.split_once("://"));
        parts.is_some_and(|(scheme, rest)| {
            ["http", "https"].contains(&scheme) && rest.eq_ignore_ascii_case(named)
        })
    };
    match headers.get_all(header::ORIGIN).iter().all(is_same) {
        true => Ok(()),
        false => Err(Error::new(
            Code::ForeignOrigin,
            "another site's page may not call this server",
        )),
    }
}
