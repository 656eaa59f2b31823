//! `sync`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tollgate_gate::admin::TeamList;
use tollgate_gate::policy::{Error, Result};

use super::consent::Asking;
use super::{Context, output};

/// Bring this machine to a team's list of plugins, signers, grants and callers
///
/// It shows the difference and asks, then changes everything or nothing. What the list leaves out
/// is removed; the data of removed plugins is kept.
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate sync --export > team.toml
  tollgate sync team.toml --dry-run
  tollgate sync team.toml --yes")]
pub struct Synchronise {
    /// The list, in TOML
    #[arg(required_unless_present = "export")]
    file: Option<PathBuf>,
    /// Print this machine as such a list, to be saved in the current folder
    #[arg(long, conflicts_with_all = ["file", "dry_run", "allow_unsigned", "yes"])]
    export: bool,
    /// Show the difference and stop
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Accept the plugins for which the list names no signer
    #[arg(long)]
    allow_unsigned: bool,
    #[command(flatten)]
    asking: Asking,
}

impl Synchronise {
    pub fn run(self, context: &Context) -> Result<()> {
        let session = context.session()?;
        let admin = session.admin("sync")?;
        let Some(file) = &self.file else {
            let unknown = |cause| Error::io("find the current folder", &cause);
            let here = std::env::current_dir().map_err(unknown)?;
            return output::write(admin.export_list(&here)?.as_bytes());
        };
        let changes = self.asking.watched("comparing", |watch, consent| {
            let list = TeamList {
                file: file.clone(),
                allow_unsigned: self.allow_unsigned,
                watch,
            };
            match self.dry_run {
                true => admin.preview_sync(&list),
                false => admin.sync(&list, consent),
            }
        })?;
        context.output.print_as(&json!(changes), || {
            let outcome = match (changes.changed, self.dry_run) {
                (false, _) => "This machine matches the list.",
                (true, true) => "Nothing was changed.",
                (true, false) => "This machine now matches the list.",
            };
            let text = self.asking.unseen(&changes) + outcome;
            text.trim_start().to_owned()
        })
    }
}
