//! JavaScript, by rolldown and jco.

use std::path::{Path, PathBuf};
use std::process::Command;

use tollgate_gate::policy::Result;

use super::Workshop;
use crate::author::{disk, kit};

const JCO: &str = "node_modules/@bytecodealliance/jco/dist/jco.js";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
/// No package's install script is run: nothing that goes into a component needs one.
const QUIETLY: [&str; 4] = [
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
];

pub fn build(shop: &Workshop<'_>) -> Result<PathBuf> {
    let (project, kit) = (shop.project, shop.kit.as_str().as_bytes());
    let tools = install_tools(shop)?;
    install_packages(shop)?;
    // For editors and type checkers alone.
    project.make("bindings", &[kit], |bindings| {
        disk::remove_folder(bindings)?;
        let mut command = node(shop, &tools, JCO);
        command.args(["guest-types", "--world-name", "plugin"]);
        command.arg(project.own("wit")).arg("-o").arg(bindings);
        shop.run("write the bindings", &mut command).map(drop)
    })?;

    let module = project.own("work").join("plugin.js");
    disk::write(&module, "")?;
    let mut bundler = node(shop, &tools, "bundle.js");
    shop.run(
        "read the modules",
        bundler.arg(project.own("sdk")).arg(&module),
    )?;

    // No two builds give the same bytes, and each would have to be compiled anew.
    project.make("component.wasm", &[kit, &disk::read(&module)?], |out| {
        let contract = project.own("work").join("wit");
        kit::copy_contract(&contract)?;
        let mut command = node(shop, &tools, "componentize.js");
        command.args([&module, &contract, out]);
        shop.run_slow("make the component", &mut command)
    })
}

fn install_tools(shop: &Workshop<'_>) -> Result<PathBuf> {
    let (pinned, tools) = (shop.project.own("sdk/tools"), shop.project.own("tools"));
    let copy = |name| disk::write(&tools.join(name), disk::read(&pinned.join(name))?);
    let lock = disk::read(&pinned.join("package-lock.json"))?;
    shop.project.make("tools", &[&lock], |tools| {
        copy("package.json")?;
        copy("package-lock.json")?;
        let mut npm = shop.command(NPM);
        shop.run_slow(
            "install jco",
            npm.arg("ci").args(QUIETLY).current_dir(tools),
        )
    })?;
    copy("bundle.js")?;
    copy("componentize.js")?;
    Ok(tools)
}

fn install_packages(shop: &Workshop<'_>) -> Result<()> {
    let folder = &shop.project.folder;
    let wanted = || {
        let files = ["package.json", "package-lock.json"].map(|name| folder.join(name));
        files
            .map(|path| std::fs::read(path).unwrap_or_default())
            .concat()
    };
    // Inside node_modules, so that it goes when that is deleted.
    let stamp = folder.join("node_modules").join(".tollgate-installed");
    if std::fs::read(&stamp).is_ok_and(|installed| installed == wanted()) {
        return Ok(());
    }
    // Without a package.json here, npm would install into whichever folder above has one.
    disk::read(&folder.join("package.json"))?;
    let mut npm = shop.command(NPM);
    let doing = "install the packages of package.json";
    shop.run_slow(doing, npm.arg("install").args(QUIETLY))?;
    disk::write(&stamp, wanted())
}

fn node(shop: &Workshop<'_>, tools: &Path, script: &str) -> Command {
    let mut node = shop.command("node");
    node.arg(tools.join(script));
    node
}
