//! The SDKs and the contract, which the binary carries so that a project needs no published package.

use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, File, include_dir};
use tollgate_gate::policy::{Digest, Result};

use super::disk;
use super::project::{Language, Project};

static WIT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../wit");
static RUST: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/src");
static RUST_MACROS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/macros");
static PYTHON: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/python");
static JS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/js");
const RUST_PACKAGE: &[u8] = include_bytes!("../../../../sdk/Cargo.toml");
/// The SDK's packages inherit their version and lints from it.
const RUST_WORKSPACE: &[u8] = include_bytes!("../../../../plugins/Cargo.toml");

/// Each file, by its path in `.tollgate`.
type Files = Vec<(PathBuf, &'static [u8])>;

/// Brings the project's copy up to date, and returns a digest of it.
pub fn unpack(project: &Project) -> Result<Digest> {
    let files = kit(project.language);
    let lines = (files.iter()).map(|(path, it)| format!("{} {}\n", path.display(), Digest::of(it)));
    let listing = String::from_iter(lines);
    // Another version of Tollgate may have left files that this one lacks.
    project.make("sdk", &[listing.as_bytes()], |sdk| {
        disk::remove_folder(sdk)?;
        disk::remove_folder(&project.own("wit"))
    })?;
    for (path, content) in files {
        disk::write(&project.own("").join(path), content)?;
    }
    Ok(Digest::of(listing))
}

/// A new copy of the contract, for a tool that writes into the folder that it is given.
pub fn copy_contract(folder: &Path) -> Result<()> {
    disk::remove_folder(folder)?;
    let mut files = placed(folder, &WIT).into_iter();
    files.try_for_each(|(path, content)| disk::write(&path, content))
}

fn kit(language: Language) -> Files {
    let mut files = placed("wit", &WIT);
    match language {
        Language::Rust => {
            files.extend(placed("sdk/src", &RUST));
            files.extend(placed("sdk/macros", &RUST_MACROS));
            files.push(("sdk/Cargo.toml".into(), RUST_PACKAGE));
            files.push(("plugins/Cargo.toml".into(), RUST_WORKSPACE));
        }
        Language::Python => files.extend(placed("sdk", &PYTHON)),
        Language::Js => files.extend(placed("sdk", &JS)),
    }
    files
}

fn placed(folder: impl AsRef<Path>, embedded: &'static Dir<'static>) -> Files {
    let place = |file: &'static File<'_>| (folder.as_ref().join(file.path()), file.contents());
    files_in(embedded).into_iter().map(place).collect()
}

pub fn files_in(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    let files = folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(inner) => files_in(inner),
        DirEntry::File(file) => vec![file],
    });
    files.collect()
}
