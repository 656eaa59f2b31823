//! Tells that a file has not changed since it was hashed, without reading it.

use std::fs::File;

/// Which file it is and when it last changed, by the time that no program can set. It is fit for a
/// file's name. None where it could miss a change: on other systems, and within the clock's grain.
pub(crate) fn of(file: &File) -> Option<String> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;

        let about = file.metadata().ok()?;
        let (device, inode, size) = (about.dev(), about.ino(), about.len());
        let (second, nanosecond) = (about.ctime(), about.ctime_nsec());
        (jiff::Timestamp::now().as_second() > second + 2)
            .then(|| format!("{device}-{inode}-{size}-{second}-{nanosecond}"))
    }
    #[cfg(not(unix))]
    file.metadata().ok().and(None)
}
