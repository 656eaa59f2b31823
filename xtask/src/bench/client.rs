//! An MCP client that costs as little as one can, so that the server is what is measured.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::running::Running;

pub struct Client {
    server: Running,
    requests: u64,
}

impl Client {
    pub fn start(command: &mut Command) -> Result<Client> {
        let mut client = Client {
            server: Running::start(command)?,
            requests: 0,
        };
        let name = json!({ "name": "bench", "version": "1" });
        client.request(
            "initialize",
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": name }),
        )?;
        client
            .server
            .send("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(client)
    }

    /// How long a call that succeeds takes.
    pub fn call(&mut self, name: &str, arguments: &Value) -> Result<Duration> {
        Ok(self.answer(name, arguments)?.0)
    }

    /// The same, and its result.
    pub fn answer(&mut self, name: &str, arguments: &Value) -> Result<(Duration, Value)> {
        self.request(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        )
    }

    /// The server's resident memory in MiB, where the system tells.
    pub fn resident(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id())).ok()?;
        let kib = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))?
            .split_whitespace()
            .next()?;
        Some(kib.parse::<f64>().ok()? / 1024.0)
    }

    /// Ends the server as a client does, by closing its input.
    pub fn hang_up(self) -> Result<()> {
        self.server.wait()
    }

    fn request(&mut self, method: &str, params: Value) -> Result<(Duration, Value)> {
        self.requests += 1;
        let request = format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params })
        );
        let began = Instant::now();
        self.server.send(&request)?;
        let (elapsed, mut response) = loop {
            let line = self.server.read_line()?;
            let (elapsed, message): (_, Value) = (began.elapsed(), line.parse()?);
            // Anything else is a notification.
            if message.get("method").is_none() {
                break (elapsed, message);
            }
        };
        ensure!(
            response["result"].is_object() && response["result"]["isError"] != true,
            "{response}"
        );
        Ok((elapsed, response["result"].take()))
    }
}
