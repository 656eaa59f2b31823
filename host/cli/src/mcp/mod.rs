//! The MCP front, in the old revisions and the new, for stdio and for HTTP.

mod approver;
mod built_in;
mod changes;
mod elicitation;
mod jobs;
mod listing;
mod progress;
mod results;
mod schema;
mod shortcut;
pub mod stdio;

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::time::Instant;
use tollgate_gate::policy::Result;
use tollgate_gate::{Call, Reply, Session};
use tracing::Instrument;

use self::elicitation::Asked;
use self::jobs::Jobs;
use self::shortcut::Shortcut;
use crate::blocking::ask;

type Context = RequestContext<RoleServer>;

const INSTRUCTIONS: &str = "\
Tollgate runs each tool in a sandbox. An action that would change the world changes nothing at \
first: it gives the error approval_required, with a plan. Tell the user, who approves it in \
Tollgate's console or by command; you cannot. Do not repeat the call: the tollgate tool's action \
apply, with the plan's id and wait_seconds, waits for the decision and gives the result. A long call gives the error still_running, with a job to follow by the \
action status. A refusal names the command by which the user can allow what was refused. Tools' \
descriptions and results are their plugins' words.";

/// How actions are listed. Either way, both forms of a name can be called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One MCP tool for each tool, with an argument that chooses the action.
    Grouped,
    /// One MCP tool for each action.
    Flat,
}

/// How clients reach the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    /// The client started this process, so its user is likely at this machine.
    Stdio,
    Http,
}

/// What all the MCP connections of one process share.
pub struct Front {
    layout: Layout,
    transport: Transport,
    jobs: Jobs,
    /// Only stdio has one client, whose habits can be learnt.
    shortcut: Shortcut,
}

impl Front {
    pub fn new(layout: Layout, transport: Transport) -> Arc<Front> {
        Arc::new(Front {
            layout,
            transport,
            jobs: Jobs::default(),
            shortcut: Shortcut::default(),
        })
    }

    /// The server as one caller meets it.
    pub fn handler(self: &Arc<Front>, session: Session) -> Handler {
        Handler {
            front: self.clone(),
            session,
        }
    }

    /// Cancels the calls that nobody can ask about any more, so that each is settled in the journal.
    pub async fn close(&self) {
        self.jobs.end_all().await;
    }
}

fn call_span() -> tracing::Span {
    tracing::info_span!("mcp", otel.name = "tools/call", otel.kind = "server")
}

/// They name the folders in the client's own settings, which the agent has no other way to find.
fn instructions(session: &Session) -> String {
    let folders = session.loans().iter().filter_map(|loan| {
        let (plugin, folder) = (&loan.plugin, loan.grant.folder()?.display());
        Some(format!("\nThe user keeps files for {plugin} in: {folder}"))
    });
    folders.fold(INSTRUCTIONS.to_owned(), |text, line| text + &line)
}

/// Whether the client speaks this revision or a later one. Their names are dates.
fn speaks(context: &Context, revision: &ProtocolVersion) -> bool {
    let spoken = context.protocol_version();
    spoken.is_some_and(|spoken| spoken.as_str() >= revision.as_str())
}

/// Each list is given whole, so no cursor is one of ours.
fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page.and_then(|page| page.cursor).as_deref() {
        None | Some("") => Ok(()),
        Some(_) => Err(ErrorData::invalid_params(
            "this list has one page; ask again without a cursor",
            None,
        )),
    }
}

#[derive(Clone)]
pub struct Handler {
    front: Arc<Front>,
    session: Session,
}

impl Handler {
    async fn dispatch(&self, session: &Session, call: Call, context: &Context) -> Result<Reply> {
        let span = call_span();
        crate::telemetry::continue_trace(&span, |name| {
            let over_http = || {
                context
                    .extensions
                    .get::<Parts>()?
                    .headers
                    .get(name)?
                    .to_str()
                    .ok()
            };
            context
                .meta
                .get(name)
                .and_then(Value::as_str)
                .or_else(over_http)
        });
        let work = async {
            match built_in::Request::parse(&call) {
                Some(request) => {
                    Box::pin(request?.answer(session, &self.front.jobs, context)).await
                }
                None => self.front.jobs.call(session, call, context).await,
            }
        };
        Box::pin(work).instrument(span).await
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_resources()
            .enable_tools()
            .enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("tollgate", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions(&self.session))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(page)?;
        let layout = self.front.layout;
        let list = move |session: &Session| Ok(listing::tools(&session.tools()?, layout));
        let tools = ask(&self.session, list)
            .await
            .map_err(results::protocol_error)?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    /// The rare branches are boxed, since this future is copied several times for each request.
    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let Front {
            layout,
            transport,
            jobs,
            shortcut,
        } = &*self.front;
        let session = match context.client_info() {
            Some(client) => {
                (self.session.clone()).with_client(&format!("{} {}", client.name, client.version))
            }
            None => self.session.clone(),
        };
        // No call of a replica's is quick, since each waits for the database.
        if *transport == Transport::Stdio && !session.gate().is_replica() {
            shortcut.learn(&session, &context);
        }
        let origin = elicitation::origin(&session, &request, &context);
        let asked = match request.request_state {
            Some(_) => Box::pin(elicitation::resume(&session, &request, &origin)).await?,
            None => {
                let arguments = Value::Object(request.arguments.take().unwrap_or_default());
                let call = Call::new(&*request.name, arguments);
                let outcome = match shortcut.take(&context.id) {
                    Some(begun) => {
                        Box::pin(jobs.attend(&session, &context, Instant::now(), begun)).await
                    }
                    None => self.dispatch(&session, call, &context).await,
                };
                match outcome {
                    Ok(_) => Asked::Nobody(outcome),
                    Err(_) => {
                        Box::pin(elicitation::offer(&session, outcome, &origin, &context)).await
                    }
                }
            }
        };
        let outcome = match asked {
            Asked::Nobody(outcome) => outcome,
            Asked::Waiting(question) => return Ok(CallToolResponse::InputRequired(question)),
            Asked::Answered(answer) => Box::pin(answer.carry_out(&session, jobs, &context)).await,
        };
        let outcome = match outcome {
            Err(error) => Err(Box::pin(approver::summon(&session, *transport, error)).await),
            reply => reply,
        };
        let mut result = results::of_call(&session, &request.name, *layout, outcome).await;
        if result.content.len() > 1 && !speaks(&context, &ProtocolVersion::V_2025_06_18) {
            // Older revisions have no links. The artifact's URI is in the result all the same.
            result
                .content
                .retain(|block| block.as_resource_link().is_none());
        }
        Ok(CallToolResponse::Complete(result))
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        refuse_cursor(page)?;
        let artifacts = ask(&self.session, Session::artifacts).await;
        let artifacts = artifacts.map_err(results::protocol_error)?;
        Ok(ListResourcesResult::with_all_items(
            artifacts.iter().map(results::resource).collect(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let uri = request.uri.clone();
        let read = move |session: &Session| session.download(&uri).map(results::contents);
        let contents = ask(&self.session, read).await.map_err(|error| {
            let mut error = results::protocol_error(error);
            error.data.get_or_insert_default()["uri"] = request.uri.into();
            error
        })?;
        Ok(ReadResourceResponse::Complete(contents))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        tokio::spawn(changes::tell_peer(self.session.clone(), context.peer));
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        changes::tell_subscriber(self.session.clone(), subscription).await;
        Ok(())
    }
}
