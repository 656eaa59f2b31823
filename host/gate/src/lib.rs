//! The one path that every Tollgate call takes:
//!
//! resolve name → exposure rules → caller's allowlist → argument check → admission hook → plan and
//! approval → journal `started` → sandbox → result check → journal `settled`.
//!
//! A [`Gate`] is one home. A [`Session`] is one caller at that gate, and is all that a front holds.
//! Everything here blocks, so async code calls it through `spawn_blocking`.
//!
//! ```
//! use tollgate_gate::policy::{CallerName, Code, Front};
//! use tollgate_gate::{Call, Gate, Options};
//!
//! let folder = tempfile::tempdir()?;
//! let gate = Gate::open(Options::new(folder.path().join("home"), folder.path().join("cache")))?;
//! let agent = gate.caller(CallerName::agent(), Front::Library);
//!
//! let refusal = agent.call(Call::new("clipboard.read", serde_json::json!({}))).unwrap_err();
//! assert_eq!(refusal.code, Code::NotExposed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod admin;
mod admission;
mod approval;
mod artifacts;
mod catalog;
mod config;
mod credentials;
mod database;
mod destination;
mod door;
mod explain;
mod gate;
mod home;
mod jobs;
mod outbound;
mod paths;
mod pipeline;
mod quorum;
mod schedule;
mod schema;
mod session;
mod slots;
mod sso;
mod terms;
mod traffic;

pub use admission::{Admission, Petition};
pub use approval::{StepInFull, StepPage};
pub use catalog::{BuiltIn, Callable, Plugin};
pub use config::HttpConfig;
pub use credentials::{CredentialStatus, LOGIN_PATIENCE, LoginChoices};
pub use destination::Destination;
pub use door::Door;
pub use gate::{Gate, Options};
pub use jobs::SharedJob;
pub use pipeline::{Call, Mode, Reply};
pub use schema::admit_arguments;
pub use session::{Edition, Listing, Session};
pub use tollgate_policy as policy;
pub use tollgate_registry as registry;
pub use tollgate_sandbox::{Backends, FROM_PLUGIN, Progress, Watch};
pub use tollgate_state::{Artifact, Tally, journal};
pub use traffic::Ended;
