//! The plugins of `tests/guests`, each built once in a run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use parking_lot::Mutex;

use super::{Home, Outcome, in_repository};

const FOLDER: &str = env!("TOLLGATE_GUESTS");

/// Where the build leaves a package's component. The first-party plugins are there already.
pub fn built(package: &str) -> PathBuf {
    Path::new(FOLDER).join(format!(
        "wasm32-wasip2/release/{}.wasm",
        package.replace('-', "_")
    ))
}

/// The component, with no manifest.
pub fn component(package: &str) -> PathBuf {
    static DONE: Mutex<Option<HashSet<String>>> = Mutex::new(None);
    let mut done = DONE.lock();
    if !done.get_or_insert_default().contains(package) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([
                "build",
                "--release",
                "--locked",
                "--target",
                "wasm32-wasip2",
                "--package",
                package,
            ])
            .current_dir(in_repository("plugins"))
            .env("CARGO_TARGET_DIR", FOLDER)
            .env("CARGO_ENCODED_RUSTFLAGS", "");
        Outcome::of(&mut cargo).text();
        done.get_or_insert_default().insert(package.to_owned());
    }
    built(package)
}

/// The component, packed with the manifest that it describes.
pub fn bundle(package: &str) -> PathBuf {
    static DONE: Mutex<Option<HashSet<String>>> = Mutex::new(None);
    let bundle = Path::new(FOLDER).join(format!("{package}.bundle.wasm"));
    let mut done = DONE.lock();
    if !done.get_or_insert_default().contains(package) {
        let component = component(package);
        Outcome::of(
            Home::new()
                .command(&["plugin", "pack"])
                .arg(component)
                .arg("--out")
                .arg(&bundle),
        )
        .value();
        done.get_or_insert_default().insert(package.to_owned());
    }
    bundle
}
