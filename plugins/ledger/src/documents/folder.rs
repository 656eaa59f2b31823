//! The documents in a folder.

use tollgate_sdk::Result;
use tollgate_sdk::files::{self, Kind, Metadata, Path};

/// What the name of a file's metadata ends in.
pub const SIDECAR_SUFFIX: &str = ".ledger.json";

/// A file in a folder.
pub struct Found {
    pub path: Path,
    /// Its path from the folder.
    pub name: String,
    pub metadata: Metadata,
}

impl Found {
    /// Whether it describes another file.
    pub fn is_sidecar(&self) -> bool {
        self.name.ends_with(SIDECAR_SUFFIX)
    }
}

/// A folder's files by name, without those that the system keeps for itself.
pub fn files_in(folder: &Path, recursive: bool) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for metadata in files::list(folder)? {
        let (path, name) = (folder.join(&metadata.name), metadata.name.clone());
        let is_litter = ["thumbs.db", "desktop.ini"].contains(&name.to_lowercase().as_str());
        if is_litter || name.starts_with('.') || name.starts_with("~$") {
            continue;
        }
        match metadata.kind {
            Kind::Folder if recursive => {
                found.extend(files_in(&path, true)?.into_iter().map(|inner| Found {
                    name: format!("{name}/{}", inner.name),
                    ..inner
                }));
            }
            Kind::File | Kind::Link => found.push(Found {
                path,
                name,
                metadata,
            }),
            Kind::Folder | Kind::Other => {}
        }
    }
    Ok(found)
}
