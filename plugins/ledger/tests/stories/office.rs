//! A bookkeeper's desk: a folder for files, and the plugin to call.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use tollgate_sdk::{Error, Plan, testing};

pub static MANIFEST: LazyLock<Value> = LazyLock::new(|| ledger::PLUGIN.manifest());

pub struct Office {
    folder: TempDir,
}

/// The path of one of the project's example files.
pub fn example(name: &str) -> String {
    format!(
        "{}/../../examples/ledger/{name}",
        env!("CARGO_MANIFEST_DIR")
    )
}

/// One field of each item of a list.
pub fn each(list: &Value, field: &str) -> Value {
    let items = list
        .as_array()
        .unwrap_or_else(|| panic!("{list} is no list"));
    items.iter().map(|item| item[field].clone()).collect()
}

/// Asserts that `found` has these fields with these values, whatever else it has.
#[track_caller]
pub fn has(found: &Value, expected: Value) {
    for (field, value) in expected.as_object().expect("fields") {
        assert_eq!(&found[field], value, "{field} of {found:#}");
    }
}

/// Asserts that the text of `found` holds these words.
#[track_caller]
pub fn says(found: &impl ToString, words: &str) {
    let found = found.to_string();
    assert!(found.contains(words), "{words:?} is not in {found}");
}

/// The host refuses an argument that the schema lacks, and the stand-in would ignore it.
fn assert_declared(address: &str, arguments: &Value) {
    fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
        let mut items = list.as_array().into_iter().flatten();
        items
            .find(|item| item["name"] == name)
            .expect("a known name")
    }
    let (tool, action) = address.split_once('.').expect("an address");
    let tool = named(&MANIFEST["tools"], &format!("ledgerr_{tool}"));
    let declared = &named(&tool["actions"], action)["input"]["properties"];
    for name in arguments.as_object().expect("arguments").keys() {
        assert!(declared.get(name).is_some(), "{address} takes no {name}");
    }
}

impl Office {
    pub fn new() -> Office {
        Office {
            folder: TempDir::new().expect("a folder"),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(&path, content).expect("a file");
        path
    }

    /// Calls `ledgerr_ADDRESS`.
    pub fn attempt(&self, address: &str, arguments: Value) -> Result<Value, Error> {
        assert_declared(address, &arguments);
        testing::call(&ledger::PLUGIN, &format!("ledgerr_{address}"), arguments)
    }

    #[track_caller]
    pub fn call(&self, address: &str, arguments: Value) -> Value {
        match self.attempt(address, arguments) {
            Ok(result) => result,
            Err(error) => panic!("{address} failed: {error:?}"),
        }
    }

    #[track_caller]
    pub fn refusal(&self, address: &str, arguments: Value, code: &str) -> Error {
        let error = self.attempt(address, arguments).expect_err("a refusal");
        assert_eq!(error.code.as_str(), code, "{error}");
        error
    }

    #[track_caller]
    pub fn plan(&self, address: &str, arguments: Value) -> Plan {
        let address = format!("ledgerr_{address}");
        testing::plan(&ledger::PLUGIN, &address, arguments).expect("a plan")
    }

    /// Imports rows of date, description and amount as a CSV file of this name.
    #[track_caller]
    pub fn import(&self, account: &str, name: &str, rows: &str) -> Value {
        let rows: String = rows
            .lines()
            .map(|row| format!("{}\n", row.trim()))
            .collect();
        let path = self.file(
            name,
            format!("Date,Description,Amount\n{}", rows.trim_start()),
        );
        self.call(
            "documents.ingest_file",
            json!({"path": path, "account_id": account}),
        )
    }

    #[track_caller]
    pub fn query(&self, arguments: Value) -> Value {
        self.call("review.query_transactions", arguments)
    }

    /// The first transaction whose description holds these words.
    #[track_caller]
    pub fn find(&self, words: &str) -> Value {
        let found = self.query(json!({"description_contains": words}))["transactions"][0].clone();
        assert!(found.is_object(), "no transaction says {words}");
        found
    }

    #[track_caller]
    pub fn id(&self, words: &str) -> Value {
        self.find(words)["tx_id"].clone()
    }

    #[track_caller]
    pub fn classify(&self, words: &str, category: &str) -> Value {
        let arguments = json!({"tx_id": self.id(words), "category": category});
        self.call("review.classify_transaction", arguments)
    }

    #[track_caller]
    pub fn commit(&self, account: &str) -> Value {
        self.call("reconciliation.commit", json!({"account_id": account}))
    }

    /// Asserts that the books are what their history makes them.
    #[track_caller]
    pub fn assert_consistent(&self) {
        has(
            &self.call("audit.event_replay", json!({})),
            json!({"differences": []}),
        );
    }

    /// The content of the artifact in a result.
    pub fn artifact(&self, result: &Value) -> Vec<u8> {
        let id = result["artifact"]["id"].as_str().expect("an artifact");
        testing::artifact(id).expect("its content")
    }
}
