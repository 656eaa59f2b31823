//! The fronts beside their standards: MCP's own suite and Inspector, Schemathesis, and what the
//! specification asks beyond those.

mod inspector;
mod openapi;
mod protocol;
mod suite;
mod token_proxy;

use std::process::Command;

use crate::harness::{Home, among_peers, peers};

/// One of MCP's own programs, under the Node that it needs. Nothing, if either is missing.
fn mcp_program(home: &Home, script: &str) -> Option<Command> {
    let script = among_peers("mcp/node_modules/@modelcontextprotocol").join(script);
    let node = among_peers("node/bin/node");
    peers::is_there(node.to_str()?, &["--check", script.to_str()?]).then(|| {
        let mut command = home.program(node);
        command.arg(script).env("HOME", home.folder());
        command
    })
}
