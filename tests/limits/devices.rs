//! What is sent to a headset and comes from it, with a real adb server and adbd.

use serde_json::json;

use super::capped::Capped;
use super::{KIB, MIB};
use crate::harness::adb::Adb;
use crate::harness::guests;

#[test]
fn a_commands_output_and_a_forwards_time_are_bounded() {
    guests::bundle("courier");
    let Some(adb) = Adb::start() else { return };
    let Some(mut agent) = Capped::with_plugin("courier") else {
        return;
    };
    let headset = adb.headset();
    agent.configure("device_output_mib = 1\n[callers.agent]\npre_approved = ['courier.*']");
    agent
        .run(&["grant", "courier", "--device", &headset.serial])
        .value();
    let order = |operation| json!({ "serial": headset.serial, "operation": operation });

    let printing = |bytes| {
        headset.write("/sdcard/long.txt", "x".repeat(bytes));
        headset.replace("dumpsys", "cat /sdcard/long.txt");
        order(json!({ "name": "battery" }))
    };
    let refusal = ("limit_exceeded", "device_output_mib = 1");
    let printed = agent.stops_at(MIB, "courier.look", printing, refusal);
    assert_eq!(printed["got"].as_str().unwrap().len(), MIB);

    let forward = |seconds| {
        let operation =
            json!({ "name": "forward", "local": 0, "remote": 8765, "seconds": seconds });
        json!({ "planned": order(operation) })
    };
    let refusal = ("limit_exceeded", "lease_seconds = 86400");
    agent.stops_at(86_400, "courier.operate", forward, refusal);
    assert_eq!(adb.forwards().len(), 1);
}

#[test]
fn an_operations_parameters_path_and_listing_are_bounded() {
    guests::bundle("courier");
    let Some(adb) = Adb::start() else { return };
    let Some(mut agent) = Capped::with_plugin("courier") else {
        return;
    };
    let headset = adb.headset();
    (agent.run(&["grant", "courier", "--device", &headset.serial])).value();
    let order = |name, path: String| json!({ "serial": headset.serial, "operation": { "name": name, "path": path } });

    headset.write("/sdcard/Many/0", "");
    let list = |bytes| order("list_files", format!("{:/>bytes$}", "/sdcard/Many"));
    agent.stops_at(1000, "courier.look", list, ("bad_arguments", "1,000 bytes"));
    // The parameters are measured before any is read.
    let longest = 16 * KIB - r#"{"path":""}"#.len();
    agent.refuses(
        "courier.look",
        list(longest),
        "bad_arguments",
        "1,000 bytes",
    );
    agent.refuses("courier.look", list(longest + 1), "bad_arguments", "16 KiB");

    // Links are quicker to make than files, and a file can have only so many.
    let folder = headset.path("/sdcard/Many");
    let file = |number: u32| folder.join(number.to_string());
    for number in 1..=100_000 {
        match number % 10_000 {
            0 => std::fs::write(file(number), "").unwrap(),
            past => std::fs::hard_link(file(number - past), file(number)).unwrap(),
        }
    }
    agent.refuses("courier.look", list(0), "limit_exceeded", "100,000 entries");
}

#[test]
fn a_push_takes_200_files_a_desired_state_500_and_a_log_20000_lines() {
    let Some(adb) = Adb::start() else { return };
    let Some(mut agent) = Capped::reading("quest") else {
        return;
    };
    let headset = adb.headset();
    let serial = &headset.serial;
    for plugin in ["quest", "kiosk"] {
        agent
            .run(&["grant", plugin, "--device", serial, "--read", "."])
            .value();
    }
    let [fitting, many, most] = [200, 201, 501].map(|files| {
        (0..files).for_each(|file| drop(agent.home.write(&format!("{files}/{file}"), "")));
        agent.home.file(&files.to_string())
    });

    let push = |folder| json!({ "serial": serial, "path": folder, "to": "/sdcard/Tour" });
    agent.refuses(
        "quest.push",
        push(&many),
        "bad_arguments",
        "more than 200 files",
    );
    agent.refuses("quest.push", push(&fitting), "approval_required", "");
    let desired = json!({ "serial": serial, "files": [{ "from": most, "to": "/sdcard/Tour" }] });
    agent.refuses(
        "kiosk.drift",
        desired,
        "invalid_desired_state",
        "over 500 files",
    );
    let lines = |lines| json!({ "serial": serial, "lines": lines });
    agent.stops_at(20_000, "quest.logcat", lines, ("bad_arguments", "20000"));
}
