//! Reading and using a page: snapshots, frames, tabs, dialogs and captures.

use serde_json::json;

use super::{Rig, assert_has, by_name};

#[test]
fn a_snapshot_outlines_what_is_shown_and_its_refs_hold_until_the_page_is_left() {
    let Some(rig) = Rig::new() else { return };
    let mut agent = rig.agent_at("/controls");
    let outline = agent.outline();
    for part in [
        "navigation \"Site\"\n  list\n    link #r1.1 \"Booked\" -> /booked\n",
        "table\n  row \"Port | Fare\"\n  row \"Bergen | 90\"\n",
        "\"Off\" [disabled]",
        "\"Shadowed\"",
    ] {
        assert_has(&outline, part);
    }
    assert!(!outline.contains("Hidden") && !outline.contains("Folded"));

    let later = agent.finds("Later");
    agent.clicks("#add");
    assert_has(agent.outline(), "\"New\"");
    assert_eq!(agent.finds("Later"), later);
    agent.does("click", json!({ "ref": format!("#{later}") }));
    agent.sees("Arrived");

    let found = agent.does("snapshot", json!({ "find": "bergen" }));
    assert_eq!(found["outline"], "table\n  row \"Bergen | 90\"");
    let first = agent.does("snapshot", json!({ "max_text": 60 }));
    let rest = agent.does("snapshot", json!({ "offset": first["next_offset"] }));
    let parts = [&first, &rest].map(|it| it["outline"].as_str().unwrap());
    assert_eq!(parts.join("\n"), agent.outline());

    assert_eq!(
        agent.does("click", json!({ "ref": "r1.1" }))["title"],
        "Booked"
    );
    agent.fails(
        "click",
        json!({ "ref": later }),
        "not_found",
        "new snapshot",
    );
    agent.fails(
        "click",
        json!({ "ref": "r99.1" }),
        "not_found",
        "only in the process",
    );
    assert_eq!(agent.does("back", json!({}))["title"], "Controls");
    agent.fails("back", json!({}), "not_found", "no earlier page");
    assert_eq!(agent.does("forward", json!({}))["title"], "Booked");
    let missing = agent.does("navigate", json!({ "url": rig.url("/nothing") }));
    assert_eq!(missing["status"], 404);
}

#[test]
fn input_is_real_and_reaches_shadow_roots_and_frames_of_other_sites() {
    let Some(rig) = Rig::new() else { return };
    rig.grant(&by_name(&rig.other));
    let mut agent = rig.agent_at("/controls");
    agent.clicks("#count");
    agent.sees("Trusted: true");
    agent.clicks("#shadowed");
    agent.sees("In shadow");
    agent.does(
        "type",
        json!({ "selector": "#keys", "text": "ab", "by_key": true }),
    );
    agent.sees("Up: b");
    agent.does("press", json!({ "key": "ctrl+a" }));
    agent.does("press", json!({ "key": "z" }));
    assert_has(agent.outline(), r#""Keys" = "z""#);
    agent.fails(
        "click",
        json!({ "selector": "#off" }),
        "blocked",
        "disabled",
    );
    agent.fails(
        "click",
        json!({ "selector": "#under" }),
        "blocked",
        "#veil covers it",
    );

    let top = |agent: &mut super::Agent| {
        agent.does("read", json!({}))["nodes"][0]["bounds"]["y"].as_f64()
    };
    let before = top(&mut agent);
    agent.does("scroll", json!({ "dy": 300 }));
    crate::harness::eventually(|| (top(&mut agent) < before).then_some(()));

    agent.sees("Greet");
    let greeting = agent.finds("Greeting");
    agent.does("type", json!({ "ref": greeting, "text": "hei" }));
    agent.clicks("#greet");
    agent.sees("Said hei");
}

#[test]
fn a_dialog_is_reported_and_answered_and_the_console_is_kept() {
    let Some(rig) = Rig::new() else { return };
    let mut agent = rig.agent_at("/controls");
    let dialog = agent.clicks("#ask")["dialog"].take();
    assert_eq!(dialog, json!({ "kind": "prompt", "message": "Who goes?" }));
    agent.fails("snapshot", json!({}), "dialog_open", "Who goes?");
    agent.does("dialog", json!({ "accept": true, "text": "A friend" }));
    agent.sees("A friend");
    agent.fails(
        "dialog",
        json!({ "accept": true }),
        "not_found",
        "no dialog",
    );
    let never = json!({ "text": "A foe", "seconds": 0.2 });
    agent.fails("wait", never, "browser_timeout", "A foe");

    agent.clicks("#fail");
    let console = agent.does("console", json!({}));
    assert_has(&console, r#"{"level":"log","text":"ready 1 {a: 2}"}"#);
    assert_has(&console, "undefinedFunction is not defined");
}

#[test]
fn a_pop_up_is_a_tab_and_each_session_has_a_browser_of_its_own() {
    let Some(rig) = Rig::new() else { return };
    let mut agent = rig.agent_at("/controls");
    let count = agent.finds("Count");
    let clicked = agent.clicks("#new");
    assert_eq!(clicked["page_id"], "p1");
    assert_eq!(clicked["opened"][0]["page_id"], "p2", "{clicked}");
    agent.does("switch_tab", json!({ "page_id": "p2" }));
    agent.sees("is booked");
    agent.fails("click", json!({ "ref": count }), "not_found", "the tab p1");
    assert_eq!(agent.does("tabs", json!({}))["tabs"][1]["current"], true);
    assert_eq!(
        rig.home.call("browser.tabs", json!({})).value()["tabs"],
        json!([])
    );
    assert_eq!(agent.does("close_tab", json!({}))["page_id"], "p1");
    agent.does("click", json!({ "ref": count }));
    assert_eq!(agent.does("close", json!({}))["closed"], true);
    agent.fails("snapshot", json!({}), "no_session", "open a page");
}

#[test]
fn a_click_lands_though_the_page_shifts_as_the_pointer_moves_and_its_box_is_hidden() {
    let Some(rig) = Rig::new() else { return };
    let mut agent = rig.agent_at("/shifting");
    agent.clicks("#new");
    agent.does("hover", json!({ "selector": "#menu" }));
    agent.sees("Unfolded");
    agent.clicks("#styled");
    assert_has(agent.outline(), r#""Styled" [checked"#);
}

#[test]
fn a_blank_argument_of_a_wait_counts_as_left_out() {
    let Some(rig) = Rig::new() else { return };
    let mut agent = rig.agent_at("/booked");
    for name in ["text", "selector", "url"] {
        for blank in ["", " \n"] {
            agent.fails(
                "wait",
                json!({ name: blank }),
                "invalid_arguments",
                "give text",
            );
        }
    }
    let gone = json!({ "text": "Never", "selector": "", "url": "", "gone": true });
    assert_eq!(agent.does("wait", gone)["title"], "Booked");
}
