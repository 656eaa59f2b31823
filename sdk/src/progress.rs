//! How far the call has come, for whoever waits on it.

use crate::host;

/// Reports `done` of `total` units of work. Report as often as you like: the host thins them out.
pub fn report(done: u64, total: Option<u64>, message: &str) {
    host::progress::report(done, total, message);
}
