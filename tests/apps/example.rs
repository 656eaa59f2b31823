//! The example app, on every front.

use serde_json::{Value, json};

use super::{actions_of, grant, names, start_tasks, with_tasks};
use crate::harness::{Home, Mcp, Outcome, Server, guests};

fn add(home: &Home, title: &str) -> Value {
    home.run(&["call", "tasks.add", &format!("title={title}")])
        .value()
}

fn count(home: &Home) -> usize {
    let listed = home.call("tasks.list", json!({})).value();
    listed["tasks"].as_array().unwrap().len()
}

#[test]
fn a_running_app_is_listed_and_can_be_called_only_while_it_is_granted() {
    let home = Home::new();
    assert_eq!(home.run(&["call", "apps.list"]).value(), json!([]));
    let app = start_tasks(&home);
    let listed = json!([{ "service": "control-tasks", "app": "tasks", "role": "tasks", "pid": app.child.id(), "version": "0.1.0" }]);
    assert_eq!(home.run(&["call", "apps.list"]).value(), listed);
    let offered = || home.run(&["call", "apps.tools", "app=tasks"]).value();
    assert_eq!(
        names(&offered()).join(" "),
        "tasks.add tasks.finish tasks.health tasks.list tasks.remove"
    );
    assert_eq!(offered()[0]["granted"], false);
    assert!(!offered().to_string().contains("uint32"));
    let refusal = || home.call("tasks.list", json!({}));
    refusal().expect(3, "tool_not_allowed", "tollgate grant apps --app tasks");

    let granted = grant(&home, "tasks").value();
    assert_eq!(granted["apps"]["tasks"]["remove"], json!(["commit"]));
    assert_eq!(offered()[0]["granted"], true);
    assert_eq!(actions_of(&home, "tasks"), "add finish health list remove");
    assert_eq!(
        add(&home, "Buy milk"),
        json!({ "id": 1, "title": "Buy milk", "done": false })
    );
    assert_eq!(
        home.run(&["call", "tasks.finish", "id=1"]).value()["done"],
        true
    );

    home.run(&["revoke", "apps", "--app", "tasks"]).value();
    refusal().expect(3, "tool_not_allowed", "not granted");
}

#[test]
fn arguments_are_checked_by_the_pinned_schema_and_the_apps_errors_keep_their_code() {
    let (home, _app) = with_tasks();
    let call = |words: &[&str]| home.run(&[&["call"], words].concat());
    call(&["tasks.add", "titel=x"]).expect(2, "invalid_arguments", "Did you mean title?");
    call(&["tasks.finish", "id=soon"]).expect(2, "invalid_arguments", "id");
    call(&["tasks.lsit"]).expect(2, "unknown_tool", "Did you mean list?");
    call(&["tasks.finish", "id=7"]).expect(1, "no_such_task", "there is no task 7");
    call(&["tasks.remove", "id=7"]).expect(1, "no_such_task", "there is no task 7");
    assert_eq!(count(&home), 0);
}

#[test]
fn a_command_that_commits_runs_once_under_its_approved_plan() {
    let (home, _app) = with_tasks();
    add(&home, "Buy milk");
    let waiting = home.call_as_agent("tasks.remove", json!({ "id": 1 }));
    let plan = &waiting.expect_error("approval_required")["plan"];
    assert_eq!(
        plan["plugin_summary"],
        "Remove the unfinished task \"Buy milk\""
    );
    assert_eq!(
        plan["steps"][0]["description"],
        "run the command \"remove\" of the app \"tasks\", with \"id=1\""
    );
    assert_eq!(count(&home), 1);

    let id = waiting.expect_plan();
    let removed = home.approve_and_apply(&id).value();
    assert_eq!(
        (removed["title"].as_str(), count(&home)),
        (Some("Buy milk"), 0)
    );
    assert_eq!(home.run(&["apply", &id]).value(), removed);
    let journal = home.journal();
    let steps = journal
        .iter()
        .filter(|it| it["kind"] == "step" && it["plan"] == id);
    assert_eq!(steps.count(), 1);
}

#[test]
fn a_plan_is_stale_once_the_app_would_do_something_else() {
    let (home, _app) = with_tasks();
    add(&home, "Buy milk");
    let plan = home.call("tasks.remove", json!({ "id": 1 })).expect_plan();
    home.call("tasks.finish", json!({ "id": 1 })).value();
    home.approve_and_apply(&plan).expect_error("plan_stale");
    assert_eq!(count(&home), 1);
}

