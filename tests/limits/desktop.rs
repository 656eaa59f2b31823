//! Readings and input, with a real app on a private desktop.

use serde_json::{Value, json};

use super::MIB;
use super::capped::Capped;
use crate::desktop::rig::PrivateDesktop;
use crate::harness::{Process, eventually, peers};

fn visitor() -> Option<(Capped, PrivateDesktop)> {
    let desktop = peers::is_there("which", &["zenity"]).then(PrivateDesktop::start)??;
    let agent = Capped::built_in(|server| {
        desktop.enter(server);
    })?;
    agent.configure("[desktop]\npatience_seconds = 60");
    agent.run(&["grant", "desktop", "--app", "zenity"]).value();
    Some((agent, desktop))
}

/// All that a reading gives, once the app shows these words.
fn read(agent: &mut Capped, app: &Process, words: &str) -> Value {
    let all = json!({ "pid": app.child.id(), "max_nodes": 5000, "max_text": 20_000, "tree": true });
    eventually(|| {
        let seen = agent.call("desktop.snapshot", all.clone());
        let code = &seen["error"]["code"];
        assert!(code.is_null() || code == "not_found", "{seen}");
        seen["outline"].as_str()?.contains(words).then_some(seen)
    })
}

#[test]
fn a_reading_has_20000_characters_of_a_value_and_500_children_of_an_element() {
    let Some((mut agent, desktop)) = visitor() else {
        return;
    };
    for (ending, is_cut) in [("é", false), ("éZ", true)] {
        let text = format!("--entry-text={}{ending}", "x".repeat(19_999));
        let entry = desktop.open("zenity", &["--entry", &text]);
        let reading = read(&mut agent, &entry, "xxx");
        assert!(reading["tree"].to_string().contains("xé\""));
        assert_eq!(reading["truncated"], is_cut);
    }

    // Each field and its label are two children of one grid.
    let fields = Vec::from_iter((0..251).map(|it| format!("--add-entry=Field {it}")));
    let words = ["--forms"]
        .into_iter()
        .chain(fields.iter().map(String::as_str));
    let form = desktop.open("zenity", &Vec::from_iter(words));
    assert_eq!(read(&mut agent, &form, "Field")["truncated"], true);
}

#[test]
fn an_input_has_at_most_100_keys_or_1_mib_and_a_session_64_snapshots() {
    let Some((mut agent, desktop)) = visitor() else {
        return;
    };
    let app = desktop.open("zenity", &["--entry", "--text=Name"]);
    let keys = json!({ "kind": "keys", "keys": "a ".repeat(101) });
    let text = json!({ "kind": "type_text", "text": "a".repeat(MIB + 1) });
    for (action, words) in [(&keys, "100 keys"), (&text, "1 MiB")] {
        // While the app still changes by itself, the reply only names a fresh snapshot.
        let error = eventually(|| {
            let snapshot = read(&mut agent, &app, "Name")["snapshot"].take();
            let mut reply = agent.call(
                "desktop.act",
                json!({ "snapshot": snapshot, "action": action }),
            );
            (reply["done"] != false).then(|| reply["error"].take())
        });
        assert_eq!(error["code"], "invalid_arguments", "{error}");
        assert!(error["message"].to_string().contains(words), "{error}");
    }

    let first = read(&mut agent, &app, "Name")["snapshot"].take();
    let act = json!({ "snapshot": first, "action": keys });
    let glance = json!({ "pid": app.child.id(), "max_nodes": 1 });
    for _ in 1..64 {
        agent.allows("desktop.snapshot", glance.clone());
    }
    let last_use = agent.call("desktop.act", act.clone());
    assert_ne!(last_use["error"]["code"], "unknown_snapshot");
    agent.allows("desktop.snapshot", glance);
    agent.refuses("desktop.act", act, "unknown_snapshot", "last 64");
}
