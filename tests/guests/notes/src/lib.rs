//! The least plugin that keeps data. Tests pack it with manifests of their own, and each such bundle
//! is compiled anew, so it does without the SDK and without a JSON parser.
#![cfg(target_family = "wasm")]

use exports::tollgate::plugin::tools::{Error, Guest, Proposal, Request};
use tollgate::plugin::store::{self, Change, Space};

wit_bindgen::generate!({ path: "../../../wit", world: "plugin" });
export!(Notes);

const KEY: &str = "note";

struct Notes;

impl Guest for Notes {
    fn describe() -> String {
        String::new()
    }

    fn plan(_: Request) -> Result<Proposal, Error> {
        unreachable!("no action has a plan function")
    }

    /// `keep` stores its arguments, `recall` returns those, and any other action returns its own.
    fn call(request: Request) -> Result<String, Error> {
        match request.action.as_str() {
            "keep" => {
                let (key, value) = (KEY.to_owned(), Some(request.arguments.into_bytes()));
                store::write(&[Change { key, value }]).map(|()| "{}".to_owned())
            }
            "recall" => {
                let kept = store::get(Space::Working, &[KEY.to_owned()])?.remove(0);
                Ok(String::from_utf8_lossy(kept.as_deref().unwrap_or(b"{}")).into_owned())
            }
            _ => Ok(request.arguments),
        }
    }
}
