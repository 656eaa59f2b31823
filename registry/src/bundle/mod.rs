//! A bundle is one WebAssembly component, with its manifest in a custom section.

mod sections;
mod shape;
mod signature;

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;

use tollgate_policy::{Code, Digest, Error, Manifest, Result};

pub use self::shape::Shape;
use crate::{PrivateKey, PublicKey};

/// The bytes of a component, with or without a manifest. Reading one runs and compiles nothing.
///
/// A `Bundle` that has a signature is intact: one that was changed after signing does not parse.
pub struct Bundle {
    bytes: Vec<u8>,
    digest: Digest,
    manifest: Option<Range<usize>>,
    signer: Option<PublicKey>,
}

impl Bundle {
    /// The size of the largest bundle.
    pub const MAX_BYTES: usize = 128 << 20;

    /// Checks that the bytes are framed as a component, with at most one manifest, and that any
    /// signature covers them.
    pub fn parse(bytes: Vec<u8>) -> Result<Bundle> {
        Bundle::check_size(bytes.len() as u64)?;
        let signer = signature::verify(&bytes)?;
        let manifest = match &sections::named(&bytes, &[Manifest::SECTION])?[..] {
            [] => None,
            [section] => Some(section.data.clone()),
            _ => {
                let message = "the bundle has more than one manifest. Pack it again.";
                return Err(Error::new(Code::BadManifest, message));
            }
        };
        if let Some(range) = manifest.clone()
            && Manifest::parse(&bytes[range])?.plain
        {
            let message = "the manifest claims `plain`, which only the host may set. Remove it.";
            return Err(Error::new(Code::BadManifest, message));
        }
        Ok(Bundle {
            digest: Digest::of(&bytes),
            bytes,
            manifest,
            signer,
        })
    }

    /// Reads a file, and no more of it than a bundle may have.
    pub fn read(path: &Path) -> Result<Bundle> {
        let failed = |cause| Error::io(format_args!("read {}", path.display()), &cause);
        let file = File::open(path).map_err(failed)?;
        Bundle::check_size(file.metadata().map_err(failed)?.len())?;
        let mut bytes = Vec::new();
        let mut bounded = file.take(Bundle::MAX_BYTES as u64 + 1);
        bounded.read_to_end(&mut bytes).map_err(failed)?;
        Bundle::parse(bytes)
    }

    /// Writes the file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let write = || {
            let path = std::path::absolute(path)?;
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            let mut staged = builder.tempfile_in(path.parent().unwrap_or(&path))?;
            staged.write_all(&self.bytes)?;
            staged.persist(&path)?;
            Ok(())
        };
        write().map_err(|cause| Error::io(format_args!("write {}", path.display()), &cause))
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The digest of the whole file.
    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// The manifest as it is stored. A plain component has none.
    pub fn manifest_json(&self) -> Option<&[u8]> {
        self.manifest.clone().map(|range| &self.bytes[range])
    }

    /// The manifest, parsed and checked.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        let manifest = self.manifest_json().map(Manifest::parse).transpose()?;
        manifest.iter().try_for_each(Manifest::check)?;
        Ok(manifest)
    }

    /// Refuses what is neither a plugin with a sound manifest nor a plain component with none.
    pub fn check_packed(&self) -> Result<()> {
        let problem = match (self.manifest()?.is_some(), self.shape()?.is_plugin()) {
            (true, true) | (false, false) => return Ok(()),
            (false, true) => {
                "the component is a Tollgate plugin with no manifest in it. Give the bundle that `tollgate plugin build` or `tollgate plugin pack` makes of it."
            }
            (true, false) => {
                "the bundle has a manifest, but its component does not export tollgate:plugin/tools. Build it again."
            }
        };
        Err(Error::new(Code::BadManifest, problem))
    }

    /// The key that signed the file. Whether to trust it is for [`vouch`](crate::vouch) to say.
    pub fn signer(&self) -> Option<&PublicKey> {
        self.signer.as_ref()
    }

    /// What the component imports and exports.
    pub fn shape(&self) -> Result<Shape> {
        Shape::of(&self.bytes)
    }

    /// The bundle with this key's signature, in place of any that it had.
    pub fn signed(&self, key: &PrivateKey) -> Result<Bundle> {
        let mut bytes = sections::without(&self.bytes, &[signature::SECTION])?;
        signature::append(&mut bytes, key);
        Bundle::parse(bytes)
    }

    pub(crate) fn check_size(bytes: u64) -> Result<()> {
        if bytes <= Bundle::MAX_BYTES as u64 {
            return Ok(());
        }
        let message = format!(
            "the bundle is too large: it has {bytes} bytes, and the limit is {} MiB",
            Bundle::MAX_BYTES >> 20
        );
        Err(Error::new(Code::LimitExceeded, message))
    }
}

/// The component with this manifest, in place of any manifest and signature that it had.
pub fn pack(component: &[u8], manifest_json: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = unpack(component)?;
    sections::append(&mut bytes, Manifest::SECTION, manifest_json);
    Ok(bytes)
}

/// The component alone, with no manifest and no signature.
pub fn unpack(bundle: &[u8]) -> Result<Vec<u8>> {
    sections::without(bundle, &[Manifest::SECTION, signature::SECTION])
}

#[cfg(test)]
pub(crate) mod tests;
