//! The `sync:` service. Its messages are four letters, a little-endian number and what that counts.

use std::io::Read;
use std::time::SystemTime;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::upload::Upload;
use crate::wire::{self, within};
use crate::{Device, Error, Result, quoted};

const MOST_ENTRIES: usize = 100_000;
const LONGEST_NAME: u32 = 1024;
const REGULAR_FILE_0644: u32 = 0o100_644;

/// A file, or one of a folder's entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name, with no folder.
    pub name: String,
    /// `file`, `folder`, `link` or `other`.
    pub kind: &'static str,
    /// Its size in bytes.
    pub size: u64,
    /// When it last changed, in seconds since 1970.
    pub modified: i64,
}

/// The two layouts of a file's status. The first has sizes of 32 bits and no error number.
#[derive(Clone, Copy)]
enum Layout {
    Narrow,
    Wide,
}

struct Session(BufReader<TcpStream>);

impl Device {
    /// A folder's entries in order of name, or the one file. A link at `path` itself is followed.
    pub async fn list(&self, path: &str) -> Result<Vec<Entry>> {
        within(self.patience, async {
            let transport = self.transport().await?;
            let features = transport.features().await?;
            let [status, entries] =
                ["stat_v2", "ls_v2"].map(|feature| match features.has(feature) {
                    true => Layout::Wide,
                    false => Layout::Narrow,
                });
            let mut session = Session(BufReader::new(transport.open("sync:").await?));
            let mut itself = session.status(path, status).await?;
            if itself.kind == "link" {
                // The narrow status follows a link only if a slash comes after it.
                itself = (session.status(&format!("{path}/"), status).await).unwrap_or(itself);
            }
            if itself.kind != "folder" {
                return Ok(vec![itself]);
            }
            let mut entries = session.entries(path, entries).await?;
            if entries.is_empty() {
                // adbd lists a folder that it may not open as empty.
                let listed = transport
                    .shell(&format!("ls {}", quoted(path)), 4096)
                    .await?;
                if listed.exit_code != Some(0) {
                    let said = [listed.stdout, listed.stderr].concat();
                    return Err(Error::refusal(String::from_utf8_lossy(&said).trim()));
                }
            }
            entries.retain(|entry| entry.name != "." && entry.name != "..");
            entries.sort_by(|left, right| left.name.cmp(&right.name));
            Ok(entries)
        })
        .await
    }

    /// A file's content.
    pub async fn pull(&self, path: &str, most_bytes: usize) -> Result<Vec<u8>> {
        let mut session = self.session(b"RECV", path).await?;
        let mut content = Vec::new();
        while within(self.patience, session.receive(&mut content, most_bytes)).await? {}
        Ok(content)
    }

    /// Writes a file, making its folders, and gives its size.
    ///
    /// If this fails or is dropped, adbd removes what it has written. It removes an older file of that
    /// name as soon as it starts.
    pub async fn push(&self, source: impl Read + Send + 'static, to: &str) -> Result<u64> {
        let target = format!("{to},{REGULAR_FILE_0644}");
        let mut session = self.session(b"SEND", &target).await?;
        let (mut answers, requests) = session.0.get_mut().split();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let done = [*b"DONE", (now.as_secs() as u32).to_le_bytes()].concat();
        let sending = Upload::start(source, b"DATA", None).send(requests, &done, self.patience);
        // A refusal comes at once, and adbd would then swallow the whole file.
        let mut answer = std::pin::pin!(expect(&mut answers, b"OKAY"));
        let size = tokio::select! {
            biased;
            size = sending => size?,
            early = &mut answer => return early.and(Err(Error::garbled())),
        };
        within(self.patience, answer).await?;
        Ok(size)
    }

    async fn session(&self, request: &[u8; 4], path: &str) -> Result<Session> {
        within(self.patience, async {
            let stream = self.transport().await?.open("sync:").await?;
            let mut session = Session(BufReader::new(stream));
            session.request(request, path).await?;
            Ok(session)
        })
        .await
    }
}

