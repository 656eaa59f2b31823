use serde_json::json;

use super::{Room, TOUR, column};
use crate::harness::adb::apk;

#[test]
fn an_approved_launch_happens_once_for_that_app_and_headset() {
    let Some(room) = Room::<2>::new() else { return };
    let [named, other] = &room.headsets;
    let launch = |serial: &str, package: &str| {
        room.propose("launch", json!({ "serial": serial, "package": package }))
    };
    let plan = launch(&named.serial, TOUR);
    room.home
        .run(&["apply", &plan, "--as", "agent"])
        .expect_error("approval_required");
    assert_eq!(named.get("foreground"), None);

    let result = room.home.approve_and_apply(&plan).value();
    named.take_commands();
    other.take_commands();
    assert_eq!(
        room.home.run(&["apply", &plan, "--as", "agent"]).value(),
        result
    );
    for again in [
        launch(&named.serial, TOUR),
        launch(&named.serial, "org.other.app"),
        launch(&other.serial, TOUR),
    ] {
        assert_ne!(again, plan);
    }
    assert_eq!([named.take_commands(), other.take_commands()], [[""; 0]; 2]);
    assert_eq!(other.get("foreground"), None);
}

#[test]
fn an_apk_that_is_swapped_after_its_plan_is_not_installed() {
    let Some(room) = Room::<1>::new() else { return };
    let path = room.home.write("tour.apk", apk(TOUR, 4));
    let plan = room
        .call("install", json!({ "serial": "@class", "path": path }))
        .expect_plan();
    room.home.write("tour.apk", apk("org.other.app", 1));
    room.home
        .approve_and_apply(&plan)
        .expect_error("plan_stale");
    assert_eq!(room.headsets[0].get("packages/org.other.app"), None);
}

#[test]
fn a_second_lease_holder_is_refused_until_the_first_lets_go() {
    let Some(room) = Room::<2>::new() else { return };
    let named = json!({ "serial": room.headsets[0].serial });
    let as_agent = |action: &str| room.home.call_as_agent(action, named.clone());
    assert_eq!(as_agent("quest.lease").value()["lease"]["holder"], "agent");

    room.call("lease", named.clone()).expect_error("lease_held");
    let twin = json!({ "serial": named["serial"], "label": "another agent" });
    room.home
        .call_as_agent("quest.lease", twin)
        .expect_error("lease_held");
    room.call("health", named.clone()).value();
    let class = json!({ "serial": "@class" });
    assert_eq!(
        column(
            &room.call("leases", class.clone()).value()["devices"],
            "/lease/holder"
        ),
        json!(["agent", null])
    );
    let woken = room.change("wake", class).value();
    assert_eq!(
        column(&woken["devices"], "/error/code"),
        json!(["lease_held", null])
    );
    room.home
        .approve_and_apply(&as_agent("quest.wake").expect_plan())
        .value();

    assert_eq!(as_agent("quest.release").value()["released"], true);
    assert_eq!(
        room.call("lease", named.clone()).value()["lease"]["holder"],
        "operator"
    );
}

#[test]
fn a_shell_command_is_neither_pre_approved_nor_remembered() {
    let Some(room) = Room::<1>::new() else { return };
    room.configure("[callers.agent]\npre_approved = ['quest.*']");
    let headset = &room.headsets[0];
    let named = json!({ "serial": headset.serial });
    room.home.call_as_agent("quest.wake", named).value();
    headset.take_commands();

    let command = json!({ "serial": headset.serial, "command": "echo once" });
    let plan = room.propose("shell", command.clone());
    let remembering = room.home.run(&["approve", &plan, "--remember", "8h"]);
    remembering.expect(2, "usage", "never remembered");
    room.propose("shell", command);
    assert_eq!(headset.take_commands(), [""; 0]);
}
