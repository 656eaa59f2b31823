//! `/openapi.json`: the fixed routes of `openapi.json`, and one for each action that the caller may
//! call, from its manifest.

use axum::{Extension, Json};
use serde_json::{Value, json};
use tollgate_gate::policy::{Code, Error};
use tollgate_gate::{Callable, Session};

use super::wire::Answer;
use crate::blocking::ask;
use crate::inlining::inlined;

pub async fn show(session: Extension<Session>) -> Answer {
    let describe = |session: &Session| {
        let fixed = serde_json::from_str(include_str!("openapi.json"));
        let mut document: Value = fixed.map_err(|cause| Error::new(Code::Io, cause.to_string()))?;
        document["info"]["version"] = env!("CARGO_PKG_VERSION").into();
        for callable in &session.tools()?.actions {
            document["paths"][format!("/v1/call/{}", callable.address)] =
                json!({ "post": operation(callable) });
        }
        Ok(document)
    };
    Ok(Json(ask(&session, describe).await?))
}

fn operation(callable: &Callable) -> Value {
    let (tool, action) = (callable.tool(), callable.action());
    let content = |schema: Value| json!({ "application/json": { "schema": schema } });
    let failure = json!({ "$ref": "#/components/responses/Error" });
    let mut operation = json!({
        "operationId": tool.flat_name(action),
        "tags": [tool.name],
        "description": action.description,
        "x-effects": action.effects,
        "parameters": [{ "$ref": "#/components/parameters/timeout" }],
        "requestBody": { "required": true, "content": content(inlined(action.input.value())) },
        "responses": {
            "200": { "description": "The action's result.", "content": content(inlined(action.output.value())) },
            "default": failure,
        },
    });
    if !action.effects.planned().is_empty() {
        operation["responses"]["202"] =
            json!({ "$ref": "#/components/responses/ApprovalRequired" });
    }
    operation
}
