//! The journal: by the page, and live over a WebSocket.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};
use tollgate_gate::Session;
use tollgate_gate::journal::{Query, Record};
use tollgate_gate::policy::{AddressPattern, CallerName, PlanId};

use super::Shared;
use super::wire::{self, Answer, Parameters};
use crate::blocking::ask;
use crate::cli::time;

/// Any process may write the journal, so it is polled.
const INTERVAL: Duration = Duration::from_millis(100);
/// A client has nothing to say but ping and close.
const MOST_MESSAGE_BYTES: usize = 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    caller: Option<CallerName>,
    action: Option<AddressPattern>,
    plan: Option<PlanId>,
    since: Option<String>,
    after: Option<u64>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    after: Option<u64>,
}

pub async fn entries(
    session: Extension<Session>,
    Parameters(filter): Parameters<Filter>,
) -> Answer {
    let since = filter.since.as_deref().map(time::moment).transpose();
    let query = Query {
        caller: filter.caller,
        action: filter.action,
        plan: filter.plan,
        since: since.map_err(|problem| wire::usage(format!("since: {problem}")))?,
        after: filter.after,
        limit: filter.limit.unwrap_or(100).min(1000),
        ..Query::default()
    };
    let records = ask(&session, |session| session.journal(query)).await?;
    Ok(Json(
        json!({ "entries": records.iter().map(Record::view).collect::<Value>() }),
    ))
}

pub async fn events(
    State(shared): State<Arc<Shared>>,
    Extension(session): Extension<Session>,
    Parameters(start): Parameters<Start>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Answer<Response> {
    let upgrade = upgrade.map_err(|cause| {
        wire::usage(format!("this route is a WebSocket: {}", cause.body_text()))
    })?;
    // The start is fixed before the handshake ends, so that nothing done after it is missed.
    let after = match start.after {
        Some(after) => after,
        None => ask(&session, |session| session.events(None)).await?.1,
    };
    let upgrade = upgrade
        .max_message_size(MOST_MESSAGE_BYTES)
        .max_frame_size(MOST_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |mut socket| {
        shared
            .stopping
            .run_until_cancelled(stream(&mut socket, &session, after))
            .await;
        let _ = socket.send(Message::Close(None)).await;
    }))
}

async fn stream(socket: &mut WebSocket, session: &Session, mut after: u64) -> Option<()> {
    let text = |value: Value| Message::text(value.to_string());
    let mut ticks = tokio::time::interval(INTERVAL);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let records;
        (records, after) = match ask(session, move |session| session.events(Some(after))).await {
            Ok(page) => page,
            Err(error) => return socket.send(text(error.envelope())).await.ok(),
        };
        for record in &records {
            socket.send(text(record.view())).await.ok()?;
        }
        while records.is_empty() {
            tokio::select! {
                _ = ticks.tick() => break,
                heard = socket.recv() => drop(heard?.ok()?),
            }
        }
    }
}
