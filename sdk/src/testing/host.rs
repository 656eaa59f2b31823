//! The WIT imports, with the signatures that wit-bindgen gives them.

use super::WORLD;
pub use super::outside::{adb, calls, credentials, evidence, http, leases, websocket};
use crate::bindings::tollgate::plugin as wit;

type Result<T> = std::result::Result<T, wit::types::Error>;

pub mod context {
    use super::WORLD;

    pub fn caller() -> String {
        WORLD.with_borrow(|world| {
            world
                .caller
                .clone()
                .unwrap_or_else(|| "operator".to_owned())
        })
    }

    /// Fixed, so that tests repeat: the first moment of 2026.
    pub fn planned_at() -> u64 {
        1_767_225_600_000
    }

    pub fn seed() -> Vec<u8> {
        (0..32).collect()
    }

    pub fn time_left() -> u64 {
        3_600_000
    }

    pub fn approves(
        _operation: &str,
        _parameters: &str,
        _content: Option<&[super::wit::types::Entry]>,
    ) -> bool {
        true
    }

    pub fn settings() -> String {
        WORLD.with_borrow(|world| world.settings.clone().unwrap_or_else(|| "{}".to_owned()))
    }
}

pub mod log {
    pub fn write(level: super::wit::log::Level, message: &str) {
        eprintln!("{level:?}: {message}");
    }
}

pub mod progress {
    pub fn report(_done: u64, _total: Option<u64>, _message: &str) {}
}

pub mod store {
    use std::collections::BTreeMap;

    use super::wit::store::{Change, Entry, Page, Range, Space};
    use super::{Result, WORLD};
    use crate::Error;

    fn with<T>(space: Space, work: impl FnOnce(&mut BTreeMap<String, Vec<u8>>) -> T) -> T {
        WORLD.with_borrow_mut(|world| match space {
            Space::Working => work(&mut world.working),
            Space::Sealed => work(&mut world.sealed),
        })
    }

    pub fn get(space: Space, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        with(space, |map| {
            Ok(keys.iter().map(|key| map.get(key).cloned()).collect())
        })
    }

    pub fn scan(space: Space, range: &Range) -> Result<Page> {
        let limit = range.limit as usize;
        let entries: Vec<Entry> = with(space, |map| {
            let found = match range.end.clone() {
                Some(end) => map.range(range.start.clone().min(end.clone())..end),
                None => map.range(range.start.clone()..),
            };
            let found = found.map(|(key, value)| Entry::new(key, value.clone()));
            match range.reverse {
                true => found.rev().take(limit).collect(),
                false => found.take(limit).collect(),
            }
        });
        let more = entries.len() == limit;
        Ok(Page { entries, more })
    }

    pub fn write(changes: &[Change]) -> Result<()> {
        for Change { key, value } in changes.iter().cloned() {
            with(Space::Working, |map| match value {
                Some(value) => map.insert(key, value),
                None => map.remove(&key),
            });
        }
        Ok(())
    }

    /// A batch that is refused changes nothing.
    pub fn append(entries: &[Entry]) -> Result<()> {
        with(Space::Sealed, |sealed| {
            let mut added = BTreeMap::new();
            for Entry { key, value } in entries {
                if sealed.contains_key(key) || added.insert(key.clone(), value.clone()).is_some() {
                    return Err(Error::new("already_exists", format!("{key} is sealed")).into());
                }
            }
            sealed.extend(added);
            Ok(())
        })
    }
}

pub mod files {
    use std::path::Path;
    use std::{fs, io};

    use super::Result;
    use super::wit::files::{Kind, Metadata};
    use crate::Error;

    pub struct Reader(Vec<u8>);

    impl Reader {
        pub fn read_at(&self, offset: u64, length: u32) -> Result<Vec<u8>> {
            let rest = self.0.get(offset as usize..).unwrap_or_default();
            Ok(rest[..rest.len().min(length as usize)].to_vec())
        }

        pub fn size(&self) -> u64 {
            self.0.len() as u64
        }
    }

    fn at<T>(path: &str, outcome: io::Result<T>) -> Result<T> {
        outcome.map_err(|error| {
            let code = match error.kind() {
                io::ErrorKind::NotFound => "not_found",
                io::ErrorKind::AlreadyExists => "already_exists",
                _ => "io",
            };
            Error::new(code, format!("{path}: {error}")).into()
        })
    }

    fn describe(path: &Path, found: io::Result<fs::Metadata>) -> io::Result<Metadata> {
        let found = found?;
        let age = found.modified()?.duration_since(std::time::UNIX_EPOCH);
        Ok(Metadata {
            name: path.file_name().unwrap_or_default().display().to_string(),
            kind: match found.file_type() {
                kind if kind.is_file() => Kind::File,
                kind if kind.is_dir() => Kind::Folder,
                kind if kind.is_symlink() => Kind::Link,
                _ => Kind::Other,
            },
            size: found.len(),
            modified: age.ok().map(|age| age.as_millis() as u64),
        })
    }

    pub fn open(path: &str) -> Result<Reader> {
        at(path, fs::read(path)).map(Reader)
    }

    pub fn stat(path: &str) -> Result<Metadata> {
        at(path, describe(Path::new(path), fs::metadata(path)))
    }

    pub fn list_folder(path: &str) -> Result<Vec<Metadata>> {
        let entries = at(path, fs::read_dir(path))?
            .map(|entry| entry.and_then(|it| describe(&it.path(), it.metadata())));
        let mut entries: Vec<Metadata> = at(path, entries.collect())?;
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(entries)
    }

    pub fn write(path: &str, content: &[u8]) -> Result<()> {
        let folder = Path::new(path).parent();
        at(path, folder.map_or(Ok(()), fs::create_dir_all))?;
        at(path, fs::write(path, content))
    }

    pub fn rename(from: &str, to: &str) -> Result<()> {
        match Path::new(to).exists() {
            true => at(to, Err(io::ErrorKind::AlreadyExists.into())),
            false => at(from, fs::rename(from, to)),
        }
    }

    pub fn remove(path: &str) -> Result<()> {
        match Path::new(path).is_dir() {
            true => at(path, fs::remove_dir(path)),
            false => at(path, fs::remove_file(path)),
        }
    }
}

pub mod artifacts {
    use std::cell::RefCell;

    use super::wit::artifacts::Artifact;
    use super::{Result, WORLD};

    pub struct Writer {
        name: String,
        media_type: String,
        content: RefCell<Vec<u8>>,
    }

    impl Writer {
        pub fn write(&self, bytes: &[u8]) -> Result<()> {
            self.content.borrow_mut().extend_from_slice(bytes);
            Ok(())
        }

        pub fn finish(this: Writer) -> Result<Artifact> {
            let content = this.content.into_inner();
            let artifact = Artifact {
                id: WORLD.with_borrow(|world| world.artifacts.len().to_string()),
                name: this.name,
                media_type: this.media_type,
                size: content.len() as u64,
            };
            WORLD.with_borrow_mut(|world| world.artifacts.push(content));
            Ok(artifact)
        }
    }

    pub fn create(name: &str, media_type: &str) -> Result<Writer> {
        Ok(Writer {
            name: name.to_owned(),
            media_type: media_type.to_owned(),
            content: RefCell::default(),
        })
    }
}
