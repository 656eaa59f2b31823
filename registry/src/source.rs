//! Where a bundle comes from.

use std::fmt;
use std::path::{Path, PathBuf};

use tollgate_policy::{Digest, Error, PluginName, Result};

use crate::{Bundle, Endorsement, Reference, Remote};

/// A file, or an artifact in an OCI registry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// An absolute path.
    File(PathBuf),
    /// A reference that names its registry.
    Registry(Reference),
}

/// A bundle, with what came beside it.
pub struct Fetched {
    /// The bundle.
    pub bundle: Bundle,
    /// Where it came from; in a registry, pinned by digest.
    pub source: Source,
    /// The cosign signatures that the registry holds for it.
    pub endorsements: Vec<Endorsement>,
}

impl Source {
    /// Reads what an operator typed, with a relative path taken from `folder`. A reference must
    /// start with a host, so that a mistyped file's name is never asked of a public registry.
    pub fn parse(text: &str, folder: &Path) -> Result<Source> {
        let path = folder.join(text);
        if Reference::starts_with_host(text) && !text.ends_with(".wasm") && !path.is_file() {
            return text.parse().map(Source::Registry);
        }
        let absolute = std::path::absolute(&path);
        let failed = |cause| Error::io(format_args!("read {text:?}"), &cause);
        absolute.map(Source::File).map_err(failed)
    }

    /// Reads or pulls the bundle.
    pub fn fetch(&self) -> Result<Fetched> {
        match self {
            Source::File(path) => Ok(Fetched {
                bundle: Bundle::read(path)?,
                source: self.clone(),
                endorsements: Vec::new(),
            }),
            Source::Registry(reference) => Remote::open(reference)?.pull(),
        }
    }

    /// Where the next version of what came from here would be: in the same file, under the same tag
    /// or, if that tag is a version, under the highest one. A digest alone has no next version.
    pub fn newest(&self) -> Result<Option<Source>> {
        match self {
            Source::File(_) => Ok(Some(self.clone())),
            Source::Registry(reference) => {
                Ok(Remote::open(reference)?.newest()?.map(Source::Registry))
            }
        }
    }

    /// The digest of the OCI manifest, if it is a reference that has one.
    pub fn pin(&self) -> Option<&Digest> {
        match self {
            Source::File(_) => None,
            Source::Registry(reference) => reference.digest(),
        }
    }

    /// The name of the file or repository, where it will do for a plugin's.
    pub fn name(&self) -> Option<PluginName> {
        match self {
            Source::File(path) => path.file_stem()?.to_str()?.parse().ok(),
            Source::Registry(it) => it.repository().rsplit('/').next()?.parse().ok(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::File(path) => path.display().fmt(formatter),
            Source::Registry(reference) => reference.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_starts_with_a_host_is_a_reference() {
        let is_file = |text| matches!(Source::parse(text, Path::new(".")), Ok(Source::File(_)));
        for file in [
            "notes",
            "acme/notes",
            "../notes",
            "./a/b",
            "v1.2/notes.wasm",
            "/a.b/c",
        ] {
            assert!(is_file(file), "{file}");
        }
        for reference in [
            "localhost/notes",
            "127.0.0.1:5000/a/b:1",
            "oci://example.com/notes",
        ] {
            assert!(!is_file(reference), "{reference}");
        }
    }
}
