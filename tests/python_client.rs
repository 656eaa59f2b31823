//! The official Python SDK as the client, in the old protocol and the new.

use crate::harness::{Home, Outcome, Server, guests, in_repository, peers};

fn drive(transport: &str, mode: &str) {
    if !peers::is_there("python3", &["-c", "import mcp.client"]) {
        return;
    }
    let home = Home::new();
    home.write(
        "checking.csv",
        std::fs::read(in_repository("examples/ledger/checking.csv")).unwrap(),
    );
    let mut python = home.program("python3");
    python
        .arg(in_repository("tests/python_client.py"))
        .args([env!("CARGO_BIN_EXE_tollgate"), mode])
        .arg(guests::bundle("rogue"));
    let server = (transport == "http").then(|| Server::start(&home));
    if let Some(server) = &server {
        python.args([&format!("{}/mcp", server.url), &server.token]);
    }
    assert_eq!(Outcome::of(&mut python).text(), "done\n");
    let by_the_client =
        |entry: &serde_json::Value| entry["kind"] == "settled" && entry["caller"]["front"] == "mcp";
    assert!(home.journal().iter().any(by_the_client));
}

#[test]
fn closes_the_books_over_stdio_with_sessions() {
    drive("stdio", "legacy");
}

#[test]
fn closes_the_books_over_stdio_without_sessions() {
    drive("stdio", "2026-07-28");
}

#[test]
fn closes_the_books_over_http_with_sessions() {
    drive("http", "legacy");
}

#[test]
fn closes_the_books_over_http_without_sessions() {
    drive("http", "2026-07-28");
}
