//! Compiled code on disk, by component digest and engine.

use std::borrow::Cow;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tollgate_policy::{Code, Digest, Error, Result};
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::{checksum, stamp};

/// Past this, the oldest files go. They are compiled again if they are needed.
const MOST_BYTES: u64 = 4 << 30;
const LONGEST_WRITE: Duration = Duration::from_secs(3600);

pub(crate) struct Cache {
    folder: PathBuf,
    engine: Engine,
    engine_hash: u64,
}

impl Cache {
    /// The folder must be one that only this user can write: what it holds runs unchecked.
    pub(crate) fn new(folder: PathBuf, engine: &Engine) -> Cache {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Cache {
            folder,
            engine: engine.clone(),
            engine_hash: hasher.finish(),
        }
    }

    /// The compiled component. `bytes` is called only if it has to be compiled.
    pub(crate) fn component<'a>(
        &self,
        digest: &Digest,
        on_miss: impl FnOnce(),
        bytes: impl FnOnce() -> Result<Cow<'a, [u8]>>,
    ) -> Result<Component> {
        let path = self.path(digest);
        if let Some(component) = self.read(&path) {
            return Ok(component);
        }
        on_miss();
        // Clients start a server twice, and the second should wait for the first's work.
        let lock = File::create(path.with_extension("lock"));
        let _turn = lock.and_then(|lock| lock.lock().map(|()| lock));
        if let Some(component) = self.read(&path) {
            return Ok(component);
        }
        // A bundle's code may have been compiled before it was packed, under the code's own digest.
        let code = bytes()?;
        let unpacked = self.path(&Digest::of(&code));
        let linked = fs::hard_link(&unpacked, &path)
            .and_then(|()| fs::copy(checksum::beside(&unpacked), checksum::beside(&path)));
        if let Some(component) = linked.ok().and_then(|_| self.read_new(&path)) {
            return Ok(component);
        }
        let component = Component::from_binary(&self.engine, &code).map_err(|cause| {
            Error::new(
                Code::BadBundle,
                format!("the component cannot be compiled: {cause:#}"),
            )
        })?;
        if let Err(cause) = self.write(&path, &component).and_then(|()| self.trim()) {
            tracing::warn!(
                "cannot keep compiled code in {}: {cause}",
                self.folder.display()
            );
        }
        // Mapped from its file, its pages are shared with other processes.
        Ok(self.read_new(&path).unwrap_or(component))
    }

    fn path(&self, digest: &Digest) -> PathBuf {
        let name = format!("{}-{:016x}.cwasm", digest.hex(), self.engine_hash);
        self.folder.join(name)
    }

    /// Waits until the file can be noted as checked, which spares the first call its hashing.
    fn read_new(&self, path: &Path) -> Option<Component> {
        std::thread::sleep(stamp::GRAIN);
        self.read(path)
    }

    #[allow(unsafe_code, reason = "loading compiled code is what the cache is for")]
    fn read(&self, path: &Path) -> Option<Component> {
        checksum::verify(path).ok()?;
        // SAFETY: only `write` puts files here, whole and by rename, so a mapped file never changes.
        // No grant may hold or lie in this folder. Wasmtime refuses a file from another engine.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }

    fn write(&self, path: &Path, component: &Component) -> io::Result<()> {
        let mut staged = tempfile::NamedTempFile::new_in(&self.folder)?;
        let code = component.serialize();
        let code = code.map_err(|cause| io::Error::other(cause.to_string()))?;
        staged.write_all(&code)?;
        staged.as_file().sync_all()?;
        checksum::note(path, &Digest::of(code))?;
        staged.persist(path).map(drop).map_err(io::Error::from)
    }

    fn trim(&self) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            let Ok(about) = path.metadata() else { continue };
            let is_old = || Some(about.modified().ok()?.elapsed().ok()? > LONGEST_WRITE);
            match path.extension() {
                Some(it) if it == "cwasm" => files.push((about.modified()?, about.len(), path)),
                // A process died while it wrote this.
                None if is_old() == Some(true) => drop(fs::remove_file(path)),
                _ => {}
            }
        }
        files.sort();
        let mut kept = 0;
        for (_, size, path) in files.into_iter().rev() {
            kept += size;
            if kept > MOST_BYTES {
                fs::remove_file(&path)?;
                fs::remove_file(path.with_extension("lock"))?;
                fs::remove_file(checksum::beside(&path))?;
            }
        }
        Ok(())
    }
}
