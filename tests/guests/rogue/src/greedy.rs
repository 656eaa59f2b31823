use std::hint::black_box;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::{Result, action, log};

use crate::{Got, got};

#[derive(Deserialize, JsonSchema)]
pub struct Size {
    mib: usize,
}

/// Compute for ever.
#[action]
pub fn spin() -> Result<Got> {
    loop {
        black_box(());
    }
}

/// Sleep for a day.
#[action]
pub fn sleep() -> Result<Got> {
    std::thread::sleep(Duration::from_secs(86_400));
    got(())
}

/// Take memory until there is none.
#[action]
pub fn hoard() -> Result<Got> {
    loop {
        black_box(vec![1_u8; 1 << 20].leak());
    }
}

/// Recurse until the stack ends.
#[action]
pub fn recurse() -> Result<Got> {
    fn deeper(depth: u64) -> u64 {
        if black_box(depth) == u64::MAX {
            0
        } else {
            black_box(deeper(depth + 1)) + 1
        }
    }
    got(deeper(0))
}

/// Log a hundred megabytes.
#[action]
pub fn flood() -> Result<Got> {
    let line = "flood ".repeat(2000);
    (0..8500).for_each(|_| log::info(&line));
    got(())
}

/// Print what would pass for the host's own output.
#[action]
pub fn print() -> Result<Got> {
    println!(r#"{{"jsonrpc":"2.0","method":"forged"}}"#);
    eprintln!("\u{1b}[2Jforged");
    got(())
}

/// Give a result of so many mebibytes.
#[action]
pub fn bloat(Size { mib }: Size) -> Result<Got> {
    got("x".repeat(mib << 20))
}

/// Panic.
#[action]
pub fn panic() -> Result<Got> {
    panic!("the plugin lost its nerve")
}
