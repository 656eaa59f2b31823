//! The files that operators write: catalogs, desired states and other tools' records.

use tollgate_sdk::files::{self, Path};
use tollgate_sdk::{Error, Result};

const MOST_MIB: u32 = 4;

pub fn read(path: &Path) -> Result<String> {
    files::read_document(path, MOST_MIB)
}

/// The file that a document names: by its full path, or from the document's folder with either slash.
pub fn named_in(document: &Path, name: &str) -> Result<Path> {
    // It would stand for the document's whole folder.
    if name.trim().is_empty() {
        return Err(Error::new(
            "empty_path",
            format!("{document} has an empty path"),
        ));
    }
    let has_drive = name.get(1..3).is_some_and(|it| it == ":\\" || it == ":/");
    if name.starts_with(['/', '\\']) || has_drive || name.starts_with("artifact:") {
        return Ok(name.into());
    }
    if name.contains("://") {
        let message = format!(
            "{document} names {name}, and nothing is downloaded. Fetch it, and give its path."
        );
        return Err(Error::new("remote_file", message));
    }
    if document.as_str().starts_with("artifact:") {
        let message =
            format!("{document} lies in no folder, so it must name {name} by its full path");
        return Err(Error::new("relative_path", message));
    }
    let above = |path: &Path| {
        let folder = path.with_file_name("");
        Path::from(folder.as_str().trim_end_matches(['/', '\\']))
    };
    let step = |path: Path, part: &str| match part {
        "" | "." => path,
        ".." => above(&path),
        _ => path.join(part),
    };
    Ok(name.split(['/', '\\']).fold(above(document), step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_name_starts_from_the_documents_folder() {
        for (document, name, expected) in [
            ("/k/a/catalog.json", "../out/app.apk", "/k/out/app.apk"),
            ("/k/catalog.json", ".\\out\\app.apk", "/k/out/app.apk"),
            ("/k/catalog.json", "/srv/app.apk", "/srv/app.apk"),
            ("C:\\k\\catalog.json", "out/app.apk", "C:\\k\\out\\app.apk"),
        ] {
            assert_eq!(named_in(&document.into(), name).unwrap().as_str(), expected);
        }
    }

    #[test]
    fn an_empty_name_is_not_the_folder_itself() {
        let error = named_in(&"/k/desired.toml".into(), "").unwrap_err();
        assert_eq!(error.code.as_str(), "empty_path");
    }
}
