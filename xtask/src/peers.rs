//! Other people's programs that the tests, linters and bench use. All come prebuilt, and all but
//! the desktop's go into the user's cache folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::adbd;
use crate::checkout::Checkout;
use crate::lint::js;

pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

const PYTHON_PACKAGES: &[&str] = &[
    "beancount==3.2.0",
    "componentize-py==0.25.1",
    "mcp==2.4.1",
    "mypy==2.5.0",
    "openapi-spec-validator==0.7.2",
    "ruff==0.14.10",
];

/// The seeded examples depend on Hypothesis's version too.
const SCHEMATHESIS: &[&str] = &["hypothesis==6.179.0", "schemathesis==4.32.5"];

const MCP_JUDGES: &[&str] = &[
    "@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "@modelcontextprotocol/inspector@2.12.0",
];
/// Those two fail on Node 20, which is enough for all else.
const MCP_JUDGES_NODE: &str = "nodejs=24.11.1";

/// Debian's. They find their parts by fixed paths, and so are installed for the whole system.
const SYSTEM_PACKAGES: &[&str] = &[
    "at-spi2-core",
    "chromium",
    "curl",
    "dbus",
    "espeak-ng",
    "fonts-dejavu-core",
    "gnome-keyring",
    "groff-base",
    "jq",
    "libglib2.0-bin",
    "libreoffice-calc",
    "libreoffice-writer",
    "mousepad",
    "openbox",
    "procps",
    "systemd",
    "xvfb",
    "zenity",
];

/// Installs each that is missing. One that fails does not stop the others.
pub fn install(checkout: &Checkout) -> Result<()> {
    let outcomes = [
        python_packages(checkout).context("the Python packages"),
        schemathesis(checkout).context("Schemathesis"),
        mcp_judges(checkout).context("MCP's conformance suite and Inspector"),
        conda_program(checkout, "cosign", "3.0.4").context("cosign"),
        conda_program(checkout, "oras", "1.2.3").context("ORAS"),
        debian_program(checkout, "docker-registry").context("docker-registry"),
        adbd::install(checkout).map(drop).context("adb and adbd"),
        postgresql(checkout).context("PostgreSQL"),
        js::node_packages(checkout)
            .map(drop)
            .context("the Node packages"),
        system_packages(checkout, SYSTEM_PACKAGES).context("the desktop's programs"),
    ];
    let failures: Vec<String> = outcomes
        .iter()
        .filter_map(|it| it.as_ref().err())
        .map(|error| format!("{error:#}"))
        .collect();
    ensure!(
        failures.is_empty(),
        "these peers could not be installed:\n{}",
        failures.join("\n")
    );
    Ok(())
}

pub fn python_packages(checkout: &Checkout) -> Result<()> {
    virtual_environment(checkout, "python", PYTHON_PACKAGES)
}

pub fn cargo_deny(checkout: &Checkout) -> Result<()> {
    conda_program(checkout, "cargo-deny", "0.19.0")
}

/// Apart from the other Python packages, so that neither's dependencies bind the other's.
fn schemathesis(checkout: &Checkout) -> Result<()> {
    virtual_environment(checkout, "schemathesis", SCHEMATHESIS)
}

fn virtual_environment(checkout: &Checkout, name: &str, packages: &[&str]) -> Result<()> {
    fill_once(checkout, name, packages, |shell, folder| {
        cmd!(shell, "python3 -m venv {folder}").run()?;
        let python = folder.join(if cfg!(windows) {
            "Scripts/python"
        } else {
            "bin/python"
        });
        Ok(cmd!(
            shell,
            "{python} -m pip install --quiet --disable-pip-version-check {packages...}"
        )
        .run()?)
    })
}

fn mcp_judges(checkout: &Checkout) -> Result<()> {
    fill_once(checkout, "node", &[MCP_JUDGES_NODE], |shell, folder| {
        Ok(cmd!(
            shell,
            "micromamba create -qy -c conda-forge -p {folder} {MCP_JUDGES_NODE}"
        )
        .run()?)
    })?;
    fill_once(checkout, "mcp", MCP_JUDGES, |shell, folder| {
        Ok(cmd!(
            shell,
            "{NPM} install --prefix {folder} --ignore-scripts --no-audit --no-fund --loglevel error {MCP_JUDGES...}"
        )
        .run()?)
    })
}

