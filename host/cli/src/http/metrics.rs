//! This process's requests and calls, in Prometheus's text format.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{MatchedPath, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use tollgate_gate::{Gate, Session};

use super::Shared;

const NAME: &str = "tollgate_http_request_duration_seconds";
const BOUNDS: [f64; 8] = [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0];

/// Labelled by a route's pattern and a status, so that no client can add a series.
#[derive(Default)]
pub struct Metrics(Mutex<BTreeMap<(String, u16), Histogram>>);

#[derive(Default)]
struct Histogram {
    within: [u64; BOUNDS.len()],
    count: u64,
    seconds: f64,
}

impl Metrics {
    pub(super) fn count(&self, route: Option<&MatchedPath>, status: StatusCode, time: Duration) {
        let route = route.map_or("other", MatchedPath::as_str).to_owned();
        let (mut series, seconds) = (self.0.lock(), time.as_secs_f64());
        let histogram = series.entry((route, status.as_u16())).or_default();
        histogram.count += 1;
        histogram.seconds += seconds;
        for (count, bound) in histogram.within.iter_mut().zip(BOUNDS) {
            *count += u64::from(seconds <= bound);
        }
    }
}

pub async fn show(State(shared): State<Arc<Shared>>, session: Extension<Session>) -> Response {
    let mut text = of_calls(session.gate());
    text += &format!("# HELP {NAME} Time until a response's headers.\n# TYPE {NAME} histogram\n");
    for (
        (route, status),
        Histogram {
            within,
            count,
            seconds,
        },
    ) in &*shared.metrics.0.lock()
    {
        let labels = format!("route=\"{route}\",status=\"{status}\"");
        for (count, bound) in within.iter().zip(BOUNDS) {
            text += &format!("{NAME}_bucket{{{labels},le=\"{bound}\"}} {count}\n");
        }
        text += &format!("{NAME}_bucket{{{labels},le=\"+Inf\"}} {count}\n");
        text += &format!("{NAME}_sum{{{labels}}} {seconds}\n{NAME}_count{{{labels}}} {count}\n");
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text).into_response()
}

/// An action's address is made of characters that a label may hold as they are.
fn of_calls(gate: &Gate) -> String {
    let head = |name, kind, help| format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
    let (running, ended, time) = (
        "tollgate_calls_in_progress",
        "tollgate_calls_total",
        "tollgate_sandbox_seconds_total",
    );
    let mut counts = head(
        ended,
        "counter",
        "Calls that have ended, by action and outcome.",
    );
    let mut times = head(time, "counter", "Time that plugins have run, by action.");
    for (action, calls) in gate.calls_ended() {
        for (outcome, count) in calls.counts {
            counts += &format!("{ended}{{action=\"{action}\",outcome=\"{outcome}\"}} {count}\n");
        }
        times += &format!(
            "{time}{{action=\"{action}\"}} {}\n",
            calls.time.as_secs_f64()
        );
    }
    let gauge = head(running, "gauge", "Calls and applies that have not ended.");
    format!(
        "{gauge}{running} {}\n{counts}{times}",
        gate.calls_in_progress()
    )
}
