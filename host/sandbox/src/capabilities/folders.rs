//! The file system, reached only beneath a permit's folder, so that no link leads out of it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Metadata};
use tollgate_policy::operation::{ReadFile, RemoveFile, RenameFile, SaveArtifact, WriteFile};
use tollgate_policy::{Code, Error, Permit, Place, Result, wording};

const MOST_ENTRIES: usize = 1_000_000;

pub(super) fn open(permit: Permit<ReadFile<'_>>) -> Result<(std::fs::File, u64)> {
    attempt("read", &permit.target, |root, path| {
        // Opening a pipe would wait for ever, past any deadline.
        let about = root.metadata(path)?;
        if !about.is_file() {
            return Err(io::Error::other(if about.is_dir() {
                "it is a folder"
            } else {
                "it is not a regular file"
            }));
        }
        Ok((root.open(path)?.into_std(), about.len()))
    })
}

pub(super) fn stat(permit: Permit<ReadFile<'_>>) -> Result<(String, Metadata)> {
    let name = permit
        .target
        .path()
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    attempt("read", &permit.target, |root, path| {
        Ok((name, root.metadata(path)?))
    })
}

pub(super) fn list(permit: Permit<ReadFile<'_>>) -> Result<Vec<(String, Metadata)>> {
    attempt("list", &permit.target, |root, path| {
        let mut entries = Vec::new();
        for entry in root.read_dir(path)? {
            let entry = entry?;
            match entry.metadata() {
                Err(gone) if gone.kind() == io::ErrorKind::NotFound => {}
                about => entries.push((entry.file_name().to_string_lossy().into_owned(), about?)),
            }
            if entries.len() > MOST_ENTRIES {
                return Err(io::Error::other("it has more than a million entries"));
            }
        }
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(entries)
    })
}

pub(super) fn write(permit: Permit<WriteFile<'_>>) -> Result<()> {
    replace(&permit.target, permit.operation.content)
}

pub(super) fn save(permit: Permit<SaveArtifact<'_>>, content: &[u8]) -> Result<()> {
    replace(&permit.target, content)
}

pub(super) fn rename(permit: Permit<RenameFile<'_>>) -> Result<()> {
    let (from, to) = &permit.target;
    attempt("rename", from, |root, path| {
        root.symlink_metadata(path).map(drop)
    })?;
    let (destination, name) = attempt("create", to, |root, path| {
        let (folder, name) = made_folder_of(root, path)?;
        match folder.symlink_metadata(name) {
            Ok(_) => Err(io::Error::new(
                io::ErrorKind::AlreadyExists,
                "it is already there",
            )),
            Err(_) => Ok((folder, name.to_owned())),
        }
    })?;
    attempt("rename", from, |root, path| {
        root.rename(path, &destination, name)
    })
}

pub(super) fn remove(permit: Permit<RemoveFile<'_>>) -> Result<()> {
    attempt("remove", &permit.target, |root, path| {
        match root.symlink_metadata(path)?.is_dir() {
            true => root.remove_dir(path),
            false => root.remove_file(path),
        }
    })
}

/// Whether a folder is still where it was granted. A plugin that may write above a granted folder
/// could otherwise put a link in its place.
pub(super) fn is_real(folder: &Path) -> bool {
    dunce::canonicalize(folder).is_ok_and(|real| real == folder)
}

fn replace(place: &Place, content: &[u8]) -> Result<()> {
    attempt("write", place, |root, path| {
        let (folder, name) = made_folder_of(root, path)?;
        let mut staged = cap_tempfile::TempFile::new(&folder)?;
        if let Some(old) = folder.symlink_metadata(name).ok().filter(Metadata::is_file) {
            staged.as_file().set_permissions(old.permissions())?;
        }
        staged.write_all(content)?;
        staged.as_file().sync_all()?;
        staged.replace(name)
    })
}

fn made_folder_of<'a>(root: &Dir, path: &'a Path) -> io::Result<(Dir, &'a OsStr)> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    if !root.try_exists(&folder)? {
        root.create_dir_all(&folder)?;
    }
    Ok((root.open_dir(folder)?, path.file_name().unwrap_or_default()))
}

fn attempt<Value>(
    verb: &str,
    place: &Place,
    act: impl FnOnce(&Dir, &Path) -> io::Result<Value>,
) -> Result<Value> {
    let escape = || io::Error::from(io::ErrorKind::PermissionDenied);
    let root = Dir::open_ambient_dir(&place.root, ambient_authority());
    let root = root.and_then(|root| is_real(&place.root).then_some(root).ok_or_else(escape));
    let is_the_root = place.relative.as_os_str().is_empty();
    let relative = if is_the_root {
        Path::new(".")
    } else {
        &place.relative
    };
    root.and_then(|root| act(&root, relative)).map_err(|cause| {
        let path = wording::printable(&place.path().to_string_lossy()).into_owned();
        // The operating system's own refusals carry its error number, and cap-std's do not.
        match cause.kind() == io::ErrorKind::PermissionDenied && cause.raw_os_error().is_none() {
            true => Error::new(
                Code::NotGranted,
                format!(
                    "the plugin may not {verb} {path}: a link leads out of the granted folder."
                ),
            ),
            false => Error::io(format_args!("{verb} {path}"), &cause),
        }
    })
}
