//! What is particular to HTTP.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;

use crate::harness::{Home, Outcome, Server, eventually, peers};

const ROUTES: [&str; 9] = [
    "/v1/tools",
    "/v1/call/any",
    "/v1/plans",
    "/v1/journal",
    "/v1/artifacts",
    "/v1/events",
    "/openapi.json",
    "/metrics",
    "/mcp",
];

fn connect(server: &Server, head: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    write!(
        stream,
        "{head}\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n\r\n",
        server.token
    )
    .unwrap();
    stream
}

#[test]
fn each_route_but_health_needs_a_token_that_is_still_valid() {
    let home = Home::new();
    let server = Server::start(&home);
    assert_eq!(server.send("GET", "/healthz", &[], b"").status(), 200);
    assert_eq!(server.get("/v1/plans").0, 200);
    home.run(&["token", "revoke", &server.token]).value();
    for route in ROUTES {
        assert_eq!(
            server.send("GET", route, &[], b"").headers()["www-authenticate"],
            r#"Bearer realm="tollgate""#
        );
        assert_eq!(server.get(route).0, 401, "{route}");
    }
}

#[test]
fn each_route_refuses_a_foreign_host_or_origin() {
    let home = Home::new();
    let server = Server::start(&home);
    let bearer = format!("Bearer {}", server.token);
    let status = |route, header| {
        server
            .send("GET", route, &[("Authorization", &bearer), header], b"")
            .status()
    };
    for route in ROUTES.into_iter().chain(["/healthz", "/missing"]) {
        for header in [
            ("Host", "rebound.example"),
            ("Origin", "https://other.example"),
            ("Origin", "http://127.0.0.1:1"),
            ("Origin", "null"),
        ] {
            assert_eq!(status(route, header), 403, "{route} {header:?}");
        }
    }
    assert_eq!(status("/v1/plans", ("Origin", &server.url)), 200);
    home.configure("[http]\nhosts = [\"books.example\"]");
    assert_eq!(status("/v1/plans", ("Host", "books.example:443")), 200);
}

#[test]
fn each_mistake_gets_the_one_form_of_error() {
    let home = Home::new();
    let server = Server::start(&home);
    let query = "/v1/call/ledgerr_review.query_transactions";
    let deep = "[".repeat(100_000);
    let mistakes = [
        ("POST", query, "{", 400),
        ("POST", query, "[]", 400),
        ("POST", query, &deep, 400),
        ("GET", query, "", 405),
        ("POST", "/v1/call/missing", "{}", 404),
        ("POST", "/v1/call/%FF", "{}", 400),
        ("GET", "/v1/journal?limt=1", "", 400),
        ("GET", "/v1/plans/plan-000000000000", "", 404),
        ("GET", "/v1/events", "", 400),
        ("GET", "/v2", "", 404),
    ];
    for (method, path, body, expected) in mistakes {
        let (status, answer) = server.ask_with(&server.token, method, path, body.as_bytes());
        assert_eq!(
            (status, &answer["error"]["retryable"]),
            (expected, &json!(false)),
            "{path}: {answer}"
        );
    }
}

#[test]
fn a_body_that_is_too_long_is_refused_before_it_is_sent() {
    let home = Home::new();
    let server = Server::start(&home);
    for path in ["/v1/call/any", "/v1/artifacts"] {
        let mut status_line = [0; 12];
        connect(
            &server,
            &format!("POST {path} HTTP/1.1\r\nContent-Length: 9000000000"),
        )
        .read_exact(&mut status_line)
        .unwrap();
        assert_eq!(&status_line, b"HTTP/1.1 413");
    }
}

#[test]
fn a_client_that_hangs_up_cancels_its_call() {
    let home = Home::with_plugin("rogue");
    home.configure("[limits]\ndeadline_seconds = 600");
    let server = Server::start(&home);
    let last_entry =
        |kind| eventually(|| home.journal().pop().filter(|entry| entry["kind"] == kind));
    let stream = connect(&server, "POST /v1/call/greedy.sleep HTTP/1.1");
    last_entry("started");
    drop(stream);
    assert_eq!(last_entry("settled")["outcome"], "cancelled");
}

