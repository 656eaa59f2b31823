//! A file's metadata, kept beside it so that it travels with the folder.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::files::Path;
use tollgate_sdk::{Error, Result, action};

use super::folder::{self, SIDECAR_SUFFIX};
use super::tags::{self, Tagged};
use crate::books::{Books, Edit};
use crate::model::{Digest, Document};

const VERSION: u32 = 1;
const MOST_BYTES: u64 = 1 << 20;

/// The content of `NAME.ledger.json`.
#[derive(Serialize, Deserialize)]
pub struct Sidecar {
    version: u32,
    /// Of the file that it was written for.
    digest: Option<Digest>,
    tags: BTreeSet<String>,
}

impl Sidecar {
    /// The path and content of a file's sidecar.
    pub fn file_for(tagged: &Tagged) -> Result<(String, Vec<u8>)> {
        let on_disk = tagged
            .path
            .as_ref()
            .filter(|path| !path.starts_with("artifact:"));
        let path = on_disk.ok_or_else(|| {
            Error::bad_argument(
                "sync_fs",
                format!("{} is not a file in a folder", tagged.file),
            )
        })?;
        let sidecar = Sidecar {
            version: VERSION,
            digest: Some(tagged.digest.clone()),
            tags: tagged.tags.clone(),
        };
        let content = serde_json::to_string_pretty(&sidecar)? + "\n";
        Ok((format!("{path}{SIDECAR_SUFFIX}"), content.into_bytes()))
    }

    /// The tags in the sidecar of `file`.
    fn tags(sidecar: &folder::Found, file: &Tagged) -> Result<BTreeSet<String>> {
        let unfit = |problem: &str| Err(Error::new("bad_sidecar", problem));
        if sidecar.metadata.size > MOST_BYTES {
            return unfit("it is larger than 1 MiB");
        }
        let read: Sidecar = serde_json::from_str(&crate::text::read(&sidecar.path)?)?;
        match read.digest {
            _ if read.version > VERSION => unfit("a newer ledger wrote it"),
            Some(digest) if digest != file.digest => unfit("it was written for other content"),
            _ => tags::tidied(&read.tags),
        }
    }
}

/// Notes where a file now is, in its documents and its tags. Returns whether a document moved.
pub fn relocate(edit: &mut Edit, documents: &[Document], file: &Tagged) -> Result<bool> {
    file.save(edit)?;
    let mut is_moved = false;
    for document in documents {
        if document.is_of(&file.digest) && document.path != file.path {
            edit.put(&Document {
                name: file.file.clone(),
                path: file.path.clone(),
                ..document.clone()
            })?;
            is_moved = true;
        }
    }
    Ok(is_moved)
}

#[derive(Deserialize, JsonSchema)]
pub struct SyncFolder {
    /// The folder.
    directory: Path,
    /// Include the folders inside the folder.
    #[serde(default)]
    recursive: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Synced {
    /// How many files were looked at.
    files: u64,
    /// How many gained tags from their sidecar.
    tagged: u64,
    /// How many imported files were found at a new path.
    moved: u64,
    /// What could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

/// Read the tags in a folder's NAME.ledger.json files into the books, and note where imported
/// files have been moved to. It writes no file.
#[action(effects(record), timeout_seconds = 300)]
pub fn sync_fs_metadata(
    SyncFolder {
        directory,
        recursive,
    }: SyncFolder,
) -> Result<Synced> {
    let documents = Books::open()?.documents()?;
    let found = folder::files_in(&directory, recursive)?;
    let (mut sidecars, files): (Vec<_>, Vec<_>) =
        found.into_iter().partition(folder::Found::is_sidecar);
    let (mut edit, mut synced) = (Edit::begin("synced")?, Synced::default());
    // Two copies of one content share their tags, so each is saved once, with the tags of both.
    let mut contents: Vec<Tagged> = Vec::new();
    for file in files {
        synced.files += 1;
        let is_own =
            |sidecar: &folder::Found| sidecar.name.strip_suffix(SIDECAR_SUFFIX) == Some(&file.name);
        let sidecar = sidecars
            .iter()
            .position(is_own)
            .map(|position| sidecars.remove(position));
        let mut tagged = match Tagged::at(&file.path) {
            Ok(tagged) => tagged,
            Err(error) => {
                synced
                    .notes
                    .push(format!("{} was passed over: {error}", file.name));
                continue;
            }
        };
        match sidecar
            .map(|sidecar| Sidecar::tags(&sidecar, &tagged))
            .transpose()
        {
            Ok(tags) => {
                let before = tagged.tags.len();
                tagged.tags.extend(tags.into_iter().flatten());
                synced.tagged += u64::from(tagged.tags.len() > before);
            }
            Err(error) => synced.notes.push(format!(
                "{}{SIDECAR_SUFFIX} was passed over: {error}",
                file.name
            )),
        }
        match contents
            .iter_mut()
            .find(|twin| twin.digest == tagged.digest)
        {
            Some(twin) => twin.tags.append(&mut tagged.tags),
            None => contents.push(tagged),
        }
    }
    for tagged in &contents {
        synced.moved += u64::from(relocate(&mut edit, &documents, tagged)?);
    }
    let orphans = sidecars
        .iter()
        .map(|sidecar| format!("{} has no file beside it.", sidecar.name));
    synced.notes.extend(orphans);
    edit.finish(format!(
        "{directory}: {} tagged, {} moved",
        synced.tagged, synced.moved
    ))?;
    Ok(synced)
}
