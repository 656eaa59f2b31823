//! Calls that run beside each other, and inside each other.

use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::{Value, json};

use super::capped::Capped;
use super::network::courier_for;
use crate::harness::bundles::with_section;
use crate::harness::{Mcp, guests};
use crate::network::web::{Web, reply};

#[test]
fn concurrent_calls_is_at_most_1024() {
    let Some(agent) = Capped::built_in(|_| {}) else {
        return;
    };
    agent.configure("concurrent_calls = 1025");
    (agent.run(&["tools"])).expect(2, "bad_config", "at most 1024");
    agent.configure("concurrent_calls = 1024");
    agent.run(&["tools"]).value();
}

#[test]
fn a_callers_129th_waiting_call_is_turned_away_and_the_others_are_served() {
    let door = Arc::new(RwLock::new(()));
    let (shut, behind) = (door.write(), door.clone());
    let web = Web::start(move |_| {
        let _open = behind.read();
        reply("200 OK", "", "")
    });
    let Some(mut agent) = courier_for(&web.url) else {
        return;
    };
    agent.configure("concurrent_calls = 1");
    let call = json!({ "name": "courier_fetch", "arguments": { "url": web.url } });
    for _ in 0..1 + 128 + 1 {
        agent.mcp.begin("tools/call", call.clone());
    }
    let mut answer = || Mcp::json_of(&agent.mcp.hear(|it| it["result"].is_object())["result"]);
    assert_eq!(answer()["error"]["code"], "busy");
    drop(shut);
    for _ in 0..1 + 128 {
        let answer = answer();
        assert_eq!(answer["got"]["status"], 200, "{answer}");
    }
}

/// Installs `courier` under this name, with one action that may call `next`.
fn install_link(agent: &Capped, name: &str, next: &str) {
    let object = json!({ "type": "object" });
    let ask = json!({ "name": "ask", "description": "", "effects": ["observe"], "input": object, "output": object });
    let manifest = json!({
        "manifest_version": 1, "name": name, "version": "1.0.0", "description": "Asks the next.",
        "capabilities": ["tools"], "wants": { "calls": [next] },
        "tools": [{ "name": name, "description": "Asks the next.", "actions": [ask] }],
    });
    let component = std::fs::read(guests::component("courier")).unwrap();
    let bundle = with_section(component, "tollgate-manifest", &manifest.to_string());
    let file = agent.home.write("link.wasm", bundle);
    (agent.run(&["plugin", "install", &file, "--allow-unsigned", "--yes"])).value();
    agent.run(&["grant", name, "--call", next]).value();
}

#[test]
fn a_chain_of_calls_has_at_most_8_plugins() {
    let Some(mut agent) = Capped::with_plugin("courier") else {
        return;
    };
    // The chain is link8, link7, and so on to link1, and ends in `courier`.
    let address = |link: usize| match link {
        0 => "courier.recall".to_owned(),
        _ => format!("link{link}.ask"),
    };
    for link in 1..=8 {
        install_link(&agent, &format!("link{link}"), &address(link - 1));
    }
    let through = |links: usize| {
        let wrap = |inner: Value, link| json!({ "address": address(link), "arguments": inner });
        (0..links).fold(json!({}), wrap)
    };
    assert_eq!(agent.allows(&address(7), through(7)), json!({ "got": [] }));
    agent.refuses(&address(8), through(8), "not_allowed", "at most 8 deep");
}
