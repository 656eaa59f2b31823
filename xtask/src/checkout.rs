//! The repository, and the folders outside it that the tasks keep things in.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use xshell::{Shell, cmd};

use crate::wasm_target;

pub struct Checkout {
    pub root: PathBuf,
    /// Cargo's target folder. Both workspaces use it.
    pub target: PathBuf,
    /// Where the peers are installed.
    pub peers: PathBuf,
}

impl Checkout {
    pub fn open() -> Result<Checkout> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .context("no folder above xtask")?;
        let shell = Shell::new()?;
        shell.change_dir(root);
        let metadata = cmd!(shell, "cargo metadata --no-deps --format-version 1").read()?;
        let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
        Ok(Checkout {
            root: root.to_owned(),
            target: metadata["target_directory"]
                .as_str()
                .context("cargo names no target folder")?
                .into(),
            peers: etcetera::choose_base_strategy()?
                .cache_dir()
                .join("tollgate-build/peers"),
        })
    }

    /// A shell at the root, with the peers first on its PATH.
    pub fn shell(&self) -> Result<Shell> {
        let shell = Shell::new()?;
        shell.change_dir(&self.root);
        shell.set_var("CARGO_TARGET_DIR", &self.target);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let own = [self.python_programs(), self.peers.join("bin")];
        shell.set_var(
            "PATH",
            std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited)))?,
        );
        Ok(shell)
    }

    pub fn python_programs(&self) -> PathBuf {
        self.peers.join(if cfg!(windows) {
            "python/Scripts"
        } else {
            "python/bin"
        })
    }

    /// Builds `tollgate` with the dependencies' features that the tests, or `cargo install`, give
    /// them, so that wasmtime is built once for each profile.
    pub fn build(&self, profile: Profile) -> Result<PathBuf> {
        wasm_target::ensure(self)?;
        let (flags, folder): (&[&str], _) = match profile {
            Profile::Debug => (&["--workspace"], "debug"),
            Profile::Release => (&["--release", "--package", "tollgate"], "release"),
        };
        let shell = self.shell()?;
        cmd!(shell, "cargo build --locked --bins --examples {flags...}").run()?;
        Ok(self.target.join(format!("{folder}/tollgate{EXE_SUFFIX}")))
    }
}

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Release,
}

/// Does some work, and says how long it took.
pub fn stage<Outcome>(name: &str, work: impl FnOnce() -> Result<Outcome>) -> Result<Outcome> {
    let began = Instant::now();
    let outcome = work().with_context(|| format!("{name} failed"));
    eprintln!("== {name}: {} s", began.elapsed().as_secs());
    outcome
}
