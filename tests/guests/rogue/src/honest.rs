use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::store::{self, Entry, Space};
use tollgate_sdk::{Error, Plan, Result, Step, action, artifacts, files, progress};

use crate::{Got, got};

pub const KEY: &str = "kept";

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Typed {
    text: Option<String>,
    number: Option<i64>,
    flag: Option<bool>,
    list: Option<Vec<u32>>,
    #[schemars(extend("writeOnly" = true))]
    secret: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Text {
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct File {
    pub path: files::Path,
}

#[derive(Deserialize, JsonSchema)]
pub struct Writing {
    path: files::Path,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Counting {
    to: u64,
    pause_ms: u64,
}

/// Do nothing.
#[action]
pub fn nothing() -> Result<Got> {
    got(())
}

/// Give the arguments back.
#[action]
pub fn echo(arguments: Typed) -> Result<Got> {
    got(Typed {
        secret: None,
        ..arguments
    })
}

/// Add text to what is kept.
#[action(effects(record))]
pub fn keep(Text { text }: Text) -> Result<Got> {
    let kept = Space::Working.get_json::<String>(KEY)?.unwrap_or_default() + &text;
    store::put_json(KEY, &kept)?;
    got(kept)
}

/// Give what is kept, and the sealed keys.
#[action(effects(observe))]
pub fn recall() -> Result<Got> {
    let sealed = Space::Sealed.scan_prefix("").map(|entry| Ok(entry?.key));
    got((
        Space::Working.get_json::<String>(KEY)?,
        sealed.collect::<Result<Vec<_>>>()?,
    ))
}

/// Read a file.
#[action(effects(observe))]
pub fn read(File { path }: File) -> Result<Got> {
    got(files::read_to_string(path)?)
}

fn plan_write(Writing { path, text }: Writing) -> Result<Plan> {
    let old = files::read(&path).unwrap_or_default();
    Ok(Plan::new("Write a file")
        .relies_on(old)
        .step(Step::write_file(&path, text)))
}

/// Write a file.
#[action(effects(write), plan = plan_write)]
pub fn write(Writing { path, text }: Writing) -> Result<Got> {
    got(files::write(path, text)?)
}

fn plan_seal(Text { text }: Text) -> Result<Plan> {
    Ok(Plan::new(&text).step(Step::append(vec![Entry::new(text, "sealed")])))
}

/// Seal a key.
#[action(effects(commit), plan = plan_seal)]
pub fn seal(Text { text }: Text) -> Result<Got> {
    store::append(&[Entry::new(&text, "sealed")])?;
    got(text)
}

/// Count slowly, with progress.
#[action]
pub fn count(Counting { to, pause_ms }: Counting) -> Result<Got> {
    for done in 1..=to {
        progress::report(done, Some(to), "counting");
        std::thread::sleep(Duration::from_millis(pause_ms));
    }
    got(to)
}

/// Make an image.
#[action(effects(record))]
pub fn draw() -> Result<Got> {
    got(artifacts::create(
        "drawing \"é\".png",
        "image/png",
        b"\x89PNG",
    )?)
}

/// Fail with an error of the plugin's own.
#[action]
pub fn fail() -> Result<Got> {
    Err(Error::new("out_of_ink", "there is no ink"))
}
