//! Tells that a file has not changed since it was hashed, without reading it.

use std::fs::File;
use std::time::Duration;

/// The coarsest that file systems keep their times, and time for a write in progress to end.
const MARGIN: Duration = Duration::from_secs(3);
/// Over two ticks of any file system's clock that keeps parts of a second.
pub(crate) const GRAIN: Duration = Duration::from_millis(25);

/// Which file it is and when it last changed, by the time that no program can set. It is fit for a
/// file's name. None where it could miss a change: on other systems, and soon after the last one.
pub(crate) fn of(file: &File) -> Option<String> {
    once_still(file, MARGIN)
}

/// The same for a file that nobody is writing, which need only be a [`GRAIN`] old.
pub(crate) fn of_finished(file: &File) -> Option<String> {
    once_still(file, GRAIN)
}

#[cfg(unix)]
fn once_still(file: &File, margin: Duration) -> Option<String> {
    use std::os::unix::fs::MetadataExt;

    let about = file.metadata().ok()?;
    let (device, inode, size) = (about.dev(), about.ino(), about.len());
    let (second, nanosecond) = (about.ctime(), about.ctime_nsec());
    let changed = jiff::Timestamp::new(second, nanosecond.try_into().ok()?).ok()?;
    let margin = if nanosecond == 0 { MARGIN } else { margin };
    (jiff::Timestamp::now() - margin > changed)
        .then(|| format!("{device}-{inode}-{size}-{second}-{nanosecond}"))
}

#[cfg(not(unix))]
fn once_still(_: &File, _: Duration) -> Option<String> {
    None
}
