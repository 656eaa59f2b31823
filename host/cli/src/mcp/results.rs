//! Replies, errors and artifacts in MCP's forms.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, ReadResourceResult, Resource, ResourceContents};
use tollgate_gate::policy::{Code, Error, Fault, Result};
use tollgate_gate::{Artifact, Reply, Session};

use super::{Layout, listing};
use crate::blocking::ask;

/// With base64's third on top, this stays under the megabyte that some clients take in a result.
const MOST_IMAGE_BYTES: u64 = 700_000;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Every outcome is a result, since clients hide the message of a protocol error. The first content
/// is always the JSON as text.
pub async fn of_call(
    session: &Session,
    name: &str,
    layout: Layout,
    outcome: Result<Reply>,
) -> CallToolResult {
    let (mut result, artifacts) = match outcome {
        Ok(reply) if reply.artifacts.is_empty() => return CallToolResult::structured(reply.value),
        Ok(reply) => (CallToolResult::structured(reply.value), reply.artifacts),
        Err(error) => (
            CallToolResult::structured_error(error.envelope()),
            Vec::new(),
        ),
    };
    let name = name.to_owned();
    let look_up = move |session: &Session| {
        let is_typed = session
            .find(&name)
            .is_ok_and(|it| listing::has_output_schema(&it, layout));
        Ok((is_typed, attachments(session, &artifacts)))
    };
    let (is_typed, attachments) = ask(session, look_up).await.unwrap_or_default();
    // Some clients check even an error's structure against the output schema, and some show no
    // image beside a structure.
    let has_image = attachments.iter().any(|block| block.as_image().is_some());
    if (is_typed && result.is_error == Some(true)) || (!is_typed && has_image) {
        result.structured_content = None;
    }
    result.content.extend(attachments);
    result
}

fn attachments(session: &Session, artifacts: &[Artifact]) -> Vec<ContentBlock> {
    let mut room = MOST_IMAGE_BYTES;
    let mut blocks = Vec::new();
    for artifact in artifacts {
        if IMAGE_TYPES.contains(&artifact.media_type.as_str())
            && artifact.size <= room
            && let Ok((_, bytes)) = session.download(artifact.id.as_str())
        {
            room -= artifact.size;
            blocks.push(ContentBlock::image(
                BASE64_STANDARD.encode(bytes),
                &artifact.media_type,
            ));
        }
        blocks.push(ContentBlock::resource_link(resource(artifact)));
    }
    blocks
}

pub fn resource(artifact: &Artifact) -> Resource {
    Resource::new(artifact.id.uri(), &artifact.name)
        .with_mime_type(&artifact.media_type)
        .with_size(artifact.size)
}

pub fn contents((artifact, bytes): (Artifact, Vec<u8>)) -> ReadResourceResult {
    let contents = match str::from_utf8(&bytes) {
        Ok(text) if artifact.media_type.starts_with("text/") => {
            ResourceContents::text(text, artifact.id.uri())
        }
        _ => ResourceContents::blob(BASE64_STANDARD.encode(bytes), artifact.id.uri()),
    };
    ReadResourceResult::new(vec![contents.with_mime_type(artifact.media_type)])
}

/// For the requests that have no result in which to fail.
pub fn protocol_error(error: Error) -> ErrorData {
    let data = Some(error.envelope());
    match (&error.code, error.code.fault()) {
        (Code::NotFound | Code::UnknownId | Code::Usage, _) => {
            ErrorData::resource_not_found(error.message, data)
        }
        (_, Fault::Refusal) => ErrorData::invalid_request(error.message, data),
        _ => ErrorData::internal_error(error.message, data),
    }
}
