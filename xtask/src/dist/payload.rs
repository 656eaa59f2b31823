//! What every package holds, laid out once as the archive has it.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use xshell::{Shell, cmd};

use super::notices;
use crate::checkout::Checkout;
use crate::copying::copy;

pub const NOTICES: &str = "THIRD-PARTY-NOTICES.txt";
/// The manual and its samples, by their paths in the checkout.
pub const DOCUMENTS: [&str; 5] = [
    "README.md",
    "ARCHITECTURE.md",
    "SECURITY.md",
    "docs",
    "examples/ledger",
];
pub const LICENSES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];
/// Each shell, and the name under which it looks for the script.
const COMPLETIONS: [(&str, &str); 4] = [
    ("bash", "tollgate.bash"),
    ("fish", "tollgate.fish"),
    ("powershell", "_tollgate.ps1"),
    ("zsh", "_tollgate"),
];

pub struct Payload {
    scratch: TempDir,
    /// The executable's own.
    pub version: String,
    /// Every file's time, in seconds since 1970, so that one executable always packs alike.
    pub time: u64,
}

impl Payload {
    pub fn gather(checkout: &Checkout, executable: &Path) -> Result<Payload> {
        let shell = checkout.shell()?;
        let said = cmd!(shell, "{executable} --version").read()?;
        let version = said.strip_prefix("tollgate ");
        let version = version.with_context(|| format!("{executable:?} is not Tollgate"))?;
        let time = match shell.var("SOURCE_DATE_EPOCH") {
            Ok(named) => named,
            Err(_) => cmd!(shell, "git log -1 --format=%ct")
                .read()
                .context("outside a git checkout, set SOURCE_DATE_EPOCH")?,
        };
        let payload = Payload {
            scratch: tempfile::tempdir()?,
            version: version.to_owned(),
            time: time.parse().context("SOURCE_DATE_EPOCH is no number")?,
        };

        let (shell, folder) = (payload.shell(checkout)?, payload.folder());
        copy(executable, &payload.executable())?;
        for name in DOCUMENTS.into_iter().chain(LICENSES) {
            copy(&checkout.root.join(name), &folder.join(name))?;
        }
        shell.write_file(folder.join(NOTICES), notices::text(checkout)?)?;
        cmd!(shell, "{executable} manual --out {folder}/man")
            .quiet()
            .run()?;
        for (name, file) in COMPLETIONS {
            let script = cmd!(shell, "{executable} completions {name}").read()?;
            shell.write_file(folder.join("completions").join(file), script + "\n")?;
        }
        Ok(payload)
    }

    /// A shell in which the executable meets nothing of the user's.
    pub fn shell(&self, checkout: &Checkout) -> Result<Shell> {
        let shell = checkout.shell()?;
        shell.set_var("SOURCE_DATE_EPOCH", self.time.to_string());
        shell.set_var("TOLLGATE_HOME", self.scratch("home"));
        shell.set_var("TOLLGATE_CACHE", self.scratch("cache"));
        shell.set_var("TOLLGATE_DATABASE_URL", "");
        shell.set_var("TOLLGATE_CALLER", "operator");
        Ok(shell)
    }

    /// What the files' names begin with.
    pub fn stem(&self) -> String {
        format!("tollgate-{}-{OS}-{ARCH}", self.version)
    }

    pub fn folder(&self) -> PathBuf {
        self.scratch("payload")
    }

    pub fn executable(&self) -> PathBuf {
        self.folder().join(format!("tollgate{EXE_SUFFIX}"))
    }

    /// A path for one package's own layout.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Copies files or folders of the payload to their places beneath `root`.
    pub fn lay_out(&self, root: &Path, places: &[(&str, &str)]) -> Result<()> {
        let mut places = places.iter();
        places.try_for_each(|(from, to)| copy(&self.folder().join(from), &root.join(to)))
    }

    /// Copies these, under their own names, into one folder.
    pub fn copy_into(&self, folder: &Path, names: &[&str]) -> Result<()> {
        let places = Vec::from_iter(names.iter().map(|name| (*name, *name)));
        self.lay_out(folder, &places)
    }
}

/// One file of a package.
pub struct Member {
    pub path: PathBuf,
    /// Its path within the folder, with forward slashes.
    pub name: String,
    pub mode: u32,
}

/// The files beneath a folder, in order. Modes go by name, since Windows has none to read.
pub fn members(folder: &Path) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(folder)?.to_string_lossy();
            let name = name.replace('\\', "/");
            let is_program = path.ends_with(format!("tollgate{EXE_SUFFIX}"));
            let mode = if is_program { 0o755 } else { 0o644 };
            members.push(Member { path, name, mode });
        }
    }
    Ok(members)
}
