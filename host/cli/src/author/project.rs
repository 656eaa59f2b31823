//! A plugin's folder of source.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Deserialize;
use tollgate_gate::policy::{Code, Digest, Error, Result};

use super::disk;

#[derive(Clone, Copy, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Rust,
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
}

impl Language {
    /// Its name in `plugin.toml`, and that of its template's folder.
    pub fn name(self) -> &'static str {
        match self {
            Language::Rust => "rust",
            Language::Python => "python",
            Language::Js => "js",
        }
    }

    /// The file that declares the plugin.
    pub fn source(self) -> &'static str {
        match self {
            Language::Rust => "src/lib.rs",
            Language::Python => "src/plugin.py",
            Language::Js => "src/plugin.js",
        }
    }
}

/// `plugin.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Marker {
    #[serde(rename = "version")]
    _version: Option<u32>,
    language: Language,
}

pub struct Project {
    pub folder: PathBuf,
    pub language: Language,
}

impl Project {
    /// The project that the current folder is in.
    pub fn find() -> Result<Project> {
        let here = std::env::current_dir().map_err(disk::failed("find", Path::new(".")))?;
        let marker = |folder: &Path| folder.join("plugin.toml");
        let mut folders = here.ancestors();
        let folder = folders.find(|it| marker(it).is_file()).ok_or_else(|| {
            let message = format!(
                "there is no plugin.toml in {} or above it.\nTo start a plugin: tollgate plugin new NAME",
                here.display()
            );
            Error::new(Code::BadProject, message)
        })?;
        let Marker { language, .. } = disk::read_toml(&marker(folder))?;
        Ok(Project {
            folder: folder.to_owned(),
            language,
        })
    }

    /// A path in `.tollgate`, which holds only what a build can make again.
    pub fn own(&self, name: &str) -> PathBuf {
        self.folder.join(".tollgate").join(name)
    }

    /// Waits for any other build of the project, such as that of `plugin dev`.
    pub fn lock(&self) -> Result<File> {
        let path = self.own("lock");
        let lock = fs::create_dir_all(self.own("")).and_then(|()| File::create(&path));
        let lock = lock.and_then(|lock| lock.lock().map(|()| lock));
        lock.map_err(disk::failed("lock", &path))
    }

    /// Makes something in `.tollgate`, unless it is there and was last made from these inputs.
    pub fn make(
        &self,
        name: &str,
        inputs: &[&[u8]],
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let (made, stamp) = (self.own(name), self.own("stamps").join(name));
        let digests = inputs.iter().map(|it| format!("{}\n", Digest::of(it)));
        let digests = String::from_iter(digests);
        if !made.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&digests) {
            disk::write(&stamp, "unfinished")?;
            make(&made)?;
            disk::write(&stamp, digests)?;
        }
        Ok(made)
    }
}
