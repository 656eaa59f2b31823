//! `log`, and the guest's standard output and error, which lead here and nowhere else.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use tollgate_policy::wording;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use crate::bindings::tollgate::plugin::log::{self, Level};
use crate::host::Host;

const STDERR: &str = "stderr";
/// What a line costs beside its text, so that empty ones use the allowance up too.
const LINE_COST: usize = 16;

#[derive(Clone)]
pub(crate) struct Log(Arc<Mutex<Lines>>);

struct Lines {
    /// Each line's source and text, which ends with a line feed once it is whole.
    kept: Vec<(&'static str, Vec<u8>)>,
    room: usize,
    dropped: usize,
}

impl Log {
    pub(crate) fn new(room: usize) -> Log {
        Log(Arc::new(Mutex::new(Lines {
            kept: Vec::new(),
            room,
            dropped: 0,
        })))
    }

    pub(crate) fn stdout(&self) -> Stream {
        Stream {
            log: self.clone(),
            source: "stdout",
        }
    }

    pub(crate) fn stderr(&self) -> Stream {
        Stream {
            log: self.clone(),
            source: STDERR,
        }
    }

    fn add(&self, source: &'static str, text: &[u8]) {
        let lines = &mut *self.0.lock();
        let mut taken = 0;
        for line in text[..text.len().min(lines.room)].split_inclusive(|byte| *byte == b'\n') {
            let line = &line[..line.len().min(lines.room)];
            match lines.kept.last_mut() {
                _ if line.is_empty() => break,
                Some((last, open)) if *last == source && !open.ends_with(b"\n") => {
                    open.extend(line)
                }
                _ => {
                    lines.kept.push((source, line.to_vec()));
                    lines.room = lines.room.saturating_sub(LINE_COST);
                }
            }
            lines.room = lines.room.saturating_sub(line.len());
            taken += line.len();
        }
        lines.dropped = lines.dropped.saturating_add(text.len() - taken);
    }

    /// Each line, after its level or stream, so that none can pass for the host's.
    pub(crate) fn lines(&self) -> Vec<String> {
        let lines = self.0.lock();
        let shown = lines
            .kept
            .iter()
            .map(|(source, text)| format!("{source}: {}", readable(text)));
        let dropped = lines.dropped;
        let note = (dropped > 0)
            .then(|| format!("host: {dropped} more bytes were dropped, past the limit log_kib"));
        shown.chain(note).collect()
    }

    /// The end of standard error, where a panic's message or an exception's traceback is.
    pub(crate) fn last_words(&self) -> Option<String> {
        let lines = self.0.lock();
        let said = lines
            .kept
            .iter()
            .filter(|(source, _)| *source == STDERR)
            .map(|(_, text)| readable(text));
        let said: Vec<String> = said
            .filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE"))
            .collect();
        let last = said[said.len().saturating_sub(20)..].join("\n");
        (!last.is_empty()).then(|| wording::clipped(&last, 4000).into_owned())
    }
}

fn readable(line: &[u8]) -> String {
    wording::printable(String::from_utf8_lossy(line).trim_end()).into_owned()
}

impl log::Host for Host {
    fn write(&mut self, level: Level, message: String) {
        let level = match level {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Warn => "warn",
            Level::Error => "error",
        };
        self.log.add(level, (message + "\n").as_bytes());
    }
}

/// A standard stream that is always ready and never full.
#[derive(Clone)]
pub(crate) struct Stream {
    log: Log,
    source: &'static str,
}

impl IsTerminal for Stream {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Stream {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {}
}

impl OutputStream for Stream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.log.add(self.source, &bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(1 << 16)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.log.add(self.source, bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