impl Session {
    async fn request(&mut self, request: &[u8; 4], path: &str) -> Result<()> {
        if path.len() > LONGEST_NAME as usize || path.contains('\0') {
            let cause = "a device takes no path with a NUL in it, or of more than 1024 bytes";
            return Err(Error::Failed(cause.to_owned()));
        }
        let length = (path.len() as u32).to_le_bytes();
        let message = [request, &length, path.as_bytes()].concat();
        Ok(self.0.write_all(&message).await?)
    }

    /// Adds the next part of a file, and says whether there was one.
    async fn receive(&mut self, content: &mut Vec<u8>, most_bytes: usize) -> Result<bool> {
        let more = expect(&mut self.0, b"DATA").await?;
        let length = self.0.read_u32_le().await?;
        let room = most_bytes - content.len();
        wire::append(&mut self.0, length, content, room).await?;
        Ok(more)
    }

    async fn status(&mut self, path: &str, layout: Layout) -> Result<Entry> {
        let request = match layout {
            Layout::Narrow => b"STAT",
            Layout::Wide => b"STA2",
        };
        self.request(request, path).await?;
        expect(&mut self.0, request).await?;
        let (error, mut entry) = self.fields(layout).await?;
        entry.name = path.rsplit('/').next().unwrap_or_default().to_owned();
        // The numbers are Linux's, whatever this machine is.
        match error {
            0 => Ok(entry),
            2 | 20 => Err(Error::NoSuchFile),
            1 | 13 => Err(Error::Failed("Permission denied".to_owned())),
            _ => Err(Error::Failed(format!("stat failed with error {error}"))),
        }
    }

    async fn entries(&mut self, path: &str, layout: Layout) -> Result<Vec<Entry>> {
        let (request, answer) = match layout {
            Layout::Narrow => (b"LIST", b"DENT"),
            Layout::Wide => (b"LIS2", b"DNT2"),
        };
        self.request(request, path).await?;
        let mut entries = Vec::new();
        while expect(&mut self.0, answer).await? {
            let (_, mut entry) = self.fields(layout).await?;
            let length = self.0.read_u32_le().await?;
            if entries.len() == MOST_ENTRIES || length > LONGEST_NAME {
                return Err(Error::LongListing);
            }
            entry.name = wire::text_of_length(&mut self.0, length).await?;
            entries.push(entry);
        }
        Ok(entries)
    }

    /// An error number, and an entry with no name yet.
    async fn fields(&mut self, layout: Layout) -> Result<(u32, Entry)> {
        let stream = &mut self.0;
        let (error, mode, size, modified);
        match layout {
            Layout::Narrow => {
                mode = stream.read_u32_le().await?;
                size = stream.read_u32_le().await?.into();
                modified = stream.read_u32_le().await?.into();
                error = if mode == 0 { 2 } else { 0 };
            }
            Layout::Wide => {
                error = stream.read_u32_le().await?;
                let _device_and_inode = wire::array::<16>(stream).await?;
                mode = stream.read_u32_le().await?;
                let _links_and_owners = wire::array::<12>(stream).await?;
                size = stream.read_u64_le().await?;
                let _accessed = stream.read_i64_le().await?;
                modified = stream.read_i64_le().await?;
                let _changed = stream.read_i64_le().await?;
            }
        }
        let kind = match mode & 0o170_000 {
            0o100_000 => "file",
            0o040_000 => "folder",
            0o120_000 => "link",
            _ => "other",
        };
        let name = String::new();
        Ok((
            error,
            Entry {
                name,
                kind,
                size,
                modified,
            },
        ))
    }
}

/// Reads a message's four letters: true for the expected ones, false for `DONE`.
async fn expect(stream: &mut (impl AsyncRead + Unpin), expected: &[u8; 4]) -> Result<bool> {
    match &wire::array(stream).await? {
        letters if letters == expected => Ok(true),
        b"DONE" => Ok(false),
        b"FAIL" => {
            let length = stream.read_u32_le().await?;
            Err(Error::refusal(&wire::text_of_length(stream, length).await?))
        }
        _ => Err(Error::garbled()),
    }
}
