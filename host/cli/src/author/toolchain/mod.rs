//! From a project's source to a component, by each language's own tools.

mod js;
mod python;
mod rust;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tollgate_gate::policy::{Code, Digest, Error, Result};

use super::kit;
use super::project::{Language, Project};
use crate::cli::output::Output;

const MOST_LINES_QUOTED: usize = 200;

/// Builds the project, and returns the component's path.
pub fn component(project: &Project, output: Output) -> Result<PathBuf> {
    let source = project.language.source();
    if !project.folder.join(source).is_file() {
        let message = format!("{} has no {source} to build", project.folder.display());
        return Err(Error::new(Code::BadProject, message));
    }
    let shop = Workshop {
        kit: kit::unpack(project)?,
        project,
        output,
    };
    match project.language {
        Language::Rust => rust::build(&shop),
        Language::Python => python::build(&shop),
        Language::Js => js::build(&shop),
    }
}

/// Where the tools are run.
struct Workshop<'a> {
    project: &'a Project,
    /// Stands for the SDK, among the inputs of what is made.
    kit: Digest,
    output: Output,
}

impl Workshop<'_> {
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project.folder);
        command
    }

    /// Runs a tool and returns its standard output. A person sees its messages as they come, and
    /// a program finds them in the error.
    fn run(&self, doing: &str, command: &mut Command) -> Result<String> {
        let stderr = match self.output.talks_to_a_person() {
            true => Stdio::inherit(),
            false => {
                command.env("NO_COLOR", "1");
                Stdio::piped()
            }
        };
        let ran = command.stdin(Stdio::null()).stderr(stderr).output();
        let program = command.get_program().display();
        let ran = ran.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::new(
                Code::BuildFailed,
                format!("cannot {doing}: {program} is not installed, or not on the PATH"),
            ),
            _ => Error::io(format_args!("run {program}"), &cause),
        })?;
        let printed = String::from_utf8_lossy(&ran.stdout).into_owned();
        if ran.status.success() {
            return Ok(printed);
        }
        // Cargo's standard output is JSON for programs.
        let printed = printed.lines().filter(|line| !line.starts_with('{'));
        let said = String::from_utf8_lossy(&ran.stderr);
        let lines: Vec<&str> = printed.chain(said.lines()).collect();
        let last = lines[lines.len().saturating_sub(MOST_LINES_QUOTED)..].join("\n");
        let message = format!("cannot {doing}.\n{last}");
        Err(Error::new(Code::BuildFailed, message.trim_end()))
    }

    /// Runs a tool that takes a while and says little.
    fn run_slow(&self, doing: &str, command: &mut Command) -> Result<()> {
        self.output.note(&format!("Step: {doing}…"));
        self.run(doing, command).map(drop)
    }
}
