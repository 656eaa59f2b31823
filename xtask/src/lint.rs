//! Formatting, linters and type checkers, for each language in the repository.

use anyhow::Result;
use xshell::cmd;

use crate::checkout::{Checkout, stage};
use crate::peers;
use crate::wasm_target::{self, TARGET};

const WORKSPACES: [&str; 2] = ["Cargo.toml", "plugins/Cargo.toml"];

pub fn run(checkout: &Checkout) -> Result<()> {
    stage("rustfmt", || rustfmt(checkout))?;
    stage("Python", || python(checkout))?;
    stage("clippy", || clippy(checkout))
}

fn rustfmt(checkout: &Checkout) -> Result<()> {
    let shell = checkout.shell()?;
    for workspace in WORKSPACES {
        cmd!(shell, "cargo fmt --all --check --manifest-path {workspace}").run()?;
    }
    Ok(())
}

fn clippy(checkout: &Checkout) -> Result<()> {
    wasm_target::ensure(checkout)?;
    let (shell, [host, plugins]) = (checkout.shell()?, WORKSPACES);
    // Some of the guests' code exists only natively, and some only in WebAssembly.
    let in_wasm = ["--target", TARGET, "--exclude", "tollgate-sdk-macros"];
    for (workspace, targets) in [
        (host, &["--all-targets"][..]),
        (plugins, &["--all-targets"]),
        (plugins, &in_wasm),
    ] {
        cmd!(shell, "cargo clippy --locked --workspace --manifest-path {workspace} {targets...} -- -D warnings").run()?;
    }
    Ok(())
}

fn python(checkout: &Checkout) -> Result<()> {
    peers::python_packages(checkout)?;
    let shell = checkout.shell()?;
    cmd!(shell, "ruff check --no-cache .").run()?;
    Ok(cmd!(shell, "ruff format --no-cache --check .").run()?)
}
