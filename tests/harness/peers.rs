//! Other people's programs, which `cargo xtask test` installs and puts on the PATH. The state crate's
//! tests use this file too.

use std::io::Write;
use std::process::Command;

/// Whether `program` runs and succeeds with these words. If not, the test should return: it is
/// reported as skipped, or fails where `TOLLGATE_REQUIRE_PEERS` is set, as in CI.
pub fn is_there(program: &str, words: &[&str]) -> bool {
    let output = Command::new(program).args(words).output();
    let is_there = output.is_ok_and(|output| output.status.success());
    if !is_there {
        skip_without(&format!("{program} {}", words.join(" ")));
    }
    is_there
}

/// Reports the test as skipped for want of this, or fails it where peers are required.
pub fn skip_without(peer: &str) {
    assert!(
        std::env::var_os("TOLLGATE_REQUIRE_PEERS").is_none(),
        "`{peer}` is missing"
    );
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    // Unlike eprintln, this is not captured.
    let _ = writeln!(std::io::stderr(), "skipped: {test}: `{peer}` is missing");
}

impl super::postgres::Postgres {
    /// Nothing, if it is not installed.
    pub fn start() -> Option<Self> {
        is_there("initdb", &["--version"]).then(|| Self::start_from("".as_ref()))
    }
}
