//! A plugin as it was built for `tollgate:plugin@1.0.0`, which calls every function of that contract.
//! This file, `wit/` and `manifest.json` are frozen: if a test of them fails, the host is at fault.
#![cfg(target_family = "wasm")]

use exports::tollgate::plugin::tools::{Guest, Proposal, Request, Step};
use serde_json::{Value, json};
use tollgate::plugin::store::{self, Change, Range, Space};
use tollgate::plugin::types::{Entry, Error};
use tollgate::plugin::{artifacts, context, files, log, progress};

wit_bindgen::generate!("plugin");
export!(Fixture);

struct Fixture;

impl Guest for Fixture {
    fn describe() -> String {
        include_str!("../manifest.json").to_owned()
    }

    fn plan(request: Request) -> Result<Proposal, Error> {
        let [draft, kept, old] = paths(&request);
        let step = |operation: &str, parameters: Value, content| Step {
            operation: operation.to_owned(),
            parameters: parameters.to_string(),
            content,
            max_count: 1,
        };
        Ok(Proposal {
            summary: "File a note, and seal the fact.".to_owned(),
            fingerprint: files::stat(&old)?.size.to_string(),
            steps: vec![
                step("files.write", json!({ "path": draft }), Some(entry(""))),
                step("files.rename", json!({ "from": draft, "to": kept }), None),
                step("files.remove", json!({ "path": { "$prefix": old } }), None),
                step("store.append", json!({}), Some(entry("filed"))),
            ],
        })
    }

    fn call(request: Request) -> Result<String, Error> {
        let result = match request.action.as_str() {
            "greet" => greet(),
            "survey" => survey(&request)?,
            "file" => file(&request)?,
            "recall" => recall()?,
            _ => return Err(complaint()),
        };
        Ok(result.to_string())
    }
}

fn greet() -> Value {
    log::write(log::Level::Info, "greeting");
    progress::report(1, Some(1), "greeted");
    json!({
        "caller": context::caller(),
        "has_time": context::planned_at() > 0,
        "seed_bytes": context::seed().len(),
        "settings": serde_json::from_str::<Value>(&context::settings()).ok(),
    })
}

fn survey(request: &Request) -> Result<Value, Error> {
    let [.., old] = paths(request);
    let reader = files::open(&old)?;
    let bytes = reader.read_at(0, reader.size() as u32)?;
    let writer = artifacts::create("copy.txt", "text/plain")?;
    writer.write(&bytes)?;
    let artifact = artifacts::Writer::finish(writer)?;
    let (key, value) = ("surveyed".to_owned(), Some(bytes));
    store::write(&[Change { key, value }])?;
    let listed = files::list_folder(&folder(request))?;
    let files = listed.iter().filter(|it| it.kind == files::Kind::File);
    let names: Vec<&str> = files.map(|it| it.name.as_str()).collect();
    Ok(json!({ "files": names, "copied": artifact.size }))
}

fn file(request: &Request) -> Result<Value, Error> {
    let [draft, kept, old] = paths(request);
    files::write(&draft, &entry("")[0].value)?;
    files::rename(&draft, &kept)?;
    files::remove(&old)?;
    store::append(&entry("filed"))?;
    Ok(json!({ "filed": true }))
}

fn recall() -> Result<Value, Error> {
    let surveyed = store::get(Space::Working, &["surveyed".to_owned()])?.remove(0);
    let all = Range {
        start: String::new(),
        end: None,
        reverse: false,
        limit: 10,
    };
    let sealed = store::scan(Space::Sealed, &all)?.entries;
    Ok(json!({
        "surveyed": surveyed.as_deref().map(String::from_utf8_lossy),
        "sealed": Vec::from_iter(sealed.iter().map(|it| &it.key)),
    }))
}

fn complaint() -> Error {
    Error {
        code: "out_of_ink".to_owned(),
        message: "the pen is empty".to_owned(),
        retryable: true,
        details: Some(json!({ "colour": "blue" }).to_string()),
    }
}

fn folder(request: &Request) -> String {
    let arguments: Value = serde_json::from_str(&request.arguments).unwrap_or_default();
    arguments["folder"].as_str().unwrap_or_default().to_owned()
}

fn paths(request: &Request) -> [String; 3] {
    ["draft.txt", "kept.txt", "old.txt"].map(|name| format!("{}/{name}", folder(request)))
}

/// Content that the plan and its apply agree on only if they are given the same time and seed.
fn entry(key: &str) -> Vec<Entry> {
    let text = format!("note {} {}", context::planned_at(), context::seed()[0]);
    let (key, value) = (key.to_owned(), text.into_bytes());
    vec![Entry { key, value }]
}
