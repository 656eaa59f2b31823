//! Reading requests and writing errors, so that every failure has the one form.

use std::num::NonZeroU32;

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tollgate_gate::policy::{Code, Error, Fault, Limits, wording};

/// What a route gives.
pub type Answer<Body = Json<Value>> = Result<Body, Failure>;

pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure(error)
    }
}

/// RFC 6750 wants at least one parameter.
pub const PLAIN_CHALLENGE: &str = r#"Bearer realm="tollgate""#;

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let mut response = (status(&self.0.code), Json(self.0.envelope())).into_response();
        let plan = self
            .0
            .facts
            .get("plan")
            .and_then(|plan| plan["id"].as_str());
        let hint = match self.0.code {
            Code::Unauthorized => Some((header::WWW_AUTHENTICATE, PLAIN_CHALLENGE.to_owned())),
            Code::Busy | Code::DatabaseAway => {
                let seconds = self
                    .0
                    .facts
                    .get("retry_after_seconds")
                    .and_then(Value::as_u64);
                Some((header::RETRY_AFTER, seconds.unwrap_or(1).to_string()))
            }
            _ => plan.map(|id| (header::LOCATION, format!("/v1/plans/{id}"))),
        };
        response.headers_mut().extend(
            hint.and_then(|(name, value)| Some((name, HeaderValue::try_from(value).ok()?))),
        );
        response
    }
}

pub fn status(code: &Code) -> StatusCode {
    match code {
        Code::ApprovalRequired => StatusCode::ACCEPTED,
        Code::Unauthorized => StatusCode::UNAUTHORIZED,
        Code::UnknownTool | Code::UnknownPlugin | Code::UnknownId | Code::NotFound => {
            StatusCode::NOT_FOUND
        }
        Code::OtherSession
        | Code::AppChanged
        | Code::PlanStale
        | Code::PlanClosed
        | Code::PlanExpired
        | Code::AlreadyExists
        | Code::LeaseHeld => StatusCode::CONFLICT,
        Code::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Plugin(_) => StatusCode::UNPROCESSABLE_ENTITY,
        Code::Busy => StatusCode::TOO_MANY_REQUESTS,
        Code::DatabaseAway => StatusCode::SERVICE_UNAVAILABLE,
        Code::Unreachable
        | Code::OutcomeUnknown
        | Code::LoginFailed
        | Code::AdbServerUnreachable
        | Code::DeviceNotFound
        | Code::DeviceUnauthorized
        | Code::DeviceOffline
        | Code::DeviceLost
        | Code::ServiceUnavailable
        | Code::ConnectionClosed
        | Code::ProtocolMismatch
        | Code::BadResponse
        | Code::AdbFailed => StatusCode::BAD_GATEWAY,
        Code::DeadlineExceeded | Code::DeviceTimeout | Code::RequestTimeout => {
            StatusCode::GATEWAY_TIMEOUT
        }
        Code::BadConfig => StatusCode::INTERNAL_SERVER_ERROR,
        _ => match code.fault() {
            Fault::Usage => StatusCode::BAD_REQUEST,
            Fault::Refusal => StatusCode::FORBIDDEN,
            Fault::Failure => StatusCode::INTERNAL_SERVER_ERROR,
        },
    }
}

/// The query string.
pub struct Parameters<Fields>(pub Fields);

impl<Fields: DeserializeOwned, State: Sync> FromRequestParts<State> for Parameters<Fields> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Answer<Self> {
        let parsed = Query::try_from_uri(&parts.uri).map(|Query(fields)| Parameters(fields));
        parsed.map_err(|cause| usage(cause.body_text()))
    }
}

/// The path's one variable part.
pub struct Segment(pub String);

impl<State: Send + Sync> FromRequestParts<State> for Segment {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &State) -> Answer<Self> {
        let parsed = Path::from_request_parts(parts, state).await;
        parsed
            .map(|Path(text)| Segment(text))
            .map_err(|cause| usage(cause.body_text()))
    }
}

pub fn usage(problem: impl AsRef<str>) -> Failure {
    Error::new(Code::Usage, wording::clipped(problem.as_ref(), 1000)).into()
}

/// The whole body. Reading stops as soon as it is known to be longer than `most` bytes.
pub async fn bytes(body: Body, most: usize, limit: (&str, NonZeroU32)) -> Answer<Vec<u8>> {
    let is_announced_to_fit = body.size_hint().lower() <= most as u64;
    let (mut stream, mut bytes) = (body.into_data_stream(), Vec::new());
    while is_announced_to_fit && bytes.len() <= most {
        match stream.next().await {
            Some(chunk) => bytes.extend_from_slice(
                &chunk.map_err(|cause| usage(format!("the body broke off: {cause}")))?,
            ),
            None => return Ok(bytes),
        }
    }
    Err(Limits::exceeded("the request's body", limit.0, limit.1).into())
}

/// The body as JSON, whatever type it claims. An empty one is `{}`.
pub async fn json(body: Body, limits: &Limits) -> Answer<Value> {
    let limit = limits.argument_kib;
    let bytes = bytes(body, Limits::kib(limit), ("argument_kib", limit)).await?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let parsed = match text.trim() {
        _ if is_malformed => Err("it is not UTF-8".to_owned()),
        "" => Ok(json!({})),
        text => serde_json::from_str(text).map_err(|cause| cause.to_string()),
    };
    Ok(parsed.map_err(|cause| {
        Error::new(Code::BadArguments, format!("the body is not JSON: {cause}"))
    })?)
}

/// The body as a JSON object of one shape.
pub async fn fields<Fields: DeserializeOwned>(body: Body, limits: &Limits) -> Answer<Fields> {
    // Serde would take a list for the fields in their order.
    let object = Some(json(body, limits).await?).filter(Value::is_object);
    let object = object.ok_or_else(|| usage("the body must be a JSON object"))?;
    serde_json::from_value(object).map_err(|cause| usage(cause.to_string()))
}

pub async fn no_such_route(uri: Uri) -> Failure {
    let message = format!(
        "there is no route {}. /openapi.json lists them.",
        wording::clipped(uri.path(), 200)
    );
    Error::new(Code::NotFound, message).into()
}

pub async fn no_such_method(method: Method) -> Response {
    let failure = usage(format!("this route does not take {method}"));
    (StatusCode::METHOD_NOT_ALLOWED, failure).into_response()
}
