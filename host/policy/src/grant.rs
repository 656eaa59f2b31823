//! What the operator has opened to a plugin. Paths are compared as text here; the sandbox then
//! opens them beneath the granted folder, so that no link leads out of it.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{ArtifactId, wording};

/// One thing that the operator allows a plugin.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Read in this folder, given by its real path.
    Read(PathBuf),
    /// Read and, under a plan, write in this folder.
    Write(PathBuf),
}

impl Grant {
    /// The folder that it opens.
    pub fn folder(&self) -> &Path {
        let (Grant::Read(folder) | Grant::Write(folder)) = self;
        folder
    }
}

/// As the flag of `tollgate grant`.
impl fmt::Display for Grant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let folder = wording::shell_word(&self.folder().to_string_lossy());
        match self {
            Grant::Read(_) => write!(formatter, "--read {folder}"),
            Grant::Write(_) => write!(formatter, "--write {folder}"),
        }
    }
}

/// A path that the operator named in a call's arguments, granted for that call alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Designation {
    /// This file, which may also be renamed within its folder.
    File(PathBuf),
    /// This folder and all that it holds.
    Folder(PathBuf),
}

/// A path that a plugin may use, split into the folder that confines it and the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The granted folder.
    pub root: PathBuf,
    /// The path beneath it, with no `..`. It is empty for the folder itself.
    pub relative: PathBuf,
}

impl Place {
    fn beneath(root: &Path, path: &Path) -> Option<Place> {
        Some(Place {
            relative: path.strip_prefix(root).ok()?.to_owned(),
            root: root.to_owned(),
        })
    }

    /// The whole path.
    pub fn path(&self) -> PathBuf {
        self.root
            .components()
            .chain(self.relative.components())
            .collect()
    }
}

/// Everything outside the sandbox that one call may touch.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The plugin's standing grants.
    pub grants: Vec<Grant>,
    /// What the operator named in this call.
    pub designated: Vec<Designation>,
    /// The caller's artifacts that the arguments name.
    pub artifacts: Vec<ArtifactId>,
}

impl Reach {
    /// The folders that may be read, each with whether it may be written.
    pub fn folders(&self) -> impl Iterator<Item = (&Path, bool)> {
        let granted = self.grants.iter();
        let granted = granted.map(|grant| (grant.folder(), matches!(grant, Grant::Write(_))));
        granted.chain(self.designated.iter().filter_map(|named| match named {
            Designation::Folder(folder) => Some((folder.as_path(), true)),
            Designation::File(_) => None,
        }))
    }

    /// Where a [normalised] path may be read.
    pub fn readable(&self, path: &Path) -> Option<Place> {
        self.find(path, false)
    }

    /// Where a [normalised] path may be written.
    pub fn writable(&self, path: &Path) -> Option<Place> {
        self.find(path, true)
            .filter(|place| place.relative.file_name().is_some())
    }

    /// Where `from` may be renamed to `to`.
    pub(crate) fn new_name(&self, from: &Path, to: &Path) -> Option<Place> {
        let is_beside = self.names_file(from) && from.parent() == to.parent();
        let beside = || Place::beneath(to.parent().filter(|_| is_beside)?, to);
        self.writable(to).or_else(beside)
    }

    fn find(&self, path: &Path, write: bool) -> Option<Place> {
        let fitting = self.folders().filter(|(_, writable)| *writable || !write);
        let places = fitting.filter_map(|(folder, _)| Place::beneath(folder, path));
        // The outermost folder, so that a link may lead anywhere within it.
        let outermost = places.min_by_key(|place| place.root.as_os_str().len());
        outermost.or_else(|| Place::beneath(path.parent().filter(|_| self.names_file(path))?, path))
    }

    fn names_file(&self, path: &Path) -> bool {
        let mut designated = self.designated.iter();
        designated.any(|named| matches!(named, Designation::File(file) if file == path))
    }
}

/// The path with `.` and `..` resolved as text, or nothing if it is not absolute.
pub fn normalised(path: impl AsRef<Path>) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.as_ref().components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
    }
    path.as_ref().is_absolute().then_some(plain)
}
