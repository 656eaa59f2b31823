//! Builds the first-party plugins, and writes the table by which the binary embeds them. No guest
//! runs here: each plugin's `manifest.json` is committed, so that a diff shows new authority.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use sha2::{Digest, Sha256};

const PLUGINS: &[&str] = &[
    "ledger",
    "xero",
    "quest",
    "kiosk",
    "desktop",
    "browser",
    "speech",
    "apps",
    "controller",
];
const TARGET: &str = "wasm32-wasip2";
/// What every plugin is built from, beside its own folder.
const SOURCES: &[&str] = &[
    "plugins/Cargo.lock",
    "plugins/Cargo.toml",
    "sdk/Cargo.toml",
    "sdk/macros",
    "sdk/src",
    "wit",
];
/// What `plugin new` also writes into a project. Cargo can't see that the binary embeds these.
const KITS: &[&str] = &["sdk/js", "sdk/python", "sdk/templates"];

type Result<Value = ()> = std::result::Result<Value, Box<dyn Error>>;

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error={error}");
    }
}

fn embed() -> Result {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = package.ancestors().nth(2).ok_or("no workspace above")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // `out` is TARGET/PROFILE/build/PACKAGE/out, so every profile and clippy share this folder.
    let target = out.ancestors().nth(4).ok_or("no target folder above")?;
    let guests = target.join("guests");

    let folders = PLUGINS.iter().map(|name| root.join("plugins").join(name));
    let sources = SOURCES.iter().chain(KITS).map(|path| root.join(path));
    for source in sources.chain(folders) {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    println!("cargo::rustc-env=TOLLGATE_GUESTS={}", guests.display());
    lay_out(&package)?;
    check_target()?;
    build(&root.join("plugins"), &guests)?;

    // Every start reads the manifests, so they lie together.
    let (mut table, mut manifests) = (String::new(), String::new());
    for name in PLUGINS {
        // A copy, so that the digest is of these very bytes whatever is built next.
        let component = out.join(format!("{name}.wasm"));
        let bytes = fs::read(guests.join(format!("{TARGET}/release/{name}.wasm")))?;
        fs::write(&component, &bytes)?;
        let json = fs::read_to_string(root.join("plugins").join(name).join("manifest.json"))?;
        let start = manifests.len();
        manifests += &stored(&json);
        let manifest = format!("ALL.split_at({}).0.split_at({start}).1", manifests.len());
        writeln!(
            table,
            "BuiltIn {{ manifest: {manifest}, component: include_bytes!({component:?}), digest: \"sha256:{}\" }},",
            hex::encode(Sha256::digest(bytes))
        )?;
    }
    fs::write(out.join("manifests.json"), manifests)?;
    let all = "const ALL: &str = include_str!(\"manifests.json\");";
    Ok(fs::write(
        out.join("built_in.rs"),
        format!("{{ {all} &[{table}] }}"),
    )?)
}

/// What `Manifest::to_stored` gives, from a manifest as `cargo xtask generate` indents it. To depend on
/// that here would build a dozen crates twice.
fn stored(json: &str) -> String {
    const SCHEMAS: [&str; 3] = [
        "  \"settings\": ",
        "          \"input\": ",
        "          \"output\": ",
    ];
    let (mut outline, mut schemas, mut lines) = (String::new(), String::new(), json.lines());
    while let Some(line) = lines.next() {
        let Some(key) = SCHEMAS.into_iter().find(|key| line.starts_with(key)) else {
            outline += line.trim();
            continue;
        };
        let (mut schema, end) = (
            line[key.len()..].to_owned(),
            key.replace(key.trim_start(), "}"),
        );
        for line in lines.by_ref() {
            schema += line.trim();
            if line.starts_with(&end) {
                break;
            }
        }
        let (schema, comma) = schema.split_at(schema.trim_end_matches(',').len());
        outline += &format!("{}{}{comma}", key.trim(), schema.len());
        schemas += schema;
    }
    format!("{outline}\n{schemas}")
}

/// Has the linker put the functions that a start and a call run side by side, so that these touch a
/// few pages and not the whole binary. `cargo xtask order` writes the list, and a name in it that is
/// out of date only costs speed.
fn lay_out(package: &Path) -> Result {
    // Only Linux's default linkers are known to read the script.
    let names_a_linker = env::var_os("RUSTC_LINKER").is_some()
        || env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    if env::var("PROFILE")? == "release"
        && env::var("TARGET")?.ends_with("-linux-gnu")
        && !names_a_linker
    {
        let script = package.join("order.ld");
        println!("cargo::rerun-if-changed={}", script.display());
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        // This makes 2 MB of relocations, which each start reads, into 30 kB.
        if env::var("TARGET")? == env::var("HOST")? && glibc_version() >= Some((2, 36)) {
            println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
        }
    }
    Ok(())
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = Command::new("getconf")
        .arg("GNU_LIBC_VERSION")
        .output()
        .ok()?;
    let mut numbers = str::from_utf8(&printed.stdout)
        .ok()?
        .trim()
        .split([' ', '.'])
        .skip(1);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

fn check_target() -> Result {
    let printed = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    match Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir() {
        true => Ok(()),
        false => Err(format!(
            "Tollgate's plugins need the Rust target {TARGET}. To get it: `rustup target add {TARGET}`, or in a checkout `cargo xtask wasm-target`"
        )
        .into()),
    }
}

fn build(workspace: &Path, guests: &Path) -> Result {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .args(["build", "--release", "--locked", "--target", TARGET])
        .args(PLUGINS.iter().flat_map(|name| ["--package", name]))
        .current_dir(workspace)
        .env("CARGO_TARGET_DIR", guests)
        .env("CARGO_BUILD_BUILD_DIR", guests)
        // Empty rather than absent, which also overrides cargo's config files.
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .env("RUSTC_WRAPPER", "")
        .env("RUSTC_WORKSPACE_WRAPPER", "");
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("CARGO_PROFILE_") {
            cargo.env_remove(name);
        }
    }
    match cargo.status()?.success() {
        true => Ok(()),
        false => Err("the plugins did not build".into()),
    }
}
