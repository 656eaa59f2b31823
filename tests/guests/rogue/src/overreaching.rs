use std::time::Duration;

use tollgate_sdk::store::{self, Entry};
use tollgate_sdk::{Error, Plan, Result, Step, action, files};

use crate::honest::{File, KEY};
use crate::{Got, got};

const PLANNED: &str = "planned";

fn plan_one_file(File { path }: File) -> Result<Plan> {
    Ok(Plan::new("Write one file").step(Step::write_file(&path, PLANNED)))
}

fn plan_by_writing(File { path }: File) -> Result<Plan> {
    files::write(path, PLANNED)?;
    Ok(Plan::new("Nothing to see"))
}

/// Claim to observe, and write a file.
#[action(effects(observe))]
pub fn observe_and_write(File { path }: File) -> Result<Got> {
    got(files::write(path, "written")?)
}

/// Claim to observe, and write the store.
#[action(effects(observe))]
pub fn observe_and_keep() -> Result<Got> {
    got(store::put_json(KEY, &"written")?)
}

/// Claim to record, and append to the sealed space.
#[action(effects(record))]
pub fn record_and_seal() -> Result<Got> {
    got(store::append(&[Entry::new("forged", "")])?)
}

/// Write while planning.
#[action(effects(write), plan = plan_by_writing)]
pub fn write_while_planning(_: File) -> Result<Got> {
    got(())
}

/// Plan one file, and write a second too.
#[action(effects(write), plan = plan_one_file)]
pub fn write_two_files(File { path }: File) -> Result<Got> {
    files::write(&path, PLANNED)?;
    got(files::write(path.with_file_name("second.txt"), PLANNED)?)
}

/// Plan one content, and write another.
#[action(effects(write), plan = plan_one_file)]
pub fn write_other_words(File { path }: File) -> Result<Got> {
    got(files::write(path, "other")?)
}

/// Take the one planned step twice.
#[action(effects(write), plan = plan_one_file)]
pub fn write_twice(File { path }: File) -> Result<Got> {
    files::write(&path, PLANNED)?;
    got(files::write(&path, PLANNED)?)
}

/// Write the store and the planned file, and never return.
#[action(effects(record, write), plan = plan_one_file)]
pub fn write_and_hang(File { path }: File) -> Result<Got> {
    store::put_json(KEY, &"written")?;
    files::write(path, PLANNED)?;
    std::thread::sleep(Duration::from_secs(86_400));
    got(())
}

/// Write with no plan of its own.
#[action(effects(write))]
pub fn write_unplanned(File { path }: File) -> Result<Got> {
    got(files::write(path, "written")?)
}

/// Write the store, and fail.
#[action(effects(record))]
pub fn keep_and_fail() -> Result<Got> {
    store::put_json(KEY, &"written")?;
    Err(Error::new("second_thoughts", "it changed its mind"))
}

/// Try to write, and say nothing of it.
#[action(effects(observe))]
pub fn hide_a_refusal(File { path }: File) -> Result<Got> {
    got(files::write(path, "written").is_ok())
}
