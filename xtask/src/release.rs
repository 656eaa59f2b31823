//! What needs a release build.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::checkout::{Checkout, stage};
use crate::{bench, dist, fuzz, mutants, soak, wasm_target};

pub fn install(checkout: &Checkout) -> Result<()> {
    wasm_target::ensure(checkout)?;
    let shell = checkout.shell()?;
    let named = ["CARGO_INSTALL_ROOT", "CARGO_HOME"]
        .into_iter()
        .find_map(std::env::var_os);
    let root = named
        .map(PathBuf::from)
        .unwrap_or(etcetera::home_dir()?.join(".cargo"));
    cmd!(
        shell,
        "cargo install --locked --force --path host/cli --root {root}"
    )
    .run()?;
    let tollgate = root.join(format!("bin/tollgate{EXE_SUFFIX}"));
    dist::sign(checkout, &tollgate)?;
    cmd!(shell, "{tollgate} plugin compile")
        .ignore_stdout()
        .run()?;
    println!("Installed {}. Try: tollgate setup", tollgate.display());
    Ok(())
}

pub fn check(checkout: &Checkout) -> Result<()> {
    stage("cargo install --git", || install_from_git(checkout))?;
    stage("dist", || dist::run(checkout, &["--check"]))?;
    stage("soak", || soak::run(checkout, &[]))?;
    stage("mutants", || mutants::run(checkout, &[]))?;
    stage("fuzz", || fuzz::run(checkout, &[]))?;
    stage("bench", || bench::run(checkout, &[]))
}

/// What is committed must give one binary, which works with no checkout in sight.
fn install_from_git(checkout: &Checkout) -> Result<()> {
    wasm_target::ensure(checkout)?;
    let (shell, scratch) = (checkout.shell()?, tempfile::tempdir()?);
    shell.change_dir(scratch.path());
    let url = format!("file://{}", checkout.root.display());
    // In the checkout's target folder, cargo would later take the clone's builds for the checkout's.
    shell.set_var("CARGO_TARGET_DIR", checkout.target.join("from-git"));
    cmd!(
        shell,
        "cargo install --locked --git {url} tollgate --root installed"
    )
    .run()?;
    let programs = shell.read_dir("installed/bin")?;
    ensure!(programs.len() == 1, "it installed {programs:?}");

    shell.set_var("TOLLGATE_HOME", scratch.path().join("home"));
    shell.set_var("TOLLGATE_CACHE", scratch.path().join("cache"));
    shell.write_file(
        "statement.csv",
        "Date,Description,Amount\n2025-03-14,Paper,-12.50\n",
    )?;
    let tollgate = &programs[0];
    let import = cmd!(
        shell,
        "{tollgate} call ledgerr_documents.ingest_file path=statement.csv account_id=checking"
    )
    .env_remove("TOLLGATE_CALLER")
    .env_remove("TOLLGATE_DATABASE_URL");
    let result: Value = serde_json::from_str(&import.read()?)?;
    ensure!(
        result["added"] == 1 && result["total"] == "-12.50",
        "the import gave {result}"
    );
    Ok(())
}
