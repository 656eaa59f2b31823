//! How a client with no token finds the team's identity provider, as MCP has it: a 401 names the
//! protected resource's metadata, and that names the issuer.

use axum::http::{HeaderValue, Uri, header};
use axum::response::Response;
use axum::{Extension, Json};
use tollgate_gate::Session;

use super::wire::{Answer, PLAIN_CHALLENGE};
use crate::blocking::ask;

pub const METADATA: &str = "/.well-known/oauth-protected-resource";
pub const MCP_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";

pub async fn metadata(nobody: Extension<Session>, uri: Uri) -> Answer {
    let resource = uri.path()[METADATA.len()..].to_owned();
    Ok(Json(
        ask(&nobody, move |it| it.gate().protected_resource(&resource)).await?,
    ))
}

/// Metadata that a 401 names must be of the very URL that was asked for (RFC 9728, 3.3), and only
/// `/mcp` has its own.
pub async fn challenge(nobody: &Session, path: &str, has_token: bool, refusal: &mut Response) {
    let start = match ask(nobody, |it| it.gate().public_url()).await {
        Ok(Some(url)) if path == "/mcp" => {
            format!(r#"Bearer resource_metadata="{url}{MCP_METADATA}""#)
        }
        _ => PLAIN_CHALLENGE.to_owned(),
    };
    let error = if has_token {
        r#", error="invalid_token""#
    } else {
        ""
    };
    if let Ok(challenge) = HeaderValue::try_from(start + error) {
        refusal
            .headers_mut()
            .insert(header::WWW_AUTHENTICATE, challenge);
    }
}
