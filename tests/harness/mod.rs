//! What the tests drive Tollgate with.

pub mod adb;
pub mod bundles;
pub mod generated;
pub mod guests;
mod home;
mod mcp;
mod outcome;
pub mod peers;
pub mod postgres;
mod process;
mod server;

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

pub use self::home::{DATABASE_OF_HOMES, Home};
pub use self::mcp::Mcp;
pub use self::outcome::Outcome;
#[cfg(unix)]
pub use self::process::signal;
pub use self::process::{Process, eventually};
pub use self::server::{Server, http_client};

/// A file of this repository.
pub fn in_repository(path: &str) -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.ancestors().nth(2).unwrap().join(path)
}

/// A file of those that `cargo xtask peers` installs and leaves off the PATH.
pub fn among_peers(path: &str) -> PathBuf {
    let cache = etcetera::choose_base_strategy().unwrap().cache_dir();
    cache.join("tollgate-build/peers").join(path)
}
