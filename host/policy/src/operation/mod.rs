//! Each thing that a plugin can ask of the host, with the class that the host gives it. A new
//! capability adds a module here.

mod artifacts;
mod files;
mod store;

use std::fmt;

pub use artifacts::{CreateArtifact, ReadArtifact, SaveArtifact};
pub use files::{Preopen, ReadFile, RemoveFile, RenameFile, WriteFile};
pub use store::{AppendToStore, ReadStore, WriteStore};

use crate::{Capability, Digest, Effect, Grant, Reach, StepOperation};

/// A request to a capability. It displays as words that follow "may not".
pub trait Operation: fmt::Display {
    /// What the journal calls it.
    const NAME: &str;
    /// What the action's effects must include and the manifest must ask for. An operation that the
    /// host performs itself needs neither.
    const NEEDS: Option<(Effect, Capability)>;
    /// What a permit for it hands over.
    type Target;

    /// Finds what it acts on, within the grant.
    fn locate(&self, reach: &Reach) -> Result<Self::Target, OutOfReach>;

    /// What a step must match, for an operation that needs a plan.
    fn binding(&self, _target: &Self::Target) -> Option<Binding> {
        None
    }
}

/// An operation's parameters and content, as a step binds them.
pub struct Binding {
    pub(crate) operation: StepOperation,
    pub(crate) parameters: Vec<(&'static str, String)>,
    pub(crate) content: Option<Digest>,
}

/// Why the grant does not cover an operation.
pub struct OutOfReach {
    pub(crate) reason: &'static str,
    pub(crate) remedy: Option<Grant>,
}
