//! The HTTP front, which also carries MCP at `/mcp` and the console at `/`.

pub mod artifacts;
pub mod calls;
mod discovery;
pub mod entrance;
mod health;
mod journal;
mod mcp;
mod metrics;
mod openapi;
pub mod wire;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tollgate_gate::Session;
use tollgate_gate::admin::Console;
use tollgate_gate::policy::{Error, Front, Result};
use tracing::Instrument;

use crate::console::Site;
use crate::mcp::Layout;

/// What a server serves.
#[derive(Clone, Copy)]
pub enum Offer {
    /// The API, MCP and the console.
    Everything(Layout),
    /// The console alone, where the operator has asked for no API.
    Console,
}

/// What every request shares.
struct Shared {
    /// A caller with an empty allowlist, for what is looked up before a token is.
    nobody: Session,
    address: SocketAddr,
    is_draining: AtomicBool,
    stopping: CancellationToken,
    metrics: metrics::Metrics,
    mcp: mcp::Services,
    console: Arc<Site>,
}

/// A server that is listening.
pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    offer: Offer,
}

impl Server {
    pub async fn bind(operator: &Session, address: SocketAddr, offer: Offer) -> Result<Server> {
        let failed = |cause| Error::io(format_args!("listen on {address}"), &cause);
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        if !address.ip().is_loopback() {
            tracing::warn!(
                "{address} is not loopback, and tokens cross it unencrypted: put a TLS proxy in front"
            );
        }
        let address = listener.local_addr().map_err(failed)?;
        let shared = Shared {
            nobody: operator.gate().caller("anonymous".parse()?, Front::Http),
            address,
            is_draining: AtomicBool::new(false),
            stopping: CancellationToken::new(),
            metrics: metrics::Metrics::default(),
            mcp: mcp::Services::new(match offer {
                Offer::Everything(layout) => layout,
                Offer::Console => Layout::Grouped,
            }),
            console: Site::new(&operator.admin("serve")?, &local_url(address))?,
        };
        Ok(Server {
            listener,
            shared: Arc::new(shared),
            offer,
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.shared.address)
    }

    pub fn console(&self) -> &Console {
        self.shared.console.console()
    }

    /// What stops it as a signal does.
    pub fn stopper(&self) -> CancellationToken {
        self.shared.stopping.clone()
    }

    /// Serves until the process is told to stop.
    pub fn run(self) -> Result<impl Future<Output = Result<()>>> {
        let signal = stop_signal().map_err(|cause| Error::io("listen for signals", &cause))?;
        Ok(self.run_until(signal))
    }

    /// Serves until the signal, and then lets the requests in progress end.
    pub async fn run_until(self, signal: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let (shared, stopping) = (self.shared.clone(), self.shared.stopping.clone());
        let listener = self
            .listener
            .tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, routes(&self.shared, self.offer));
        let outcome = serving.with_graceful_shutdown(async move {
            stopping.run_until_cancelled(signal).await;
            health::drain(shared).await;
        });
        let outcome = outcome.await.map_err(|cause| Error::io("serve", &cause));
        // A job, or an apply whose client has hung up, has no connection to wait for.
        self.shared.stopping.cancelled().await;
        self.shared.mcp.close().await;
        outcome
    }
}

/// Where a browser on this machine finds a server that listens at this address.
fn local_url(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    format!("http://{address}")
}

fn api() -> Router<Arc<Shared>> {
    Router::new()
        .route("/healthz", get(async || Json(json!({ "status": "ok" }))))
        .route("/readyz", get(health::ready))
        .route(discovery::METADATA, get(discovery::metadata))
        .route(discovery::MCP_METADATA, get(discovery::metadata))
        .route("/metrics", get(metrics::show))
        .route("/openapi.json", get(openapi::show))
        .route("/mcp", any(mcp::serve))
        .route("/v1/tools", get(calls::tools))
        .route("/v1/tools/{name}", get(calls::tool))
        .route("/v1/call/{address}", post(calls::call))
        .route("/v1/plans", get(calls::plans))
        .route("/v1/plans/{id}", get(calls::plan))
        .route("/v1/plans/{id}/apply", post(calls::apply))
        .route("/v1/plans/{id}/approve", post(calls::approve))
        .route("/v1/plans/{id}/reject", post(calls::reject))
        .route("/v1/journal", get(journal::entries))
        .route("/v1/events", get(journal::events))
        .route(
            "/v1/artifacts",
            get(artifacts::list).post(artifacts::upload),
        )
        .route(
            "/v1/artifacts/{id}",
            get(artifacts::download).delete(artifacts::discard),
        )
}

fn routes(shared: &Arc<Shared>, offer: Offer) -> Router {
    let api = match offer {
        Offer::Everything(_) => api(),
        Offer::Console => Router::new(),
    };
    api.merge(shared.console.routes())
        .fallback(wire::no_such_route)
        .method_not_allowed_fallback(wire::no_such_method)
        .layer(middleware::from_fn_with_state(shared.clone(), around))
        .with_state(shared.clone())
}

/// Traces, admits and times a request. It is one layer, since each copies all within it for each request.
async fn around(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let (span, began) = (crate::telemetry::span_of(&request), Instant::now());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let admitting = entrance::admit(&shared, request, next);
    let response = admitting.instrument(span.clone()).await;
    let status = response.status();
    span.record("http.response.status_code", i64::from(status.as_u16()));
    shared
        .metrics
        .count(route.as_ref(), status, began.elapsed());
    response
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
