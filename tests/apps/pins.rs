//! What a grant pins, and what an app can't change afterwards.

use serde_json::{Value, json};

use super::bare::Bare;
use super::{actions_of, grant};
use crate::harness::{Home, Mcp, guests};

fn command(name: &str, class: &str) -> Value {
    json!({ "name": name, "effects": [class] })
}

#[test]
fn an_app_that_changes_a_class_or_adds_a_command_needs_a_new_grant() {
    let home = Home::new();
    let before = Bare::describing(
        &home,
        "mail",
        json!([command("sync", "observe"), command("read", "observe")]),
    );
    grant(&home, "mail").value();
    drop(before);
    let commands = json!([
        command("sync", "commit"),
        command("read", "observe"),
        command("send", "act")
    ]);
    let app = Bare::describing(&home, "mail", commands);
    home.call("mail.sync", json!({})).expect(
        3,
        "app_changed",
        "was of class observe, and is now commit",
    );
    home.call("mail.send", json!({}))
        .expect_error("unknown_tool");
    assert!(app.heard("command").is_empty());
    home.call("mail.read", json!({})).value();
    assert_eq!(
        app.heard("command"),
        [json!({ "name": "read", "args": "{}" })]
    );

    grant(&home, "mail").value();
    home.call("mail.sync", json!({})).expect_plan();
    home.call("mail.send", json!({})).value();
}

#[test]
fn the_fixed_method_command_is_no_way_round_the_plans_of_an_app_that_now_describes_itself() {
    let home = Home::new();
    let before = Bare::fixed(&home, "mail");
    grant(&home, "mail").value();
    drop(before);
    let app = Bare::describing(&home, "mail", json!([command("send", "commit")]));
    home.call("mail.command", json!({ "name": "send" }))
        .expect_error("app_changed");
    assert!(app.heard("command").is_empty());
}

#[test]
fn forbidden_and_unfit_commands_are_left_out_with_the_reason() {
    let home = Home::new();
    let remote = json!({ "type": "object", "properties": { "a": { "$ref": "other.json" } } });
    let commands = json!([
        command("read", "observe"),
        command("getClipboard", "observe"),
        command("warp", "teleport"),
        command("a.b", "observe"),
        command("twin", "observe"),
        command("Twin", "commit"),
        { "name": "vague", "effects": [] },
        { "name": "remote", "effects": ["act"], "input": remote },
        { "name": "invalid", "effects": ["act"], "input": { "type": "object", "required": 5 } },
    ]);
    let _app = Bare::describing(&home, "mail", commands);
    let warnings = grant(&home, "mail").value()["warnings"].to_string();
    for words in [
        "clipboard",
        "no effect class.",
        "must be up to 64",
        "used twice",
        "declares no",
        "remote $ref",
        "is invalid",
    ] {
        assert!(warnings.contains(words), "{words}: {warnings}");
    }
    assert_eq!(actions_of(&home, "mail"), "health read");
    home.call("mail.getClipboard", json!({}))
        .expect_error("not_exposed");
}

#[test]
fn an_app_with_a_forbidden_name_or_too_many_commands_is_refused() {
    let home = Home::new();
    let _apps = ["clipboard", "tollgate"].map(|name| Bare::fixed(&home, name));
    grant(&home, "clipboard").expect_error("not_exposed");
    grant(&home, "tollgate").expect_error("name_collision");
    let many = (0..257).map(|number| command(&format!("c{number}"), "act"));
    let _many = Bare::describing(&home, "many", many.collect());
    grant(&home, "many").expect(1, "limit_exceeded", "256 commands");
    assert_eq!(home.run(&["grant", "apps"]).value()["grants"], json!([]));
}

#[test]
fn an_app_and_a_plugin_cannot_take_each_others_name() {
    let home = Home::new();
    let _apps = ["ledgerr_tax", "honest"].map(|name| Bare::fixed(&home, name));
    grant(&home, "ledgerr_tax").expect(3, "name_collision", "the plugin ledger");
    grant(&home, "honest").value();
    let installing = home.install_unsigned(guests::bundle("rogue"));
    installing.expect(3, "name_collision", "tollgate revoke apps --app honest");
}

#[test]
fn a_remembered_approval_covers_the_same_arguments_until_the_pin_changes() {
    let home = Home::new();
    let send = json!({ "name": "send", "effects": ["commit"], "input": { "type": "object" } });
    let before = Bare::describing(&home, "mail", json!([send]));
    grant(&home, "mail").value();
    let call = |to| home.call_as_agent("mail.send", json!({ "to": to }));
    home.run(&["approve", &call("ada").expect_plan(), "--remember", "1h"])
        .value();
    call("ada").value();
    call("bob").expect_plan();
    drop(before);
    let _app = Bare::describing(&home, "mail", json!([send, command("read", "observe")]));
    grant(&home, "mail").value();
    call("ada").expect_plan();
}

#[test]
fn an_mcp_client_is_told_when_only_a_schema_is_pinned_anew() {
    let home = Home::new();
    let taking = |name: &str| {
        let input = json!({ "type": "object", "properties": { name: { "type": "string" } } });
        let app = Bare::describing(
            &home,
            "mail",
            json!([{ "name": "find", "effects": ["observe"], "input": input }]),
        );
        grant(&home, "mail").value();
        app
    };
    let before = taking("words");
    let mut client = Mcp::start(&home, &[]);
    client.call("mail", json!({ "action": "find", "words": "x" }));
    drop(before);
    let app = taking("action");
    client.hear(|it| it["method"] == "notifications/tools/list_changed");
    client.call("mail", json!({ "command": "find", "action": "x" }));
    assert_eq!(app.heard("command")[0]["args"], r#"{"action":"x"}"#);
}

#[test]
fn an_app_that_a_teams_list_grants_waits_to_be_pinned() {
    let home = Home::new();
    let _app = Bare::fixed(&home, "hub");
    grant(&home, "hub").value();
    let list = home.write("team.toml", home.run(&["sync", "--export"]).text());
    home.run(&["revoke", "apps"]).value();
    home.run(&["sync", &list, "--yes", "--allow-unsigned"])
        .value();
    home.call("hub.health", json!({}))
        .expect(3, "tool_not_allowed", "have not been pinned");
    grant(&home, "hub").value();
    home.call("hub.health", json!({})).value();
}

#[test]
fn a_list_that_revokes_an_app_ends_its_pin_and_its_remembered_approvals() {
    let home = Home::new();
    let _app = Bare::describing(&home, "mail", json!([command("send", "commit")]));
    let without = home.write("without.toml", home.run(&["sync", "--export"]).text());
    grant(&home, "mail").value();
    let with = home.write("with.toml", home.run(&["sync", "--export"]).text());
    let send = || home.call_as_agent("mail.send", json!({}));
    home.run(&["approve", &send().expect_plan(), "--remember", "1h"])
        .value();
    send().value();

    for list in [without, with] {
        home.run(&["sync", &list, "--yes"]).value();
    }
    send().expect(3, "tool_not_allowed", "have not been pinned");
    grant(&home, "mail").value();
    send().expect_plan();
}

#[test]
fn explain_judges_each_pinned_command() {
    let home = Home::new();
    let commands = json!([command("read", "observe"), command("send", "commit")]);
    let _app = Bare::describing(&home, "mail", commands);
    grant(&home, "mail").value();
    let can = |address| home.run(&["explain", address]).value()["can"].to_string();
    let sending = r#"\"send\" of the app \"mail\", under an approved plan"#;
    assert!(can("mail.send").contains(sending));
    assert!(!can("mail.read").contains("send"));
}
