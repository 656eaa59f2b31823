//! Runs a component once, in a fresh instance that holds only what its
//! [`Authority`](tollgate_policy::Authority) allows.
//!
//! A [`Sandbox`] links the capabilities once, a [`Program`] is one component linked against them,
//! and a [`Run`] is one call. Everything here blocks, so call it from a thread that may.

mod cache;
mod capabilities;
mod checksum;
mod clock;
mod crash;
mod devices;
mod engine;
mod guard;
mod handles;
mod host;
mod limiter;
mod network;
mod plain;
mod program;
mod proposal;
mod run;
mod runtime;
mod seat;
mod services;
mod stamp;
mod standby;

pub use devices::{adb_server_version, close_expired_forwards};
pub use engine::Sandbox;
pub use handles::{Backends, Handles};
pub use network::{FROM_PLUGIN, post_form};
pub use program::Program;
pub use proposal::Proposal;
pub use run::{Progress, Ran, Request, Run, Watch, Witness};
pub use services::{Secrets, Services};

#[allow(missing_docs, unsafe_code, clippy::all, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "plugin",
        imports: {
            "tollgate:plugin/adb": async,
            "tollgate:plugin/apps": async,
            "tollgate:plugin/browser": async,
            "tollgate:plugin/desktop": async,
            "tollgate:plugin/service": async,
            "tollgate:plugin/speech": async,
            "tollgate:plugin/calls": async,
            "tollgate:plugin/credentials": async,
            "tollgate:plugin/http": async,
            "tollgate:plugin/websocket": async,
        },
        exports: { default: async },
        with: {
            "tollgate:plugin/websocket.socket": crate::capabilities::websocket::Socket,
            "tollgate:plugin/files.reader": crate::capabilities::files::Reader,
            "tollgate:plugin/artifacts.writer": tollgate_state::NewArtifact,
        },
    });
}
