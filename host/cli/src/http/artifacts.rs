//! Uploads and downloads.

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use tollgate_gate::policy::Limits;
use tollgate_gate::{Artifact, Session};

use super::wire::{self, Answer, Parameters, Segment};
use crate::blocking::ask;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    name: Option<String>,
}

pub async fn list(session: Extension<Session>) -> Answer {
    let artifacts = ask(&session, Session::artifacts).await?;
    Ok(Json(
        json!({ "artifacts": artifacts.iter().map(Artifact::view).collect::<Value>() }),
    ))
}

pub async fn upload(
    session: Extension<Session>,
    limits: Extension<Limits>,
    Parameters(upload): Parameters<Upload>,
    headers: HeaderMap,
    body: Body,
) -> Answer<Response> {
    let media_type = headers
        .get(header::CONTENT_TYPE)
        .and_then(|it| it.to_str().ok());
    let media_type = match media_type.unwrap_or_default() {
        form if form.starts_with("multipart/") => {
            return Err(wire::usage(
                "send the file itself as the body, as curl --data-binary @FILE does, and not a form",
            ));
        }
        // The second is curl's default, whatever the file.
        "" | "application/x-www-form-urlencoded" => "application/octet-stream".to_owned(),
        stated => stated.to_owned(),
    };
    let limit = limits.artifact_mib;
    let bytes = wire::bytes(body, Limits::mib(limit), ("artifact_mib", limit)).await?;
    let name = upload.name.unwrap_or_else(|| "upload".to_owned());
    let artifact = ask(&session, move |session| {
        session.upload(&name, &media_type, &bytes)
    })
    .await?;
    let location = [(header::LOCATION, format!("/v1/artifacts/{}", artifact.id))];
    Ok((StatusCode::CREATED, location, Json(artifact.view())).into_response())
}

pub async fn download(session: Extension<Session>, Segment(id): Segment) -> Answer<Response> {
    let (artifact, bytes) = ask(&session, move |session| session.download(&id)).await?;
    let is_plain = |it: char| it.is_ascii_alphanumeric() || ".-_ ".contains(it);
    let disposition = format!(
        "attachment; filename=\"{}\"; filename*=UTF-8''{}",
        artifact.name.replace(|it| !is_plain(it), "_"),
        utf8_percent_encode(&artifact.name, NON_ALPHANUMERIC)
    );
    let headers = [
        (header::CONTENT_TYPE, artifact.media_type),
        (header::CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, bytes).into_response())
}

pub async fn discard(session: Extension<Session>, Segment(id): Segment) -> Answer {
    Ok(Json(
        ask(&session, move |session| session.discard(&id))
            .await?
            .view(),
    ))
}
