//! Asking the operator about a change to the installed set. The gate decides when to ask.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use clap::Args;
use tollgate_gate::Watch;
use tollgate_gate::admin::Consent;
use tollgate_gate::policy::wording::printable;

use super::progress::Spinner;

#[derive(Args)]
pub struct Asking {
    /// Agree without being asked
    #[arg(long, short)]
    yes: bool,
    #[arg(skip)]
    has_asked: Cell<bool>,
}

impl Asking {
    /// Does long work, which may stop to ask.
    pub fn watched<Outcome>(
        &self,
        label: &str,
        work: impl FnOnce(Watch, Consent<'_>) -> Outcome,
    ) -> Outcome {
        let spinner = Spinner::start(label);
        self.has_asked.set(false);
        let ask = |words: &str| {
            self.has_asked.set(true);
            spinner.suspend(|| is_agreed(words))
        };
        let consent = match self.yes {
            true => Consent::Given,
            false if io::stdin().is_terminal() && io::stderr().is_terminal() => Consent::Ask(&ask),
            false => Consent::Absent,
        };
        work(spinner.watch(), consent)
    }

    /// The change and a blank line, unless the operator has just read it.
    pub fn unseen(&self, change: &impl Display) -> String {
        match self.has_asked.get() {
            true => String::new(),
            false => format!("{change}\n"),
        }
    }
}

fn is_agreed(words: &str) -> bool {
    let lines = words.lines().map(|line| format!("{}\n", printable(line)));
    let question = String::from_iter(lines) + "\nGo ahead? [y/N] ";
    let mut answer = String::new();
    io::stderr().write_all(question.as_bytes()).is_ok()
        && io::stdin().read_line(&mut answer).is_ok()
        && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}
