//! What `reach.py` and `reach.js` must do alike, against real servers and devices.

use serde_json::{Value, json};
use tollgate_gate::policy::device::DeviceOperation;

use crate::harness::adb::{Adb, apk};
use crate::harness::{Home, bundles};
use crate::network::web::{Web, reply};

/// Grants the plugin a server, with a key and a login for it.
pub fn connect(home: &Home, plugin: &str) -> Web {
    let web = Web::start(|heard| match heard.target() {
        "/token" => reply(
            "200 OK",
            "",
            r#"{"access_token":"token-0123456789","token_type":"Bearer"}"#,
        ),
        "/found" => reply("200 OK", "X-Kind: town\r\n", r#"{"town":"Köln"}"#),
        moved if moved.starts_with("/moved") => reply("302 Found", "Location: /found\r\n", ""),
        _ => reply("201 Created", "", ""),
    });
    home.configure(&format!(
        "[plugins.{plugin}.settings]\nservice = '{}'",
        web.url
    ));
    home.run(&["grant", plugin, "--origin", &web.url]).value();
    let reading = json!({ "url": web.url, "other": web.url });
    home.call("reach.read", reading)
        .expect_error("login_required");
    home.run_with_input(&["secret", "set", plugin, "key"], "key-0123456789")
        .value();

    let page = home.call("reach.join", json!({})).value();
    let page: url::Url = page["url"].as_str().unwrap().parse().unwrap();
    let (_, state) = page.query_pairs().find(|it| it.0 == "state").unwrap();
    home.call("reach.join", json!({ "state": state })).value();
    assert!(web.heard()[0].body.contains("code=the-code"));
    web
}

pub fn check_reads(home: &Home, web: &Web) {
    let (other, before) = (Web::echo(), web.heard().len());
    let read = home.call("reach.read", json!({ "url": web.url, "other": other.url }));
    let expected = json!({
        "found": [true, "town", { "town": "Köln" }],
        "both": [302, "not_granted"],
        "socket": [true, "GET"],
        "has_time": true,
    });
    assert_eq!(read.value(), expected);
    let first = &web.heard()[before];
    assert_eq!(first.target(), "/moved?town=K%C3%B6ln%20%26%20co");
    assert_eq!(
        first.header("authorization"),
        Some("Bearer token-0123456789")
    );
    assert!(other.heard().is_empty());
}

pub fn check_changes(home: &Home, web: &Web) {
    let before = web.heard().len();
    let send = |stray: bool| {
        let asked = home.call("reach.send", json!({ "url": web.url, "stray": stray }));
        home.approve_and_apply(&asked.expect_plan())
    };
    send(true).expect_error("not_in_plan");
    send(false).value();
    let heard = web.heard();
    let [order, removal, message] = &heard[before..] else {
        panic!("{heard:?}")
    };
    assert_eq!(order.body, "{\n  \"town\": \"Köln\"\n}");
    assert_eq!(order.header("content-type"), Some("application/json"));
    assert_eq!(order.header("x-shop"), Some("1"));
    assert!(removal.head.starts_with("DELETE /orders/7 "));
    assert_eq!(message.body, "ordered");
}

pub fn check_calls(home: &Home, plugin: &str) {
    let notes = home.write("notes.wasm", bundles::packed(&bundles::manifest("1.0.0")));
    home.install_unsigned(notes).value();
    home.call("notes.keep", json!({ "text": "é" })).value();
    let tell = || {
        home.call(
            "reach.tell",
            json!({ "address": "notes.recall", "arguments": {} }),
        )
    };
    tell().expect_error("not_granted");
    home.run(&["grant", plugin, "--call", "notes.*"]).value();
    let records = json!([{ "answer": { "text": "é" } }]);
    assert_eq!(tell().expect_error("as_told")["evidence"], records);
    let kept = json!({ "action": "reach.tell", "records": records, "older": 0 });
    assert_eq!(home.call("reach.recall", json!({})).value(), kept);
}

/// The test is in a private network from here on.
pub fn check_devices(home: &Home, plugin: &str) {
    let Some(adb) = Adb::start() else { return };
    let (headset, other) = (adb.headset(), adb.headset());
    let serial = &headset.serial;
    home.run(&["grant", plugin, "--device", serial]).value();
    headset.write("/sdcard/a.txt", "abc");
    let seen = home.call(
        "reach.look",
        json!({ "serial": serial, "other": other.serial }),
    );
    let expected = json!({
        "granted": [serial],
        "group": [serial],
        "has_server": true,
        "battery": [0, true],
        "pulled": 3,
        "refused": "not_granted",
        "lease": [true, true, true],
    });
    assert_eq!(seen.value(), expected);

    let apk = home.write("tour.apk", apk("com.example.tour", 1));
    let asked = home.call("reach.start", json!({ "serial": serial, "apk": apk }));
    home.approve_and_apply(&asked.expect_plan()).value();
    let commands = headset.take_commands();
    let extras = "--es text 'é b' --ez on true --ei small 1 --el large 2 --ef part 0.5";
    assert!(commands.last().unwrap().ends_with(extras), "{commands:?}");
}

/// The parameters that each of the host's operations can't do without.
pub fn required_parameters() -> Value {
    let row = |operation: &DeviceOperation| {
        let mut names = operation.parameters().to_vec();
        names.retain(|name| !name.ends_with('?'));
        names.sort_unstable();
        (operation.name(), names)
    };
    DeviceOperation::ALL.iter().map(row).collect()
}
