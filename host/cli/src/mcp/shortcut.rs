//! The commonest exchange, a call that succeeds at once with nothing but a value, without rmcp's tasks
//! and its parsing by trial, which take longer than the gate and the sandbox together.
//!
//! It is only for a call that names its revision and client just as one that rmcp has already let
//! through. If it turns out to be slow, or to end in any other way, its request goes to rmcp after
//! all, whose handler finds it here and attends it like any other.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{CallToolResult, ProtocolVersion, RequestId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tollgate_gate::{Call, Reply, Session};

use super::jobs::Begun;
use super::{Context, built_in, speaks};

/// One connection's.
#[derive(Default)]
pub struct Shortcut {
    habit: Mutex<Option<Arc<Habit>>>,
    /// The calls whose requests are on their way to rmcp.
    begun: Mutex<Vec<(RequestId, Begun)>>,
}

/// How the client made its last call through rmcp.
struct Habit {
    meta: Map<String, Value>,
    session: Session,
    has_result_types: bool,
}

/// A request that may take the shortcut, less its call.
pub struct Quick {
    pub id: RequestId,
    pub wants_progress: bool,
    habit: Arc<Habit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request<'a> {
    jsonrpc: &'a str,
    id: Value,
    method: &'a str,
    #[serde(borrow)]
    params: Parameters<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(default)]
    arguments: Map<String, Value>,
    #[serde(default, rename = "_meta")]
    meta: Map<String, Value>,
}

#[derive(Serialize)]
struct Response<'a> {
    jsonrpc: &'a str,
    id: &'a RequestId,
    result: CallToolResult,
}

/// The members that say how a request is to be judged.
fn of_the_protocol(meta: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    (meta.iter()).filter(|(name, _)| name.starts_with("io.modelcontextprotocol/"))
}

impl Shortcut {
    pub fn learn(&self, session: &Session, context: &Context) {
        *self.habit.lock() = Some(Arc::new(Habit {
            meta: Map::clone(&context.meta),
            session: session.clone(),
            has_result_types: speaks(context, &ProtocolVersion::V_2026_07_28),
        }));
    }

    pub fn recognise(&self, line: &[u8]) -> Option<(Quick, Call)> {
        let habit = self.habit.lock().clone()?;
        let Request {
            jsonrpc,
            id,
            method,
            params,
        } = serde_json::from_slice(line).ok()?;
        let is_usual = (jsonrpc, method) == ("2.0", "tools/call")
            && of_the_protocol(&params.meta).eq(of_the_protocol(&habit.meta))
            && !params.meta.contains_key("traceparent");
        let quick = Quick {
            id: match id {
                Value::String(text) => RequestId::String(text.into()),
                id => RequestId::Number(id.as_i64()?),
            },
            wants_progress: params.meta.contains_key("progressToken"),
            habit,
        };
        let call = Call::new(params.name, params.arguments.into());
        (is_usual && built_in::Request::parse(&call).is_none()).then_some((quick, call))
    }

    pub fn leave(&self, id: RequestId, begun: Begun) {
        self.begun.lock().push((id, begun));
    }

    /// The request's call, if that has begun already.
    pub fn take(&self, id: &RequestId) -> Option<Begun> {
        let mut begun = self.begun.lock();
        let (_, found) = begun.extract_if(.., |(own, _)| own == id).next()?;
        Some(found)
    }
}

impl Quick {
    pub fn session(&self) -> &Session {
        &self.habit.session
    }

    pub fn can_answer_with(reply: &Reply) -> bool {
        reply.artifacts.is_empty() && reply.value.is_object()
    }

    /// The line that rmcp would have written.
    pub fn response(&self, reply: Reply) -> serde_json::Result<Vec<u8>> {
        let mut result = CallToolResult::structured(reply.value);
        result.result_type.take_if(|_| !self.habit.has_result_types);
        let (jsonrpc, id) = ("2.0", &self.id);
        let mut line = Vec::with_capacity(1024);
        serde_json::to_writer(
            &mut line,
            &Response {
                jsonrpc,
                id,
                result,
            },
        )?;
        line.push(b'\n');
        Ok(line)
    }
}
