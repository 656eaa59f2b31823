//! Prettier and eslint on all JavaScript, and tsc on the SDK, its template and the console.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::checkout::Checkout;
use crate::copying::copy;
use crate::peers::NPM;

const CONSOLE: &str = "host/cli/src/console/assets";
const TYPED: [&str; 7] = [
    "host/browser/src/script",
    "sdk/js/src",
    "sdk/js/tools",
    "sdk/templates/js/src",
    CONSOLE,
    "tests/console",
    "xtask/src/bench/console",
];

pub fn run(checkout: &Checkout) -> Result<()> {
    let (shell, tools) = (checkout.shell()?, node_packages(checkout)?);
    let [prettier, eslint, jco, tsc] = ["prettier", "eslint", "jco", "tsc"].map(|name| {
        let ending = if cfg!(windows) { ".cmd" } else { "" };
        tools.join(format!("node_modules/.bin/{name}{ending}"))
    });
    let pages = format!("{CONSOLE}/**/*.{{css,html,ts}}");
    cmd!(
        shell,
        "{prettier} --print-width 100 --check **/*.js {pages}"
    )
    .run()?;
    cmd!(shell, "{eslint} --config {tools}/eslint.config.js .").run()?;

    // Copied to where the packages are, so that no node_modules lies in what the binary embeds.
    let checked = tools.join("checked");
    shell.remove_path(&checked)?;
    for folder in TYPED {
        copy(&checkout.root.join(folder), &checked.join(folder))?;
    }
    cmd!(
        shell,
        "{jco} guest-types --quiet wit -n plugin -o {checked}/bindings"
    )
    .run()?;
    Ok(cmd!(shell, "{tsc} --project {tools}").run()?)
}

/// Installs the linters, and the packages that drive the console in tests. Gives their folder.
pub fn node_packages(checkout: &Checkout) -> Result<PathBuf> {
    let (shell, tools) = (checkout.shell()?, checkout.peers.join("js"));
    copy(&checkout.root.join("xtask/js"), &tools)?;
    shell.change_dir(&tools);
    let wanted = shell.read_file("package.json")?;
    if shell.read_file("installed.txt").ok().as_ref() != Some(&wanted) {
        cmd!(shell, "{NPM} install --ignore-scripts --no-audit --no-fund").run()?;
        shell.write_file("installed.txt", wanted)?;
    }
    Ok(tools)
}
