//! JavaScript, by rolldown and jco.

use std::path::{Path, PathBuf};
use std::process::Command;

use tollgate_gate::policy::Result;

use super::Workshop;
use crate::author::{disk, kit};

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
        let mut command = jco(shop, &tools, "guest-types");
        command.arg(project.own("wit")).arg("-o").arg(bindings);
        shop.run("write the bindings", &mut command).map(drop)
    })?;

    let module = project.own("work").join("plugin.js");
    disk::write(&module, "")?;
    let mut bundler = shop.command("node");
    bundler.arg(tools.join("bundle.js"));
    shop.run(
        "read the modules",
        bundler.arg(project.own("sdk")).arg(&module),
    )?;

    // No two builds give the same bytes, and each would have to be compiled anew.
    project.make("component.wasm", &[kit, &disk::read(&module)?], |out| {
        let contract = project.own("work").join("wit");
        kit::copy_contract(&contract)?;
        let mut command = jco(shop, &tools, "componentize");
        command
            .arg(&module)
            .arg("-w")
            .arg(contract)
            .arg("-o")
            .arg(out);
        command.args(["--disable", "http", "fetch-event"]);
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

fn jco(shop: &Workshop<'_>, tools: &Path, action: &str) -> Command {
    let mut command = shop.command("node");
    command.arg(tools.join("node_modules/@bytecodealliance/jco/dist/jco.js"));
    command.args([action, "--world-name", "plugin"]);
    command
}
