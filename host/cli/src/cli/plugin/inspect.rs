//! `plugin inspect`.

use std::path::Path;

use clap::Args;
use indicatif::HumanBytes;
use serde_json::json;
use tollgate_gate::admin::Inspection;
use tollgate_gate::policy::wording::listed;
use tollgate_gate::policy::{Address, Result, Signer};

use crate::cli::Context;
use crate::cli::output::table;

/// Show a bundle's tools, effects, capabilities, signer and size
///
/// Nothing of it is run or installed.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate plugin inspect notes.wasm
  tollgate plugin inspect registry.example.com/acme/notes:1.2.0
  tollgate plugin inspect ledger")]
pub struct Inspect {
    /// A file, an OCI reference, or an installed plugin
    #[arg(value_name = "FILE|OCI-REF|PLUGIN")]
    what: String,
}

impl Inspect {
    pub fn run(self, context: &Context) -> Result<()> {
        let session = context.session()?;
        let admin = session.admin("plugin inspect")?;
        let inspect = |watch| admin.inspect(&self.what, Path::new(""), &watch);
        let found = context.watched("inspecting", inspect)?;
        context.output.print_as(&json!(found), || report(&found))
    }
}

fn report(found: &Inspection) -> String {
    let signer = match (&found.signer, &found.trusted_as) {
        (Signer::BuiltIn, _) => "built in".to_owned(),
        (Signer::Unsigned, _) if found.cosign_signatures > 0 => {
            "cosign, with no key that you trust".to_owned()
        }
        (Signer::Unsigned, _) => "unsigned".to_owned(),
        (Signer::Key(key), Some(name)) => format!("{name}, whom you trust ({key})"),
        (Signer::Key(key), None) => format!("{key}, which you do NOT trust for it"),
    };
    let version = found.version.as_deref().unwrap_or("(a plain component)");
    let capabilities = match found.capabilities.is_empty() {
        true => "none".to_owned(),
        false => listed(&found.capabilities),
    };
    let facts = [
        ("plugin", format!("{} {version}", found.name)),
        ("its words", first_line(&found.description)),
        ("source", found.source.clone().unwrap_or_default()),
        ("digest", found.digest.to_string()),
        ("size", HumanBytes(found.size as u64).to_string()),
        ("signer", signer),
        ("capabilities", capabilities),
    ];
    let facts = facts.into_iter().filter(|(_, fact)| !fact.is_empty());
    let actions = found.tools.iter().flat_map(|tool| {
        tool.actions.iter().map(|action| {
            let address = Address::new(&tool.name, &action.name).to_string();
            let effects = action.effects.to_string();
            [address, effects, first_line(&action.description)]
        })
    });
    let may = found.may.iter().map(|words| format!("\n  - {words}"));
    format!(
        "{}\n\n{}\n\nIt may:{}",
        table::pairs(facts.map(|(name, fact)| [name.to_owned(), fact])),
        table::rows(&["action", "effects", "its words"], actions),
        String::from_iter(may)
    )
}

fn first_line(description: &str) -> String {
    description.lines().next().unwrap_or_default().to_owned()
}
