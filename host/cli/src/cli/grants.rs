//! `grant`, `revoke` and `explain`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use tollgate_gate::policy::{Grant, Result};

use super::Context;
use super::output::table::{self, cell};

/// Let a plugin reach folders, and list all that it may
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate grant ledger --read ~/bank
  tollgate grant ledger")]
pub struct Give {
    #[command(flatten)]
    grants: Grants,
}

/// Take grants away: those named, or all of a plugin's
///
/// It holds from the next call, in every process.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate revoke ledger --read ~/bank
  tollgate revoke ledger")]
pub struct Revoke {
    #[command(flatten)]
    grants: Grants,
}

/// Say exactly what an action could reach, and why
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate explain ledgerr_reconciliation.commit
  tollgate explain ledgerr_documents.ingest_file --as agent")]
pub struct Explain {
    /// The action, as TOOL.ACTION
    address: String,
}

#[derive(Args)]
struct Grants {
    /// The plugin
    plugin: String,
    /// Reading in this folder
    #[arg(long, value_name = "DIR")]
    read: Vec<PathBuf>,
    /// Reading in this folder, and writing under an approved plan
    #[arg(long, value_name = "DIR")]
    write: Vec<PathBuf>,
}

impl Grants {
    fn asked(&self) -> Vec<Grant> {
        let read = self.read.iter().cloned().map(Grant::Read);
        read.chain(self.write.iter().cloned().map(Grant::Write))
            .collect()
    }

    fn print(&self, context: &Context, held: &BTreeSet<Grant>) -> Result<()> {
        let view = json!({ "plugin": self.plugin, "grants": held });
        context.output.print_as(&view, || match held.is_empty() {
            true => format!("{} has no grants.", self.plugin),
            false => {
                let lines = held.iter().map(|grant| format!("\n  {grant}"));
                format!(
                    "{} has these grants:{}",
                    self.plugin,
                    String::from_iter(lines)
                )
            }
        })
    }
}

impl Give {
    pub fn run(self, context: &Context) -> Result<()> {
        let (session, grants) = (context.session()?, self.grants);
        let held = session
            .admin("grant")?
            .grant(&grants.plugin, &grants.asked())?;
        grants.print(context, &held)
    }
}

impl Revoke {
    pub fn run(self, context: &Context) -> Result<()> {
        let (session, grants) = (context.session()?, self.grants);
        let held = session
            .admin("revoke")?
            .revoke(&grants.plugin, &grants.asked())?;
        grants.print(context, &held)
    }
}

impl Explain {
    pub fn run(self, context: &Context) -> Result<()> {
        let view = context.session()?.explain(&self.address)?;
        context.output.print_as(&view, || explained(&view))
    }
}

fn explained(view: &Value) -> String {
    let text = |name: &str| cell(&view[name]);
    let approval = match (
        &view["needs_plan"],
        &view["pre_approved"],
        &view["remembered"][0],
    ) {
        (Value::Bool(false), ..) => "none is needed",
        (_, Value::Bool(true), _) => "its plans are pre-approved for this caller",
        (.., Value::Null) => "each plan needs it",
        _ => "each plan needs it, unless `tollgate plans --remembered` covers it",
    };
    let facts = [
        (
            "action",
            format!("{} ({})", text("address"), text("effects")),
        ),
        (
            "plugin",
            format!("{} {}, {}", text("plugin"), text("version"), text("signer")),
        ),
        ("caller", text("caller")),
        ("approval", approval.to_owned()),
        (
            "limits",
            format!("{} s, {} MiB", text("deadline_seconds"), text("memory_mib")),
        ),
    ];
    let mut parts = vec![table::pairs(
        facts.map(|(name, fact)| [name.to_owned(), fact]),
    )];
    for (list, heading) in [("can", "it can"), ("cannot", "it cannot")] {
        let row = |it: &Value| [cell(&it["what"]), cell(&it["why"])];
        let items = view[list].as_array().filter(|items| !items.is_empty());
        parts.extend(items.map(|items| table::rows(&[heading, "because"], items.iter().map(row))));
    }
    parts.join("\n\n")
}
