//! `plugin pack`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tollgate_gate::policy::Result;
use tollgate_gate::registry::{self, Bundle};

use crate::cli::Context;

/// Make a bundle of a component that was built by other means, from its own `describe`
#[derive(Args)]
#[command(after_help = "Example:\n  tollgate plugin pack component.wasm --out notes.wasm")]
pub struct Pack {
    /// A component that exports tollgate:plugin/tools
    component: PathBuf,
    /// The bundle to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Pack {
    pub fn run(self, context: &Context) -> Result<()> {
        let session = context.session()?;
        session.admin("plugin pack")?;
        let component = Bundle::read(&self.component)?;
        let describe = |watch| session.gate().describe(&component, watch);
        let manifest = context.watched("packing", describe)?;
        let bundle = Bundle::parse(registry::pack(component.bytes(), manifest.as_bytes())?)?;
        bundle.manifest()?;
        bundle.save(&self.out)?;
        let view = json!({ "bundle": self.out.to_string_lossy() });
        context.output.print(&view)
    }
}
