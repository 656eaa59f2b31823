//! The gate as a library, and the compiled code that it keeps.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use tollgate_gate::policy::{CallerName, Code, Front};
use tollgate_gate::{Admission, Call, Gate, Options, Petition, Progress};

use crate::harness::Home;

struct ReadOnly;

impl Admission for ReadOnly {
    fn admit(&self, petition: &Petition<'_>) -> Result<(), String> {
        match petition.effects.is_read_only() {
            true => Ok(()),
            false => Err("the books are closed".to_owned()),
        }
    }
}

/// Whether a call through a newly opened gate has to compile.
fn compiles(home: &Home, cache: &Path) -> bool {
    let gate = Gate::open(Options::new(home.path(), cache.to_owned())).unwrap();
    let (mut call, heard) = (
        Call::new("honest.nothing", json!({})),
        Arc::new(AtomicBool::new(false)),
    );
    let hear = heard.clone();
    call.watch.on_progress = Some(Arc::new(move |it: Progress| {
        hear.fetch_or(it.message.contains("compiling"), Ordering::SeqCst);
    }));
    gate.operator(Front::Library).call(call).unwrap();
    heard.load(Ordering::SeqCst)
}

fn compiled_files(folder: &Path) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "cwasm"))
        .collect()
}

#[test]
fn a_program_that_embeds_the_gate_can_refuse_calls() {
    let home = Home::with_plugin("rogue");
    let mut options = Options::new(home.path(), home.folder());
    options.admission = Some(Box::new(ReadOnly));
    let agent = Gate::open(options)
        .unwrap()
        .caller(CallerName::agent(), Front::Library);

    let refusal = agent
        .call(Call::new("honest.keep", json!({ "text": "a" })))
        .unwrap_err();
    assert_eq!(refusal.code, Code::NotAdmitted);
    assert!(refusal.message.contains("the books are closed"));
    assert_eq!(
        agent
            .call(Call::new("honest.recall", json!({})))
            .unwrap()
            .value["got"],
        json!([null, []])
    );
}

#[test]
fn a_plugin_is_compiled_once_and_again_only_if_its_code_is_damaged() {
    let home = Home::with_plugin("rogue");
    let cache = home.folder();
    assert_eq!(
        [compiles(&home, &cache), compiles(&home, &cache)],
        [true, false]
    );
    for file in compiled_files(&cache) {
        let code = std::fs::read(&file).unwrap();
        std::fs::remove_file(&file).unwrap();
        std::fs::write(&file, &code[..code.len() / 2]).unwrap();
    }
    assert_eq!(
        [compiles(&home, &cache), compiles(&home, &cache)],
        [true, false]
    );
}
