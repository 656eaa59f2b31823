//! The two folders that are Tollgate's own, and that no plugin may reach.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use tollgate_policy::{Code, Error, Result};

#[derive(Clone)]
pub(crate) struct Home {
    /// The real path of the state's folder.
    pub(crate) folder: PathBuf,
    /// The real path of the compiled code's folder.
    pub(crate) cache: PathBuf,
}

impl Home {
    pub(crate) fn open(folder: &Path, cache: &Path) -> Result<Home> {
        Ok(Home {
            folder: private_folder(folder)?,
            cache: private_folder(cache)?,
        })
    }

    pub(crate) fn config_file(&self) -> PathBuf {
        self.folder.join("tollgate.toml")
    }

    /// The folder of compiled code, which is run unchecked and so must be nobody else's to write.
    pub(crate) fn compiled_code(&self) -> Result<PathBuf> {
        let folder = private_folder(&self.cache.join("compiled"))?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;

            let failed = |cause| Error::io("read the cache", &cause);
            let compiled = folder.metadata().map_err(failed)?;
            // A new file's owner is whom this process runs as.
            let own = (self.folder.join("tollgate.db").metadata())
                .or_else(|_| tempfile::tempfile_in(&self.folder)?.metadata());
            if compiled.mode() & 0o022 != 0 || compiled.uid() != own.map_err(failed)?.uid() {
                let message = format!(
                    "others can write to {}, whose code Tollgate would run. Set TOLLGATE_CACHE to a private folder.",
                    folder.display()
                );
                return Err(Error::new(Code::BadConfig, message));
            }
        }
        Ok(folder)
    }

    /// Refuses a real path that holds, or lies in, the home or the cache.
    pub(crate) fn check_grantable(&self, path: &Path) -> Result<()> {
        for (own, name) in [(&self.folder, "home"), (&self.cache, "cache")] {
            let relation = match (path.starts_with(own), own.starts_with(path)) {
                (true, _) => "lies in",
                (_, true) => "holds",
                _ => continue,
            };
            let message = format!(
                "{} {relation} Tollgate's {name}, {}, which no plugin may reach. Name a folder apart from it.",
                path.display(),
                own.display()
            );
            return Err(Error::new(Code::ProtectedFolder, message));
        }
        Ok(())
    }
}

fn private_folder(path: &Path) -> Result<PathBuf> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let made = builder
        .recursive(true)
        .create(path)
        .and_then(|()| dunce::canonicalize(path));
    made.map_err(|cause| Error::io(format_args!("make the folder {}", path.display()), &cause))
}
