//! Locks between processes, which the operating system ends when their holder dies.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use tollgate_policy::{Digest, Error, Result};

use crate::Lock;

pub(super) struct LockFile {
    file: File,
    path: PathBuf,
}

impl LockFile {
    pub(super) fn open(folder: &Path, name: &str) -> Result<LockFile> {
        let path = folder.join(&Digest::of(name).hex()[..32]);
        let file = File::create(&path)
            .or_else(|_| fs::create_dir_all(folder).and_then(|()| File::create(&path)));
        let file =
            file.map_err(|cause| Error::io(format_args!("open {}", path.display()), &cause))?;
        Ok(LockFile { file, path })
    }

    pub(super) fn take(&self) -> Result<()> {
        self.file.lock().map_err(|cause| self.failed(&cause))
    }

    pub(super) fn try_take(&self) -> Result<bool> {
        match self.file.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(cause)) => Err(self.failed(&cause)),
        }
    }

    fn failed(&self, cause: &std::io::Error) -> Error {
        Error::io(format_args!("lock {}", self.path.display()), cause)
    }
}

impl Lock for LockFile {
    fn retire(self: Box<Self>) {
        // An empty file that stays behind does no harm.
        let _ = fs::remove_file(&self.path);
    }
}
