//! `artifacts`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::{Value, json};
use tollgate_gate::Artifact;
use tollgate_gate::policy::{Code, Error, Result};

use super::output::table;
use super::{Context, output};

/// List, save and delete the files that calls have made
#[derive(Args)]
#[command(after_help = "\
Examples:
  tollgate artifacts
  tollgate artifacts get art-3f9a01c47b2e5d68 --out books.xlsx")]
pub struct Artifacts {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List them, oldest first
    List,
    /// Save one, or write it to standard output
    Get {
        /// The artifact
        id: String,
        /// The file to save it as, or the folder to save it in
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Delete one before it expires
    Delete {
        /// The artifact
        id: String,
    },
}

impl Artifacts {
    pub fn run(self, context: &Context) -> Result<()> {
        let (session, output) = (context.session()?, context.output);
        match self.command.unwrap_or(Command::List) {
            Command::List => {
                let list: Value = session.artifacts()?.iter().map(Artifact::view).collect();
                let columns = ["id", "caller", "name", "size", "expires_at"];
                output.print_as(&json!({ "artifacts": list }), || {
                    table::columns(&list, &columns)
                })
            }
            Command::Get { id, out: Some(out) } => {
                let saved = session.destination(&out)?.save(&[session.artifact(&id)?])?;
                output.print(&json!({ "saved": saved[0].to_string_lossy() }))
            }
            Command::Get { .. } if std::io::stdout().is_terminal() => Err(Error::new(
                Code::Usage,
                "an artifact is not written to a terminal. Pass --out FILE, or redirect it.",
            )),
            Command::Get { id, .. } => output::write(&session.download(&id)?.1),
            Command::Delete { id } => output.print(&json!({ "deleted": session.discard(&id)?.id })),
        }
    }
}
