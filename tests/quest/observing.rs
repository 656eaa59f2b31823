use serde_json::json;

use super::{Room, TOUR, column};
use crate::harness::Home;
use crate::harness::adb::Adb;

#[test]
fn devices_are_listed_with_no_grant_and_each_with_its_remedy() {
    let home = Home::new();
    let Some(adb) = Adb::start() else { return };
    let [ready, locked, offline] = [(); 3].map(|()| adb.headset());
    locked.become_unauthorized();
    offline.go_offline();

    let devices = &home.call("quest.devices", json!({})).value()["devices"];
    assert_eq!(
        column(devices, "/state"),
        json!(["device", "unauthorized", "offline"])
    );
    let remedy = format!(
        "To allow it: tollgate grant quest --device {}",
        ready.serial
    );
    let expected = json!({ "serial": ready.serial, "state": "device", "model": "Quest 3", "granted": false, "remedy": remedy });
    assert_eq!(devices[0], expected);
    assert!(
        devices[1]["remedy"]
            .as_str()
            .unwrap()
            .contains("Allow USB debugging")
    );

    home.run(&["grant", "quest", "--device", &ready.serial])
        .text();
    assert_eq!(
        home.call("quest.foreground", json!({})).value()["serial"],
        ready.serial
    );
}

#[test]
fn health_covers_the_whole_headset() {
    let Some(room) = Room::<1>::new() else { return };
    room.headsets[0].set("battery", "12");
    room.headsets[0].set("wakefulness", "Asleep");

    let health = room.call("health", json!({})).value();
    assert_eq!(health["warnings"], json!(["The battery is at 12%."]));
    assert_eq!(health["controllers"]["left"]["percent"], 60);
    assert_eq!(health["storage"]["available_kib"], 80_000_000);
    assert_eq!(health["thermal"]["cpu_celsius"], 44.5);
    assert_eq!([&health["awake"], &health["worn"]], [false, false]);
    assert_eq!(health["wifi"]["network"], "Classroom");

    let brief = room
        .call("health", json!({ "serial": "@class", "brief": true }))
        .value();
    let expected = json!([{
        "serial": health["serial"], "ok": true,
        "battery_percent": 12, "plugged_in": true, "awake": false, "warnings": health["warnings"],
    }]);
    assert_eq!(brief["devices"], expected);
}

#[test]
fn apps_are_listed_by_the_page_and_described() {
    let Some(room) = Room::<1>::new() else { return };
    room.headsets[0].install("org.museum.atlas", 8);

    let page = room
        .call("packages", json!({ "contains": "MUSEUM", "limit": 1 }))
        .value();
    assert_eq!(
        page["packages"],
        json!([{ "package": "org.museum.atlas", "version_code": 8 }])
    );
    assert_eq!([&page["count"], &page["next_offset"]], [2, 1]);
    assert_eq!(
        room.call("packages", json!({ "system": true })).value()["count"],
        3
    );

    let app = room.call("app", json!({ "package": TOUR })).value();
    assert_eq!(
        [&app["version_name"], &app["activity"]],
        ["3.0", "org.museum.tour.MainActivity"]
    );
    assert_eq!(
        room.call("app", json!({ "package": "org.absent" })).value()["installed"],
        false
    );
}

#[test]
fn the_provider_snapshot_follows_a_headset_from_ready_to_gone() {
    let Some(room) = Room::<1>::new() else { return };
    let [headset] = &room.headsets;
    let snapshot = || {
        room.call("provider", json!({ "serial": headset.serial }))
            .value()
    };
    let readiness = || snapshot()["device_health"]["readiness"].take();

    let members = [
        "capabilities",
        "device_health",
        "foreground_app",
        "mcp",
        "notes",
        "provider",
        "version",
    ];
    let mut found = Vec::from_iter(snapshot().as_object().unwrap().keys().cloned());
    found.sort();
    assert_eq!(found, members);
    assert_eq!(readiness(), "RuntimeReady");
    headset.set("foreground", "org.museum.tour/.MainActivity");
    assert_eq!(readiness(), "AppVisible");
    headset.set("foreground", "com.oculus.guardian/.GuardianDialogActivity");
    assert_eq!(readiness(), "SystemDialog");
    headset.unplug();
    assert_eq!(readiness(), "Disconnected");
}
