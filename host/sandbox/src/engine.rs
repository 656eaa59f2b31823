//! The engine and the linker, made once for each process.

use std::borrow::Cow;
use std::collections::HashMap;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::runtime::Runtime;
use tollgate_policy::{Code, Digest, Error, Result};
use wasmtime::component::Linker;
use wasmtime::{Config, Engine, PoolingAllocationConfig};

use crate::cache::Cache;
use crate::clock::Clock;
use crate::seat::Seat;
use crate::standby::Standby;
use crate::{Program, capabilities, runtime};

const MOST_FRAMES: usize = 40;

type Slot = Arc<Mutex<Option<Arc<Program>>>>;

/// Compiles components and keeps them ready to run.
pub struct Sandbox {
    concurrent_calls: NonZeroU32,
    linker: Linker<Seat>,
    cache: Cache,
    shared: Arc<Shared>,
    programs: Mutex<HashMap<Digest, Slot>>,
}

/// What all of a sandbox's programs run with.
pub(crate) struct Shared {
    pub(crate) clock: Clock,
    pub(crate) standby: Standby,
    pub(crate) runtime: &'static Runtime,
}

impl Sandbox {
    /// A sandbox with room for so many calls at once. `cache` must be private to the user.
    pub fn new(cache: PathBuf, concurrent_calls: NonZeroU32) -> Result<Sandbox> {
        let unavailable = |cause| {
            Error::new(
                Code::Io,
                format!("cannot start the WebAssembly engine: {cause:#}"),
            )
        };
        let mut config = Config::new();
        config.epoch_interruption(true);
        config.wasm_backtrace_max_frames(NonZeroUsize::new(MOST_FRAMES));
        // The pool reserves terabytes of address space, which some machines refuse.
        let pooled = Engine::new(
            config
                .clone()
                .allocation_strategy(pool(concurrent_calls.get() + Standby::ROOM)),
        );
        let engine = pooled
            .or_else(|_| Engine::new(&config))
            .map_err(unavailable)?;
        let mut linker = Linker::new(&engine);
        capabilities::link(&mut linker).map_err(unavailable)?;
        Ok(Sandbox {
            concurrent_calls,
            linker,
            cache: Cache::new(cache, &engine),
            shared: Arc::new(Shared {
                clock: Clock::start(engine)?,
                standby: Standby::default(),
                runtime: runtime::get()?,
            }),
            programs: Mutex::default(),
        })
    }

    /// How many calls it has room for.
    pub fn concurrent_calls(&self) -> NonZeroU32 {
        self.concurrent_calls
    }

    /// The component with this digest, from memory, from disk, or compiled from `bytes` after a
    /// call of `on_compile`. Only callers of the same component wait for a compile.
    pub fn program<'a>(
        &self,
        digest: &Digest,
        on_compile: impl FnOnce(),
        bytes: impl FnOnce() -> Result<Cow<'a, [u8]>>,
    ) -> Result<Arc<Program>> {
        let slot = self
            .programs
            .lock()
            .entry(digest.clone())
            .or_default()
            .clone();
        let mut slot = slot.lock();
        if let Some(program) = &*slot {
            return Ok(program.clone());
        }
        let component = self.cache.component(digest, on_compile, bytes)?;
        let program = Program::link(&self.linker, &component, self.shared.clone())?;
        Ok(slot.insert(Arc::new(program)).clone())
    }

    /// Frees the components that are no longer installed. Calls that run them finish first.
    pub fn retain(&self, is_installed: impl Fn(&Digest) -> bool) {
        self.programs
            .lock()
            .retain(|digest, _| is_installed(digest));
    }
}

/// A component is several core instances; one made by a dynamic linker, as Python's are, is dozens.
fn pool(calls: u32) -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls)
        .total_stacks(calls)
        .total_memories(calls.saturating_mul(4))
        .max_memories_per_component(4)
        .total_tables(calls.saturating_mul(8))
        .max_tables_per_component(8)
        .max_tables_per_module(2)
        .table_elements(100_000)
        .total_core_instances(calls.saturating_mul(256))
        .max_core_instances_per_component(256);
    // Where the kernel says which pages a call touched, wiping those beats mapping all anew.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(wasmtime::Enabled::Auto)
            .linear_memory_keep_resident(1 << 20);
    }
    pool.table_keep_resident(1 << 16);
    pool
}
