//! What one call may take, at the default limits wherever those are cheap to reach.

use serde_json::{Value, json};

use super::capped::Capped;
use super::{KIB, MIB};
use crate::harness::eventually;

fn bytes(bytes: usize) -> Value {
    json!({ "bytes": bytes })
}

fn seconds(seconds: usize) -> Value {
    json!({ "seconds": seconds })
}

#[test]
fn arguments_and_a_result_have_at_most_4_mib() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    let text = |bytes| json!({ "text": "x".repeat(bytes - r#"{"text":""}"#.len()) });
    let refusal = |words| ("limit_exceeded", words);
    agent.stops_at(4 * MIB, "gauge.take", text, refusal("argument_kib = 4096"));
    let given = agent.stops_at(4 * MIB, "gauge.give", bytes, refusal("result_kib = 4096"));
    assert!(given == text(4 * MIB));
}

#[test]
fn a_plugin_has_at_most_256_mib_of_memory() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    // Its own stack and data take the rest.
    agent.allows("gauge.hold", bytes(254 * MIB));
    agent.refuses(
        "gauge.hold",
        bytes(256 * MIB),
        "memory_limit",
        "memory_mib = 256",
    );
}

#[test]
fn a_log_keeps_64_kib_and_counts_the_rest() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    let mut log_of = |with_line_feed: usize| {
        agent.allows("gauge.say", bytes(with_line_feed - 1));
        agent.home.journal().pop().unwrap()["log"].take()
    };
    let whole = format!("info: {}", "x".repeat(64 * KIB - 1));
    assert!(log_of(64 * KIB) == json!([whole]));
    let note = log_of(64 * KIB + 1)[1].to_string();
    assert!(
        note.contains(" 1 more") && note.contains("log_kib"),
        "{note}"
    );
}

#[test]
fn the_journal_has_an_argument_of_up_to_2_kib_and_the_digest_of_a_longer_one() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    let [fitting, longer] = [("y", 2 * KIB), ("z", 2 * KIB + 1)].map(|(letter, quoted)| {
        let text = letter.repeat(quoted - 2);
        agent.allows("gauge.take", json!({ "text": text }));
        text
    });
    let journal = agent.run(&["journal", "export"]).text();
    assert!(journal.contains(&fitting) && !journal.contains(&longer));
}

#[test]
fn evidence_has_at_most_2_mib() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    let refusal = ("limit_exceeded", "evidence_kib = 2048");
    agent.stops_at(2 * MIB, "gauge.attach", bytes, refusal);
}

#[test]
fn a_lease_lasts_at_most_a_day() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    agent.run(&["grant", "gauge", "--device", "one"]).value();
    let refusal = ("limit_exceeded", "lease_seconds = 86400");
    agent.stops_at(86_400, "gauge.lease", seconds, refusal);
}

#[test]
fn a_plan_has_at_most_ten_thousand_steps() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    agent.run(&["grant", "gauge", "--write", "."]).value();
    let folder = agent.home.file("out");
    let steps = |steps: usize| json!({ "folder": folder, "files": steps - 1, "bytes": 0 });
    agent.refuses(
        "gauge.scatter",
        steps(10_001),
        "limit_exceeded",
        "plan_steps = 10000",
    );
    agent.refuses("gauge.scatter", steps(10_000), "approval_required", "");
}

#[test]
fn a_declared_deadline_outlasts_the_usual_one_up_to_the_longest() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    let explained = agent.run(&["explain", "gauge.linger"]).value();
    assert_eq!(explained["deadline_seconds"], 3600);

    agent.configure("deadline_seconds = 1");
    agent.refuses("gauge.wait", seconds(200), "deadline_exceeded", "1 s");
    agent.allows("gauge.linger", seconds(2));
    agent.configure("deadline_seconds = 1\nmax_deadline_seconds = 2");
    agent.refuses("gauge.linger", seconds(200), "deadline_exceeded", "2 s");
}

#[test]
fn a_server_keeps_a_callers_last_hundred_jobs() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    agent.configure("job_after_seconds = 1");
    let mut end_jobs = |count| {
        let call = json!({ "name": "gauge_linger", "arguments": seconds(3000) });
        let requests =
            Vec::from_iter((0..count).map(|_| agent.mcp.begin("tools/call", call.clone())));
        let notices = Vec::from_iter(requests.into_iter().map(|id| agent.mcp.response(id)));
        let end = |notice: Value| {
            let id = &notice["result"]["structuredContent"]["error"]["job"]["id"];
            let cancel = json!({ "action": "cancel", "id": id });
            eventually(|| {
                (agent.mcp.call("tollgate", cancel.clone())["status"] != "running").then_some(())
            });
            id.clone()
        };
        Vec::from_iter(notices.into_iter().map(end))
    };
    let jobs = [end_jobs(1), end_jobs(100 - 1), end_jobs(1)].concat();
    let mut code = |id: &Value| {
        let status = json!({ "action": "status", "id": id });
        agent.mcp.call("tollgate", status)["error"]["code"].take()
    };
    assert_eq!(code(&jobs[0]), "unknown_id");
    assert!(jobs[1..].iter().all(|id| code(id) == "cancelled"));
}

#[test]
fn a_call_opens_512_files_at_once_by_paths_of_4096_bytes() {
    let Some(mut agent) = Capped::with_plugin("gauge") else {
        return;
    };
    agent.run(&["grant", "gauge", "--read", "."]).value();
    let path = agent.home.write("note.txt", "");
    let times = |times| json!({ "path": path, "times": times });
    agent.stops_at(512, "gauge.open", times, ("limit_exceeded", "512 files"));
    let padded = |bytes| json!({ "path": format!("{path:/>bytes$}"), "times": 1 });
    agent.stops_at(4096, "gauge.open", padded, ("not_granted", "4,096 bytes"));
}
