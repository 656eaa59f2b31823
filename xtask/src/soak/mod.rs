//! A long mix of calls, after which two servers must hold no more than they did once warm.

mod fronts;
mod mix;
mod usage;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;
use xshell::cmd;

use self::fronts::{McpOverHttp, Rest, Stdio};
use self::usage::Usage;
use crate::checkout::{Checkout, Profile};
use crate::running::Running;
use crate::wasm_target::TARGET;

const STAGES: usize = 10;
/// Each stage has 10,000 calls, by these ways.
const CALLS_BY_STDIO: usize = 3600;
const CALLS_BY_EACH_OF_TWO_HTTP_CLIENTS: usize = 2000;
const HTTP_SESSIONS: usize = 100;
const PROCESSES: usize = 10;
const CALLS_IN_A_SESSION: usize = 20;
const CALLS_PAST_A_HOOK: usize = 200;

const CONFIG: &str = "\
[limits]
deadline_seconds = 10
memory_mib = 8
artifact_seconds = 60
[callers.agent]
pre_approved = ['honest.write']
";

/// Soaks a new release build, or the program that is named.
pub fn run(checkout: &Checkout, words: &[&str]) -> Result<()> {
    if !cfg!(target_os = "linux") {
        eprintln!("skipped: the soak reads Linux's /proc");
        return Ok(());
    }
    let site = Site {
        tollgate: match words {
            [] => checkout.build(Profile::Release)?,
            [program] => std::path::absolute(program)?,
            _ => bail!("Usage: cargo xtask soak [PROGRAM]"),
        },
        scratch: tempfile::tempdir()?,
    };
    site.prepare(checkout)?;
    let mut serve = Running::start(&mut site.command(&["serve", "--listen", "127.0.0.1:0"]))?;
    let token = site.run(&["token", "create", "agent"])?;
    let rest = Rest::new(serve.read_url()?, &token["token"])?;
    let mut mcp = Stdio::start(&mut site.command(&["mcp"]))?;

    println!("{:>8}  {:<44}mcp", "calls", "serve");
    let (mut calls, mut samples) = (0, Vec::new());
    for _ in 0..STAGES {
        calls += stage(&site, &rest, &mut mcp)?;
        let sample = [Usage::of(serve.id())?, Usage::of(mcp.id())?];
        println!("{calls:>8}  {:<44}{}", sample[0].to_string(), sample[1]);
        samples.push(sample);
    }

    let entries = site.run(&["journal", "verify"])?["entries"].as_u64();
    ensure!(entries >= Some(calls as u64), "the journal lacks calls");
    for (place, server) in ["serve", "mcp"].into_iter().enumerate() {
        let own = Vec::from_iter(samples.iter().map(|sample| sample[place]));
        usage::check_flat(&own).with_context(|| format!("`tollgate {server}` is not flat"))?;
    }
    Ok(())
}

/// Makes one stage's calls, and says how many they were.
fn stage(site: &Site, rest: &Rest, mcp: &mut Stdio) -> Result<usize> {
    let folder = &site.folder();
    let by_http = || {
        let calls = mix::run(&mut rest.clone(), CALLS_BY_EACH_OF_TWO_HTTP_CLIENTS, folder)?;
        rest.upload_and_discard().map(|()| calls)
    };
    let in_sessions = || {
        let mut calls = 0;
        for _ in 0..HTTP_SESSIONS {
            let mut session = McpOverHttp::open(rest)?;
            calls += mix::run(&mut session, CALLS_IN_A_SESSION, folder)?;
            session.close()?;
        }
        for _ in 0..PROCESSES {
            let mut brief = Stdio::start(&mut site.command(&["mcp"]))?;
            calls += mix::run(&mut brief, CALLS_IN_A_SESSION, folder)?;
        }
        Ok(calls)
    };
    let mut calls = std::thread::scope(|scope| {
        let clients = [
            scope.spawn(|| mix::run(mcp, CALLS_BY_STDIO, folder)),
            scope.spawn(by_http),
            scope.spawn(by_http),
            scope.spawn(in_sessions),
        ];
        let counts = clients.map(|it| it.join().map_err(|_| anyhow!("a client crashed"))?);
        counts.into_iter().sum::<Result<usize>>()
    })?;

    // Each server reads the rules and the config anew, and starts a process for each call.
    site.run(&["revoke", "rogue", "--write", "files"])?;
    site.run(&["grant", "rogue", "--write", "files"])?;
    site.configure("[admission]\ncommand = ['true']")?;
    calls += mix::run(mcp, CALLS_PAST_A_HOOK / 2, folder)?;
    calls += mix::run(&mut rest.clone(), CALLS_PAST_A_HOOK / 2, folder)?;
    site.configure("")?;
    Ok(calls)
}

/// One home, with a folder that its plugin may write.
struct Site {
    tollgate: PathBuf,
    scratch: TempDir,
}

impl Site {
    fn prepare(&self, checkout: &Checkout) -> Result<()> {
        let (shell, guests) = (checkout.shell()?, checkout.target.join("guests"));
        cmd!(shell, "cargo build --quiet --release --locked --manifest-path plugins/Cargo.toml --package rogue --target {TARGET} --target-dir {guests}").run()?;
        let component = guests.join(TARGET).join("release/rogue.wasm");
        shell.copy_file(component, self.path("component.wasm"))?;
        shell.write_file(self.folder().join("read.txt"), "words")?;
        self.run(&["plugin", "pack", "component.wasm", "--out", "rogue.wasm"])?;
        self.run(&[
            "plugin",
            "install",
            "rogue.wasm",
            "--allow-unsigned",
            "--yes",
        ])?;
        self.run(&["grant", "rogue", "--write", "files"])?;
        self.configure("")
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn folder(&self) -> PathBuf {
        self.path("files")
    }

    fn configure(&self, more: &str) -> Result<()> {
        Ok(std::fs::write(
            self.path("home/tollgate.toml"),
            format!("{CONFIG}{more}"),
        )?)
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(&self.tollgate);
        command
            .args(words)
            .current_dir(self.scratch.path())
            .env("TOLLGATE_HOME", self.path("home"))
            .env("TOLLGATE_CACHE", self.path("cache"))
            .env("BROWSER", "none")
            .env_remove("TOLLGATE_CALLER")
            .env_remove("TOLLGATE_DATABASE_URL");
        command
    }

    fn run(&self, words: &[&str]) -> Result<Value> {
        let output = self.command(words).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{words:?}: {complaint}");
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
