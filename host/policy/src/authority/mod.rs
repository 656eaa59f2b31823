//! The one place where it is decided what a call may do:
//! its action's classes ∩ the manifest ∩ the grant ∩, when applying, the plan's steps.

#[cfg(test)]
#[cfg(unix)]
mod crossing;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use crate::operation::{
    Binding, OpenSocket, Operation, OutOfReach, RemoveFile, RenameFile, SaveArtifact, UseDevice,
    WriteFile, apps, desktop,
};
use crate::{
    Address, Capability, Code, Effect, Effects, Error, PluginName, Reach, Result, Step,
    StepOperation,
};

/// Which part of a call is running.
#[derive(Clone, Debug)]
pub enum Phase {
    /// The plugin says what it would do, with `observe` alone.
    Planning,
    /// The plugin acts, and these are the approved steps: none, for a call with no plan.
    Calling(Vec<Step>),
}

/// Everything that bounds one run of a plugin.
#[derive(Clone, Debug)]
pub struct Authority {
    /// The plugin, for messages.
    pub plugin: PluginName,
    /// The action, for messages.
    pub action: Address,
    /// The action's classes.
    pub effects: Effects,
    /// What the manifest asks for.
    pub capabilities: BTreeSet<Capability>,
    /// What the operator has granted.
    pub reach: Reach,
    /// What the approver has allowed.
    pub phase: Phase,
}

/// Leave to perform one operation. Only [`Authority::permit`] makes one, and the sandbox's code that
/// touches the world takes one, so it can't act before it has asked.
#[derive(Debug)]
#[non_exhaustive]
pub struct Permit<Asked: Operation> {
    /// What was asked.
    pub operation: Asked,
    /// What it acts on, confined to the grant.
    pub target: Asked::Target,
    /// The position of the step that it uses up.
    pub step: Option<usize>,
}

/// How often each step has been used.
#[derive(Clone, Debug, Default)]
pub struct Spent(BTreeMap<usize, u32>);

impl Spent {
    /// Counts a use of the step at this position.
    pub fn add(&mut self, step: usize) {
        let uses = self.0.entry(step).or_default();
        *uses = uses.saturating_add(1);
    }

    fn leaves_room(&self, position: usize, step: &Step) -> bool {
        let uses = self.0.get(&position).copied().unwrap_or_default();
        step.max_count.is_none_or(|most| uses < most)
    }
}

impl Authority {
    /// Decides an operation. A refusal says what was missing and, where a command mends it, which.
    pub fn permit<Asked: Operation>(
        &self,
        operation: Asked,
        spent: &Spent,
    ) -> Result<Permit<Asked>> {
        if matches!(self.phase, Phase::Planning) && !self.only_observes(&operation) {
            let reason = "a plan is made with the class observe alone";
            return Err(self.refuse(Code::NotDeclared, &operation, reason));
        }
        let target = self.locate(&operation)?;
        let step = match operation.binding(&target) {
            Some(binding) => Some(self.step_for(&binding, spent, &operation)?),
            None => None,
        };
        Ok(Permit {
            operation,
            target,
            step,
        })
    }