/// Has `fill` make a folder anew, unless its receipt lists these packages.
fn fill_once(
    checkout: &Checkout,
    name: &str,
    packages: &[&str],
    fill: impl FnOnce(&Shell, &Path) -> Result<()>,
) -> Result<()> {
    let (shell, folder) = (checkout.shell()?, checkout.peers.join(name));
    let (receipt, wanted) = (folder.join("installed.txt"), packages.join("\n"));
    if shell
        .read_file(&receipt)
        .is_ok_and(|installed| installed == wanted)
    {
        return Ok(());
    }
    shell.remove_path(&folder)?;
    fill(&shell, &folder)?;
    Ok(shell.write_file(receipt, wanted)?)
}

/// From conda-forge, since Debian's package would start a server.
pub fn postgresql(checkout: &Checkout) -> Result<()> {
    let (shell, folder) = (checkout.shell()?, checkout.peers.join("postgresql"));
    if !folder.join("bin/pgbench").exists() {
        cmd!(
            shell,
            "micromamba create -qy -c conda-forge -p {folder} postgresql=17"
        )
        .run()?;
    }
    let programs = shell.create_dir(checkout.peers.join("bin"))?;
    let own = ["initdb", "pg_isready", "pgbench", "postgres", "psql"]
        .map(|it| folder.join("bin").join(it));
    Ok(cmd!(shell, "ln -sf {own...} {programs}").quiet().run()?)
}

/// A program that is one file.
fn conda_program(checkout: &Checkout, name: &str, version: &str) -> Result<()> {
    let package = format!("{name}={version}");
    single_file(checkout, name, &package, |shell, folder| {
        cmd!(
            shell,
            "micromamba create -qy --no-deps -c conda-forge -p {folder} {package}"
        )
        .run()?;
        Ok("bin")
    })
}

/// A program that is one file. Unpacked and not installed, so that it starts no service.
fn debian_program(checkout: &Checkout, name: &str) -> Result<()> {
    single_file(checkout, name, name, |shell, folder| {
        unpack_from_debian(shell, name, folder).map(|()| "usr/bin")
    })
}

/// Takes the program from its package, unless the user has their own. `unpack` fills a folder, and
/// says where in it the program is.
fn single_file(
    checkout: &Checkout,
    name: &str,
    package: &str,
    unpack: impl FnOnce(&Shell, &Path) -> Result<&'static str>,
) -> Result<()> {
    let programs = checkout.peers.join("bin");
    if !programs.join(name).exists() && is_on_path(&checkout.shell()?, name) {
        return Ok(());
    }
    fill_once(checkout, name, &[package], |shell, folder| {
        let unpacked = shell.create_dir(folder)?.join("unpacked");
        let program = unpacked.join(unpack(shell, &unpacked)?).join(name);
        std::fs::rename(program, shell.create_dir(&programs)?.join(name))?;
        Ok(shell.remove_path(unpacked)?)
    })
}

pub fn system_packages(checkout: &Checkout, packages: &[&str]) -> Result<()> {
    let (shell, format) = (checkout.shell()?, "--showformat=${db:Status-Status}");
    let is_installed = |package: &&str| {
        let status = cmd!(shell, "dpkg-query --show {format} {package}")
            .ignore_stderr()
            .read();
        status.is_ok_and(|it| it.starts_with("installed"))
    };
    if packages.iter().all(is_installed) {
        return Ok(());
    }
    apt_as_root(&shell, &["update"])?;
    apt_as_root(
        &shell,
        &[&["install", "--yes", "--no-install-recommends"], packages].concat(),
    )
}

pub fn unpack_from_debian(shell: &Shell, package: &str, folder: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let _within = shell.push_dir(scratch.path());
    let download = || {
        cmd!(shell, "apt-get download -qq {package}")
            .ignore_stderr()
            .run()
    };
    if download().is_err() {
        apt_as_root(shell, &["update"])?;
        download()?;
    }
    let archive = shell
        .read_dir(".")?
        .pop()
        .context("apt-get downloaded nothing")?;
    Ok(cmd!(shell, "dpkg-deb --extract {archive} {folder}").run()?)
}

fn apt_as_root(shell: &Shell, words: &[&str]) -> Result<()> {
    let as_root = match cmd!(shell, "id -u").read()?.as_str() {
        "0" => cmd!(shell, "env"),
        _ => cmd!(shell, "sudo --non-interactive env"),
    };
    let apt = as_root.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
    Ok(apt.args(words).ignore_stdout().run()?)
}

fn is_on_path(shell: &Shell, name: &str) -> bool {
    let path = shell.var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| {
        folder
            .join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
            .is_file()
    })
}
