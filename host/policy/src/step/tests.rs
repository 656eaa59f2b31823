use serde_json::{Value, json};

use super::*;

fn step(operation: &str, parameters: Value) -> Step {
    let content = Content::of(&[("", b"text")]);
    Step::proposed(operation, &parameters.to_string(), Some(content), 1).unwrap()
}

fn request(headers: Value) -> Step {
    let url = "HTTPS://example.com/a/../b#c";
    step(
        "http.request",
        json!({ "method": "post", "url": url, "headers": headers }),
    )
}

#[test]
fn a_plugin_cannot_propose_the_hosts_steps_or_leave_a_parameter_unbound() {
    let proposals = [
        ("anything", r#"{"classes":"write"}"#, 1),
        ("artifacts.save", r#"{"path":"/a"}"#, 1),
        (
            "act.risky",
            r#"{"what":"","in":"","risk":"","target":""}"#,
            1,
        ),
        ("adb.battery", r#"{"serial":"S1"}"#, 1),
        ("websocket.send", r#"{"url":"file:///a"}"#, 1),
        ("files.format", "{}", 1),
        ("files.rename", r#"{"from":"/a"}"#, 1),
        ("files.remove", r#"{"path":"/a","force":"yes"}"#, 1),
        ("files.remove", r#"{"path":{"$glob":"*"}}"#, 1),
        ("files.remove", r#"{"path":"/a"}"#, 0),
    ];
    for (operation, parameters, count) in proposals {
        let error = Step::proposed(operation, parameters, None, count).unwrap_err();
        assert_eq!(error.code, Code::BadResult, "{operation} {parameters}");
    }
}

#[test]
fn wildcards_and_counts_are_visible() {
    let step = Step::proposed("files.write", r#"{"path":{"$prefix":"/a/"}}"#, None, 3).unwrap();
    assert_eq!(
        step.to_string(),
        "write ANY content to ANY path that starts with \"/a/\", up to 3 times"
    );
}

#[test]
fn the_approver_sees_where_a_path_really_leads() {
    let step = Step::proposed("files.remove", r#"{"path":"/a/tmp/../books\n"}"#, None, 1).unwrap();
    assert_eq!(step.to_string(), "remove \"/a/books\\n\"");
}

#[test]
fn the_approver_reads_each_part_of_a_step_as_it_will_be_used() {
    let (any, digest) = (json!({ "$any": true }), Digest::of("content"));
    let post = r#"send 4 bytes by "POST" to "https://example.com/b""#;
    for (step, words) in [
        (request(json!("")), post),
        (
            request(json!("B:2\nA: 1")),
            &format!(r#"{post}, with the headers "a: 1", "b: 2""#),
        ),
        (
            request(any.clone()),
            &format!("{post}, with ANY list of headers within the grant"),
        ),
        (
            step(
                "websocket.send",
                json!({ "url": "ws://localhost", "device": "/a/.." }),
            ),
            r#"send a message of 4 bytes to "ws://localhost/" on the device "/a/..""#,
        ),
        (
            step("store.append", json!({})),
            "append 1 entry to the plugin's sealed store, for good",
        ),
        (
            step(
                "files.rename",
                json!({ "from": "/a\" to \"/b", "to": "/c" }),
            ),
            r#"rename "/a\" to \"/b" to "/c""#,
        ),
        (
            step("adb.stop", json!({ "serial": "S1", "package": any })),
            r#"stop an app on "S1", package = ANY value within the grant"#,
        ),
        (
            step(
                "adb.push",
                json!({ "serial": "S1", "from": "/a", "digest": digest, "to": "/b" }),
            ),
            &format!(r#"write a file on "S1" (push /a /b), whose content is {digest}"#),
        ),
        (
            step(
                "adb.forward",
                json!({ "serial": "S1", "local": "1", "remote": "2", "seconds": "3" }),
            ),
            r#"open a port forward on "S1" (forward tcp:1 tcp:2), for 3 seconds"#,
        ),
        (
            step("desktop.kill", json!({ "app": "/a/../b", "pid": "7" })),
            r#"kill the app "/a/../b", process "7", which loses unsaved work"#,
        ),
    ] {
        assert_eq!(step.to_string(), words);
        assert_eq!(serde_json::from_value::<Step>(json!(step)).unwrap(), step);
    }
}

#[test]
fn a_pairing_code_is_neither_stored_nor_shown() {
    let pair = step("adb.pair", json!({ "serial": "S1", "code": "123456" }));
    assert!(!format!("{pair} {pair:?}").contains("123456"));
}

#[test]
fn a_step_on_a_device_covers_no_message_to_this_machine_nor_the_reverse() {
    let (url, device) = (
        ("url", "ws://localhost/".to_owned()),
        ("device", "S1".to_owned()),
    );
    let (here, there) = ([url.clone()], [url, device]);
    let digest = crate::content::digest(&[("", b"text")]);
    let covers = |planned: &[(&str, String)], asked| {
        let step = step("websocket.send", planned.iter().cloned().collect());
        step.covers(StepOperation::SendMessage, asked, Some(&digest))
    };
    assert!(covers(&here, &here) && covers(&there, &there));
    assert!(!covers(&here, &there) && !covers(&there, &here));
}

#[test]
fn a_target_leaves_out_the_idempotency_key_and_no_other_header() {
    assert_eq!(
        request(json!("Idempotency-Key: 1\nTenant: a")).target(),
        r#"http.request headers="tenant: a" method="POST" url="https://example.com/b""#
    );
}

#[test]
fn parameters_have_at_most_64_kib() {
    let remove = |bytes| {
        let parameters = json!({ "path": "a".repeat(bytes) }).to_string();
        Step::proposed("files.remove", &parameters, None, 1)
    };
    assert!(remove(65_525).is_ok() && remove(65_526).is_err());
}

#[test]
fn content_is_dropped_from_a_step_that_writes_none() {
    let remove = step("files.remove", json!({ "path": "/a" }));
    assert_eq!(remove.content, None);
    assert!(remove.covers(StepOperation::RemoveFile, &[("path", "/a".into())], None));
}

#[test]
fn a_steps_parameters_have_at_most_64_kib() {
    let padded = |bytes: usize| {
        let parameters = r#"{"path":"/a"}"#;
        let parameters = parameters.to_owned() + &" ".repeat(bytes - parameters.len());
        Step::proposed("files.remove", &parameters, None, 1)
    };
    assert!(padded(65_536).is_ok());
    assert!(padded(65_537).unwrap_err().message.ends_with("over 64 KiB"));
}
