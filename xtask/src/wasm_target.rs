//! The Rust target that plugins are built for.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::checkout::{Checkout, stage};
use crate::peers;

pub const TARGET: &str = "wasm32-wasip2";
/// Behind a closed network, rustup may wait for many minutes.
const RUSTUP_PATIENCE: Duration = Duration::from_secs(90);

pub fn ensure(checkout: &Checkout) -> Result<()> {
    let shell = checkout.shell()?;
    let libraries =
        PathBuf::from(cmd!(shell, "rustc --print target-libdir --target {TARGET}").read()?);
    if libraries.is_dir() {
        return Ok(());
    }
    stage("wasm target", || {
        eprintln!("Adding the Rust target {TARGET}.");
        if from_rustup().is_ok() && libraries.is_dir() {
            return Ok(());
        }
        eprintln!(
            "rustup cannot fetch it, so it is built from source. That takes about two minutes."
        );
        from_source(&shell, &libraries).with_context(|| {
            format!(
                "this needs either `rustup target add {TARGET}` to work, or micromamba and apt-get"
            )
        })
    })
}

fn from_rustup() -> Result<()> {
    let mut rustup = Command::new("rustup")
        .args(["target", "add", TARGET])
        .stderr(Stdio::null())
        .spawn()?;
    let began = Instant::now();
    while rustup.try_wait()?.is_none() {
        if began.elapsed() > RUSTUP_PATIENCE {
            rustup.kill()?;
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}

/// The standard library from conda-forge's copy of its source, with Debian's C library for WASI.
fn from_source(shell: &Shell, libraries: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    shell.change_dir(scratch.path());
    let [source, libc, build] = ["source", "libc", "build"].map(|name| scratch.path().join(name));
    let version = cmd!(shell, "rustc --version").read()?;
    let version = version
        .split(' ')
        .nth(1)
        .context("rustc names no version")?;
    cmd!(
        shell,
        "micromamba create -qy --no-deps -c conda-forge -p {source} rust-src={version}"
    )
    .run()?;
    peers::unpack_from_debian(shell, "wasi-libc", &libc)?;

    let manifest = source.join("lib/rustlib/src/rust/library/sysroot/Cargo.toml");
    cmd!(shell, "cargo build --quiet --locked --release --target {TARGET} --target-dir {build} --manifest-path {manifest}")
        .env("RUSTC_BOOTSTRAP", "1")
        .env("__CARGO_DEFAULT_LIB_METADATA", "std")
        .env("RUSTFLAGS", "-Zforce-unstable-if-unmarked -Cembed-bitcode=yes -Cpanic=abort")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .run()?;

    // Gathered beside its place and then renamed, so that a half-made target is never taken for whole.
    let gathered = libraries.with_extension("new");
    let startup = shell.create_dir(gathered.join("self-contained"))?;
    for file in shell.read_dir(build.join(TARGET).join("release/deps"))? {
        if file
            .extension()
            .is_some_and(|extension| extension == "rlib")
        {
            shell.copy_file(file, &gathered)?;
        }
    }
    for name in ["libc.a", "crt1-command.o", "crt1-reactor.o"] {
        shell.copy_file(libc.join("usr/lib/wasm32-wasi").join(name), &startup)?;
    }
    Ok(fs::rename(gathered, libraries)?)
}
