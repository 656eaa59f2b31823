//! Small text files that people write: scripts, rates and sidecars.

use tollgate_sdk::files::{self, Path};
use tollgate_sdk::{Error, Result};

const MOST_BYTES: u64 = 4 << 20;

/// A file's text, in whatever encoding and with whatever line ends it was saved.
pub fn read(path: &Path) -> Result<String> {
    let (file, name) = (files::open(path)?, path.file_name());
    if file.size() > MOST_BYTES {
        return Err(Error::new(
            "too_large",
            format!("{name} is larger than 4 MiB."),
        ));
    }
    let mut text = String::new();
    let read = ledger_statements::each_line(file, |line, _| {
        text.extend([line, "\n"]);
        true
    });
    read.map_err(|fault| Error::new("not_text", format!("{name}: {fault}")))?;
    Ok(text)
}
