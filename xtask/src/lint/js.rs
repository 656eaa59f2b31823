//! Prettier and eslint on all JavaScript, and tsc on the SDK and its template.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::checkout::Checkout;

const TYPED: [&str; 3] = ["sdk/js/src", "sdk/js/tools", "sdk/templates/js/src"];

pub fn run(checkout: &Checkout) -> Result<()> {
    let shell = checkout.shell()?;
    let tools = install(checkout, &shell)?;
    let [prettier, eslint, jco, tsc] = ["prettier", "eslint", "jco", "tsc"].map(|name| {
        let ending = if cfg!(windows) { ".cmd" } else { "" };
        tools.join(format!("node_modules/.bin/{name}{ending}"))
    });
    cmd!(shell, "{prettier} --print-width 100 --check **/*.js").run()?;
    cmd!(shell, "{eslint} --config {tools}/eslint.config.js .").run()?;

    // Copied to where the packages are, so that no node_modules lies in what the binary embeds.
    let checked = tools.join("checked");
    shell.remove_path(&checked)?;
    for folder in TYPED {
        let copy = shell.create_dir(checked.join(folder))?;
        for file in shell.read_dir(folder)? {
            shell.copy_file(file, &copy)?;
        }
    }
    cmd!(
        shell,
        "{jco} guest-types --quiet wit -n plugin -o {checked}/bindings"
    )
    .run()?;
    Ok(cmd!(shell, "{tsc} --project {tools}").run()?)
}

fn install(checkout: &Checkout, shell: &Shell) -> Result<PathBuf> {
    let tools = shell.create_dir(checkout.peers.join("js"))?;
    for file in shell.read_dir("xtask/js")? {
        shell.copy_file(file, &tools)?;
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let _within = shell.push_dir(&tools);
    cmd!(shell, "{npm} install --ignore-scripts --no-audit --no-fund").run()?;
    Ok(tools)
}
