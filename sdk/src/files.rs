//! Files inside the folders that the operator granted, by their real paths.

use std::borrow::Cow;
use std::{fmt, io};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

pub use crate::bindings::tollgate::plugin::files::{Kind, Metadata};
use crate::{Error, Result, host};

/// An argument that names a file, a folder or an `artifact:ID`.
///
/// The host makes it absolute. One that the operator names on the command line is granted for that
/// call, so that a first call needs no configuration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Path(String);

impl Path {
    /// The path of `name` inside this folder.
    pub fn join(&self, name: &str) -> Path {
        let separator = self.separator();
        let folder = self.0.trim_end_matches(separator);
        Path(format!("{folder}{separator}{name}"))
    }

    /// The last part of the path.
    pub fn file_name(&self) -> &str {
        self.0.rsplit(self.separator()).next().unwrap_or_default()
    }

    /// The path of `name` in the same folder.
    pub fn with_file_name(&self, name: &str) -> Path {
        let folder = &self.0[..self.0.len() - self.file_name().len()];
        Path(format!("{folder}{name}"))
    }

    /// The path as the host spells it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The guest is the same on every platform, so only the path shows which one the host is on.
    fn separator(&self) -> char {
        match !self.0.starts_with('/') && self.0.contains('\\') {
            true => '\\',
            false => '/',
        }
    }
}

impl From<String> for Path {
    fn from(path: String) -> Path {
        Path(path)
    }
}

impl From<&str> for Path {
    fn from(path: &str) -> Path {
        Path(path.to_owned())
    }
}

impl AsRef<str> for Path {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl JsonSchema for Path {
    fn schema_name() -> Cow<'static, str> {
        "Path".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "path" })
    }
}

/// An open file. Each read is a trip to the host, so wrap it in [`io::BufReader`] for small ones.
pub struct File {
    reader: host::files::Reader,
    position: u64,
}

impl File {
    /// Its size in bytes when it was opened.
    pub fn size(&self) -> u64 {
        self.reader.size()
    }
}

impl io::Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(1 << 20) as u32;
        let bytes = self.reader.read_at(self.position, length);
        let bytes = bytes.map_err(|error| io::Error::other(Error::from(error)))?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }
}

impl io::Seek for File {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        let position = match to {
            io::SeekFrom::Start(position) => Some(position),
            io::SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            io::SeekFrom::End(offset) => self.size().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Opens a file or an artifact for reading. Needs the `observe` class.
pub fn open(path: impl AsRef<str>) -> Result<File> {
    Ok(File {
        reader: host::files::open(path.as_ref())?,
        position: 0,
    })
}

/// A whole file.
pub fn read(path: impl AsRef<str>) -> Result<Vec<u8>> {
    let mut file = open(&path)?;
    let mut bytes = Vec::new();
    let size = usize::try_from(file.size()).unwrap_or(usize::MAX);
    bytes.try_reserve_exact(size).map_err(|_| {
        let message = format!("{} is too large to read whole", path.as_ref());
        Error::new("too_large", message)
    })?;
    io::Read::read_to_end(&mut file, &mut bytes)?;
    Ok(bytes)
}

/// A whole file of UTF-8 text.
pub fn read_to_string(path: impl AsRef<str>) -> Result<String> {
    String::from_utf8(read(&path)?)
        .map_err(|_| Error::new("not_text", format!("{} is not UTF-8 text", path.as_ref())))
}

/// A text file that a person saved, of at most so many MiB. It may be UTF-8, or UTF-16 with a byte
/// order mark, as Notepad and Windows PowerShell write it. The mark is dropped. The errors are
/// `too_large` and `not_text`.
pub fn read_document(path: impl AsRef<str>, most_mib: u32) -> Result<String> {
    let path = path.as_ref();
    if open(path)?.size() > u64::from(most_mib) << 20 {
        let message = format!("{path} is over {most_mib} MiB, which is the most that it may be");
        return Err(Error::new("too_large", message));
    }
    let message = || format!("{path} is not UTF-8 text. Save it as UTF-8.");
    decoded(&read(path)?).ok_or_else(|| Error::new("not_text", message()))
}

fn decoded(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 with no mark would otherwise pass for UTF-8.
    (!is_malformed && !text.contains('\0')).then(|| text.into_owned())
}

/// What is at a path.
pub fn stat(path: impl AsRef<str>) -> Result<Metadata> {
    Ok(host::files::stat(path.as_ref())?)
}

/// A folder's entries, sorted by name.
pub fn list(path: impl AsRef<str>) -> Result<Vec<Metadata>> {
    Ok(host::files::list_folder(path.as_ref())?)
}

/// Creates or replaces a file atomically. Needs the `write` class and a
/// [`Step::write_file`](crate::Step::write_file).
pub fn write(path: impl AsRef<str>, content: impl AsRef<[u8]>) -> Result<()> {
    Ok(host::files::write(path.as_ref(), content.as_ref())?)
}

/// Renames a file, and never replaces one. Needs the `write` class and a
/// [`Step::rename_file`](crate::Step::rename_file).
pub fn rename(from: impl AsRef<str>, to: impl AsRef<str>) -> Result<()> {
    Ok(host::files::rename(from.as_ref(), to.as_ref())?)
}

/// Removes a file or an empty folder. Needs the `write` class and a
/// [`Step::remove_file`](crate::Step::remove_file).
pub fn remove(path: impl AsRef<str>) -> Result<()> {
    Ok(host::files::remove(path.as_ref())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_is_decoded_by_its_mark_and_never_by_a_guess() {
        let (text, marked) = ("prüfen 🧾", "\u{feff}prüfen 🧾");
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            Vec::from_iter(text.encode_utf16().flat_map(bytes))
        };
        let little = wide(marked, u16::to_le_bytes);
        for saved in [
            text.as_bytes(),
            marked.as_bytes(),
            &little,
            &wide(marked, u16::to_be_bytes),
        ] {
            assert_eq!(decoded(saved).as_deref(), Some(text));
        }
        let cut = |bytes: usize| &little[..little.len() - bytes];
        for saved in [
            cut(1),
            cut(2),
            b"pr\xfcfen",
            &wide("plain", u16::to_le_bytes),
        ] {
            assert_eq!(decoded(saved), None, "{saved:?}");
        }
    }
}
