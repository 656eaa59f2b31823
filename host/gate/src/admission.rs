//! The operator's own say on each call.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::Value;
use tollgate_policy::{Address, Caller, Digest, Effects, Limits};

use crate::config::AdmissionConfig;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5);

/// What an [`Admission`] hook is asked about.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Petition<'a> {
    /// Who is calling.
    pub caller: &'a Caller,
    /// What.
    pub action: &'a Address,
    /// The action's classes.
    pub effects: Effects,
    /// The component that would run.
    pub component: &'a Digest,
    /// The checked arguments, with secrets masked.
    pub arguments: &'a Value,
    /// The plan, when it is about to be applied. Such a call is asked about twice: once before
    /// planning, and once with its steps.
    pub plan: Option<Value>,
}

/// A check that every call must pass, after its arguments and before any plugin runs.
pub trait Admission: Send + Sync {
    /// Lets the call through, or gives the caller a reason.
    fn admit(&self, petition: &Petition<'_>) -> Result<(), String>;
}

/// A program that reads the petition as JSON, and admits by exiting with 0. Anything else refuses.
pub(crate) struct Hook<'a> {
    pub(crate) config: &'a AdmissionConfig,
    pub(crate) folder: &'a Path,
}

impl Admission for Hook<'_> {
    fn admit(&self, petition: &Petition<'_>) -> Result<(), String> {
        let program = self.config.command.first().map_or("", String::as_str);
        self.ask(program, petition)
            .unwrap_or_else(|cause| Err(format!("{program} could not be run: {cause}")))
    }
}

impl Hook<'_> {
    /// Files stand in for pipes, so that a hook that never reads, or leaves a child behind, can't
    /// hold the gate up.
    fn ask(&self, program: &str, petition: &Petition<'_>) -> io::Result<Result<(), String>> {
        let (mut input, mut output) = (
            tempfile::tempfile_in(self.folder)?,
            tempfile::tempfile_in(self.folder)?,
        );
        input.write_all(&serde_json::to_vec(petition)?)?;
        input.rewind()?;
        let mut child = Command::new(program)
            .args(self.config.command.iter().skip(1))
            .current_dir(self.folder)
            .stdin(input)
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()?;

        let timeout = self
            .config
            .timeout_seconds
            .map_or(DEFAULT_TIMEOUT, Limits::seconds);
        let began = Instant::now();
        let status = loop {
            match child.try_wait()? {
                Some(status) => break status,
                None if began.elapsed() < timeout => std::thread::sleep(Duration::from_millis(1)),
                None => {
                    child.kill().and_then(|()| child.wait())?;
                    return Ok(Err(format!(
                        "{program} gave no answer in {} s",
                        timeout.as_secs()
                    )));
                }
            }
        };
        if status.success() {
            return Ok(Ok(()));
        }
        let mut said = Vec::new();
        output.rewind()?;
        output.take(2000).read_to_end(&mut said)?;
        Ok(Err(match String::from_utf8_lossy(&said).trim() {
            "" => format!("{program} ended with {status}"),
            reason => reason.to_owned(),
        }))
    }
}