    /// Refuses a step that could not be applied, so that nobody is asked to approve it.
    pub fn check_step(&self, step: &Step) -> Result<()> {
        let exact = |name| step.exact(name);
        if let Some((class, capability, _)) = step.operation.signature() {
            self.check_declared(class, Some(capability), step)?;
        }
        if let Some(order) = step.order() {
            return self.locate(&UseDevice(&order?));
        }
        if let Some(endpoint) = step.endpoint().transpose()? {
            return self.find(&OpenSocket(&endpoint));
        }
        if let Some(usage) = desktop::UseApp::of_step(step) {
            return self.find(&usage);
        }
        if let Some(order) = apps::Order::of_step(step) {
            let usage = apps::UseApp::<true>(&order);
            self.check_needs(&usage)?;
            let pinned = order.pinned(&self.reach);
            return pinned
                .map(drop)
                .map_err(|lack| self.out_of_reach(&usage, lack));
        }
        match (
            step.operation,
            exact("path"),
            exact("from").zip(exact("to")),
        ) {
            (StepOperation::WriteFile, Some(path), _) => {
                self.locate(&WriteFile { path, content: &[] }).map(drop)
            }
            (StepOperation::RemoveFile, Some(path), _) => self.locate(&RemoveFile(path)).map(drop),
            (StepOperation::SaveArtifact, Some(path), _) => {
                self.locate(&SaveArtifact(path)).map(drop)
            }
            (StepOperation::RenameFile, _, Some((from, to))) => {
                self.locate(&RenameFile { from, to }).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// The approved steps.
    pub fn steps(&self) -> &[Step] {
        match &self.phase {
            Phase::Planning => &[],
            Phase::Calling(steps) => steps,
        }
    }

    fn only_observes(&self, operation: &impl Operation) -> bool {
        let needs = operation.needs(&self.reach);
        needs.is_some_and(|(classes, _)| classes.is_read_only())
    }

    /// The position of the approved step that an operation uses up.
    fn step_for(&self, binding: &Binding, spent: &Spent, what: &dyn Display) -> Result<usize> {
        let covering = self.steps().iter().enumerate().filter(|(position, step)| {
            step.covers(
                binding.operation,
                &binding.parameters,
                binding.content.as_ref(),
            ) && spent.leaves_room(*position, step)
        });
        // The narrowest step goes first, so that a wildcard is left for what only it covers.
        if let Some((position, _)) = covering.min_by_key(|(_, step)| step.wildcards()) {
            return Ok(position);
        }
        // Saving the call's artifact comes after the plugin's work, so it makes the call no apply.
        let is_saving = |step: &Step| step.operation == StepOperation::SaveArtifact;
        if binding.operation == StepOperation::RiskyAct && self.steps().iter().all(is_saving) {
            let error = self.refuse(
                Code::ApprovalRequired,
                what,
                "it is risky, so it needs a plan",
            );
            return Err(error.with("step", serde_json::json!(binding.exact_step())));
        }
        let reason = "no approved step allows that, with that content, or that often";
        Err(self.refuse(Code::NotInPlan, what, reason))
    }

    /// Checks the classes and the capability, and then finds the target.
    fn locate<Asked: Operation>(&self, operation: &Asked) -> Result<Asked::Target> {
        self.check_needs(operation)?;
        self.find(operation)
    }

    fn check_needs(&self, operation: &impl Operation) -> Result<()> {
        let Some((classes, capability)) = operation.needs(&self.reach) else {
            return Ok(());
        };
        let mut classes = classes.iter();
        classes.try_for_each(|class| self.check_declared(class, capability, operation))
    }

    /// Finds the target, within what the manifest wants and the operator has granted.
    fn find<Asked: Operation>(&self, operation: &Asked) -> Result<Asked::Target> {
        if let Some(what) = operation.unwanted(&self.reach.wanted) {
            let reason = format!("its manifest does not ask for {what}");
            return Err(self.refuse(Code::NotDeclared, operation, &reason));
        }
        let target = operation.locate(&self.reach);
        target.map_err(|lack| self.out_of_reach(operation, lack))
    }

    fn out_of_reach(&self, what: &dyn Display, OutOfReach { reason, remedy }: OutOfReach) -> Error {
        let mut error = self.refuse(Code::NotGranted, what, reason);
        if let Some(grant) = remedy {
            error.message += &format!("\nTo allow it: tollgate grant {} {grant}", self.plugin);
            let remedy = serde_json::json!({ "plugin": self.plugin, "grant": grant });
            error = error.with("remedy", remedy);
        }
        error
    }

    fn check_declared(
        &self,
        class: Effect,
        capability: Option<Capability>,
        what: &dyn Display,
    ) -> Result<()> {
        let reason = if !self.effects.allows(class) {
            format!(
                "that is of class {class}, and {} declares {}",
                self.action, self.effects
            )
        } else if let Some(capability) = capability.filter(|it| !self.capabilities.contains(it)) {
            format!("its manifest does not ask for the capability {capability}")
        } else {
            return Ok(());
        };
        Err(self.refuse(Code::NotDeclared, what, &reason))
    }

    fn refuse(&self, code: Code, what: &dyn Display, reason: &str) -> Error {
        Error::new(code, format!("{} may not {what}: {reason}.", self.plugin))
    }
}
