//! ruff on all Python, and mypy on the SDK and its template.

use anyhow::Result;
use xshell::cmd;

use crate::checkout::Checkout;
use crate::peers;

pub fn run(checkout: &Checkout) -> Result<()> {
    peers::python_packages(checkout)?;
    let shell = checkout.shell()?;
    cmd!(shell, "ruff check --no-cache .").run()?;
    cmd!(shell, "ruff format --no-cache --check .").run()?;

    let scratch = tempfile::tempdir()?;
    let (bindings, cache) = (
        scratch.path().join("bindings"),
        scratch.path().join("cache"),
    );
    cmd!(
        shell,
        "componentize-py --quiet -d wit -w plugin bindings {bindings}"
    )
    .run()?;
    shell.set_var("MYPYPATH", &bindings);
    // The native parser reads the guest's Python, whichever the machine has.
    let options = [
        "--strict",
        "--native-parser",
        "--python-version=3.14",
        "--follow-imports=silent",
    ];
    let sources = ["sdk/python", "sdk/templates/python/src"];
    Ok(cmd!(shell, "mypy {options...} --cache-dir {cache} {sources...}").run()?)
}
