//! Running apps' own commands. A command's classes are those of the operator's [`Pin`].

mod pin;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;

pub use pin::{Command, Pin};
use serde_json::Value;

use super::{Binding, Needs, Operation, OutOfReach};
use crate::{
    Capability, Code, Digest, Effect, Error, Grant, Reach, Result, Step, StepKind, StepOperation,
    exposure, wording,
};

/// The digest binds the arguments exactly, masked ones too.
pub(crate) const STEPS: &[StepKind] = &[StepKind {
    name: "apps.command",
    class: None,
    capability: Capability::Apps,
    parameters: &["app", "command", "arguments", "digest"],
    words: "run the command {command} of the app {app}, with {arguments}",
}];

/// An approver is shown the arguments whole, so there can't be more than a person could read.
const MOST_PLANNED_BYTES: usize = 16 << 10;

/// One use of an app's command.
#[derive(Clone, Debug)]
pub struct Order {
    /// The app.
    pub app: String,
    /// The command, or the fixed method.
    pub command: String,
    /// A JSON object.
    pub arguments: Value,
}

/// Learn which services are running, and what they offer.
pub struct ListServices;

/// Ask what an order would do or, with `true`, have it carried out.
pub struct UseApp<'a, const RUN: bool>(pub &'a Order);

impl Order {
    /// The app and the command that a step names. It has the arguments only in words.
    pub(crate) fn of_step(step: &Step) -> Option<Order> {
        (step.operation == StepOperation::Listed(&STEPS[0])).then_some(())?;
        Some(Order {
            app: step.exact("app")?.to_owned(),
            command: step.exact("command")?.to_owned(),
            arguments: Value::Null,
        })
    }

    /// Its app's pin and its command there, if that app is granted.
    pub(crate) fn pinned<'a>(
        &self,
        reach: &'a Reach,
    ) -> Result<(&'a Pin, &'a Command), OutOfReach> {
        let lacking = |reason| OutOfReach {
            reason,
            remedy: Some(Grant::App(self.app.clone())),
        };
        let pin = reach.pin(&self.app);
        let pin = pin.ok_or_else(|| lacking("that app is not granted"))?;
        let command = pin.commands.get(&self.command);
        Ok((
            pin,
            command.ok_or_else(|| lacking("no such command is pinned"))?,
        ))
    }

    /// The name that is given to the fixed method `command`.
    pub fn subject(&self) -> Option<&str> {
        (self.arguments["name"].as_str()).filter(|_| self.command == Pin::COMMAND)
    }

    /// Refuses what the exposure rules forbid, even where it is an argument that names it.
    pub fn check_exposure(&self) -> Result<()> {
        exposure::check(&format!("{}.{}", self.app, self.command))?;
        self.subject().map_or(Ok(()), exposure::check)?;
        let chord = self.arguments["key"].as_str();
        match chord.filter(|_| self.command == "key").is_some_and(pastes) {
            true => exposure::check("paste"),
            false => Ok(()),
        }
    }

    /// The parameters of the step that allows it.
    pub fn step(&self, pinned: &Command) -> Result<Value> {
        let parameters = self.bound(pinned);
        if parameters.iter().any(|it| it.1.len() > MOST_PLANNED_BYTES) {
            let message = "a command that needs a plan takes at most 16 KiB of arguments";
            return Err(Error::new(Code::LimitExceeded, message));
        }
        Ok(parameters.into_iter().collect())
    }

    fn bound(&self, pinned: &Command) -> Vec<(&'static str, String)> {
        vec![
            ("app", self.app.clone()),
            ("command", self.command.clone()),
            ("arguments", pinned.in_words(&self.arguments)),
            ("digest", Digest::of(self.arguments.to_string()).into()),
        ]
    }
}

fn pastes(chord: &str) -> bool {
    let chord = chord.to_lowercase();
    let keys = Vec::from_iter(chord.split(['+', '-', ' ']));
    let has = |any: &[&str]| keys.iter().any(|key| any.contains(key));
    (has(&["v"]) && has(&["cmd", "command", "meta", "super", "ctrl", "control"]))
        || (has(&["insert", "ins"]) && has(&["shift"]))
        || has(&["paste"])
}

impl Operation for ListServices {
    const NAME: &'static str = "apps.list";
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Observe, Capability::Apps));
    type Target = ();

    fn locate(&self, _: &Reach) -> Result<(), OutOfReach> {
        Ok(())
    }
}

/// A command that an order may use.
#[derive(Debug)]
pub struct Pinned {
    /// As it was pinned.
    pub command: Command,
    /// Whether the app described it. Otherwise it is one of the protocol's fixed methods.
    pub described: bool,
}

impl<const RUN: bool> Operation for UseApp<'_, RUN> {
    const NAME: &'static str = if RUN { "apps.command" } else { "apps.preview" };
    const NEEDS: Option<(Effect, Capability)> = Some((Effect::Observe, Capability::Apps));
    type Target = Pinned;

    fn needs(&self, reach: &Reach) -> Needs {
        let pinned = reach.pin(&self.0.app).filter(|_| RUN);
        let pinned = pinned.and_then(|pin| pin.commands.get(&self.0.command));
        let classes = pinned.into_iter().flat_map(|it| it.effects.iter());
        Some((
            classes.chain([Effect::Observe]).collect(),
            Some(Capability::Apps),
        ))
    }

    fn locate(&self, reach: &Reach) -> Result<Pinned, OutOfReach> {
        let order = self.0;
        let (pin, command) = order.pinned(reach)?;
        let is_listed = |only: &BTreeSet<String>| {
            order.command != Pin::COMMAND || order.subject().is_some_and(|it| only.contains(it))
        };
        if !pin.only.iter().all(is_listed) {
            return Err(OutOfReach {
                reason: "the app is sensitive, and that command is not among those listed for it",
                remedy: None,
            });
        }
        Ok(Pinned {
            command: command.clone(),
            described: pin.described && order.command != Pin::HEALTH,
        })
    }

    fn binding(&self, pinned: &Pinned) -> Option<Binding> {
        (RUN && !pinned.command.effects.planned().is_empty())
            .then(|| Binding::listed(&STEPS[0], self.0.bound(&pinned.command)))
    }
}

impl fmt::Display for ListServices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("list the running apps and their commands")
    }
}

impl<const RUN: bool> fmt::Display for UseApp<'_, RUN> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = self.0;
        write!(
            formatter,
            "{} the command {:?} of the app {:?}",
            if RUN { "run" } else { "preview" },
            wording::clipped(order.subject().unwrap_or(&order.command), 100),
            wording::clipped(&order.app, 100)
        )
    }
}