#[test]
fn an_artifacts_name_stays_text_in_its_header() {
    let home = Home::with_plugin("rogue");
    let server = Server::start(&home);
    let path = format!(
        "/v1/artifacts/{}",
        server.call("honest.draw", json!({})).1["got"]["uri"]
            .as_str()
            .unwrap()
    );
    let download = server.fetch(&path);
    let expected =
        "attachment; filename=\"drawing ___.png\"; filename*=UTF-8''drawing%20%22%C3%A9%22%2Epng";
    assert_eq!(download.headers()["content-disposition"], expected);
    assert_eq!(server.ask_with(&server.token, "DELETE", &path, b"").0, 200);
    assert_eq!(server.get(&path).0, 404);
}

#[test]
fn events_tell_a_caller_of_its_plans_approval_and_nothing_of_others() {
    let home = Home::with_plugin("rogue");
    let server = Server::start(&home);
    let mut request = format!("{}/v1/events", server.url.replace("http", "ws"))
        .into_client_request()
        .unwrap();
    request.headers_mut().insert(
        "Authorization",
        format!("Bearer {}", server.token).parse().unwrap(),
    );
    let (mut socket, _) = tungstenite::connect(request).unwrap();
    let mut next =
        || serde_json::from_str::<Value>(socket.read().unwrap().to_text().unwrap()).unwrap();

    home.call("honest.nothing", json!({})).value();
    let plan =
        server.call("honest.seal", json!({ "text": "entry" })).1["error"]["plan"]["id"].take();
    home.run(&["approve", plan.as_str().unwrap()]).value();
    assert_eq!(
        [next()["kind"].take(), next()["kind"].take()],
        ["planned", "approved"]
    );
    home.run(&["token", "revoke", "agent"]).value();
    assert_eq!(next()["error"]["code"], "unauthorized");
}

#[test]
fn metrics_count_requests_by_route_and_status() {
    let home = Home::new();
    let server = Server::start(&home);
    server.call("one", json!({}));
    server.call("two", json!({}));
    let metrics = server.fetch("/metrics");
    let line = r#"tollgate_http_request_duration_seconds_count{route="/v1/call/{address}",status="404"} 2"#;
    assert!(
        String::from_utf8_lossy(metrics.body())
            .lines()
            .any(|it| it == line)
    );
}

#[test]
fn the_openapi_document_is_valid_and_each_of_its_routes_is_served() {
    let home = Home::new();
    let server = Server::start(&home);
    let document = server.get("/openapi.json").1;
    let import = &document["paths"]["/v1/call/ledgerr_documents.ingest_file"]["post"];
    assert!(
        import["requestBody"]["content"]["application/json"]["schema"]["properties"]["path"]
            .is_object()
    );
    for (path, methods) in document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| path.starts_with("/v1"))
    {
        for method in methods.as_object().unwrap().keys() {
            let (status, answer) = server.ask_with(
                &server.token,
                &method.to_uppercase(),
                &path.replace(['{', '}'], ""),
                b"",
            );
            assert!(
                status != 405 && !answer.to_string().contains("no route"),
                "{method} {path}"
            );
        }
    }
    if peers::is_there("openapi-spec-validator", &["--help"]) {
        let file = home.write("openapi.json", document.to_string());
        Outcome::of(home.program("openapi-spec-validator").arg(file)).text();
    }
}

#[cfg(unix)]
#[test]
fn a_server_that_is_told_to_stop_finishes_its_calls() {
    let home = Home::with_plugin("rogue");
    let mut server = Server::start(&home);
    std::thread::scope(|scope| {
        let count = json!({ "to": 2, "pause_ms": 1000 });
        let (url, token) = (&server.url, &server.token);
        let call =
            scope.spawn(move || Server::post_to(url, token, "/v1/call/honest.count", &count));
        eventually(|| {
            home.journal()
                .into_iter()
                .find(|entry| entry["kind"] == "started")
        });
        crate::harness::signal("TERM", server.process.child.id());
        assert_eq!(call.join().unwrap(), Some((200, json!({ "got": 2 }))));
    });
    assert!(eventually(|| server.process.child.try_wait().unwrap()).success());
}
