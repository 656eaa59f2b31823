//! Playbooks, and walks through them.

use serde_json::json;

use super::MIB;
use super::capped::Capped;
use crate::controller::playbooks::simulating::grant_model;
use crate::network::web::{Web, reply};

const SIMULATE: &str = "ledgrrr_simulate_pipeline";

/// The playbook of this size is simulated, and the next is refused.
#[track_caller]
fn check(agent: &mut Capped, limit: usize, source: fn(usize) -> String, refusal: (&str, &str)) {
    let path = agent.home.file("playbook.txt");
    let file = |size| {
        std::fs::write(&path, source(size)).unwrap();
        json!({ "path": path })
    };
    agent.stops_at(limit, SIMULATE, file, refusal);
}

#[test]
fn a_playbook_has_at_most_200_steps_400_links_and_1_mib() {
    let Some(mut agent) = Capped::reading("controller") else {
        return;
    };
    let chain =
        |steps| String::from_iter((1..steps).map(|it| format!("fn s{it}() -> s{}\n", it + 1)));
    check(&mut agent, 200, chain, ("too_large", "200 steps"));
    let web = |links| {
        String::from_iter((0..links).map(|it| format!("fn a{}() -> b{}\n", it / 20, it % 20)))
    };
    check(&mut agent, 400, web, ("too_large", "400 links"));
    let label = |letters| format!("fn a(\"{}\")", "é".repeat(letters));
    check(&mut agent, 200, label, ("bad_playbook", "over 200"));
    let padded = |bytes: usize| format!("fn a()\n{}", "\n".repeat(bytes - 7));
    check(&mut agent, MIB, padded, ("too_large", "1 MiB"));
}

#[test]
fn a_playbooks_lines_descriptions_evidence_and_brackets_are_bounded() {
    let Some(mut agent) = Capped::reading("controller") else {
        return;
    };
    let line = |bytes| format!("fn a()\n{}", "#".repeat(bytes));
    check(&mut agent, 8192, line, ("bad_playbook", "8192 bytes"));
    let description = |letters| {
        let node = json!({ "id": "a", "description": "é".repeat(letters) });
        json!({ "version": 1, "nodes": [node] }).to_string()
    };
    check(&mut agent, 2000, description, ("bad_playbook", "over 2000"));
    let evidence = |pieces| {
        let node = json!({ "id": "a", "evidence": vec!["Receipt"; pieces] });
        json!({ "version": 1, "nodes": [node] }).to_string()
    };
    check(&mut agent, 20, evidence, ("bad_playbook", "20 pieces"));
    let brackets = |depth| {
        let (open, close) = ("(".repeat(depth), ")".repeat(depth));
        format!("fn a()\nif {open}visits.a > 0{close} -> b")
    };
    check(&mut agent, 20, brackets, ("bad_playbook", "too deeply"));
}

#[test]
fn a_walk_takes_at_most_2000_steps_and_asks_a_model_50_questions() {
    let Some(mut agent) = Capped::reading("controller") else {
        return;
    };
    let circle = agent.home.write("circle.txt", "fn begin() -> a -> b -> a");
    let walk = |steps| json!({ "path": circle, "max_steps": steps });
    let walked = agent.stops_at(2000, SIMULATE, walk, ("bad_arguments", "2000"));
    assert_eq!(walked["outcome"], "step_limit");

    let yes = json!({ "choices": [{ "message": { "content": r#"{"branch": true, "reason": "Yes."}"# } }] });
    let web = Web::start(move |_| reply("200 OK", "", &yes.to_string()));
    grant_model(&agent.home, &web);
    let source = "fn begin() -> work\n  if Is there more? -> work\n  else -> done";
    let path = agent.home.write("endless.txt", source);
    let walk = json!({ "path": path, "model_url": web.url, "model": "small" });
    agent.refuses(SIMULATE, walk, "too_many_questions", "50 times");
    assert_eq!(web.heard().len(), 50);
}
