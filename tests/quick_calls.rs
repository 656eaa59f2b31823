//! Over stdio, each call but a client's first begins on a shortcut past the MCP library. The client
//! must not be able to tell.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Home, Mcp, Process, eventually};

const PATIENT: &str = "[limits]\ndeadline_seconds = 600\njob_after_seconds = 600";

fn after_a_first_call(home: &Home) -> Mcp {
    let mut client = Mcp::start(home, &[]);
    client.call("honest_nothing", json!({}));
    client
}

fn count(home: &Home, action: &str, kind: &str) -> usize {
    let is_it = |entry: &&Value| entry["action"] == action && entry["kind"] == kind;
    home.journal().iter().filter(is_it).count()
}

#[test]
fn later_calls_are_answered_and_journaled_just_as_the_first_was() {
    let home = Home::with_plugin("rogue");
    let params = json!({ "name": "honest", "arguments": { "action": "echo", "text": "é\n\"" } });
    for revision in ["2024-11-05", "2025-06-18", "2025-11-25"] {
        let mut client = Mcp::speaking(revision, &home, &[]);
        let first = client.request("tools/call", params.clone());
        assert_eq!(first["isError"], false);
        for _ in 0..20 {
            assert_eq!(client.request("tools/call", params.clone()), first);
        }
    }
    let journal = home.journal();
    let calls = Vec::from_iter(journal.iter().filter(|it| it["action"] == "honest.echo"));
    assert_eq!(calls.len(), 2 * 3 * 21);
    assert!(calls.iter().all(|it| it["caller"] == calls[0]["caller"]));
}

#[test]
fn a_sessionless_request_is_judged_by_its_own_meta() {
    let home = Home::with_plugin("rogue");
    let mut server = Process::start(&mut home.command(&["mcp"]));
    let mut ask = |revision: &str, client: &str| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientInfo": { "name": client, "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({ "name": "honest_nothing", "_meta": meta });
        let request =
            json!({ "jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": params });
        server.write_line(&request.to_string());
        server.read_line()
    };
    let first = ask("2026-07-28", "one");
    assert!(first.contains(r#""resultType":"complete""#), "{first}");
    (0..20).for_each(|_| assert_eq!(ask("2026-07-28", "one"), first));
    assert!(ask("2099-01-01", "one").contains(r#""error":"#));
    assert_eq!(ask("2026-07-28", "another"), first);
    assert_eq!(
        home.journal().pop().unwrap()["caller"]["client"],
        "another 1"
    );
}

#[test]
fn a_call_that_fails_reports_or_makes_an_artifact_runs_once_and_is_answered_in_full() {
    let home = Home::with_plugin("rogue");
    let mut client = after_a_first_call(&home);
    for _ in 0..5 {
        assert_eq!(
            client.call("honest_fail", json!({}))["error"]["code"],
            "out_of_ink"
        );
        let drawn = client.request("tools/call", json!({ "name": "honest_draw" }));
        assert_eq!(drawn["content"][1]["type"], "image");
        let (arguments, meta) = (
            json!({ "to": 1, "pause_ms": 0 }),
            json!({ "progressToken": 7 }),
        );
        let params = json!({ "name": "honest_count", "arguments": arguments, "_meta": meta });
        client.request("tools/call", params);
        assert_eq!(client.heard.pop().unwrap()["params"]["progressToken"], 7);
    }
    for action in ["honest.fail", "honest.draw", "honest.count"] {
        assert_eq!(count(&home, action, "started"), 5, "{action}");
    }
}

#[test]
fn a_call_that_turns_out_slow_holds_up_no_other_and_can_be_cancelled() {
    let home = Home::with_plugin("rogue");
    home.configure(PATIENT);
    let mut client = after_a_first_call(&home);
    let id = client.begin("tools/call", json!({ "name": "greedy_sleep" }));
    assert!(client.call("honest_nothing", json!({}))["error"].is_null());
    eventually(|| (count(&home, "greedy.sleep", "started") == 1).then_some(()));
    client.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    let settled = eventually(|| {
        home.journal()
            .pop()
            .filter(|it| it["outcome"] == "cancelled")
    });
    assert_eq!(settled["action"], "greedy.sleep");
    assert_eq!(count(&home, "greedy.sleep", "started"), 1);
}

#[test]
fn a_client_that_writes_all_before_it_reads_gets_every_answer_whole() {
    const CALLS: u64 = 200;
    let home = Home::with_plugin("rogue");
    home.configure(PATIENT);
    let mut command = home.command(&["mcp"]);
    let mut server = (command.stdin(Stdio::piped()).stdout(Stdio::piped()))
        .spawn()
        .unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut send = |id: u64, method: &str, params: Value| {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        writeln!(input, "{request}").unwrap();
    };
    let client = json!({ "name": "test-client", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    // Together the answers overfill a pipe, and some requests are too long for the shortcut.
    let text = |id: u64| {
        id.to_string()
            .repeat(if id % 50 == 49 { 40_000 } else { 1000 })
    };
    let echo = |id| json!({ "name": "honest_echo", "arguments": { "text": text(id) } });
    send(CALLS, "initialize", hello);
    send(CALLS + 1, "tools/call", echo(0));
    assert_eq!(lines.by_ref().take(2).count(), 2);

    (0..CALLS).for_each(|id| send(id, "tools/call", echo(id)));
    let mut ids = Vec::from_iter(lines.take(CALLS as usize).map(|line| {
        let response: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let (id, answer) = (
            response["id"].as_u64().unwrap(),
            Mcp::json_of(&response["result"]),
        );
        assert!(answer["got"]["text"] == text(id) || answer["error"]["code"] == "busy");
        id
    }));
    drop(input);
    assert!(server.wait().unwrap().success());
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(0..CALLS));
}
