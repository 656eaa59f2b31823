//! `plugin test`.

mod compare;
mod format;
mod trial;

use clap::Args;
use serde_json::{Value, json};
use tollgate_gate::Watch;
use tollgate_gate::policy::wording::counted;
use tollgate_gate::policy::{Code, Error, Result};

use self::format::Case;
use self::trial::Trial;
use super::build::{Built, build};
use super::project::Project;
use crate::cli::Context;

/// Build the plugin in this folder, and run the cases in tests/*.toml
///
/// Each case calls as an agent, through the real gate, in a scratch home. Yours is not touched.
#[derive(Args)]
pub struct Test {
    /// Run only the cases whose names contain this
    filter: Option<String>,
}

impl Test {
    pub fn run(self, context: &Context) -> Result<()> {
        let project = Project::find()?;
        let cases = self.choose(&project)?;
        let built = build(context, &project)?;
        let run = |case: &Case| context.watched(&case.name, |watch| verdict(case, &built, watch));
        let verdicts = cases.iter().map(run).collect::<Result<Vec<_>>>()?;

        let failed = verdicts.iter().filter(|it| it["passed"] == false).count();
        let passed = cases.len() - failed;
        let report = json!({ "passed": passed, "failed": failed, "cases": verdicts });
        context.output.print_as(&report, || {
            let lines = String::from_iter(verdicts.iter().map(for_people));
            format!("{lines}\n{passed} passed, {failed} failed")
        })?;
        let message = format!(
            "{} of {} failed",
            counted(failed, "case", "cases"),
            cases.len()
        );
        match failed {
            0 => Ok(()),
            _ => Err(Error::new(Code::TestFailed, message)),
        }
    }

    /// Running no case is an error, so that it never looks like success.
    fn choose(&self, project: &Project) -> Result<Vec<Case>> {
        let tests = project.folder.join("tests");
        let mut cases = format::read_all(&tests)?;
        cases.retain(|case| case.name.contains(self.filter.as_deref().unwrap_or("")));
        if !cases.is_empty() {
            return Ok(cases);
        }
        let named = self
            .filter
            .as_ref()
            .map(|it| format!(" with {it:?} in its name"));
        let (tests, named) = (tests.display(), named.unwrap_or_default());
        let message = format!("no .toml file in {tests} has a case{named}");
        Err(Error::new(Code::BadProject, message))
    }
}

fn verdict(case: &Case, built: &Built, watch: Watch) -> Result<Value> {
    let interrupted = watch.cancel.clone();
    let trial = Trial::prepare(case, built, watch)?;
    let file = case.file.file_name().unwrap_or_default().to_string_lossy();
    let mut verdict = json!({ "name": case.name, "file": file, "passed": true });
    if let Err(problem) = trial.run(case) {
        verdict["passed"] = false.into();
        verdict["problem"] = problem.into();
        verdict["log"] = trial.log()?.into();
    }
    match interrupted.is_cancelled() {
        true => Err(Error::new(Code::Cancelled, "the tests were cancelled")),
        false => Ok(verdict),
    }
}

fn for_people(verdict: &Value) -> String {
    let text = |name: &str| verdict[name].as_str().unwrap_or_default();
    let (name, problem) = (text("name"), text("problem"));
    if verdict["passed"] == true {
        return format!("ok      {name}\n");
    }
    // A crash's last words are in its message already.
    let is_repeated = |line: &str| {
        let words = line.strip_prefix("stderr:").map(str::trim);
        words.is_some_and(|words| problem.contains(words))
    };
    let log = verdict["log"].as_array().into_iter().flatten();
    let log = log.filter_map(Value::as_str).filter(|it| !is_repeated(it));
    let lines = problem.lines().chain(log);
    let details = String::from_iter(lines.map(|line| format!("        {line}\n")));
    format!("FAILED  {name} (tests/{})\n{details}", text("file"))
}
