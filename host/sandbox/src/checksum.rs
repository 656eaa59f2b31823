//! Finds damage in a file of compiled code, which wasmtime would run as it stands.
//!
//! A note beside the file has its digest and, once that has been checked, its [stamp](crate::stamp). Reading
//! it all would double the time of a start, so it is read again only if that has moved.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};
use tollgate_policy::Digest;

/// The note's path.
pub(crate) fn beside(file: &Path) -> PathBuf {
    file.with_extension("sum")
}

/// Notes what the file is about to hold.
pub(crate) fn note(file: &Path, digest: &Digest) -> io::Result<()> {
    write(file, &format!("{digest} "))
}

/// Succeeds if the file holds what was noted.
pub(crate) fn verify(file: &Path) -> io::Result<()> {
    let (note, code) = (fs::read_to_string(beside(file))?, File::open(file)?);
    let (digest, checked_at) = note.split_once(' ').unwrap_or_default();
    let stamp = crate::stamp::of_finished(&code);
    if stamp.as_deref() == Some(checked_at) {
        return Ok(());
    }
    let (mut code, mut hash) = (BufReader::with_capacity(1 << 16, code), Sha256::new());
    while let chunk @ [_, ..] = code.fill_buf()? {
        hash.update(chunk);
        let length = chunk.len();
        code.consume(length);
    }
    if Digest::finish(hash).as_str() != digest {
        return Err(io::ErrorKind::InvalidData.into());
    }
    // A cache that can't be written is checked each time.
    drop(stamp.map(|stamp| write(file, &format!("{digest} {stamp}"))));
    Ok(())
}

/// By rename, since a reader that met half a note would compile again.
fn write(file: &Path, note: &str) -> io::Result<()> {
    let staged = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    fs::write(&staged, note)?;
    staged
        .persist(beside(file))
        .map(drop)
        .map_err(io::Error::from)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_is_noted_as_checked_until_it_changes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("code.cwasm");
        fs::write(&file, "whole").unwrap();
        note(&file, &Digest::of("whole")).unwrap();
        let stamp = loop {
            match crate::stamp::of_finished(&File::open(&file).unwrap()) {
                Some(stamp) => break stamp,
                None => std::thread::sleep(crate::stamp::GRAIN),
            }
        };
        verify(&file).unwrap();
        assert!(fs::read_to_string(beside(&file)).unwrap().ends_with(&stamp));

        fs::write(&file, "holed").unwrap();
        std::thread::sleep(crate::stamp::GRAIN);
        assert_eq!(
            verify(&file).unwrap_err().kind(),
            io::ErrorKind::InvalidData
        );
    }
}
