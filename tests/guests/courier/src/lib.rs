//! A plugin that does on the network, on devices and with other plugins whatever it is told, so that
//! tests can see what the host lets through.

mod devices;
mod network;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_sdk::{Error, Plan, Result, action, evidence, tools};

/// What every action gives.
#[derive(Serialize, JsonSchema)]
struct Got {
    got: Value,
}

fn got(value: impl Serialize) -> Result<Got> {
    Ok(Got {
        got: serde_json::to_value(value)?,
    })
}

#[derive(Deserialize, JsonSchema)]
#[allow(dead_code, reason = "only the host reads them")]
struct Settings {
    /// Where the key is sent.
    keyed: Option<String>,
    /// Where it logs in, and sends the token.
    service: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Calling {
    address: String,
    arguments: Value,
}

/// Call another action, with the class `observe`.
#[action(effects(observe))]
fn ask(calling: Calling) -> Result<Got> {
    got(tools::call::<Value>(&calling.address, &calling.arguments)?)
}

/// Under any other tool's name it only asks, so that copies of it can make a chain.
fn ask_as(_tool: &str, _action: &str, calling: Value) -> Result<Value> {
    Ok(ask(serde_json::from_value(calling)?)?.got)
}

fn plan_nothing(tool: &str, _action: &str, _arguments: Value) -> Result<Plan> {
    Err(Error::new("no_plan", format!("{tool} only asks")))
}

/// Call another action, with the class `record`, and then fail.
#[action(effects(record))]
fn tell_and_fail(calling: Calling) -> Result<Got> {
    evidence::attach(&ask(calling)?)?;
    Err(Error::new("as_told", "it fails afterwards"))
}

/// Read the evidence.
#[action(effects(observe))]
fn recall() -> Result<Got> {
    got(Vec::from_iter(
        evidence::recall(None, 10)?
            .into_iter()
            .flat_map(|it| it.records),
    ))
}

tollgate_sdk::plugin! {
    /// Does as it is told.
    plugin "courier" uses [http, websocket, tools, adb, leases, evidence, files, artifacts] with Settings;
    wants {
        "origins": ["*"],
        "calls": ["honest.*", "courier.*"],
        "device_ports": [8765],
        "read_messages": { "command": ["status"] },
        "credentials": {
            "key": { "origins": [{ "setting": "keyed" }], "header": "X-Api-Key: {secret}" },
            "account": {
                "origins": [{ "setting": "service" }],
                "oauth": {
                    "authorize_url": { "setting": "service", "path": "/authorize" },
                    "token_url": { "setting": "service", "path": "/token" },
                    "scopes": ["read", "offline_access"],
                },
            },
        },
    };
    otherwise ask_as, plan_nothing;

    /// Does as it is told.
    tool courier {
        ask, tell_and_fail, recall,
        network::fetch, network::change, network::join, network::listen, network::speak,
        devices::look, devices::operate, devices::lease,
    }
}
