//! Speed and memory, as ratios from one run of a release build.

mod act;
mod browser;
mod calls;
mod chart;
mod client;
mod commands;
mod console;
mod homes;
mod http;
mod ledger;
pub mod order;
mod quest;
mod served;
mod speech;
mod team;
mod xero;

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::checkout::{Checkout, Profile};

type Part = (&'static str, fn(&Checkout, &mut Bench) -> Result<()>);

const PARTS: &[Part] = &[
    ("calls", calls::measure),
    ("http", http::measure),
    ("commands", commands::measure),
    ("ledger", ledger::measure),
    ("xero", xero::measure),
    ("quest", quest::measure),
    ("browser", browser::measure),
    ("speech", speech::measure),
    ("console", console::measure),
    ("team", team::measure),
];

pub fn run(checkout: &Checkout, names: &[&str]) -> Result<()> {
    let known = Vec::from_iter(PARTS.iter().map(|(name, _)| *name));
    if let Some(stray) = names.iter().find(|name| !known.contains(name)) {
        bail!("the bench has no {stray}. Its parts: {}", known.join(", "));
    }
    let mut bench = Bench::new(checkout)?;
    for (name, measure) in PARTS {
        if names.is_empty() || names.contains(name) {
            measure(checkout, &mut bench)?;
        }
    }
    ensure!(bench.missed == 0, "targets missed: {}", bench.missed);
    Ok(())
}

enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

struct Bench {
    tollgate: PathBuf,
    scratch: TempDir,
    missed: u32,
}

impl Bench {
    fn new(checkout: &Checkout) -> Result<Bench> {
        Ok(Bench {
            tollgate: checkout.build(Profile::Release)?,
            scratch: tempfile::tempdir()?,
            missed: 0,
        })
    }

    /// `tollgate` in the named home.
    fn tollgate(&self, home: &str, words: &[&str]) -> Command {
        let (mut command, scratch) = (Command::new(&self.tollgate), self.scratch.path());
        command
            .args(words)
            .current_dir(scratch)
            .env_remove("TOLLGATE_CALLER")
            .env_remove("TOLLGATE_DATABASE_URL");
        command
            .env("TOLLGATE_HOME", self.home(home))
            .env("TOLLGATE_CACHE", scratch.join("cache"));
        command
    }

    fn home(&self, name: &str) -> PathBuf {
        self.scratch.path().join("homes").join(name)
    }

    fn report(&mut self, what: &str, figure: f64, target: Target, from: &str) {
        let (is_met, target) = match target {
            Target::AtMost(most) => (figure <= most, format!("at most {most}")),
            Target::AtLeast(least) => (figure >= least, format!("at least {least}")),
            Target::None => (true, String::new()),
        };
        self.missed += u32::from(!is_met);
        println!(
            "{what:<52} {figure:>7.2}  {target:<12} {:<7}{from}",
            if is_met { "" } else { "MISSED" }
        );
    }

    fn compare(&mut self, what: &str, own: Duration, other: Duration, target: Target) {
        self.report(
            what,
            own.div_duration_f64(other),
            target,
            &format!("{own:.1?} / {other:.1?}"),
        );
    }
}

/// How long a command takes, and the JSON that it prints, if any.
fn timed(command: &mut Command) -> Result<(Duration, Value)> {
    let began = Instant::now();
    let output = command.output()?;
    let elapsed = began.elapsed();
    ensure!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok((
        elapsed,
        serde_json::from_slice(&output.stdout).unwrap_or_default(),
    ))
}

fn median(times: Vec<Duration>) -> Duration {
    percentile(times, 50)
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[times.len() * percent / 100]
}
