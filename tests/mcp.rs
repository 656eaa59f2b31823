//! MCP over stdio, as it is on the wire.

use serde_json::{Value, json};

use crate::harness::{Home, Mcp, eventually, guests};

fn named<'a>(tools: &'a [Value], name: &str) -> &'a Value {
    tools.iter().find(|tool| tool["name"] == name).unwrap()
}

#[test]
fn both_lists_keep_within_what_every_client_takes() {
    let home = Home::with_plugin("rogue");
    for flags in [&[][..], &["--flat"]] {
        let tools = Mcp::start(&home, flags).tools();
        assert!(!flags.is_empty() || tools.len() <= 40);
        for tool in tools {
            let (name, input) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
            assert!(
                name.len() <= 50
                    && name
                        .chars()
                        .all(|it| it.is_ascii_alphanumeric() || it == '_'),
                "{name}"
            );
            assert!(
                input["type"] == "object" && input["properties"].is_object(),
                "{name}"
            );
            assert!(
                ["oneOf", "anyOf", "allOf"]
                    .iter()
                    .all(|keyword| input.get(keyword).is_none()),
                "{name}"
            );
            assert!(
                tool.get("outputSchema")
                    .is_none_or(|output| output["type"] == "object"),
                "{name}"
            );
            assert!(!tool.to_string().contains("\"$ref\""), "{name}");
        }
    }
}

#[test]
fn a_grouped_tool_has_a_selector_and_a_flat_one_its_exact_schema_and_hints() {
    let home = Home::with_plugin("rogue");
    let grouped = Mcp::start(&home, &[]).tools();
    let schema = &named(&grouped, "honest")["inputSchema"];
    assert_eq!(schema["required"], json!(["action"]));
    assert!(
        schema["properties"]["action"]["enum"]
            .as_array()
            .unwrap()
            .contains(&json!("write"))
    );
    assert_eq!(
        named(&grouped, "honest")["annotations"]["readOnlyHint"],
        false
    );

    let flat = Mcp::start(&home, &["--flat"]).tools();
    assert_eq!(
        named(&flat, "honest_write")["inputSchema"]["required"],
        json!(["path", "text"])
    );
    let hints = |name| {
        ["readOnlyHint", "destructiveHint"]
            .map(|hint| named(&flat, name)["annotations"][hint] == true)
    };
    assert_eq!(
        [
            hints("honest_read"),
            hints("honest_keep"),
            hints("honest_write")
        ],
        [[true, false], [false, false], [false, true]]
    );
}

#[test]
fn progress_rises_and_comes_before_the_result() {
    let home = Home::with_plugin("rogue");
    let mut client = Mcp::start(&home, &[]);
    let arguments = json!({ "action": "count", "to": 3, "pause_ms": 200 });
    client.request(
        "tools/call",
        json!({ "name": "honest", "arguments": arguments, "_meta": { "progressToken": "mine" } }),
    );
    let figures: Vec<f64> = client
        .heard
        .iter()
        .map(|notice| notice["params"]["progress"].as_f64().unwrap())
        .collect();
    assert!(
        figures.is_sorted_by(|earlier, later| earlier < later) && figures.last() == Some(&3.0),
        "{figures:?}"
    );
    assert_eq!(
        client.heard.last().unwrap()["params"]["progressToken"],
        "mine"
    );
}

#[test]
fn cancelling_a_request_stops_its_guest() {
    let home = Home::with_plugin("rogue");
    home.configure("[limits]\ndeadline_seconds = 600\njob_after_seconds = 600");
    let mut client = Mcp::start(&home, &[]);
    let last_entry =
        |kind| eventually(|| home.journal().pop().filter(|entry| entry["kind"] == kind));
    let id = client.begin(
        "tools/call",
        json!({ "name": "greedy", "arguments": { "action": "spin" } }),
    );
    last_entry("started");
    client.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    assert_eq!(last_entry("settled")["outcome"], "cancelled");
}

#[test]
fn a_long_call_becomes_a_job_that_can_be_awaited_or_cancelled() {
    let home = Home::with_plugin("rogue");
    home.configure("[limits]\njob_after_seconds = 1\ndeadline_seconds = 600");
    let mut client = Mcp::start(&home, &[]);
    let notice = client.call(
        "honest",
        json!({ "action": "count", "to": 3, "pause_ms": 1000 }),
    );
    assert_eq!(notice["error"]["code"], "still_running");
    let status =
        json!({ "action": "status", "id": notice["error"]["job"]["id"], "wait_seconds": 30 });
    let ended = eventually(|| {
        Some(client.call("tollgate", status.clone())).filter(|job| job["status"] != "running")
    });
    assert_eq!(ended["result"], json!({ "got": 3 }));

    let notice = client.call("greedy", json!({ "action": "sleep" }));
    let cancelled = client.call(
        "tollgate",
        json!({ "action": "cancel", "id": notice["error"]["job"]["id"] }),
    );
    assert_eq!(cancelled["error"]["code"], "cancelled");
}

