//! Copies of imported files, so that evidence outlives a tidied download folder.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use tollgate_sdk::store::{self, Space};
use tollgate_sdk::{Error, Result};

use crate::model::Digest;

const PART_BYTES: u64 = 1 << 18;
/// How much of a line is shown.
const LINE_BYTES: usize = 1000;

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

/// A kept copy, read a part at a time.
pub struct Kept {
    digest: Digest,
    position: u64,
    part: Option<(u64, Vec<u8>)>,
}

impl Kept {
    /// The copy of this digest. One that was never kept is empty.
    pub fn of(digest: &Digest) -> Kept {
        Kept {
            digest: digest.clone(),
            position: 0,
            part: None,
        }
    }

    fn part(&mut self, number: u64) -> io::Result<&[u8]> {
        if self.part.as_ref().is_none_or(|(held, _)| *held != number) {
            let bytes = Space::Working.get(&key(&self.digest, number as usize));
            self.part = Some((number, bytes.map_err(io::Error::other)?.unwrap_or_default()));
        }
        Ok(self.part.as_ref().map_or(&[], |(_, bytes)| bytes))
    }

    fn size(&mut self) -> io::Result<u64> {
        let mut size = 0;
        loop {
            let length = self.part(size / PART_BYTES)?.len() as u64;
            size += length;
            if length < PART_BYTES {
                return Ok(size);
            }
        }
    }

    /// The lines in these ranges, which must be sorted by their starts. Long lines are cut short.
    pub fn lines(self, wanted: &[Range<u64>]) -> Result<BTreeMap<u64, String>> {
        let mut wanted = wanted.iter().peekable();
        let mut lines = BTreeMap::new();
        let read = ledger_statements::each_line(self, |line, number| {
            while wanted.next_if(|range| range.end <= number).is_some() {}
            if wanted.peek().is_some_and(|range| range.contains(&number)) {
                let end = line.floor_char_boundary(LINE_BYTES);
                let mark = if end < line.len() { "…" } else { "" };
                lines.insert(number, format!("{}{mark}", &line[..end]));
            }
            wanted.peek().is_some()
        });
        read.map_err(|fault| Error::new(fault.code(), fault.to_string()))?;
        Ok(lines)
    }
}

impl Read for Kept {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (number, start) = (self.position / PART_BYTES, self.position % PART_BYTES);
        let mut rest = self.part(number)?.get(start as usize..).unwrap_or_default();
        let length = rest.read(buffer)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Kept {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.size()?.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
