//! A server's log and traces, as its environment asks for them.

use std::collections::HashMap;

use axum::extract::{MatchedPath, Request};
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tollgate_gate::policy::{Code, Error, Result};
use tracing::field::Empty;
use tracing::{Level, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// Dropping it sends the spans that are still waiting.
pub struct Telemetry(Option<SdkTracerProvider>);

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|it| !it.is_empty())
}

impl Telemetry {
    pub fn start() -> Result<Telemetry> {
        let wrong = |message| Error::new(Code::Usage, message);
        let level = variable("TOLLGATE_LOG").map_or(Ok(Level::WARN), |it| it.parse());
        let level =
            level.map_err(|_| wrong("TOLLGATE_LOG must be error, warn, info, debug or trace"))?;
        let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
        let log = match variable("TOLLGATE_LOG_FORMAT")
            .map(|it| it.to_lowercase())
            .as_deref()
        {
            None | Some("text") => log.boxed(),
            Some("json") => log.json().flatten_event(true).with_span_list(false).boxed(),
            Some(_) => return Err(wrong("TOLLGATE_LOG_FORMAT must be text or json")),
        };
        let provider = provider()?;
        let traces = provider.as_ref().map(|provider| {
            let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("tollgate"));
            // Libraries' spans would name what the journal masks.
            let own = Targets::new().with_target("tollgate", Level::INFO);
            layer
                .with_location(false)
                .with_threads(false)
                .with_filter(own)
        });
        let log = log.with_filter(LevelFilter::from(level));
        tracing_subscriber::registry().with(log).with(traces).init();
        Ok(Telemetry(provider))
    }
}

/// The exporter reads the rest of OpenTelemetry's variables itself.
fn provider() -> Result<Option<SdkTracerProvider>> {
    let endpoints = [
        "OTEL_EXPORTER_OTLP_ENDPOINT",
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT",
    ];
    let is_off = variable("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    if is_off || endpoints.into_iter().all(|it| variable(it).is_none()) {
        return Ok(None);
    }
    tollgate_https::provide_tls();
    let exporter = opentelemetry_otlp::SpanExporter::builder()
        .with_http()
        .build();
    let exporter = exporter
        .map_err(|cause| Error::new(Code::Usage, format!("cannot export traces: {cause}")))?;
    let name = variable("OTEL_SERVICE_NAME").unwrap_or_else(|| "tollgate".to_owned());
    let provider = SdkTracerProvider::builder()
        .with_resource(Resource::builder().with_service_name(name).build());
    Ok(Some(provider.with_batch_exporter(exporter).build()))
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(provider) = &self.0 {
            let _ = provider.shutdown();
        }
    }
}

/// Makes the span a part of the trace that a client's `traceparent` names.
pub fn continue_trace<'a>(span: &Span, read: impl Fn(&str) -> Option<&'a str>) {
    let names = ["traceparent", "tracestate"].into_iter();
    let given = names.filter_map(|name| Some((name.to_owned(), read(name)?.to_owned())));
    let given: HashMap<_, _> = given.collect();
    if !given.is_empty() {
        let _ = span.set_parent(TraceContextPropagator::new().extract(&given));
    }
}

/// The HTTP front's span. Probes and the console's polling would drown the rest, and have none.
pub fn span_of(request: &Request) -> Span {
    let route = request.extensions().get().map_or("", MatchedPath::as_str);
    let is_polled = ["/healthz", "/readyz", "/metrics", "/console/api/pulse"].contains(&route);
    if is_polled || route.is_empty() {
        return Span::none();
    }
    let span = tracing::info_span!(
        "http",
        otel.name = format!("{} {route}", request.method()),
        otel.kind = "server",
        http.route = route,
        http.response.status_code = Empty,
    );
    continue_trace(&span, |name| request.headers().get(name)?.to_str().ok());
    span
}
