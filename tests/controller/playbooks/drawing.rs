use std::fs;

use serde_json::{Value, json};

use super::{RENDER, picture_size};
use crate::harness::{Home, Mcp, in_repository};

#[test]
fn lines_are_drawn_in_each_format_with_no_grant() {
    let home = Home::new();
    let source = "source=fn a() -> b\nif x == y -> c";
    let drawn = |format: &str| {
        let result = home.run(&[
            "call",
            RENDER,
            source,
            &format!("format={format}"),
            "--out",
            format,
        ]);
        assert_eq!(result.value()["nodes"], 4);
        fs::read(home.file(format)).unwrap()
    };
    let text = |format: &str| String::from_utf8(drawn(format)).unwrap();
    assert!(text("mermaid").ends_with("    a --> b\n    x____y -->|\"true\"|c\n"));
    let svg = text("svg");
    assert!(svg.starts_with("<svg") && svg.contains(">x == y</text>"));
    assert!(text("html").contains(&svg));
    let (width, height) = picture_size(&drawn("png"));
    assert!(svg.contains(&format!("viewBox=\"0 0 {} {}\"", width / 2, height / 2)));
}

#[test]
fn an_mcp_client_is_shown_the_picture_of_a_typed_playbook() {
    let home = Home::new();
    let typed = fs::read(in_repository("examples/playbooks/month-end.json")).unwrap();
    let typed: Value = serde_json::from_slice(&typed).unwrap();
    let call = json!({ "name": RENDER, "arguments": { "playbook": typed, "format": "png" } });
    let result = Mcp::start(&home, &[]).request("tools/call", call);
    let content = result["content"].as_array().unwrap();
    assert!(content.iter().any(|it| it["type"] == "image"), "{result}");
    assert_eq!(
        Mcp::json_of(&result)["artifact"]["name"],
        "close-the-month.png"
    );
}

#[test]
fn a_malformed_playbook_names_its_line() {
    let home = Home::new();
    let outcome = home.call(RENDER, json!({ "source": "fn a() -> b\n\nfn b( -> c" }));
    outcome.expect(1, "bad_playbook", "line 3: `b(` is not a step");
    assert_eq!(outcome.expect_error("bad_playbook")["details"]["line"], 3);

    let json = "{\"nodes\": [{\"id\": \"a\"}],\n\"edges\": [{\"from\": \"a\", \"to\": \"b\"}]}";
    let path = home.write("broken.json", json);
    let words = "broken.json: line 2: no step has the id `b`";
    home.call(RENDER, json!({ "path": path }))
        .expect(1, "bad_playbook", words);
    let typed: Value = serde_json::from_str(json).unwrap();
    home.call(RENDER, json!({ "playbook": typed }))
        .expect(1, "bad_playbook", "edges[0]");
    home.call(RENDER, json!({}))
        .expect(2, "bad_arguments", "`source`, `path` and `playbook`");
}

#[test]
fn a_file_from_windows_is_read_and_an_agent_needs_a_grant_for_it() {
    let home = Home::new();
    let units = "\u{feff}fn prüfen() -> zahlen\r\n".encode_utf16();
    let path = home.write(
        "steps.txt",
        units.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let arguments = json!({ "path": path, "format": "mermaid" });
    let result = home.call(RENDER, arguments.clone()).value();
    assert!(result["mermaid"].as_str().unwrap().contains("[\"prüfen\"]"));
    home.call_as_agent(RENDER, arguments)
        .expect(3, "not_granted", "grant controller --read");
}

#[test]
fn a_bitmap_warns_of_the_letters_that_it_could_not_draw() {
    let home = Home::new();
    let warnings = |format: &str| {
        let arguments = json!({ "source": "fn 請求() -> счёт -> ก", "format": format });
        home.call(RENDER, arguments).value()["warnings"].take()
    };
    assert!(warnings("png")[0].as_str().unwrap().contains("lack ก,"));
    assert_eq!(warnings("svg"), Value::Null);
}
