//! Where a login's page sends the user back to: a loopback port, or a line that they paste.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener};
use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use tokio::sync::{mpsc, oneshot};
use tollgate_gate::LOGIN_PATIENCE;
use tollgate_gate::policy::{Code, Error, Origin, Result, wording};
use url::Url;

/// A redirect's address, and the browser that waits to hear how it went, if any.
type Arrival = (String, Option<oneshot::Sender<(StatusCode, String)>>);

pub struct Callback {
    pub url: Url,
    listeners: Vec<TcpListener>,
}

impl Callback {
    /// Listens where `redirect` says if that is this machine, or with none on a free port. A port
    /// that is taken is no matter if the address `will_be_pasted`.
    pub fn listen(redirect: Option<Url>, will_be_pasted: bool) -> Result<Callback> {
        let mut url = redirect.map_or_else(
            || tollgate_gate::policy::web_url("http://127.0.0.1:0/callback"),
            Ok,
        )?;
        let origin = Origin::of(&url);
        let addresses: Vec<IpAddr> = match origin.address() {
            _ if origin.is_secure() => Vec::new(),
            None if origin.host() == "localhost" => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            address => address.into_iter().filter(IpAddr::is_loopback).collect(),
        };
        let mut listeners = Vec::new();
        for address in addresses {
            match TcpListener::bind((address, url.port_or_known_default().unwrap_or_default())) {
                Ok(listener) => {
                    let _ = url.set_port(listener.local_addr().ok().map(|it| it.port()));
                    listeners.push(listener);
                }
                Err(cause)
                    if !will_be_pasted
                        && (address.is_ipv4() || cause.kind() == ErrorKind::AddrInUse) =>
                {
                    let message = format!(
                        "cannot listen at {url}: {cause}. End the program that has that port, or add --no-browser."
                    );
                    return Err(Error::new(Code::LoginFailed, message));
                }
                Err(_) => {}
            }
        }
        Ok(Callback { url, listeners })
    }

    /// Waits for the redirect from this page, or for its address to be `pasted`, and hands
    /// its code and state to `finish`.
    pub fn wait<Done>(
        self,
        page: &Url,
        pasted: impl Iterator<Item = String> + Send + 'static,
        finish: impl FnOnce(&str, &str) -> Result<Done>,
    ) -> Result<Done> {
        let failed = |cause| Error::io("wait for the login", &cause);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .map_err(failed)?;
        let (arrive, mut arrivals) = mpsc::channel::<Arrival>(8);
        for listener in self.listeners {
            let _within = runtime.enter();
            let listener = listener
                .set_nonblocking(true)
                .and_then(|()| tokio::net::TcpListener::from_std(listener));
            let router = axum::Router::new()
                .fallback(answer)
                .with_state(arrive.clone());
            runtime.spawn(axum::serve(listener.map_err(failed)?, router).into_future());
        }
        std::thread::spawn(move || {
            for line in pasted.filter(|it| !it.trim().is_empty()) {
                let _ = arrive.blocking_send((bare(&line).to_owned(), None));
            }
        });
        let state = members(page.query().unwrap_or_default()).remove("state");
        let meant = async {
            loop {
                let (address, browser) = arrivals.recv().await?;
                let (place, query) = address.split_once('?').unwrap_or(("", &address));
                let (members, is_astray) = (members(query), is_astray(&self.url, place));
                match browser {
                    // Any page can send a browser here, so only the right state ends the wait.
                    Some(browser) if is_astray || members.get("state") != state.as_ref() => {
                        drop(browser.send((
                            StatusCode::NOT_FOUND,
                            "This is not the login that Tollgate waits for.".to_owned(),
                        )));
                    }
                    browser => return Some((members, is_astray, browser)),
                }
            }
        };
        let arrived = runtime.block_on(async { tokio::time::timeout(LOGIN_PATIENCE, meant).await });
        let (members, is_astray, browser) = arrived.ok().flatten().ok_or_else(|| {
            Error::new(
                Code::LoginFailed,
                "the login was not finished. Begin again.",
            )
        })?;
        if is_astray {
            let message = format!(
                "that address is not {}, where this login was to end. Begin again.",
                self.url
            );
            return Err(Error::new(Code::LoginFailed, message));
        }
        let outcome = code_and_state(&members).and_then(|(code, state)| finish(code, state));
        if let Some(browser) = browser {
            let _ = browser.send(match &outcome {
                Ok(_) => (
                    StatusCode::OK,
                    "Tollgate is logged in. You can close this page.".to_owned(),
                ),
                Err(error) => (
                    StatusCode::BAD_REQUEST,
                    format!("Tollgate is not logged in: {error}"),
                ),
            });
            // For the answer to leave before the process ends.
            std::thread::sleep(Duration::from_millis(200));
        }
        // Waited for, so that the port is free for the next login.
        runtime.shutdown_timeout(Duration::from_secs(1));
        outcome
    }
}

/// The answer is plain text, so nothing in a redirect can become a page.
async fn answer(State(arrive): State<mpsc::Sender<Arrival>>, uri: Uri) -> (StatusCode, String) {
    let (tell, told) = oneshot::channel();
    let _ = arrive.send((uri.to_string(), Some(tell))).await;
    told.await
        .unwrap_or_else(|_| (StatusCode::GONE, "The login has ended.".to_owned()))
}

/// Without the quotes of a paste, or a fragment.
fn bare(pasted: &str) -> &str {
    let address = pasted.trim().trim_matches(['"', '\'', '<', '>']);
    address.split('#').next().unwrap_or_default()
}

/// A code that comes to another place than was asked for may be another service's, which this one
/// must not be given (RFC 8252, 8.10). A paste may leave the place out.
fn is_astray(expected: &Url, place: &str) -> bool {
    let is_whole = place.starts_with('/') || place.contains("://");
    let is_expected = |it: Url| it.origin() == expected.origin() && it.path() == expected.path();
    is_whole && !expected.join(place).is_ok_and(is_expected)
}

fn members(query: &str) -> HashMap<String, String> {
    url::form_urlencoded::parse(query.as_bytes())
        .into_owned()
        .collect()
}

fn code_and_state(members: &HashMap<String, String>) -> Result<(&str, &str)> {
    let message = match (members.get("error"), members.get("code"), members.get("state")) {
        (None, Some(code), Some(state)) => return Ok((code, state)),
        (Some(error), ..) => {
            let more = members.get("error_description").map(|it| format!(" ({it})")).unwrap_or_default();
            format!("the service said {}", wording::clipped(&format!("{error}{more}"), 500))
        }
        _ => "that address has no code and state. Begin again, and paste all of the address that the browser ends at".to_owned(),
    };
    Err(Error::new(Code::LoginFailed, message))
}
