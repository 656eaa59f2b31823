//! Runs a component once, in a fresh instance that holds only what its
//! [`Authority`](tollgate_policy::Authority) allows.
//!
//! A [`Sandbox`] links the capabilities once, a [`Program`] is one component linked against them,
//! and a [`Run`] is one call. Everything here blocks, so call it from a thread that may.

mod cache;
mod capabilities;
mod clock;
mod engine;
mod guard;
mod host;
mod limiter;
mod plain;
mod program;
mod run;

pub use engine::Sandbox;
pub use program::{Program, Proposal};
pub use run::{Progress, Ran, Request, Run, Watch, Witness};

#[allow(missing_docs, unsafe_code, clippy::all, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "plugin",
        exports: { default: async },
        with: {
            "tollgate:plugin/files.reader": crate::capabilities::files::Reader,
            "tollgate:plugin/artifacts.writer": tollgate_state::NewArtifact,
        },
    });
}
