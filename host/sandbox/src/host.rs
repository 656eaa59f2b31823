//! What the host holds for one instance.

use std::path::PathBuf;
use std::sync::Arc;

use tollgate_policy::{CallerName, Code, Error, Limits, Result};
use tollgate_state::{NewArtifact, State};
use wasmtime::component::{ResourceTable, ResourceTableError};

use crate::capabilities::context::{Context, Reporter};
use crate::capabilities::log::Log;
use crate::capabilities::store::Store;
use crate::capabilities::wasi::Wasi;
use crate::guard::Guard;
use crate::limiter::Limiter;
use crate::{Ran, Run};

/// Open files, streams and the like. Each may hold one of the process's file descriptors.
const MOST_HANDLES: usize = 512;

pub(crate) struct Host {
    pub(crate) guard: Guard,
    pub(crate) caller: CallerName,
    pub(crate) limits: Limits,
    pub(crate) limiter: Limiter,
    pub(crate) state: Arc<dyn State>,
    pub(crate) table: ResourceTable,
    pub(crate) context: Context,
    pub(crate) reporter: Reporter,
    pub(crate) log: Log,
    pub(crate) store: Store,
    pub(crate) wasi: Wasi,
    pub(crate) artifacts: Artifacts,
}

/// The artifacts that a call makes and reads.
#[derive(Default)]
pub(crate) struct Artifacts {
    pub(crate) finished: Vec<NewArtifact>,
    /// The bytes written to all, finished or not.
    pub(crate) written: usize,
    /// Each is loaded once, however often it is opened.
    pub(crate) loaded: Vec<(tollgate_policy::ArtifactId, Arc<Vec<u8>>)>,
    pub(crate) save_as: Option<PathBuf>,
}

impl Host {
    pub(crate) fn new(run: Run) -> Host {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MOST_HANDLES);
        Host {
            guard: Guard::new(run.authority, run.witness),
            caller: run.caller,
            limits: run.limits,
            limiter: Limiter::new(run.limits.memory_mib),
            store: Store::new(run.state.clone(), run.owner, run.limits),
            state: run.state,
            table,
            context: Context {
                planned_at: run.planned_at,
                seed: run.seed,
                settings: run.settings,
            },
            reporter: Reporter::new(run.watch),
            log: Log::new(Limits::kib(run.limits.log_kib)),
            wasi: Wasi::default(),
            artifacts: Artifacts {
                save_as: run.save_as,
                ..Artifacts::default()
            },
        }
    }

    pub(crate) fn finish<Value>(self, mut outcome: Result<Value>) -> Ran<Value> {
        let mut guard = self.guard;
        if let Some(refusal) = self.wasi.refusal() {
            guard.note(&refusal);
        }
        if let Err(error) = &mut outcome
            && error.code == Code::Trap
            && let Some(last_words) = self.log.last_words()
        {
            error.message = format!("{}\n{last_words}", error.message);
        }
        guard.usage.log = self.log.lines();
        Ran {
            outcome,
            usage: guard.usage,
            steps_done: guard.steps_done,
            writes: self.store.into_writes(),
            artifacts: self.artifacts.finished,
        }
    }
}

pub(crate) fn handle_error(cause: ResourceTableError) -> Error {
    match cause {
        ResourceTableError::Full => Error::new(
            Code::LimitExceeded,
            format!("a call may have {MOST_HANDLES} files and artifacts open at once"),
        ),
        cause => Error::new(Code::Io, cause.to_string()),
    }
}
