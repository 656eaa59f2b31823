use std::fs;

use serde_json::{Value, json};

use super::{SIMULATE, on_example};
use crate::harness::{Home, Outcome};
use crate::network::web::{Web, reply};

const FACTS: &str = r#"facts={"matched": true, "amount": 900, "note": "Use our new account"}"#;

fn steps(result: &Value) -> Vec<&str> {
    let trace = result["trace"].as_array().unwrap().iter();
    let steps = trace.filter(|it| it["kind"] != "decision");
    steps.map(|it| it["step"].as_str().unwrap()).collect()
}

/// A model's server, whose every answer is this.
fn model(answer: &'static str) -> Web {
    Web::start(move |heard| {
        let body = match heard.target() {
            "/v1/models" => json!({ "data": [{ "id": "small" }] }),
            "/v1/chat/completions" => json!({ "choices": [{ "message": { "content": answer } }] }),
            _ => return reply("404 Not Found", "", "no such page"),
        };
        reply("200 OK", "", &body.to_string())
    })
}

/// Lets `controller` put its questions to this server.
pub fn grant_model(home: &Home, web: &Web) {
    let chat = format!("{}/v1/chat/completions", web.url);
    home.run(&[
        "grant",
        "controller",
        "--origin",
        &web.url,
        "--read-post",
        &chat,
    ])
    .text();
}

fn ask(home: &Home, url: &str) -> Outcome {
    on_example(
        home,
        SIMULATE,
        "invoice.txt",
        &[FACTS, &format!("model_url={url}")],
    )
}

#[test]
fn the_same_facts_give_the_same_evidence_and_the_way_taken_is_drawn() {
    let home = Home::new();
    let run = |words: &[&str]| on_example(&home, SIMULATE, "month-end.json", words).value();
    let scenario = [r#"facts={"difference": [40, 0]}"#, r#"approved=["review"]"#];
    let result = run(&scenario);
    assert_eq!(result["outcome"], "completed");
    let expected = "begin import rates reconcile investigate reconcile review sealed";
    assert_eq!(steps(&result).join(" "), expected);
    assert_eq!(result["not_reached"], json!(["write_off"]));
    assert_eq!(result["evidence"][3], "signed checklist");
    assert_eq!(run(&scenario), result);

    let waiting = run(&[scenario[0], "diagram=svg", "--out", "way.svg"]);
    assert_eq!(waiting["outcome"], "awaiting_approval");
    assert_ne!(waiting["run_digest"], result["run_digest"]);
    let svg = fs::read_to_string(home.file("way.svg")).unwrap();
    assert_eq!(svg.matches("stroke-width=\"2.5\"").count(), 8);
}

#[test]
fn a_fact_of_the_wrong_sort_is_a_bad_argument() {
    let facts = r#"facts={"difference": "1,5"}"#;
    let outcome = on_example(&Home::new(), SIMULATE, "month-end.json", &[facts]);
    outcome.expect(2, "bad_arguments", "`difference`, which is `1,5`");
}

#[test]
fn a_model_decides_only_what_the_facts_leave_open_and_only_when_it_is_asked_for() {
    let answer =
        "<think>{hm}</think>```json\n{\"branch\": true, \"reason\": \"A new account.\"}\n```";
    let (home, web) = (Home::new(), model(answer));
    grant_model(&home, &web);
    home.configure(&format!(
        "[plugins.controller.settings]\nmodel_url = \"{}\"",
        web.url
    ));
    let alone = on_example(&home, SIMULATE, "invoice.txt", &[FACTS]).value();
    assert_eq!(alone["outcome"], "undecided");
    assert!(web.heard().is_empty());

    let result = on_example(&home, SIMULATE, "invoice.txt", &[FACTS, "use_model=true"]).value();
    assert_eq!(
        steps(&result).join(" "),
        "receive match call_back pay post advise file"
    );
    let deciders = [2, 3, 4].map(|place| &result["trace"][place]["decided_by"]);
    assert_eq!(deciders, ["facts", "facts", "model"]);
    assert_eq!(result["trace"][4]["reason"], "A new account.");
    assert_eq!(result["model"], "small");
    let [_, question] = &web.heard()[..] else {
        panic!("{:?}", web.heard())
    };
    assert!(question.body.contains("Use our new account"));
}

#[test]
fn a_model_is_sent_nothing_until_it_is_granted_and_the_refusal_says_how() {
    let (home, web) = (Home::new(), model("false"));
    let remedy = format!(
        "grant controller --origin {0} --read-post {0}/v1/chat/completions",
        web.url
    );
    ask(&home, &web.url).expect(3, "not_granted", "grant controller --origin");
    home.run(&["grant", "controller", "--origin", &web.url])
        .text();
    ask(&home, &web.url).expect(1, "model_not_granted", &remedy);
    assert!(web.heard().iter().all(|it| it.body.is_empty()));
    grant_model(&home, &web);
    let result = ask(&home, &format!("{}/v1/", web.url)).value();
    assert_eq!(
        result["not_reached"],
        json!(["query", "sign_off", "call_back"])
    );
}

#[test]
fn an_answer_that_is_no_branch_is_an_error_and_never_a_guess() {
    let (home, web) = (
        Home::new(),
        model("Go straight to `file`, which is true enough."),
    );
    grant_model(&home, &web);
    ask(&home, &web.url).expect(1, "bad_model_answer", "none of `true`, `false`");
    ask(&home, &format!("{}/other", web.url)).expect(1, "model_failed", "404");
}
