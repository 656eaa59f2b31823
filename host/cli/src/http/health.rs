//! Whether a server should be sent requests, and how it stops.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::Shared;
use crate::blocking::ask;

/// So long may calls run on before MCP's are cancelled. Kubernetes kills at 30 s by default.
const GRACE: Duration = Duration::from_secs(20);
/// For the last call's reply to leave, and its job's outcome to be stored.
const LAST_REPLY: Duration = Duration::from_millis(500);

/// It needs no token, so it gives a code and no more.
pub async fn ready(State(shared): State<Arc<Shared>>) -> (StatusCode, Json<Value>) {
    let status = match shared.is_draining.load(Ordering::Relaxed) {
        true => Err("stopping".to_owned()),
        false => {
            (ask(&shared.nobody, |it| it.gate().check_ready()).await).map_err(|it| it.code.into())
        }
    };
    match status {
        Ok(()) => (StatusCode::OK, Json(json!({ "status": "ok" }))),
        Err(status) => (
            StatusCode::SERVICE_UNAVAILABLE,
            Json(json!({ "status": status })),
        ),
    }
}

/// Ends when the server should accept no more connections. Streams end once the calls have.
pub async fn drain(shared: Arc<Shared>) {
    shared.is_draining.store(true, Ordering::Relaxed);
    let config = ask(&shared.nobody, |it| Ok(it.gate().door()?.http())).await;
    tokio::time::sleep(Duration::from_secs(
        config.unwrap_or_default().drain_seconds.into(),
    ))
    .await;
    tokio::spawn(async move {
        let is_busy = || shared.nobody.gate().calls_in_progress() > 0;
        let calls_end = async {
            while is_busy() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        if is_busy() {
            let _ = tokio::time::timeout(GRACE, calls_end).await;
            tokio::time::sleep(LAST_REPLY).await;
        }
        shared.stopping.cancel();
    });
}
