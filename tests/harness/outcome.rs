use std::process::Command;

use serde_json::Value;

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// What it printed, provided that it succeeded.
    #[track_caller]
    pub fn text(&self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout.clone()
    }

    /// The JSON that it printed, provided that it succeeded.
    #[track_caller]
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }

    /// The error's object, provided that it failed with this code.
    #[track_caller]
    pub fn expect_error(&self, code: &str) -> Value {
        let last = self.stderr.lines().last().unwrap_or_default();
        let error = serde_json::from_str::<Value>(last).unwrap_or_default()["error"].take();
        assert!(
            self.status != Some(0) && error["code"] == code,
            "expected {code}: {self:?}"
        );
        error
    }

    /// Checks the code, the exit status, and that the message has these words.
    #[track_caller]
    pub fn expect(&self, status: i32, code: &str, words: &str) {
        let error = self.expect_error(code);
        assert_eq!(self.status, Some(status), "{error}");
        assert!(
            error["message"].as_str().unwrap().contains(words),
            "expected {words:?}: {error}"
        );
    }

    /// The id of the plan that waits for approval.
    #[track_caller]
    pub fn expect_plan(&self) -> String {
        self.expect_error("approval_required")["plan"]["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}
