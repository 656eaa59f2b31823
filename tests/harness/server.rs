use std::process::Command;

use serde_json::Value;
use ureq::http::{Request, Response};

use super::{Home, Process};

/// `tollgate serve` on a free loopback port, with a token of `agent`'s.
pub struct Server {
    pub process: Process,
    pub url: String,
    pub token: String,
}

impl Server {
    pub fn start(home: &Home) -> Server {
        Server::start_with(home, |_| {})
    }

    pub fn start_with(home: &Home, adjust: impl FnOnce(&mut Command)) -> Server {
        let mut command = home.command(&["serve", "--listen", "127.0.0.1:0"]);
        adjust(&mut command);
        Server::of(home, &mut command)
    }

    /// The server of this home that this command starts.
    pub fn of(home: &Home, command: &mut Command) -> Server {
        let process = Process::start(command);
        let ready: Value = serde_json::from_str(&process.read_line()).unwrap();
        Server {
            process,
            url: ready["url"].as_str().unwrap().to_owned(),
            token: Server::token_for(home, "agent"),
        }
    }

    pub fn token_for(home: &Home, caller: &str) -> String {
        home.run(&["token", "create", caller]).value()["token"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// A request with exactly these headers.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Response<Vec<u8>> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let response = http_client().run(request.body(body).unwrap()).unwrap();
        response.map(|mut body| body.read_to_vec().unwrap())
    }

    /// The status and the JSON of a request with this token.
    pub fn ask_with(&self, token: &str, method: &str, path: &str, body: &[u8]) -> (u16, Value) {
        let response = self.send(
            method,
            path,
            &[("Authorization", &format!("Bearer {token}"))],
            body,
        );
        (
            response.status().as_u16(),
            serde_json::from_slice(response.body()).unwrap(),
        )
    }

    /// For any thread. Nothing, if no whole answer came.
    pub fn post_to(url: &str, token: &str, path: &str, body: &Value) -> Option<(u16, Value)> {
        let request = http_client().post(format!("{url}{path}"));
        let request = request.header("Authorization", format!("Bearer {token}"));
        let mut response = request.send(body.to_string()).ok()?;
        let body = response.body_mut().read_to_string().ok()?;
        Some((response.status().as_u16(), body.parse().ok()?))
    }

    /// The whole answer to a GET with the token, whatever its type.
    pub fn fetch(&self, path: &str) -> Response<Vec<u8>> {
        let bearer = format!("Bearer {}", self.token);
        self.send("GET", path, &[("Authorization", &bearer)], b"")
    }

    pub fn get(&self, path: &str) -> (u16, Value) {
        self.ask_with(&self.token, "GET", path, b"")
    }

    pub fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.ask_with(&self.token, "POST", path, body.to_string().as_bytes())
    }

    pub fn call(&self, address: &str, arguments: Value) -> (u16, Value) {
        self.post(&format!("/v1/call/{address}"), arguments)
    }
}

/// It uses no proxy, and takes any status for an answer.
pub fn http_client() -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .allow_non_standard_methods(true);
    config.proxy(None).build().new_agent()
}
