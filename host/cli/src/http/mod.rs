//! The HTTP front, which also carries MCP at `/mcp`.

mod artifacts;
mod calls;
mod entrance;
mod journal;
mod mcp;
mod metrics;
mod openapi;
mod wire;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tollgate_gate::Session;
use tollgate_gate::policy::{Error, Result};

use crate::mcp::Layout;

/// What every request shares.
struct Shared {
    /// A caller with an empty allowlist, for what is looked up before a token is.
    nobody: Session,
    address: SocketAddr,
    stopping: CancellationToken,
    metrics: metrics::Metrics,
    mcp: mcp::Services,
}

/// A server that is listening.
pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
}

impl Server {
    pub async fn bind(
        gate: &Arc<tollgate_gate::Gate>,
        address: SocketAddr,
        layout: Layout,
    ) -> Result<Server> {
        let failed = |cause| Error::io(format_args!("listen on {address}"), &cause);
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        if !address.ip().is_loopback() {
            tracing::warn!(
                "{address} is not loopback, and tokens cross it unencrypted: put a TLS proxy in front"
            );
        }
        let shared = Shared {
            nobody: gate.caller("anonymous".parse()?, tollgate_gate::policy::Front::Http),
            address: listener.local_addr().map_err(failed)?,
            stopping: CancellationToken::new(),
            metrics: metrics::Metrics::default(),
            mcp: mcp::Services::new(layout),
        };
        Ok(Server {
            listener,
            shared: Arc::new(shared),
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.shared.address)
    }

    /// Serves until it is told to stop, and then lets the requests in progress end.
    pub fn run(self) -> Result<impl Future<Output = Result<()>>> {
        let signal = stop_signal().map_err(|cause| Error::io("listen for signals", &cause))?;
        let stopping = self.shared.stopping.clone();
        let listener = self
            .listener
            .tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving =
            axum::serve(listener, routes(&self.shared)).with_graceful_shutdown(async move {
                signal.await;
                stopping.cancel();
            });
        Ok(async move {
            let outcome = serving.await.map_err(|cause| Error::io("serve", &cause));
            self.shared.mcp.close().await;
            outcome
        })
    }
}

fn routes(shared: &Arc<Shared>) -> Router {
    Router::new()
        .route("/healthz", get(async || Json(json!({ "status": "ok" }))))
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
        .fallback(wire::no_such_route)
        .method_not_allowed_fallback(wire::no_such_method)
        .layer(middleware::from_fn_with_state(
            shared.clone(),
            entrance::admit,
        ))
        .layer(middleware::from_fn_with_state(
            shared.clone(),
            metrics::measure,
        ))
        .with_state(shared.clone())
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
