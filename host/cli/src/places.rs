//! Where Tollgate keeps its things, and the gate that opens there.

use std::path::PathBuf;
use std::sync::Arc;

use etcetera::base_strategy::choose_native_strategy;
use etcetera::{BaseStrategy, HomeDirError};
use tollgate_gate::policy::{Code, Error, Result};
use tollgate_gate::{BuiltIn, Gate, Options};

/// The first-party plugins, as the build script made them.
const BUILT_IN: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The gate of the user's home, with the first-party plugins.
pub fn open_gate(expects_calls: bool) -> Result<Arc<Gate>> {
    let mut options = options(home()?)?;
    options.expects_calls = expects_calls;
    options.database_url = std::env::var("TOLLGATE_DATABASE_URL")
        .ok()
        .filter(|it| !it.is_empty());
    Gate::open(options)
}

/// The gate of any home, which shares the user's compiled code.
pub fn open_gate_in(home: PathBuf) -> Result<Arc<Gate>> {
    Gate::open(options(home)?)
}

fn options(home: PathBuf) -> Result<Options> {
    let mut options = Options::new(home, cache()?);
    options.built_in = BUILT_IN.to_vec();
    Ok(options)
}

/// The folder of the state and `tollgate.toml`. On Windows it lies outside AppData, since a packaged
/// MCP client redirects its servers' writes there, and they would not share the command line's home.
pub fn home() -> Result<PathBuf> {
    folder("TOLLGATE_HOME", || {
        choose_native_strategy().map(|platform| match cfg!(windows) {
            true => platform.home_dir().join(".tollgate"),
            false => platform.data_dir().join("tollgate"),
        })
    })
}

/// The folder of compiled code.
pub fn cache() -> Result<PathBuf> {
    folder("TOLLGATE_CACHE", || {
        choose_native_strategy().map(|platform| platform.cache_dir().join("tollgate"))
    })
}

fn folder(variable: &str, default: fn() -> Result<PathBuf, HomeDirError>) -> Result<PathBuf> {
    if let Some(named) = std::env::var_os(variable).filter(|named| !named.is_empty()) {
        return Ok(named.into());
    }
    default().map_err(|_| {
        let message = format!("this account has no home folder. Set {variable}.");
        Error::new(Code::BadConfig, message)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tollgate_gate::policy::Manifest;

    use super::*;

    #[test]
    fn each_built_in_manifest_is_the_committed_one() {
        let plugins = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../plugins");
        for built_in in BUILT_IN {
            let own = Manifest::from_static(built_in.manifest).unwrap();
            let file = plugins.join(own.name.as_str()).join("manifest.json");
            let committed = Manifest::parse(&std::fs::read(file).unwrap()).unwrap();
            assert!(json!(own) == json!(committed), "{}", own.name);
        }
    }
}
