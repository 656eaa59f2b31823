//! Rust, by cargo.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use tollgate_gate::policy::{Code, Error, Result};

use super::Workshop;
use crate::author::disk;

const TARGET: &str = "wasm32-wasip2";
/// The versions that the SDK is tested with. Cargo drops from it whatever a project does not use.
const LOCK: &str = include_str!("../../../../../plugins/Cargo.lock");

/// One of cargo's messages of something that it made.
#[derive(Deserialize)]
struct Made {
    filenames: Vec<PathBuf>,
}

pub fn build(shop: &Workshop<'_>) -> Result<PathBuf> {
    check_target(shop)?;
    let lock = shop.project.folder.join("Cargo.lock");
    if !lock.exists() {
        disk::write(&lock, LOCK)?;
    }
    let mut cargo = shop.command("cargo");
    cargo.args(["build", "--lib", "--release", "--target", TARGET]);
    cargo.arg("--message-format=json-render-diagnostics");
    let messages = shop.run("compile the plugin", &mut cargo)?;

    // Only cargo knows where its target folder is. The project comes after all that it depends on.
    let made = messages.lines().flat_map(serde_json::from_str::<Made>);
    let mut files = made.last().into_iter().flat_map(|made| made.filenames);
    let component = files.find(|file| file.extension().is_some_and(|it| it == "wasm"));
    component.ok_or_else(|| {
        let message =
            "cargo made no component. Under [lib] in Cargo.toml, set crate-type = [\"cdylib\"].";
        Error::new(Code::BadProject, message)
    })
}

fn check_target(shop: &Workshop<'_>) -> Result<()> {
    let mut rustc = shop.command("rustc");
    rustc.args(["--print", "target-libdir", "--target", TARGET]);
    if Path::new(shop.run("compile Rust", &mut rustc)?.trim()).is_dir() {
        return Ok(());
    }
    let doing = format!("add the Rust target {TARGET}, as `rustup target add {TARGET}` does");
    shop.run_slow(
        &doing,
        shop.command("rustup").args(["target", "add", TARGET]),
    )
}
