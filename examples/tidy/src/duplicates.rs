//! Files of the same content.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Read;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tollgate_sdk::files::{self, Kind, Path};
use tollgate_sdk::{Result, action, progress};

const MOST_GROUPS: usize = 200;

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// The folder to look through, with its subfolders.
    folder: Path,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// What keeping one file of each group would free.
    wasted_bytes: u64,
    /// How many groups there are. The 200 most wasteful are listed.
    group_count: usize,
    groups: Vec<Group>,
}

#[derive(Serialize, JsonSchema)]
struct Group {
    /// The size of each.
    bytes: u64,
    files: Vec<Path>,
}

impl Group {
    fn wasted_bytes(&self) -> u64 {
        self.bytes * (self.files.len() as u64 - 1)
    }
}

/// List the files that have the same content, whatever their names.
#[action(effects(observe), timeout_seconds = 600)]
pub fn duplicates(Search { folder }: Search) -> Result<Found> {
    // Only files of equal size can be the same, so most are never read.
    let mut by_size = files_by_size(folder)?;
    by_size.retain(|size, files| *size > 0 && files.len() > 1);
    let total = by_size.values().map(|files| files.len() as u64).sum();

    let (mut groups, mut done) = (Vec::new(), 0);
    for (bytes, files) in by_size {
        let mut by_content = BTreeMap::<_, Vec<Path>>::new();
        for file in files {
            progress::report(done, Some(total), file.file_name());
            by_content.entry(digest(&file)?).or_default().push(file);
            done += 1;
        }
        let repeated = by_content.into_values().filter(|files| files.len() > 1);
        groups.extend(repeated.map(|files| Group { bytes, files }));
    }
    groups.sort_by_key(|group| Reverse(group.wasted_bytes()));
    Ok(Found {
        wasted_bytes: groups.iter().map(Group::wasted_bytes).sum(),
        group_count: groups.len(),
        groups: groups.into_iter().take(MOST_GROUPS).collect(),
    })
}

fn files_by_size(top: Path) -> Result<BTreeMap<u64, Vec<Path>>> {
    let (mut found, mut folders) = (BTreeMap::<_, Vec<Path>>::new(), vec![top]);
    while let Some(folder) = folders.pop() {
        for entry in files::list(&folder)? {
            let path = folder.join(&entry.name);
            match entry.kind {
                _ if entry.name.starts_with('.') => {}
                Kind::File => found.entry(entry.size).or_default().push(path),
                Kind::Folder => folders.push(path),
                Kind::Link | Kind::Other => {}
            }
        }
    }
    Ok(found)
}

fn digest(path: &Path) -> Result<[u8; 32]> {
    let (mut file, mut hasher) = (files::open(path)?, Sha256::new());
    let mut buffer = vec![0; file.size().clamp(1, 1 << 20) as usize];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().into()),
            count => hasher.update(&buffer[..count]),
        }
    }
}
