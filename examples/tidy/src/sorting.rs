//! Where each loose file belongs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use schemars::JsonSchema;
use serde::Deserialize;
use tollgate_sdk::files::{self, Kind, Metadata, Path};
use tollgate_sdk::{Code, Plan, Result, action, context};

use crate::moves::{self, Move, Moved};

const KINDS: [(&str, &str); 7] = [
    ("Archives", "7z bz2 gz rar tar tgz xz zip zst"),
    ("Audio", "aac flac m4a mp3 ogg opus wav"),
    ("Documents", "doc docx epub md odp odt pdf ppt pptx rtf txt"),
    ("Images", "avif bmp gif heic jpeg jpg png svg tif tiff webp"),
    ("Installers", "apk appimage deb dmg exe iso msi pkg rpm"),
    ("Tables", "csv ods tsv xls xlsx"),
    ("Video", "avi m4v mkv mov mp4 webm"),
];
const UNFINISHED: [&str; 5] = ["crdownload", "download", "part", "partial", "tmp"];
const KEPT_BY_WINDOWS: [&str; 2] = ["desktop.ini", "Thumbs.db"];

#[derive(Deserialize, JsonSchema)]
pub struct Sort {
    /// The folder whose loose files are sorted. Its subfolders are left as they are.
    folder: Path,
    /// What the subfolders are named for: the kind of file, or the month of its last change.
    #[serde(default)]
    #[schemars(extend("default" = "kind"))]
    by: By,
    /// Leave the files that were changed within so many days.
    older_than_days: Option<u16>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum By {
    #[default]
    Kind,
    Month,
}

/// Move a folder's loose files into subfolders such as Images and Documents.
#[action(effects(write, record), plan = plan_sort)]
pub fn sort(sort: Sort) -> Result<Moved> {
    let moved = moves::make(sort.moves()?);
    moves::remember(&sort.folder, &moved)?;
    Ok(moved)
}

fn plan_sort(sort: Sort) -> Result<Plan> {
    let summary = format!("Sort the loose files of {}", sort.folder);
    Ok(moves::plan(summary, &sort.moves()?))
}

impl Sort {
    /// The plan and the apply both come from here, so they can't disagree.
    fn moves(&self) -> Result<Vec<Move>> {
        let mut taken = BTreeMap::new();
        let mut moves = Vec::new();
        for file in files::list(&self.folder)? {
            if !self.is_due(&file) {
                continue;
            }
            let shelf = self.folder.join(&self.by.shelf(&file));
            if !taken.contains_key(&shelf) {
                taken.insert(shelf.clone(), names_in(&shelf)?);
            }
            let name = claim(&file.name, taken.entry(shelf.clone()).or_default());
            let (from, to) = (self.folder.join(&file.name), shelf.join(&name));
            moves.push(Move { from, to });
        }
        Ok(moves)
    }

    fn is_due(&self, file: &Metadata) -> bool {
        // `planned_at` is the same for a plan and its apply, as the clock would not be.
        let is_old = |days: u16| {
            let age = Duration::from_secs(86_400 * u64::from(days));
            let changed = |time| SystemTime::UNIX_EPOCH + Duration::from_millis(time);
            (file.modified).is_some_and(|time| changed(time) + age <= context::planned_at())
        };
        file.kind == Kind::File
            && !file.name.starts_with('.')
            && !KEPT_BY_WINDOWS.contains(&file.name.as_str())
            && !UNFINISHED.contains(&extension(&file.name).as_str())
            && self.older_than_days.is_none_or(is_old)
    }
}

impl By {
    fn shelf(self, file: &Metadata) -> String {
        let shelf = match self {
            By::Kind => {
                let extension = extension(&file.name);
                let mut kinds = KINDS.into_iter();
                let kind = kinds.find(|(_, known)| known.split(' ').any(|it| it == extension));
                kind.map(|(name, _)| name.to_owned())
            }
            By::Month => (file.modified)
                .and_then(|time| jiff::Timestamp::from_millisecond(time.try_into().ok()?).ok())
                .map(|time| time.strftime("%Y-%m").to_string()),
        };
        shelf.unwrap_or_else(|| "Other".to_owned())
    }
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').unwrap_or_default().1.to_lowercase()
}

/// In lower case, since some file systems take `a.pdf` and `A.pdf` for one name.
fn names_in(folder: &Path) -> Result<BTreeSet<String>> {
    match files::list(folder) {
        Err(error) if error.code == Code::NotFound => Ok(BTreeSet::new()),
        listed => Ok(listed?.iter().map(|it| it.name.to_lowercase()).collect()),
    }
}

/// The name, or if that is taken the first free one of `name (2).ext`, `name (3).ext` and so on.
fn claim(name: &str, taken: &mut BTreeSet<String>) -> String {
    let dot = name.rfind(".tar.").or(name.rfind('.'));
    let (stem, ending) = name.split_at(dot.unwrap_or(name.len()));
    let (mut free, mut number) = (name.to_owned(), 1);
    while !taken.insert(free.to_lowercase()) {
        number += 1;
        free = format!("{stem} ({number}){ending}");
    }
    free
}
