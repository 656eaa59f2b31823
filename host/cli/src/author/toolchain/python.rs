//! Python, by componentize-py.

use std::path::{Path, PathBuf};
use std::process::Command;

use tollgate_gate::policy::{Digest, Result};

use super::Workshop;
use crate::author::disk;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The interpreter that componentize-py puts into the component.
const GUEST_VERSION: &str = "3.14";
const PIP_INSTALL: [&str; 6] = [
    "-m",
    "pip",
    "install",
    "--quiet",
    "--disable-pip-version-check",
    "--only-binary=:all:",
];

pub fn build(shop: &Workshop<'_>) -> Result<PathBuf> {
    let (project, kit) = (shop.project, shop.kit.as_str().as_bytes());
    let tools = install_tools(shop)?;
    let requirements = project.folder.join("requirements.txt");
    let wanted = std::fs::read(&requirements).unwrap_or_default();
    let packages = project.make("packages", &[&wanted], |packages| {
        disk::remove_folder(packages)?;
        std::fs::create_dir_all(packages).map_err(disk::failed("make", packages))?;
        let is_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with('#');
        if String::from_utf8_lossy(&wanted).lines().all(is_comment) {
            return Ok(());
        }
        let mut pip = python(shop, &tools);
        pip.args(PIP_INSTALL).arg("--no-compile");
        pip.args(["--platform=any", "--python-version", GUEST_VERSION]);
        pip.arg("--target")
            .arg(packages)
            .arg("-r")
            .arg(&requirements);
        let doing = "install requirements.txt, whose packages must be pure Python";
        shop.run_slow(doing, &mut pip)
    })?;
    // For editors and type checkers alone: a build makes its own.
    project.make("bindings", &[kit], |bindings| {
        disk::remove_folder(bindings)?;
        let mut command = componentize_py(shop, &tools);
        let command = command.arg("bindings").arg(bindings);
        shop.run("write the bindings", command).map(drop)
    })?;

    // No two builds give the same bytes, and each would have to be compiled anew.
    let source = project.folder.join("src");
    project.make(
        "component.wasm",
        &[kit, &wanted, &listing(&source)?],
        |out| {
            let mut command = componentize_py(shop, &tools);
            command
                .args(["componentize", "tollgate_exports", "-o"])
                .arg(out);
            for folder in [&source, &project.own("sdk"), &packages] {
                command.arg("--python-path").arg(folder);
            }
            shop.run_slow("make the component", &mut command)
        },
    )
}

fn install_tools(shop: &Workshop<'_>) -> Result<PathBuf> {
    let pins = shop.project.own("sdk/tools/requirements.txt");
    shop.project.make("tools", &[&disk::read(&pins)?], |tools| {
        let mut venv = shop.command(PYTHON);
        venv.args(["-m", "venv", "--clear"]).arg(tools);
        shop.run_slow("make a virtual environment", &mut venv)?;
        let mut pip = python(shop, tools);
        pip.args(PIP_INSTALL).arg("-r").arg(&pins);
        shop.run_slow("install componentize-py", &mut pip)
    })
}

/// `VIRTUAL_ENV` keeps componentize-py from taking the machine's own packages into the component.
fn python(shop: &Workshop<'_>, tools: &Path) -> Command {
    let mut python = shop.command(tools.join(match cfg!(windows) {
        true => "Scripts/python.exe",
        false => "bin/python",
    }));
    python.env("VIRTUAL_ENV", tools);
    python
}

fn componentize_py(shop: &Workshop<'_>, tools: &Path) -> Command {
    let mut command = python(shop, tools);
    command.arg(shop.project.own("sdk/tools/componentize.py"));
    command.args(["--quiet", "--world", "plugin", "--wit-path"]);
    command.arg(shop.project.own("wit"));
    command
}

fn listing(source: &Path) -> Result<Vec<u8>> {
    let files = disk::files_in(source, |path| path.ends_with("__pycache__"));
    let line = |path: &PathBuf| {
        let name = path.strip_prefix(source).unwrap_or(path).display();
        Ok(format!("{name} {}\n", Digest::of(disk::read(path)?)))
    };
    let lines: Result<String> = files.iter().map(line).collect();
    lines.map(String::into_bytes)
}
