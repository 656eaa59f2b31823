//! `trust`.

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;
use tollgate_gate::admin::Trusted;
use tollgate_gate::policy::wording::listed;
use tollgate_gate::policy::{PluginName, Result};
use tollgate_gate::registry::PublicKey;

use super::Context;
use super::output::table;

/// Choose the signers whose plugins may be installed
#[derive(Subcommand)]
#[command(after_help = "\
Examples:
  tollgate trust add acme acme.pub --plugin notes
  tollgate trust add acme --plugin invoices
  tollgate trust remove acme")]
pub enum Trust {
    /// Trust a key from `tollgate plugin keygen` or `cosign generate-key-pair`
    Add {
        /// Your name for the signer
        name: String,
        /// The public key, unless the signer is on the list
        #[arg(value_name = "KEY.pub")]
        key: Option<PathBuf>,
        /// Trust it only for this plugin, and those named before. May be repeated
        #[arg(long = "plugin", value_name = "PLUGIN", value_delimiter = ',')]
        plugins: Vec<PluginName>,
    },
    /// List the trusted signers
    List,
    /// Stop trusting a signer. What it signed stays installed
    Remove {
        /// Your name for the signer
        name: String,
    },
}

impl Trust {
    pub fn run(self, context: &Context) -> Result<()> {
        let (session, output) = (context.session()?, context.output);
        match self {
            Trust::Add { name, key, plugins } => {
                let admin = session.admin("trust add")?;
                Trusted::check_name(&name)?;
                let key = key.as_deref().map(PublicKey::read).transpose()?;
                let added = admin.trust(&name, key.as_ref(), &plugins)?;
                let said = || format!("You trust {name} ({}) for {}.", added.key, added.scope());
                output.print_as(&json!(added), said)
            }
            Trust::List => {
                let signers = session.admin("trust list")?.trusted()?;
                output.print_as(&json!({ "signers": signers }), || overview(&signers))
            }
            Trust::Remove { name } => {
                let removed = session.admin("trust remove")?.distrust(&name)?;
                output.print_as(&json!(removed), || farewell(&removed))
            }
        }
    }
}

fn overview(signers: &[Trusted]) -> String {
    let row = |it: &Trusted| {
        let installed = listed(&it.installed);
        [it.name.clone(), it.scope(), installed, it.key.to_string()]
    };
    match signers.is_empty() {
        true => "You trust no signer.\nTo add one: tollgate trust add NAME KEY.pub".to_owned(),
        false => table::rows(
            &["signer", "for", "installed", "key"],
            signers.iter().map(row),
        ),
    }
}

fn farewell(removed: &Trusted) -> String {
    let left = removed.installed.iter().map(|plugin| {
        format!("\n{plugin} is still installed. To remove it: tollgate plugin remove {plugin}")
    });
    let left = String::from_iter(left);
    format!("You no longer trust {}.{left}", removed.name)
}
