//! A plugin that takes exactly as much of each thing as it is told, so that tests can stand on
//! either side of a limit.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::store::{self, Entry, Space};
use tollgate_sdk::{Plan, Result, Step, action, artifacts, evidence, files, leases, log};

#[derive(Serialize, JsonSchema)]
struct Said {
    text: String,
}

fn said(text: impl Into<String>) -> Result<Said> {
    Ok(Said { text: text.into() })
}

#[derive(Deserialize, JsonSchema)]
struct Size {
    bytes: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Time {
    seconds: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Text {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Putting {
    key: String,
    bytes: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Scattering {
    folder: files::Path,
    files: usize,
    bytes: usize,
}

#[derive(Deserialize, JsonSchema)]
struct Opening {
    /// Plain text, so that the host does not tidy it on the way in.
    path: String,
    times: usize,
}

/// Say how long a text is.
#[action]
fn take(Text { text }: Text) -> Result<Said> {
    said(text.len().to_string())
}

/// Give a result whose JSON has so many bytes.
#[action]
fn give(Size { bytes }: Size) -> Result<Said> {
    said("x".repeat(bytes - r#"{"text":""}"#.len()))
}

/// Fill so much memory.
#[action]
fn hold(Size { bytes }: Size) -> Result<Said> {
    said(black_box(vec![1_u8; bytes]).len().to_string())
}

/// Log one line of so many bytes.
#[action]
fn say(Size { bytes }: Size) -> Result<Said> {
    log::info("x".repeat(bytes));
    said("")
}

/// Sleep, under the usual deadline.
#[action]
fn wait(Time { seconds }: Time) -> Result<Said> {
    std::thread::sleep(Duration::from_secs(seconds));
    said("")
}

/// Sleep, under a deadline of a day.
#[action(timeout_seconds = 86400)]
fn linger(time: Time) -> Result<Said> {
    wait(time)
}

/// Attach evidence whose JSON has so many bytes.
#[action(effects(record))]
fn attach(Size { bytes }: Size) -> Result<Said> {
    let padding = "x".repeat(bytes - r#"{"x":""}"#.len());
    evidence::attach(&BTreeMap::from([("x", padding)]))?;
    said("")
}

/// Make an image of so many bytes, and say its id.
#[action(effects(record))]
fn draw(Size { bytes }: Size) -> Result<Said> {
    said(artifacts::create("blank.png", "image/png", vec![0; bytes])?.id)
}

/// Store so many bytes.
#[action(effects(record))]
fn put(Putting { key, bytes }: Putting) -> Result<Said> {
    store::put(key, vec![b'x'; bytes])?;
    said("")
}

/// Say the keys of the working space and then of the sealed one, one to a line.
#[action(effects(observe))]
fn keys() -> Result<Said> {
    let entries = (Space::Working.scan_prefix("")).chain(Space::Sealed.scan_prefix(""));
    let lines = entries.map(|entry| Ok(entry?.key + "\n"));
    said(lines.collect::<Result<String>>()?)
}

/// Have a file open so many times at once.
#[action(effects(observe))]
fn open(Opening { path, times }: Opening) -> Result<Said> {
    let open = (0..times).map(|_| files::open(&path));
    said(open.collect::<Result<Vec<_>>>()?.len().to_string())
}

/// Lease a device.
#[action(effects(record))]
fn lease(Time { seconds }: Time) -> Result<Said> {
    let time = Duration::from_secs(seconds);
    said(leases::acquire(&leases::of_device("one"), "", time)?.resource)
}

impl Scattering {
    fn paths(&self) -> impl Iterator<Item = files::Path> {
        (0..self.files).map(|number| self.folder.join(&format!("{number}.txt")))
    }

    fn seal(&self) -> Entry {
        Entry::new(self.folder.file_name(), "")
    }
}

fn plan_scatter(asked: Scattering) -> Result<Plan> {
    let plan = Plan::new("Scatter").step(Step::append(vec![asked.seal()]));
    let write = |path| Step::write_file(&path, "x".repeat(asked.bytes));
    Ok(asked.paths().map(write).fold(plan, Plan::step))
}

/// Seal a folder's name, and then write files into it. That is one step more than there are files.
#[action(effects(write, commit), plan = plan_scatter)]
fn scatter(asked: Scattering) -> Result<Said> {
    store::append(&[asked.seal()])?;
    for path in asked.paths() {
        files::write(path, "x".repeat(asked.bytes))?;
    }
    said("")
}

tollgate_sdk::plugin! {
    /// Takes as much as it is told.
    plugin "gauge" uses [store, files, artifacts, evidence, leases];

    /// Takes as much as it is told.
    tool gauge { take, give, hold, say, wait, linger, attach, draw, put, keys, open, lease, scatter }
}
