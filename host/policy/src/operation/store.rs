use std::fmt;

use super::{Binding, Operation, OutOfReach};
use crate::content::{self, Part};
use crate::{Capability, Effect, Reach, StepOperation};

/// Read either space of the plugin's store.
pub struct ReadStore;

/// Change the working space.
pub struct WriteStore;

/// Add these entries to the sealed space.
pub struct AppendToStore<'a>(pub &'a [Part<'a>]);

impl Operation for ReadStore {
    const NAME: &'static str = "store.read";
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Observe, Capability::Store));
    type Target = ();

    fn locate(&self, _: &Reach) -> Result<(), OutOfReach> {
        Ok(())
    }
}

impl Operation for WriteStore {
    const NAME: &'static str = "store.write";
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Record, Capability::Store));
    type Target = ();

    fn locate(&self, _: &Reach) -> Result<(), OutOfReach> {
        Ok(())
    }
}

impl Operation for AppendToStore<'_> {
    const NAME: &'static str = "store.append";
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Commit, Capability::Store));
    type Target = ();

    fn locate(&self, _: &Reach) -> Result<(), OutOfReach> {
        Ok(())
    }

    fn binding(&self, (): &()) -> Option<Binding> {
        Some(Binding {
            operation: StepOperation::AppendToStore,
            parameters: Vec::new(),
            content: Some(content::digest(self.0)),
        })
    }
}

impl fmt::Display for ReadStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("read its store")
    }
}

impl fmt::Display for WriteStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("write to its store")
    }
}

impl fmt::Display for AppendToStore<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("append these entries to its sealed store")
    }
}
