//! Releases of the guest `notes`, packed by the format's description and not by Tollgate.

use std::fs;
use std::path::Path;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Home, guests};

/// The manifest of a release that keeps one note.
pub fn manifest(version: &str) -> Value {
    let actions = [action("keep", &["record"]), action("recall", &["observe"])];
    json!({
        "manifest_version": 1, "name": "notes", "version": version,
        "description": "Keeps one note.", "capabilities": ["store"],
        "tools": [{ "name": "notes", "description": "One note.", "actions": actions }],
    })
}

/// The same plugin and tool under another name.
pub fn renamed(name: &str) -> Value {
    let mut manifest = manifest("1.0.0");
    (manifest["name"], manifest["tools"][0]["name"]) = (json!(name), json!(name));
    manifest
}

/// A release that also asks for files, and has an action `export` that may write them.
pub fn wider(version: &str) -> Value {
    let mut manifest = manifest(version);
    manifest["capabilities"] = json!(["store", "files"]);
    let actions = manifest["tools"][0]["actions"].as_array_mut().unwrap();
    actions.push(action("export", &["write"]));
    manifest
}

fn action(name: &str, effects: &[&str]) -> Value {
    let object = json!({ "type": "object" });
    json!({ "name": name, "description": "", "effects": effects, "input": object, "output": object })
}

/// The bytes of `notes` with this manifest.
pub fn packed(manifest: &Value) -> Vec<u8> {
    let component = fs::read(guests::component("notes")).unwrap();
    with_section(component, "tollgate-manifest", &manifest.to_string())
}

/// The component with one more custom section.
pub fn with_section(mut component: Vec<u8>, name: &str, data: &str) -> Vec<u8> {
    let sized = |bytes: &[u8]| {
        let (mut framed, mut rest) = (Vec::new(), bytes.len());
        while rest >= 0x80 {
            framed.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        [&framed, &[rest as u8][..], bytes].concat()
    };
    component.push(0);
    component.extend(sized(&[&sized(name.as_bytes()), data.as_bytes()].concat()));
    component
}

/// The bytes with every `old` turned into `new`, which is as long.
#[track_caller]
pub fn replaced(mut bytes: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    let windows = bytes.windows(old.len()).enumerate();
    let found = windows.filter(|(_, window)| *window == old.as_bytes());
    let starts: Vec<usize> = found.map(|(start, _)| start).collect();
    assert!(!starts.is_empty(), "there is no {old:?}");
    for start in starts {
        bytes[start..start + old.len()].copy_from_slice(new.as_bytes());
    }
    bytes
}

/// The path of a signer's `key` or `pub` file. A pair is made once and kept, so that the same
/// release has the same digest in every test, and is compiled once.
pub fn key_file(signer: &str, ending: &str) -> String {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(signer);
    let stem = stem.to_str().unwrap();
    if !Path::new(&format!("{stem}.pub")).exists() {
        Home::new().run(&["plugin", "keygen", stem]).value();
    }
    format!("{stem}.{ending}")
}

impl Home {
    /// A home that trusts this signer for any plugin.
    pub fn trusting(signer: &str) -> Home {
        let (home, key) = (Home::new(), key_file(signer, "pub"));
        home.run(&["trust", "add", signer, &key]).value();
        home
    }

    /// Writes a signed release as `NAME.wasm`, and gives its full path.
    pub fn release(&self, manifest: &Value, signer: &str) -> String {
        let name = format!("{}.wasm", manifest["name"].as_str().unwrap());
        let (file, key) = (self.write(&name, packed(manifest)), key_file(signer, "key"));
        self.run(&["plugin", "sign", &file, "--key", &key]).value();
        file
    }

    /// Installs what a trusted signer made.
    #[track_caller]
    pub fn install(&self, source: &str) -> Value {
        self.run(&["plugin", "install", source, "--yes"]).value()
    }

    /// All that `plugin list` says of the plugins that are not built in.
    pub fn installed(&self) -> Vec<Value> {
        let list = self.run(&["plugin", "list"]).value();
        let all = list["plugins"].as_array().unwrap().iter();
        let installed = all.filter(|plugin| plugin["signer"] != "built-in");
        installed.cloned().collect()
    }
}