#[test]
fn a_client_that_hangs_up_ends_the_server_with_each_call_settled() {
    let home = Home::with_plugin("rogue");
    home.configure("[limits]\njob_after_seconds = 1\ndeadline_seconds = 600");
    let mut client = Mcp::start(&home, &[]);
    client.call("greedy", json!({ "action": "sleep" }));
    home.configure("[limits]\ndeadline_seconds = 600");
    client.begin("tools/call", json!({ "name": "greedy_sleep" }));
    let count = |member, value| {
        home.journal()
            .iter()
            .filter(|entry| entry[member] == value)
            .count()
    };
    eventually(|| (count("kind", "started") == 2).then_some(()));
    drop(client.process.child.stdin.take());
    assert!(eventually(|| client.process.child.try_wait().unwrap()).success());
    assert_eq!(count("outcome", "cancelled"), 2);
}

#[test]
fn a_client_hears_of_a_plugin_that_another_process_installs() {
    let (home, bundle) = (Home::new(), guests::bundle("rogue"));
    let mut client = Mcp::start(&home, &[]);
    let before = client.tools().len();
    home.install_unsigned(bundle).value();
    client.hear(|message| message["method"] == "notifications/tools/list_changed");
    assert_eq!(client.tools().len(), before + 4);
}

#[test]
fn the_built_in_tool_finds_describes_plans_and_withdraws() {
    let home = Home::with_plugin("rogue");
    let mut client = Mcp::start(&home, &[]);
    let mut ask = |arguments| client.call("tollgate", arguments);
    assert_eq!(
        ask(json!({ "action": "search", "query": "Slowly count" }))["actions"][0]["address"],
        "honest.count"
    );
    let described = ask(json!({ "action": "describe", "address": "honest_seal" }));
    assert_eq!(
        described["tools"][0]["actions"][0]["input_schema"]["required"],
        json!(["text"])
    );
    assert_eq!(
        ask(json!({ "action": "apply" }))["error"]["message"],
        "id: is required"
    );

    let id = ask(json!({ "action": "call", "address": "honest.seal", "arguments": r#"{"text":"a"}"#, "plan_only": true }))["id"].take();
    assert_eq!(
        ask(json!({ "action": "status", "id": id }))["status"],
        "pending"
    );
    assert_eq!(
        ask(json!({ "action": "cancel", "id": id }))["status"],
        "rejected"
    );
}

#[test]
fn an_image_is_shown_and_can_be_read_as_a_resource() {
    let home = Home::with_plugin("rogue");
    let mut client = Mcp::start(&home, &[]);
    let result = client.request(
        "tools/call",
        json!({ "name": "honest", "arguments": { "action": "draw" } }),
    );
    assert_eq!(
        result["content"][1],
        json!({ "type": "image", "data": "iVBORw==", "mimeType": "image/png" })
    );
    let read = client.request(
        "resources/read",
        json!({ "uri": result["content"][2]["uri"] }),
    );
    assert_eq!(read["contents"][0]["blob"], "iVBORw==");
}

#[test]
fn a_client_of_a_revision_without_links_is_sent_none() {
    let home = Home::with_plugin("rogue");
    let result = Mcp::speaking("2024-11-05", &home, &[])
        .request("tools/call", json!({ "name": "honest_draw" }));
    let kinds: Vec<&Value> = result["content"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["type"])
        .collect();
    assert_eq!(kinds, ["text", "image"]);
}

#[test]
fn only_the_typed_word_approves_and_only_where_the_operator_allows_asking() {
    let home = Home::with_plugin("rogue");
    let mut client = Mcp::start(&home, &[]);
    let seal = json!({ "action": "seal", "text": "entry" });
    assert_eq!(
        client.call("honest", seal.clone())["error"]["code"],
        "approval_required"
    );
    assert!(client.heard.is_empty());

    home.configure("[callers.agent]\nelicit = true");
    let mut answer_with = |answer: Value| {
        let id = client.begin("tools/call", json!({ "name": "honest", "arguments": seal }));
        let question = client.hear(|message| message["method"] == "elicitation/create");
        assert!(
            question["params"]["message"]
                .as_str()
                .unwrap()
                .contains("sealed store"),
            "{question}"
        );
        client.send(json!({ "id": question["id"], "result": answer }));
        Mcp::json_of(&client.response(id)["result"])
    };
    assert_eq!(
        answer_with(json!({ "action": "accept", "content": {} }))["error"]["code"],
        "approval_required"
    );
    assert_eq!(
        answer_with(json!({ "action": "cancel" }))["error"]["code"],
        "approval_required"
    );
    assert_eq!(
        answer_with(json!({ "action": "decline" }))["error"]["code"],
        "plan_rejected"
    );
    assert_eq!(
        answer_with(json!({ "action": "accept", "content": { "decision": "Approve" } }))["got"],
        "entry"
    );
}
