//! `mcp` and `serve`, which hand over to the other two fronts.

use std::net::{SocketAddr, ToSocketAddrs};

use clap::Args;
use serde_json::json;
use tokio::runtime::Builder;
use tollgate_gate::policy::{CallerName, Error, Front, Result};
use tollgate_gate::{Gate, Watch};

use super::setup::Lending;
use super::{Context, output};
use crate::desk::Desk;
use crate::mcp::Layout;
use crate::{http, mcp};

/// Serve MCP on standard input and output
///
/// It acts as the caller `agent`, unless --as names another.
#[derive(Args)]
#[command(after_help = r#"Examples:
  claude mcp add --scope user tollgate -- tollgate mcp
  {"mcpServers":{"tollgate":{"command":"/path/to/tollgate","args":["mcp"]}}}"#)]
pub struct Mcp {
    /// List one MCP tool for each action, with its exact schemas
    #[arg(long)]
    flat: bool,
    #[command(flatten)]
    lending: Lending,
}

/// Serve HTTP, MCP at /mcp and the console at /, and run the schedules
///
/// It prints {"url":…} when it is ready. Requests need a token from `tollgate token create`.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate serve
  curl -H \"Authorization: Bearer $TOKEN\" http://127.0.0.1:7411/v1/tools")]
pub struct Serve {
    /// The address and port. Port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7411", value_parser = address)]
    listen: SocketAddr,
    /// At /mcp, list one MCP tool for each action
    #[arg(long)]
    flat: bool,
}

impl Mcp {
    pub fn run(self, context: &Context) -> Result<()> {
        let caller = context.narrowed_to()?.unwrap_or_else(CallerName::agent);
        let session = context.gate()?.caller(caller, Front::Mcp);
        let session = self.lending.to(session, context)?;
        // The catalog is read here, while the engine starts. A fault in it is each request's to report.
        drop(session.edition());
        let serving = mcp::stdio::serve(session, layout(self.flat));
        serve(context.gate()?, serving)
    }
}

impl Serve {
    pub fn run(self, context: &Context) -> Result<()> {
        let session = context.session()?;
        let admin = session.admin("serve")?;
        session.tools()?;
        session.gate().check_schedules()?;
        serve(session.gate(), async {
            let offer = http::Offer::Everything(layout(self.flat));
            let server = http::Server::bind(&session, self.listen, offer).await?;
            let (stopper, home) = (server.stopper(), session.gate().home());
            let (url, console, running) = (server.url(), server.console().clone(), server.run()?);
            let stop = move || stopper.cancel();
            let _attendance = tollgate_service::attend_as_server(home, &console.url, stop)?;
            output::write(output::json_line(&json!({ "url": url })).as_bytes())?;
            if context.output.talks_to_a_person() {
                context.output.note(&format!(
                    "\nThe console: {}\nThat link logs one browser in, within five minutes. For another: tollgate console",
                    admin.console_link(&console)?
                ));
            }
            let (gate, watch) = (session.gate().clone(), Watch::default());
            let stop = watch.cancel.clone().drop_guard();
            let schedules = tokio::task::spawn_blocking(move || gate.run_schedules(&watch));
            let outcome = running.await;
            drop(stop);
            let _ = schedules.await;
            outcome
        })
    }
}

fn layout(flat: bool) -> Layout {
    if flat { Layout::Flat } else { Layout::Grouped }
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port_alone = text.parse().map(|port: u16| ([127, 0, 0, 1], port).into());
    let named = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    let parsed = port_alone.ok().or_else(named);
    parsed.ok_or("it must be an address and a port, such as 127.0.0.1:7411")
}

/// Runs a server of this gate's until it ends.
pub(super) fn serve(gate: &Gate, serving: impl Future<Output = Result<()>>) -> Result<()> {
    let _telemetry = crate::telemetry::Telemetry::start()?;
    let failed = |cause| Error::io("start the server's threads", &cause);
    // No call of a replica's is quick, since each waits for the database.
    let mut builder = match gate.is_replica() {
        true => Builder::new_multi_thread(),
        false => Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build().map_err(failed)?;
    let _serving = gate.serve();
    if !gate.is_replica() {
        return Desk::run(runtime, serving).map_err(failed)?;
    }
    let outcome = runtime.block_on(serving);
    runtime.shutdown_background();
    outcome
}
