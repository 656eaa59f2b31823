//! `plugin`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::{Value, json};
use tollgate_gate::admin::Install;
use tollgate_gate::policy::{Code, Effect, Error, PluginName, Result};
use tollgate_gate::registry::{self, Bundle};

use super::Context;

/// Install and manage plugins
#[derive(Subcommand)]
pub enum Plugin {
    /// Install a bundle or a plain component
    Install {
        /// The file
        file: PathBuf,
        /// The name for a plain component
        #[arg(long)]
        name: Option<PluginName>,
        /// The effect classes for a plain component's actions
        #[arg(long, value_name = "LIST", value_delimiter = ',')]
        effects: Vec<Effect>,
        /// Accept a bundle that no trusted signer vouches for
        #[arg(long)]
        allow_unsigned: bool,
        /// Consent without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// List the built-in and installed plugins
    List,
    /// Make a bundle of a component that was built by other means, from its own `describe`
    #[command(after_help = "Example:\n  tollgate plugin pack component.wasm --out notes.wasm")]
    Pack {
        /// A component that exports tollgate:plugin/tools
        component: PathBuf,
        /// The bundle to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Compile every plugin now, so that no first call waits for it
    Compile,
}

impl Plugin {
    pub fn run(self, context: &Context) -> Result<()> {
        let (session, output) = (context.session()?, context.output);
        match self {
            Plugin::Install { file, name, effects, allow_unsigned, yes } => {
                let admin = session.admin("plugin install")?;
                if !(allow_unsigned && yes) {
                    return Err(Error::new(Code::Unsigned, "pass --allow-unsigned --yes"));
                }
                let (bundle, source) = (Bundle::read(&file)?, file.display().to_string());
                let effects = effects.into();
                let install = |watch| admin.install(Install { bundle, source, name, effects, watch });
                let manifest = context.watched("installing", install)?;
                output.print(&json!({ "plugin": manifest.name, "version": manifest.version }))
            }
            Plugin::List => {
                let plugins = session.admin("plugin list")?.plugins()?;
                let view = |plugin: &tollgate_gate::Plugin| {
                    let manifest = &plugin.manifest;
                    json!({ "name": manifest.name, "version": manifest.version, "signer": plugin.signer })
                };
                let list: Value = plugins.iter().map(|plugin| view(plugin)).collect();
                output.print(&json!({ "plugins": list }))
            }
            Plugin::Pack { component, out } => {
                session.admin("plugin pack")?;
                let component = Bundle::read(&component)?;
                let describe = |watch| session.gate().describe(&component, watch);
                let manifest = context.watched("packing", describe)?;
                let bundle = Bundle::parse(registry::pack(component.bytes(), manifest.as_bytes())?)?;
                bundle.manifest()?;
                std::fs::write(&out, bundle.bytes())
                    .map_err(|cause| Error::io(format_args!("write {}", out.display()), &cause))?;
                output.print(&json!({ "bundle": out.to_string_lossy() }))
            }
            Plugin::Compile => {
                let admin = session.admin("plugin compile")?;
                let mut compiled = Vec::new();
                for plugin in admin.plugins()? {
                    context.watched("compiling", |watch| admin.precompile(&plugin, &watch))?;
                    compiled.push(plugin.manifest.name.clone());
                }
                output.print(&json!({ "compiled": compiled }))
            }
        }
    }
}
