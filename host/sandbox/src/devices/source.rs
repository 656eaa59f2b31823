//! A file on its way to a device. It never passes through the guest, and a step binds its digest.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use sha2::{Digest as _, Sha256};
use tollgate_policy::{Code, Digest, Error, Result};

use crate::capabilities::files::Reader;
use crate::stamp;

const MOST_REMEMBERED: usize = 256;

/// Each device of a fleet asks for the same file's digest at once, and one of them reads it.
static TURN: Mutex<()> = Mutex::new(());

/// It blocks, and leaves a file at its start.
pub(crate) fn digest(reader: &mut Reader, home: &Path) -> Result<Digest> {
    let file = match reader {
        Reader::Artifact(bytes) => return Ok(Digest::of(bytes.as_slice())),
        Reader::File(file, _) => file,
    };
    // The apply is seldom in the process that planned, and should not read the file once more.
    let stamp = stamp::of(file);
    let note = stamp.as_ref().map(|it| home.join("digests").join(it));
    let _turn = note.as_ref().map(|_| TURN.lock());
    let noted = note.as_ref().and_then(|it| fs::read_to_string(it).ok());
    if let Some(Ok(digest)) = noted.map(Digest::try_from) {
        return Ok(digest);
    }
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 18]);
    let mut hash = || loop {
        match file.read(&mut buffer)? {
            0 => return file.rewind(),
            length => hasher.update(&buffer[..length]),
        }
    };
    hash().map_err(|cause| Error::io("read the file", &cause))?;
    let digest = Digest::finish(hasher);
    if let Some(note) = note.filter(|_| stamp::of(file) == stamp) {
        // A note that is missing or cut short costs one more reading.
        let _ = remember(&note, &digest);
    }
    Ok(digest)
}

fn remember(note: &Path, digest: &Digest) -> io::Result<()> {
    let folder = note.parent().unwrap_or(note);
    if fs::read_dir(folder).is_ok_and(|notes| notes.count() >= MOST_REMEMBERED) {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    fs::write(note, digest.as_str())
}

/// The bytes and their count, provided that they are the approved ones. If they change while they
/// are read, the reader fails at its end, so the device keeps nothing. It blocks.
pub(crate) fn verified(
    mut reader: Reader,
    approved: Digest,
    home: &Path,
) -> Result<(Box<dyn Read + Send>, u64)> {
    let stamp = match &reader {
        Reader::File(file, _) => stamp::of(file),
        Reader::Artifact(_) => None,
    };
    if digest(&mut reader, home)? != approved {
        return Err(Error::new(
            Code::NotInPlan,
            "the file's content is not what the step binds",
        ));
    }
    Ok(match reader {
        Reader::Artifact(bytes) => (
            Box::new(Cursor::new(Shared(bytes.clone()))),
            bytes.len() as u64,
        ),
        Reader::File(file, size) => (
            Box::new(Watched {
                file,
                stamp,
                approved,
                hasher: Sha256::new(),
            }),
            size,
        ),
    })
}

struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// It is watched by its stamp or, where it has none, by hashing it again.
struct Watched {
    file: File,
    stamp: Option<String>,
    approved: Digest,
    hasher: Sha256,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        if self.stamp.is_none() {
            self.hasher.update(&buffer[..length]);
        }
        let is_same = || match self.stamp {
            Some(_) => self.stamp == stamp::of(&self.file),
            None => Digest::finish(self.hasher.clone()) == self.approved,
        };
        match length > 0 || buffer.is_empty() || is_same() {
            true => Ok(length),
            false => Err(io::Error::other("it changed while it was being sent")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changes_before_or_while_it_is_sent_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let home = tempfile::tempdir().unwrap();
        let open = || {
            verified(
                Reader::File(file.reopen().unwrap(), 3),
                Digest::of("old"),
                home.path(),
            )
        };
        fs::write(&file, "old").unwrap();
        assert_eq!(io::read_to_string(open().unwrap().0).unwrap(), "old");
        let (sending, _) = open().unwrap();
        fs::write(&file, "new").unwrap();
        assert!(io::read_to_string(sending).is_err());
        assert_eq!(open().err().unwrap().code, Code::NotInPlan);
    }

    #[test]
    #[cfg(unix)]
    fn a_noted_digest_serves_only_until_the_file_changes() {
        let (file, home) = (
            tempfile::NamedTempFile::new().unwrap(),
            tempfile::tempdir().unwrap(),
        );
        let read = || digest(&mut Reader::File(file.reopen().unwrap(), 3), home.path()).unwrap();
        for text in ["old", "new"] {
            fs::write(&file, text).unwrap();
            assert_eq!(read(), Digest::of(text));
            while stamp::of(file.as_file()).is_none() {
                std::thread::sleep(std::time::Duration::from_millis(100));
            }
            assert_eq!(read(), Digest::of(text));
            let note = home
                .path()
                .join("digests")
                .join(stamp::of(file.as_file()).unwrap());
            fs::write(note, Digest::of("noted").as_str()).unwrap();
            assert_eq!(read(), Digest::of("noted"));
        }
    }
}
