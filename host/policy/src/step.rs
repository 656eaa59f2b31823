use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::content::Content;
use crate::{Capability, Code, Digest, Effect, Effects, Error, Result, normalised, wording};

/// What a step allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum StepOperation {
    /// Append to the sealed space.
    #[serde(rename = "store.append")]
    AppendToStore,
    /// Create or replace the file at `path`.
    #[serde(rename = "files.write")]
    WriteFile,
    /// Rename `from` to `to`.
    #[serde(rename = "files.rename")]
    RenameFile,
    /// Remove `path`.
    #[serde(rename = "files.remove")]
    RemoveFile,
    /// The host saves the call's artifact at `path`. Only the host makes this step.
    #[serde(rename = "artifacts.save")]
    SaveArtifact,
    /// Any operation of the action's `classes`. Only the host makes this step.
    #[serde(rename = "anything")]
    Anything,
}

impl StepOperation {
    /// The class, capability and parameters of an operation that a plugin may put in a plan.
    pub(crate) fn signature(self) -> Option<(Effect, Capability, &'static [&'static str])> {
        match self {
            StepOperation::AppendToStore => Some((Effect::Commit, Capability::Store, &[])),
            StepOperation::WriteFile | StepOperation::RemoveFile => {
                Some((Effect::Write, Capability::Files, &["path"]))
            }
            StepOperation::RenameFile => Some((Effect::Write, Capability::Files, &["from", "to"])),
            StepOperation::SaveArtifact | StepOperation::Anything => None,
        }
    }
}

/// The values that a step's parameter may have.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Pattern {
    /// This one.
    Exact(String),
    /// Those that start with the text.
    Prefix {
        /// The text.
        #[serde(rename = "$prefix")]
        start: String,
    },
    /// Any within the grant.
    Any {
        /// Always true.
        #[serde(rename = "$any")]
        any: bool,
    },
}

impl Pattern {
    fn matches(&self, value: &str) -> bool {
        match self {
            Pattern::Exact(exact) => exact == value,
            Pattern::Prefix { start } => value.starts_with(start),
            Pattern::Any { any } => *any,
        }
    }

    /// The value, unless this is a wildcard.
    pub fn exact(&self) -> Option<&str> {
        match self {
            Pattern::Exact(value) => Some(value),
            _ => None,
        }
    }
}

/// A value is quoted, so that it can't pass for the host's words around it.
impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| format!("\"{}\"", wording::printable(text).replace('"', "\\\""));
        match self {
            Pattern::Exact(value) => formatter.write_str(&quoted(value)),
            Pattern::Prefix { start } => {
                write!(formatter, "ANY path that starts with {}", quoted(start))
            }
            Pattern::Any { .. } => formatter.write_str("ANY path within the grant"),
        }
    }
}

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
        let parsed = (parameters.len() <= 16 << 10).then(|| serde_json::from_str(parameters).ok());
        let bound = |parsed: &BTreeMap<String, Pattern>| parsed.keys().eq(names);
        let unbound = || fault(format!("whose parameters are not exactly {names:?}"));
        let mut parameters = parsed.flatten().filter(bound).ok_or_else(unbound)?;
        // The approver must see the path that will be used, not one that `..` leads away from.
        for pattern in parameters.values_mut() {
            if let Some(path) = pattern.exact().and_then(normalised) {
                *pattern = Pattern::Exact(path.to_string_lossy().into_owned());
            }
        }
        let content = match operation {
            StepOperation::RenameFile | StepOperation::RemoveFile => None,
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

    pub(crate) fn covers(
        &self,
        operation: StepOperation,
        values: &[(&str, String)],
        content: Option<&Digest>,
    ) -> bool {
        if self.operation == StepOperation::Anything {
            return operation != StepOperation::SaveArtifact;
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
            && values.iter().all(fits)
    }

    /// How many of its parts are left open.
    pub(crate) fn wildcards(&self) -> usize {
        let open = self.parameters.values().filter(|it| it.exact().is_none());
        open.count() + usize::from(self.content.is_none())
    }
}

/// The host's own words for the step.
impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |name: &str| {
            self.parameters
                .get(name)
                .map(Pattern::to_string)
                .unwrap_or_default()
        };
        let amount = |measure: fn(&Content) -> String| {
            self.content
                .as_ref()
                .map_or("ANY content".to_owned(), measure)
        };
        match self.operation {
            StepOperation::AppendToStore => {
                let entries =
                    amount(|content| wording::counted(content.entries, "entry", "entries"));
                write!(
                    formatter,
                    "append {entries} to the plugin's sealed store, for good"
                )
            }
            StepOperation::WriteFile => {
                let bytes = amount(|content| wording::counted(content.bytes, "byte", "bytes"));
                write!(formatter, "write {bytes} to {}", shown("path"))
            }
            StepOperation::RenameFile => {
                write!(formatter, "rename {} to {}", shown("from"), shown("to"))
            }
            StepOperation::RemoveFile => write!(formatter, "remove {}", shown("path")),
            StepOperation::SaveArtifact => {
                write!(formatter, "save the call's artifact as {}", shown("path"))
            }
            StepOperation::Anything => {
                let classes = self.parameters.get("classes").and_then(Pattern::exact);
                write!(
                    formatter,
                    "anything of these classes within the grant: {}",
                    classes.unwrap_or_default()
                )
            }
        }?;
        match self.max_count {
            Some(count) if count > 1 => write!(formatter, ", up to {count} times"),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plugin_cannot_propose_the_hosts_steps_or_leave_a_parameter_unbound() {
        let proposals = [
            ("anything", r#"{"classes":"write"}"#, 1),
            ("artifacts.save", r#"{"path":"/a"}"#, 1),
            ("files.format", "{}", 1),
            ("files.rename", r#"{"from":"/a"}"#, 1),
            ("files.remove", r#"{"path":"/a","force":"yes"}"#, 1),
            ("files.remove", r#"{"path":{"$glob":"*"}}"#, 1),
            ("files.remove", r#"{"path":"/a"}"#, 0),
        ];
        for (operation, parameters, count) in proposals {
            let error = Step::proposed(operation, parameters, None, count).unwrap_err();
            assert_eq!(error.code, Code::BadResult, "{operation} {parameters}");
        }
    }

    #[test]
    fn wildcards_and_counts_are_visible() {
        let step = Step::proposed("files.write", r#"{"path":{"$prefix":"/a/"}}"#, None, 3).unwrap();
        assert_eq!(
            step.to_string(),
            "write ANY content to ANY path that starts with \"/a/\", up to 3 times"
        );
    }

    #[test]
    #[cfg(unix)]
    fn the_approver_sees_where_a_path_really_leads() {
        let step =
            Step::proposed("files.remove", r#"{"path":"/a/tmp/../books\n"}"#, None, 1).unwrap();
        assert_eq!(step.to_string(), "remove \"/a/books\\n\"");
    }
}