#[test]
fn a_callers_allowlist_and_the_plugins_switch_hold_for_an_apps_commands() {
    let (home, _app) = with_tasks();
    home.configure("[callers.agent]\nallow = [\"tasks.list\"]");
    home.call_as_agent("tasks.list", json!({})).value();
    let refused = home.call_as_agent("tasks.add", json!({ "title": "x" }));
    refused.expect(3, "tool_not_allowed", "allowlist");
    let widening = home.run(&["grant", "apps", "--app", "tasks", "--as", "agent"]);
    widening.expect_error("operator_only");

    home.configure("[plugins.apps]\nenabled = false");
    home.call("tasks.list", json!({}))
        .expect_error("unknown_tool");
}

#[test]
fn a_script_calls_an_app_and_plans_need_yes() {
    let (home, _app) = with_tasks();
    let script = json!([
        { "tool": "tasks.add", "args": { "title": "Buy milk" } },
        { "tool": "tasks.remove", "args": { "id": 1 } },
        { "tool": "tasks.list", "args": {} },
    ]);
    let outcomes = home
        .run_with_input(&["run", "--yes"], &script.to_string())
        .value();
    assert_eq!(
        outcomes[2],
        json!({ "ok": true, "result": { "tasks": [] } })
    );
    let script = script.to_string().replace("\"id\":1", "\"id\":2");
    home.run_with_input(&["run"], &script).expect_plan();
}

#[test]
fn an_mcp_client_is_told_of_a_granted_app_and_calls_it() {
    let home = Home::new();
    let (_app, mut client) = (start_tasks(&home), Mcp::start(&home, &[]));
    let is_change = |it: &Value| it["method"] == "notifications/tools/list_changed";
    let has_tasks = |client: &mut Mcp| names(&client.tools().into()).contains(&"tasks");
    assert!(!has_tasks(&mut client));

    grant(&home, "tasks").value();
    client.hear(is_change);
    assert!(has_tasks(&mut client));
    assert_eq!(
        client.call("tasks", json!({ "action": "add", "title": "Buy milk" }))["id"],
        1
    );
    let waiting = client.call("tasks", json!({ "action": "remove", "id": 1 }));
    assert_eq!(waiting["error"]["code"], "approval_required");
    let listed = Mcp::start(&home, &["--flat"]).call("tasks_list", json!({}));
    assert_eq!(listed["tasks"][0]["title"], "Buy milk");

    home.run(&["revoke", "apps"]).value();
    client.hear(is_change);
    assert!(!has_tasks(&mut client));
}

#[test]
fn an_http_client_calls_an_app_that_quits_and_is_started_again() {
    let (home, app) = with_tasks();
    let server = Server::start(&home);
    let add = || server.call("tasks.add", json!({ "title": "Buy milk" }));
    assert_eq!(add().0, 200);
    assert_eq!(server.call("tasks.remove", json!({ "id": 1 })).0, 202);
    assert!(server.get("/openapi.json").1["paths"]["/v1/call/tasks.add"].is_object());

    drop(app);
    let (status, body) = add();
    assert_eq!(
        (status, &body["error"]["code"]),
        (502, &json!("service_unavailable"))
    );
    assert_eq!(body["error"]["retryable"], true);
    assert_eq!(
        server.call("apps.list", json!({})).1,
        json!({ "services": [] })
    );
    assert!(names(&server.get("/v1/tools").1["tools"]).contains(&"tasks"));

    let _app = start_tasks(&home);
    assert_eq!(add().1["id"], 1);
}

#[test]
fn a_second_copy_of_an_app_leaves_the_first_in_service() {
    let (home, _app) = with_tasks();
    let second = Outcome::of(&mut home.program(guests::program("tasks-app")));
    assert!(
        second.stderr.contains("tasks is running already"),
        "{second:?}"
    );
    assert_eq!(add(&home, "Buy milk")["id"], 1);
}

#[test]
#[cfg(unix)]
fn an_app_that_is_frozen_is_named_and_works_again_when_it_thaws() {
    let (home, app) = with_tasks();
    let signal = |name| crate::harness::signal(name, app.child.id());
    signal("STOP");
    let frozen = home.run(&["call", "tasks.add", "title=lost"]);
    frozen.expect(1, "service_unavailable", "does not answer");
    signal("CONT");
    assert_eq!(add(&home, "Buy milk")["id"], 1);
}
