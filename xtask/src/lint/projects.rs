//! rustfmt and clippy on the Rust plugins that stand outside both workspaces, as a stranger's does.

use anyhow::Result;
use xshell::cmd;

use crate::checkout::Checkout;
use crate::wasm_target::TARGET;

const PROJECTS: [&str; 2] = ["examples/tidy", "sdk/templates/rust"];

pub fn run(checkout: &Checkout) -> Result<()> {
    let shell = checkout.shell()?;
    let quoted = |path: &str| serde_json::to_string(&checkout.root.join(path));
    for project in PROJECTS {
        let source = format!("{project}/src/lib.rs");
        cmd!(shell, "rustfmt --check --edition 2024 {source}").run()?;

        // Its package, with this checkout's SDK in place of the copy that a build would write.
        let package = shell
            .read_file(format!("{project}/Cargo.toml"))?
            .replace("\".tollgate/sdk\"", &quoted("sdk")?)
            .replace("[lib]", &format!("[lib]\npath = {}", quoted(&source)?));
        let scratch = tempfile::tempdir()?;
        shell.write_file(scratch.path().join("Cargo.toml"), package)?;
        shell.copy_file("plugins/Cargo.lock", scratch.path())?;
        let _within = shell.push_dir(scratch.path());
        cmd!(shell, "cargo clippy --target {TARGET} -- -D warnings").run()?;
    }
    Ok(())
}
