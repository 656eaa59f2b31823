//! Copies of imported files, so that evidence outlives a tidied download folder.

use std::io::Read;

use tollgate_sdk::Result;
use tollgate_sdk::store::{self, Space};

use crate::model::Digest;

const PART_BYTES: u64 = 1 << 18;

fn key(digest: &Digest, part: usize) -> String {
    format!("source/{}/{part:06}", digest.as_str())
}

fn each_part(mut content: impl Read, mut take: impl FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
    loop {
        let mut part = Vec::with_capacity(PART_BYTES as usize);
        match content.by_ref().take(PART_BYTES).read_to_end(&mut part)? {
            0 => return Ok(()),
            _ => take(part)?,
        }
    }
}

/// The digest of some content.
pub fn digest(content: impl Read) -> Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    each_part(content, |part| {
        hasher.update(&part);
        Ok(())
    })?;
    Ok(hasher.finalize().into())
}

/// Keeps a copy under its digest.
pub fn keep(digest: &Digest, content: impl Read) -> Result<()> {
    let mut parts = 0;
    each_part(content, |part| {
        parts += 1;
        store::put(key(digest, parts - 1), part)
    })
}

/// The copy, a part at a time.
pub fn parts(digest: &Digest) -> impl Iterator<Item = Result<Vec<u8>>> {
    (0..).map_while(|part| Space::Working.get(&key(digest, part)).transpose())
}
