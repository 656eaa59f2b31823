use serde_json::json;

use super::Room;
use crate::harness::Home;
use crate::harness::adb::Adb;

#[test]
fn no_adb_server_and_no_device_are_told_apart() {
    let home = Home::new();
    let Some(mut adb) = Adb::start() else { return };
    assert_eq!(
        home.call("quest.devices", json!({})).value(),
        json!({ "devices": [] })
    );
    home.call("quest.health", json!({}))
        .expect(1, "no_device", "Plug one in");
    home.call("quest.health", json!({ "serial": "@all" }))
        .expect_error("no_device");

    adb.stop_server();
    home.call("quest.devices", json!({}))
        .expect(1, "adb_server_unreachable", "adb start-server");
    assert_eq!(
        home.call("quest.provider", json!({})).value()["version"],
        json!(null)
    );
}

#[test]
fn several_devices_and_none_named_are_listed() {
    let Some(room) = Room::<2>::new() else { return };
    let [one, other] = &room.headsets;
    room.change("reboot", json!({}))
        .expect(1, "several_devices", &other.serial);
    assert!(!one.take_commands().contains(&"reboot:".to_owned()));
}

#[test]
fn a_headset_that_is_not_granted_is_not_asked() {
    let Some(room) = Room::<1>::new() else { return };
    let stranger = room.adb.headset();
    stranger.take_commands();
    let named = json!({ "serial": stranger.serial });
    room.call("health", named.clone())
        .expect(3, "not_granted", "tollgate grant quest --device");
    room.change("wake", named).expect_error("not_granted");
    room.call("health", json!({ "serial": "@all" })).value();
    assert_eq!(stranger.take_commands(), [""; 0]);
}

#[test]
fn each_state_of_a_headset_has_its_error_and_remedy() {
    let Some(room) = Room::<1>::new() else { return };
    let [headset] = &room.headsets;
    let health = || room.call("health", json!({ "serial": headset.serial }));
    headset.go_offline();
    health().expect(1, "device_offline", "plug");
    headset.become_unauthorized();
    health().expect(1, "device_unauthorized", "USB debugging");
    headset.unplug();
    health().expect(1, "device_not_found", "Plug");
}

#[test]
fn a_headset_that_is_unplugged_in_mid_transfer_is_lost() {
    let Some(room) = Room::<1>::new() else { return };
    let ([headset], film) = (&room.headsets, vec![7; 8 << 20]);
    headset.write("/sdcard/film.mp4", &film);
    let path = room.home.write("film.mp4", film);
    for (action, arguments) in [
        ("push", json!({ "path": path, "to": "/sdcard/Download/" })),
        ("install", json!({ "path": path })),
        (
            "pull",
            json!({ "path": "/sdcard/film.mp4", "out": "part.mp4" }),
        ),
    ] {
        headset.plug_in();
        headset.go_offline_after(1 << 20);
        room.change(action, arguments).expect_error("device_lost");
    }
    assert!(!room.home.folder().join("part.mp4").exists());
}
