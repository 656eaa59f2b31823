//! `plugin build`.

use std::fs::File;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tollgate_gate::Watch;
use tollgate_gate::policy::{Manifest, PluginName, Result};
use tollgate_gate::registry::{self, Bundle};

use super::project::Project;
use super::scratch::Scratch;
use super::{disk, toolchain};
use crate::cli::Context;

/// Build the plugin in this folder, as dist/NAME.wasm
///
/// The first build installs the language's build tools under .tollgate/. Rust needs cargo and its
/// target wasm32-wasip2, Python needs python3, and JavaScript needs node and npm.
#[derive(Args)]
pub struct Build {}

/// A bundle that a gate has accepted. No other build replaces it while this lasts.
pub struct Built {
    pub name: PluginName,
    /// It lies in `.tollgate`, so that testing never overwrites a signed bundle in `dist`.
    pub bundle: PathBuf,
    _turn: File,
}

impl Build {
    pub fn run(self, context: &Context) -> Result<()> {
        let project = Project::find()?;
        let Built { name, bundle, .. } = &build(context, &project)?;
        let out = project.folder.join("dist").join(format!("{name}.wasm"));
        disk::write(&out, disk::read(bundle)?)?;
        let built = json!({ "bundle": out.to_string_lossy() });
        context.output.print_as(&built, || {
            format!(
                "Built {}\nTo install it: tollgate plugin install dist/{name}.wasm --allow-unsigned",
                out.display()
            )
        })
    }
}

pub fn build(context: &Context, project: &Project) -> Result<Built> {
    let turn = project.lock()?;
    let component = toolchain::component(project, context.output)?;
    let bundle = project.own("bundle.wasm");
    let pack = |watch: Watch| {
        let (scratch, component) = (Scratch::open()?, Bundle::read(&component)?);
        let json = scratch
            .operator
            .gate()
            .describe(&component, watch.clone())?;
        let manifest = Manifest::parse(json.as_bytes())?;
        manifest.check()?;
        registry::check_imports(&component, &manifest)?;
        disk::write(&bundle, registry::pack(component.bytes(), json.as_bytes())?)?;
        // Whatever an operator's install would refuse, the author hears of first.
        scratch.install(&bundle, watch)
    };
    Ok(Built {
        name: context.watched("packing", pack)?.name,
        bundle,
        _turn: turn,
    })
}
