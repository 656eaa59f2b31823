//! Standard input and output. The thread that reads makes the [quick](super::shortcut) calls itself,
//! under a [`Watcher`], and passes all other lines on to rmcp.

use std::io::{self, BufRead, Read, Stdout, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::ServiceExt;
use rmcp::model::RequestId;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::runtime::Handle;
use tollgate_gate::policy::{Code, Error, Result};
use tollgate_gate::{Call, Session};

use super::jobs::Begun;
use super::shortcut::Quick;
use super::{Front, Layout, Transport, call_span};
use crate::watcher::{self, Watcher};

/// A longer line is no quick call, and is passed on in pieces of this size.
const PIECE_BYTES: usize = 64 << 10;
/// How long a client that has hung up gets to read its last answers.
const GRACE: Duration = Duration::from_secs(5);

struct Streams {
    front: Arc<Front>,
    runtime: Handle,
    watcher: Watcher,
    /// Dropped at the end of the input.
    to_rmcp: Mutex<Option<DuplexStream>>,
    /// Held for a whole line.
    output: Mutex<Stdout>,
    /// The call that the reader is making, and the line that asked for it.
    in_hand: Mutex<Option<(RequestId, Begun, Vec<u8>)>>,
}

/// Serves one client, until it hangs up.
pub async fn serve(session: Session, layout: Layout) -> Result<()> {
    let front = Front::new(layout, Transport::Stdio);
    let ((to_rmcp, input), (output, from_rmcp)) =
        (duplex(4 * PIECE_BYTES), duplex(4 * PIECE_BYTES));
    let streams = Arc::new(Streams {
        front: front.clone(),
        runtime: Handle::current(),
        watcher: Watcher::default(),
        to_rmcp: Mutex::new(Some(to_rmcp)),
        output: Mutex::new(io::stdout()),
        in_hand: Mutex::default(),
    });
    let (watched, writing) = (streams.clone(), streams.clone());
    let watch = move || watched.watcher.watch(|| watched.start_reader());
    (streams.start_reader())
        .and_then(|()| watcher::spawn("watcher", watch))
        .map_err(|cause| Error::io("start the server's threads", &cause))?;
    let written = tokio::task::spawn_blocking(move || writing.copy_out(from_rmcp));

    let outcome = match front.handler(session).serve((input, output)).await {
        Ok(service) => {
            drop(service.waiting().await);
            Ok(())
        }
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => {
            let message = format!("standard input did not open an MCP session: {cause}");
            Err(Error::new(Code::Usage, message))
        }
    };
    front.close().await;
    let _ = tokio::time::timeout(GRACE, written).await;
    streams.watcher.close();
    outcome
}

impl Streams {
    fn start_reader(self: &Arc<Streams>) -> io::Result<()> {
        let streams = self.clone();
        watcher::spawn("reader", move || streams.read())
    }

    /// Returns when this reader has been replaced, or the input has ended.
    fn read(&self) {
        self.pass_on_call();
        let mut begins_a_line = true;
        loop {
            let mut piece = Vec::new();
            let read = (io::stdin().lock().take(PIECE_BYTES as u64)).read_until(b'\n', &mut piece);
            if !matches!(read, Ok(1..)) {
                return drop(self.to_rmcp.lock().take());
            }
            let ends_a_line = piece.ends_with(b"\n");
            // A client that writes on without reading must not cost a thread for each answer.
            let may_be_quick = begins_a_line && ends_a_line && !self.output.is_locked();
            begins_a_line = ends_a_line;
            let quick = may_be_quick.then(|| self.front.shortcut.recognise(&piece));
            match quick.flatten() {
                None => self.pass_on(&piece),
                Some((quick, call)) => {
                    if !self.make(&quick, call, piece) {
                        return;
                    }
                }
            }
        }
    }

    /// False if this reader has been replaced.
    fn make(&self, quick: &Quick, call: Call, line: Vec<u8>) -> bool {
        let (begun, errand) = self.front.jobs.begin();
        *self.in_hand.lock() = Some((quick.id.clone(), begun, line));
        let (mut outcome, watch) = (None, errand.watch.clone());
        let call = || quick.session().call(Call { watch, ..call });
        let is_reader = (self.watcher).attend(|| outcome = Some(call_span().in_scope(call)));
        let owes_nothing =
            |(_, begun, _): &mut (_, Begun, _)| !(quick.wants_progress && begun.has_reported());
        match outcome {
            Some(Ok(reply))
                if is_reader
                    && Quick::can_answer_with(&reply)
                    && self.in_hand.lock().take_if(owes_nothing).is_some() =>
            {
                let line = quick
                    .response(reply)
                    .expect("JSON can be written to memory");
                return self
                    .watcher
                    .attend(|| drop(self.output.lock().write_all(&line)));
            }
            Some(outcome) => drop(errand.answer.send(outcome)),
            None => {}
        }
        if is_reader {
            self.pass_on_call();
        }
        is_reader
    }

    fn pass_on_call(&self) {
        let in_hand = self.in_hand.lock().take();
        if let Some((id, begun, line)) = in_hand {
            self.front.shortcut.leave(id, begun);
            self.pass_on(&line);
        }
    }

    fn pass_on(&self, bytes: &[u8]) {
        if let Some(to_rmcp) = &mut *self.to_rmcp.lock() {
            // If rmcp has stopped, so is this process about to.
            let _ = self.runtime.block_on(to_rmcp.write_all(bytes));
        }
    }

    /// Writes rmcp's lines, until it stops or the client does.
    fn copy_out(&self, from_rmcp: DuplexStream) -> io::Result<()> {
        let mut lines = BufReader::with_capacity(PIECE_BYTES, from_rmcp);
        loop {
            let mut line = Vec::new();
            self.runtime.block_on(lines.read_until(b'\n', &mut line))?;
            // At the end, this waits for a reader that is still writing.
            self.output.lock().write_all(&line)?;
            if line.is_empty() {
                return Ok(());
            }
        }
    }
}
