//! `plugin dev`.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use clap::Args;
use serde_json::json;
use tollgate_gate::admin::{Admin, Consent};
use tollgate_gate::policy::{Code, Result, wording};

use super::build::build;
use super::project::Project;
use super::{disk, scratch};
use crate::cli::Context;

const PAUSE: Duration = Duration::from_millis(250);
/// In a project's own folder, these are written by builds or are no part of the plugin.
const UNWATCHED: [&str; 6] = [
    "Cargo.lock",
    "README.md",
    "dist",
    "package-lock.json",
    "target",
    "tests",
];

/// Build and install the plugin in this folder, and again at each change
///
/// It is installed in your own home, unsigned, and connected MCP clients see each new list of tools.
/// While a build fails, the last good one is served. It stays installed after Ctrl-C.
#[derive(Args)]
pub struct Dev {
    /// Replace a plugin of the same name that was installed from elsewhere
    #[arg(long, short)]
    yes: bool,
}

/// Each file, with enough about it to see a change.
type Look = Vec<(PathBuf, Option<(u64, SystemTime)>)>;

impl Dev {
    pub fn run(self, context: &Context) -> Result<()> {
        let (project, session) = (Project::find()?, context.session()?);
        let admin = session.admin("plugin dev")?;
        let interrupted = context.watched("starting", |watch| watch.cancel);
        let (mut built, mut seen) = (None, look(&project.folder));
        while !interrupted.is_cancelled() {
            thread::sleep(PAUSE);
            // An editor or a checkout may write several files, so they must first hold still.
            let before = std::mem::replace(&mut seen, look(&project.folder));
            if before != seen || built.as_ref() == Some(&seen) {
                continue;
            }
            built = Some(before);
            match self.reload(context, &project, &admin) {
                _ if interrupted.is_cancelled() => break,
                Err(error) if error.code == Code::ConsentRequired => {
                    return Err(error);
                }
                Err(error) => context.output.error(&error),
                Ok(()) => {}
            }
            context.output.note("Watching for changes. Ctrl-C stops.");
        }
        Ok(())
    }

    fn reload(&self, context: &Context, project: &Project, admin: &Admin<'_>) -> Result<()> {
        let built = build(context, project)?;
        // Running this command is consent to the project's own code, but not to losing another's.
        let source = built.bundle.to_string_lossy();
        let mut installed = admin.installed()?.into_iter();
        let is_anothers =
            installed.any(|it| it.name == built.name && it.source.as_deref() != Some(&source));
        let consent = match is_anothers && !self.yes {
            true => Consent::Absent,
            false => Consent::Given,
        };
        let install = |watch| admin.install(scratch::unsigned(&built.bundle, watch), consent);
        let review = context.watched("installing", install)?;

        let listing = context.session()?.tools()?.actions;
        let own = (listing.iter()).filter(|it| it.plugin.manifest.name == built.name);
        let actions: Vec<_> = own.map(|action| &action.address).collect();
        let loaded = json!({ "plugin": built.name, "digest": review.digest, "changed": review.changed, "actions": actions });
        context.output.print_as(&loaded, || match review.changed {
            true => format!("{review}\nServing {}", wording::listed(&actions)),
            false => format!("No change. Serving {}", wording::listed(&actions)),
        })
    }
}

/// Polling sees the same on every platform and network drive, and a project has few files.
fn look(project: &Path) -> Look {
    let is_skipped = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(['.', '#'])
            || name.ends_with('~')
            || ["__pycache__", "node_modules", "venv"].contains(&&*name)
            || (path.parent() == Some(project) && UNWATCHED.contains(&&*name))
    };
    let stamped = |path: PathBuf| {
        let about = path
            .metadata()
            .and_then(|it| Ok((it.len(), it.modified()?)));
        (path, about.ok())
    };
    let files = disk::files_in(project, is_skipped);
    files.into_iter().map(stamped).collect()
}
