//! The bundle that Claude Desktop installs.

use std::env::consts::{EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::cmd;

use super::archive;
use super::payload::{LICENSES, NOTICES, Payload};
use crate::checkout::Checkout;
use crate::copying::copy;
use crate::peers::NPM;

/// Some releases of Claude Desktop unpack a bundle without its files' modes.
const LAUNCH: &str = r#"[ -x "$0" ] || /bin/chmod u+x "$0"; exec "$0" "$@""#;

pub fn make(checkout: &Checkout, payload: &Payload, out: &Path) -> Result<PathBuf> {
    let (shell, folder) = (payload.shell(checkout)?, payload.scratch("mcpb"));
    let (executable, entry_point) = (payload.executable(), format!("server/tollgate{EXE_SUFFIX}"));
    copy(&executable, &folder.join(&entry_point))?;
    payload.copy_into(&folder, &[&LICENSES[..], &[NOTICES]].concat())?;
    shell.copy_file("packaging/icon.png", &folder)?;

    let listing: Value = serde_json::from_str(&cmd!(shell, "{executable} tools --json").read()?)?;
    let tools = listing["tools"].as_array().context("it lists no tools")?;
    let summary =
        |tool: &Value| json!({ "name": tool["name"], "description": tool["description"] });
    let template = shell.read_file("packaging/mcpb/manifest.json")?;
    let mut manifest: Value = serde_json::from_str(&template)?;
    manifest["version"] = json!(payload.version);
    manifest["tools"] = tools.iter().map(summary).collect();
    manifest["compatibility"]["platforms"] = json!([platform()]);
    start_by(&mut manifest["server"], &entry_point)?;
    shell.write_file(folder.join("manifest.json"), format!("{manifest:#}\n"))?;

    let bundle = out.join(format!("{}.mcpb", payload.stem()));
    archive::zip(&folder, "", &bundle)?;
    Ok(bundle)
}

/// This system, as Node names it.
fn platform() -> &'static str {
    match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    }
}

fn start_by(server: &mut Value, entry_point: &str) -> Result<()> {
    server["entry_point"] = json!(entry_point);
    let (config, program) = (
        &mut server["mcp_config"],
        format!("${{__dirname}}/{entry_point}"),
    );
    if cfg!(windows) {
        config["command"] = json!(program);
        return Ok(());
    }
    config["command"] = json!("/bin/sh");
    let words = config["args"].as_array_mut().context("it has no args")?;
    words.splice(0..0, ["-c", LAUNCH, &program].map(Value::from));
    Ok(())
}

/// Has the official tools unpack and validate the bundle, and then import a statement through it.
pub fn check(checkout: &Checkout, bundle: &Path) -> Result<()> {
    let (shell, scratch) = (checkout.shell()?, tempfile::tempdir()?);
    let tools = shell.create_dir(checkout.peers.join("mcpb"))?;
    for name in ["package.json", "trial.js"] {
        shell.copy_file(Path::new("packaging/mcpb").join(name), &tools)?;
    }
    shell.change_dir(&tools);
    let ending = if cfg!(windows) { ".cmd" } else { "" };
    cmd!(shell, "{NPM} install --ignore-scripts --no-audit --no-fund").run()?;

    let mcpb = tools.join(format!("node_modules/.bin/mcpb{ending}"));
    let (unpacked, user) = (
        scratch.path().join("Claude Extensions"),
        scratch.path().join("user"),
    );
    cmd!(shell, "{mcpb} unpack {bundle} {unpacked}").run()?;
    cmd!(shell, "{mcpb} validate {unpacked}/manifest.json").run()?;
    Ok(cmd!(shell, "node trial.js {unpacked} {user}").run()?)
}
