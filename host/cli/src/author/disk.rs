//! A project's files, with errors that name them.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde::de::DeserializeOwned;
use tollgate_gate::policy::{Code, Error, Result};

/// The newest format of `plugin.toml` and of the files of test cases.
const VERSION: i64 = 1;

pub fn failed(doing: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::io(format_args!("{doing} {}", path.display()), &cause)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(failed("read", path))
}

/// Replaces a file atomically. One that has these bytes already is left alone, so that no build
/// tool takes it for changed.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let content = content.as_ref();
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let replace = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut staged = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
        staged.write_all(content)?;
        Ok(staged.persist(path).map(drop)?)
    };
    replace().map_err(failed("write", path))
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    match fs::remove_dir_all(folder) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(failed("remove", folder)(cause)),
        _ => Ok(()),
    }
}

/// The files beneath a folder, in order, less whatever `is_skipped` by its path.
pub fn files_in(folder: &Path, is_skipped: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true);
    let entries = walk.min_depth(1).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| !is_skipped(entry.path()));
    let files = entries.flatten().filter(|it| it.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

/// Reads a TOML file that may have a `version`.
pub fn read_toml<Shape: DeserializeOwned>(path: &Path) -> Result<Shape> {
    let wrong = |code, problem: &dyn fmt::Display| {
        let message = format!("{}: {problem}", path.display());
        Error::new(code, message.trim_end())
    };
    let bytes = read(path)?;
    let (text, _, false) = encoding_rs::UTF_8.decode(&bytes) else {
        return Err(wrong(Code::BadProject, &"it is not UTF-8 text"));
    };
    let malformed = |cause: toml::de::Error| wrong(Code::BadProject, &cause);
    let table: toml::Table = toml::from_str(&text).map_err(malformed)?;
    match table.get("version").and_then(toml::Value::as_integer) {
        Some(version) if version > VERSION => Err(wrong(
            Code::NewerVersion,
            &format_args!(
                "it has version {version}, and this Tollgate reads up to {VERSION}. Update Tollgate."
            ),
        )),
        _ => toml::from_str(&text).map_err(malformed),
    }
}
