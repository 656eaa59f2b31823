//! The steps of a plan: how a plugin's proposal is read, and which operations each then allows.

mod kind;
mod operation;
mod pattern;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod words;

use std::collections::BTreeMap;

pub use kind::StepKind;
pub use operation::StepOperation;
pub use pattern::Pattern;
use serde::{Deserialize, Serialize};

use crate::content::Content;
use crate::device::{DeviceOperation, Order};
use crate::{Code, Digest, Effects, Endpoint, Error, Result, wording};

const MOST_PARAMETER_BYTES: usize = 64 << 10;

/// One capability operation, with every parameter bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    /// What may be done.
    pub operation: StepOperation,
    /// To what.
    pub parameters: BTreeMap<String, Pattern>,
    /// What it writes. None allows any content.
    pub content: Option<Content>,
    /// How often. Only [`StepOperation::Anything`] has no bound.
    pub max_count: Option<u32>,
}

impl Step {
    /// Reads a step that a plugin proposed.
    pub fn proposed(
        operation: &str,
        parameters: &str,
        content: Option<Content>,
        max_count: u32,
    ) -> Result<Step> {
        let fault = |problem: String| {
            let operation = wording::clipped(operation, 100);
            Error::new(
                Code::BadResult,
                format!("the plugin's plan has a step {operation:?} {problem}"),
            )
        };
        let known = serde_json::from_value::<StepOperation>(operation.into()).ok();
        let known = known.and_then(|known| Some((known, known.signature()?.2)));
        let (operation, names) =
            known.ok_or_else(|| fault("that no plugin may take".to_owned()))?;
        if parameters.len() > MOST_PARAMETER_BYTES {
            return Err(fault("whose parameters have over 64 KiB".to_owned()));
        }
        let unbound = || fault(format!("whose parameters are not exactly {names:?}"));
        let mut parameters: BTreeMap<String, Pattern> =
            serde_json::from_str(parameters).map_err(|_| unbound())?;
        // A pairing code is a password, so it is dropped before the plan is stored or shown.
        if operation == StepOperation::Device(DeviceOperation::Pair) {
            parameters.retain(|name, _| name == "serial");
        }
        if !has_names(&parameters, &names) {
            return Err(unbound());
        }
        for (name, pattern) in &mut parameters {
            if let Pattern::Exact(value) = pattern {
                *value = operation
                    .spelt(name, value)
                    .map_err(|error| fault(format!("that is unfit: {error}")))?;
            }
        }
        let content = match operation {
            StepOperation::RenameFile
            | StepOperation::RemoveFile
            | StepOperation::Listed(_)
            | StepOperation::Device(_) => None,
            _ => content,
        };
        match max_count {
            0 => Err(fault("with a count of 0".to_owned())),
            count => Ok(Step {
                operation,
                parameters,
                content,
                max_count: Some(count),
            }),
        }
    }

    /// The step of an action that makes no plans of its own.
    pub fn anything(classes: Effects) -> Step {
        Step::by_host(
            StepOperation::Anything,
            "classes",
            classes.to_string(),
            None,
        )
    }

    /// The step by which the host saves a call's artifact.
    pub fn save_artifact(path: String) -> Step {
        Step::by_host(StepOperation::SaveArtifact, "path", path, Some(1))
    }

    fn by_host(
        operation: StepOperation,
        name: &str,
        value: String,
        max_count: Option<u32>,
    ) -> Step {
        let parameters = [(name.to_owned(), Pattern::Exact(value))].into();
        Step {
            operation,
            parameters,
            content: None,
            max_count,
        }
    }

    /// Whether it allows this operation, with exactly these parameters and this content.
    pub(crate) fn covers(
        &self,
        operation: StepOperation,
        values: &[(&str, String)],
        content: Option<&Digest>,
    ) -> bool {
        if self.operation == StepOperation::Anything {
            return !matches!(
                operation,
                StepOperation::SaveArtifact | StepOperation::RiskyAct
            );
        }
        let fits = |(name, value): &(&str, String)| {
            self.parameters
                .get(*name)
                .is_some_and(|it| it.matches(value))
        };
        self.operation == operation
            && self
                .content
                .as_ref()
                .is_none_or(|bound| Some(&bound.digest) == content)
            && values.len() == self.parameters.len()
            && values.iter().all(fits)
    }

    /// A parameter's value, unless it is a wildcard.
    pub fn exact(&self, name: &str) -> Option<&str> {
        self.parameters.get(name)?.exact()
    }

    /// Where a request or message goes, unless that has a wildcard.
    pub(crate) fn endpoint(&self) -> Option<Result<Endpoint>> {
        if !matches!(
            self.operation,
            StepOperation::SendRequest | StepOperation::SendMessage
        ) {
            return None;
        }
        let device = match self.parameters.get("device") {
            Some(pattern) => Some(pattern.exact()?.to_owned()),
            None => None,
        };
        Some(Endpoint::new(self.exact("url")?, device))
    }

    /// The order that it allows on a device, unless that has a wildcard.
    pub(crate) fn order(&self) -> Option<Result<Order>> {
        let StepOperation::Device(operation) = self.operation else {
            return None;
        };
        let exact = |name: &String| Some((name.clone(), self.exact(name)?.to_owned()));
        let mut parameters: BTreeMap<_, _> =
            self.parameters.keys().map(exact).collect::<Option<_>>()?;
        let serial = parameters.remove("serial")?;
        // The step has no pairing code, and any will do to check the rest.
        if operation == DeviceOperation::Pair {
            parameters.insert("code".to_owned(), "0".to_owned());
        }
        Some(Order::new(&serial, operation, parameters))
    }

    /// What it acts on, apart from its content and from a key that is new with each request.
    pub(crate) fn target(&self) -> String {
        let mut target = serde_json::json!(self.operation)
            .as_str()
            .unwrap_or_default()
            .to_owned();
        for (name, mut pattern) in self.parameters.clone() {
            if let ("headers", Pattern::Exact(lines)) = (name.as_str(), &mut pattern) {
                let kept = lines
                    .lines()
                    .filter(|line| !line.starts_with("idempotency-key:"));
                *lines = Vec::from_iter(kept).join("\n");
            }
            target += &format!(" {name}={pattern}");
        }
        target
    }

    /// How many of its parts are left open.
    pub(crate) fn wildcards(&self) -> usize {
        let open = self.parameters.values().filter(|it| it.exact().is_none());
        open.count() + usize::from(self.content.is_none())
    }
}

/// Whether the parameters are these, of which one that ends in `?` may be left out.
pub(crate) fn has_names<Value>(parameters: &BTreeMap<String, Value>, names: &[&str]) -> bool {
    let is_known = |given: &String| names.iter().any(|name| name.trim_end_matches('?') == given);
    let is_given = |name: &&str| name.ends_with('?') || parameters.contains_key(*name);
    parameters.keys().all(is_known) && names.iter().all(is_given)
}
