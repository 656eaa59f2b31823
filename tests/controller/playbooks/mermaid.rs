use serde_json::json;

use super::{RENDER, on_example};
use crate::console::{has_peers, packages};
use crate::harness::{Home, Outcome, in_repository, peers};

#[test]
fn mermaid_itself_shows_every_label_as_it_was_written() {
    let library = packages().join("mermaid/dist/mermaid.min.js");
    let library = library.to_str().unwrap();
    if !has_peers() || !peers::is_there("node", &["--check", library]) {
        return;
    }
    let steps = [
        ("end", "say \"hi\" & <b>bold</b> #35; `tick`"),
        ("style", "style a:#fff; direction TB now"),
        ("1st", "1. first"),
        ("a > 1", "*a* _b_ $$x$$ fa:fa-car \\n [l](u) a|b {c}"),
        ("a < 1", "%%{init: {}}%% - dash"),
        ("請求", "請求"),
        ("支払", "счёт"),
        ("x", "__proto__"),
    ];
    let kinds = ["start", "step", "decision", "approval"].iter().cycle();
    let node = |(&(id, label), kind): (&(&str, &str), _)| json!({ "id": id, "label": label, "kind": kind });
    let edge =
        |pair: &[(&str, &str)]| json!({ "from": pair[0].0, "to": pair[1].0, "label": pair[0].1 });
    let playbook = json!({
        "title": "A \"title\": %%{x}%% # y",
        "nodes": steps.iter().zip(kinds).map(node).collect::<Vec<_>>(),
        "edges": steps.windows(2).map(edge).collect::<Vec<_>>(),
    });
    let home = Home::new();
    let arguments = json!({ "playbook": playbook, "format": "mermaid", "output_path": "odd.mmd" });
    home.call(RENDER, arguments).value();
    on_example(
        &home,
        RENDER,
        "invoice.txt",
        &["format=mermaid", "--out", "invoice.mmd"],
    )
    .value();

    let mut node = home.program("node");
    node.arg(in_repository("tests/controller/playbooks/mermaid.js"))
        .args([library, "odd.mmd", "invoice.mmd"])
        .env("NODE_PATH", packages());
    let shown = Outcome::of(&mut node).value();
    let mut labels = steps.map(|(_, label)| label.replace(' ', "")).to_vec();
    let mut on_links = labels[..labels.len() - 1].to_vec();
    labels.sort_unstable();
    on_links.sort_unstable();
    assert_eq!(shown[0], json!({ "nodes": labels, "edges": on_links }));
    assert_eq!(shown[1]["nodes"].as_array().unwrap().len(), 12);
}
