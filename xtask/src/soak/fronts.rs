//! A client for each way into a server.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use ureq::http::{Request, Response};

use crate::running::Running;

/// Each method gives the result, or `{"error":…}`.
pub trait Front {
    fn call(&mut self, address: &str, arguments: Value) -> Result<Value>;

    fn withdraw(&mut self, plan: &str) -> Result<Value>;

    /// Calls an action that never ends, with the shortest deadline that this front can ask for.
    fn overrun(&mut self, address: &str) -> Result<Value> {
        self.call(address, json!({}))
    }
}

#[derive(Clone)]
pub struct Rest {
    agent: ureq::Agent,
    url: String,
    bearer: String,
}

impl Rest {
    pub fn new(url: String, token: &Value) -> Result<Rest> {
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        Ok(Rest {
            agent: config.proxy(None).build().new_agent(),
            url,
            bearer: format!("Bearer {}", token.as_str().context("no token")?),
        })
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        session: Option<&str>,
        body: &str,
    ) -> Result<Response<String>> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Authorization", &self.bearer)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, text/event-stream");
        if let Some(session) = session {
            request = request.header("Mcp-Session-Id", session);
        }
        let (head, mut body) = self.agent.run(request.body(body)?)?.into_parts();
        Ok(Response::from_parts(head, body.read_to_string()?))
    }

    fn post(&self, path: &str, body: &Value) -> Result<Value> {
        Ok(self
            .send("POST", path, None, &body.to_string())?
            .body()
            .parse()?)
    }

    pub fn upload_and_discard(&self) -> Result<()> {
        let content = Value::from("x".repeat(100_000));
        for _ in 0..20 {
            let kept = self.post("/v1/artifacts?name=upload.json", &content)?;
            let path = format!(
                "/v1/artifacts/{}",
                kept["id"].as_str().context("no upload")?
            );
            let back = self.send("GET", &path, None, "")?;
            ensure!(
                back.body().parse::<Value>()? == content,
                "it came back changed"
            );
            ensure!(self.send("DELETE", &path, None, "")?.status().is_success());
        }
        Ok(())
    }
}

impl Front for Rest {
    fn call(&mut self, address: &str, arguments: Value) -> Result<Value> {
        self.post(&format!("/v1/call/{address}"), &arguments)
    }

    fn withdraw(&mut self, plan: &str) -> Result<Value> {
        self.post(&format!("/v1/plans/{plan}/reject"), &json!({}))
    }

    fn overrun(&mut self, address: &str) -> Result<Value> {
        self.call(&format!("{address}?timeout=0.01"), json!({}))
    }
}

/// A way for MCP's messages.
pub trait Transport {
    /// Sends a message, and gives the response to it if it has an id.
    fn exchange(&mut self, message: &Value) -> Result<Value>;
}

/// An MCP session.
pub struct Mcp<Way> {
    way: Way,
    requests: u64,
}

impl<Way: Transport> Mcp<Way> {
    fn over(way: Way) -> Result<Mcp<Way>> {
        let mut session = Mcp { way, requests: 0 };
        let client = json!({ "name": "soak", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        session.request("initialize", hello)?;
        let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        session.way.exchange(&ready)?;
        Ok(session)
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params });
        let mut response = self.way.exchange(&request)?;
        ensure!(response["result"].is_object(), "{request}: {response}");
        Ok(response["result"].take())
    }
}

impl<Way: Transport> Front for Mcp<Way> {
    fn call(&mut self, address: &str, arguments: Value) -> Result<Value> {
        let call = json!({ "name": address.replace('.', "_"), "arguments": arguments });
        let result = self.request("tools/call", call)?;
        Ok(result["content"][0]["text"]
            .as_str()
            .context("no text")?
            .parse()?)
    }

    fn withdraw(&mut self, plan: &str) -> Result<Value> {
        self.call("tollgate", json!({ "action": "cancel", "id": plan }))
    }
}

pub type Stdio = Mcp<Running>;

impl Stdio {
    pub fn start(command: &mut Command) -> Result<Stdio> {
        Mcp::over(Running::start(command)?)
    }

    pub fn id(&self) -> u32 {
        self.way.id()
    }
}

impl Transport for Running {
    fn exchange(&mut self, message: &Value) -> Result<Value> {
        self.send(&format!("{message}\n"))?;
        let mut response = Value::Null;
        while response["id"] != message["id"] {
            response = self.read_line()?.parse()?;
        }
        Ok(response)
    }
}

pub struct Streamable {
    rest: Rest,
    session: Option<String>,
}

pub type McpOverHttp = Mcp<Streamable>;

impl McpOverHttp {
    pub fn open(rest: &Rest) -> Result<McpOverHttp> {
        Mcp::over(Streamable {
            rest: rest.clone(),
            session: None,
        })
    }

    pub fn close(self) -> Result<()> {
        let Streamable { rest, session } = self.way;
        let response = rest.send("DELETE", "/mcp", session.as_deref(), "")?;
        ensure!(response.status().is_success(), "{response:?}");
        Ok(())
    }
}

impl Transport for Streamable {
    fn exchange(&mut self, message: &Value) -> Result<Value> {
        let response = (self.rest).send(
            "POST",
            "/mcp",
            self.session.as_deref(),
            &message.to_string(),
        )?;
        ensure!(response.status().is_success(), "{response:?}");
        if let Some(session) = response.headers().get("mcp-session-id") {
            self.session = Some(session.to_str()?.to_owned());
        }
        let lines = response.body().lines();
        let mut messages =
            lines.filter_map(|it| it.trim_start_matches("data:").parse::<Value>().ok());
        Ok(messages
            .find(|it| it["id"] == message["id"])
            .unwrap_or_default())
    }
}
