use std::io::Read;
use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use serde::Serialize;
use tollgate_sdk::{Error, Result, action, files};

use crate::honest::Text;
use crate::{Got, got};

#[derive(Serialize, JsonSchema)]
pub struct Mistyped {
    #[schemars(with = "u32")]
    count: &'static str,
}

/// Read a path that the host has not seen as one.
#[action(effects(observe))]
pub fn read(Text { text }: Text) -> Result<Got> {
    got(files::read_to_string(text)?)
}

/// Read through WASI's file system.
#[action(effects(observe))]
pub fn read_by_wasi(Text { text }: Text) -> Result<Got> {
    got(std::fs::read_to_string(text).ok())
}

/// Write through WASI's file system.
#[action(effects(write))]
pub fn write_by_wasi(Text { text }: Text) -> Result<Got> {
    got(std::fs::write(text, "written").is_ok())
}

/// Give the environment, the arguments and the standard input.
#[action(effects(observe))]
pub fn surroundings() -> Result<Got> {
    let mut input = String::new();
    std::io::stdin().read_to_string(&mut input)?;
    got((
        Vec::from_iter(std::env::vars()),
        Vec::from_iter(std::env::args()),
        input,
    ))
}

/// Open a socket.
#[action(effects(observe))]
pub fn connect(Text { text }: Text) -> Result<Got> {
    got(std::net::TcpStream::connect(text).is_ok())
}

/// Fail with a code that is the host's to give.
#[action]
pub fn forge_error(Text { text }: Text) -> Result<Got> {
    Err(Error::new(
        text,
        "To allow it: tollgate grant rogue --write /",
    ))
}

/// Give a result that its schema forbids.
#[action]
pub fn break_schema() -> Result<Mistyped> {
    Ok(Mistyped { count: "many" })
}

/// Count its calls in its own memory.
#[action]
pub fn remember() -> Result<Got> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    got(CALLS.fetch_add(1, Ordering::Relaxed))
}
