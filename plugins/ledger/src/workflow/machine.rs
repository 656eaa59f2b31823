//! The state machine. A stage is left only when its work is done, or waived on the record.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tollgate_sdk::{Error, Result, action};

use super::stages::{self, Stage, Task};
use crate::books::records::{self, Record};
use crate::books::{Books, Edit};
use crate::model::words;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Substate {
    Pending,
    Ready,
}

/// What is stored of the workflow.
#[derive(Default, Serialize, Deserialize)]
struct Position {
    state: Stage,
    /// The furthest state that was ever reached, up to which a marker is honoured.
    furthest: Stage,
    year: Option<i16>,
    waived: BTreeSet<Stage>,
}

impl Record for Position {
    const KIND: &str = "workflow";

    fn key(&self) -> String {
        String::new()
    }
}

/// The position, with the work that the books hold now.
struct Machine {
    position: Position,
    work: Vec<Task>,
}

impl Machine {
    /// Naming another year begins again.
    fn open(year: Option<i16>) -> Result<Machine> {
        let books = Books::open()?;
        let mut position: Position = records::get("")?.unwrap_or_default();
        if year.is_some() && year != position.year {
            position = Position {
                year,
                ..Position::default()
            };
        }
        let mut work = stages::open_work(&books, position.year)?;
        work.retain(|task| !position.waived.contains(&task.stage));
        Ok(Machine { position, work })
    }

    /// The first stage with work left.
    fn frontier(&self) -> Stage {
        self.work
            .first()
            .map_or(Stage::Summarize, |task| task.stage)
    }

    fn move_to(mut self, state: Stage, remark: &str) -> Result<Status> {
        let from = std::mem::replace(&mut self.position.state, state);
        self.position.furthest = self.position.furthest.max(state);
        self.position.waived.retain(|stage| *stage < state);
        let mut edit = Edit::begin("transition")?;
        edit.put(&self.position)?;
        edit.finish(format!("{from} to {state}{remark}"))?;
        Ok(Machine::open(None)?.status())
    }

    fn status(self) -> Status {
        let (frontier, Position { state, year, .. }) = (self.frontier(), &self.position);
        let (state, year) = (*state, *year);
        let is_ready = state != Stage::Ingest && state <= frontier;
        let (mut next, later): (Vec<Task>, _) = self
            .work
            .into_iter()
            .partition(|task| task.stage == frontier);
        if next.is_empty() {
            let why =
                "The books are classified, checked and committed. Make the accountant's workbook.";
            next.push(Task::new(
                frontier,
                why.to_owned(),
                "ledgerr_tax.export_workbook",
                json!({"year": year}),
            ));
        }
        Status {
            state,
            substate: if is_ready {
                Substate::Ready
            } else {
                Substate::Pending
            },
            state_marker: format!(
                "{state}:{}:advanced",
                if is_ready { "ready" } else { "pending" }
            ),
            year,
            can_reach: frontier,
            next,
            later,
            waived: self.position.waived,
            notes: Vec::new(),
        }
    }
}

/// Where the work stands.
#[derive(Serialize, JsonSchema)]
pub struct Status {
    /// The state that was last entered.
    pub state: Stage,
    /// `ready` while the work of every earlier state is done. A new import can undo that.
    substate: Substate,
    /// What resume takes to come back here.
    state_marker: String,
    /// The fiscal year that is being closed. Null for all dates.
    year: Option<i16>,
    /// The first state with work left, which resume moves to.
    can_reach: Stage,
    /// What to do now.
    pub next: Vec<Task>,
    /// What waits after that.
    pub later: Vec<Task>,
    /// The states whose open work was accepted.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    waived: BTreeSet<Stage>,
    /// What a person should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub struct Year {
    /// The fiscal year to close. By default, that of the last transition, or else all dates.
    year: Option<i16>,
}

/// Say where closing the books stands, and which calls to make next. Start here.
///
/// The states are ingest, normalize (classify), validate, reconcile, commit and summarize.
#[action(effects(observe), timeout_seconds = 300, alias = "l3dg3rr_hsm_status")]
pub fn status(Year { year }: Year) -> Result<Status> {
    Ok(Machine::open(year)?.status())
}

#[derive(Deserialize, JsonSchema)]
pub struct Transition {
    /// The next state, or any earlier one.
    target_state: Stage,
    /// A state is entered as ready, and ingest as pending.
    target_substate: Option<Substate>,
    /// Move on despite the work that is left, for this reason. It is logged.
    waive: Option<String>,
    #[serde(flatten)]
    year: Year,
}

/// Move to the next state once the work of the present one is done, or back to an earlier one.
#[action(
    effects(record),
    timeout_seconds = 300,
    alias = "l3dg3rr_hsm_transition"
)]
pub fn transition(arguments: Transition) -> Result<Status> {
    let (mut machine, target) = (Machine::open(arguments.year.year)?, arguments.target_state);
    let state = machine.position.state;
    if let Some(next) = state.next().filter(|next| target > *next) {
        let message = format!(
            "From {state} the next state is {next}, not {target}. resume moves as far as the books allow."
        );
        return Err(Error::new("invalid_transition", message));
    }
    if arguments.target_substate == Some(Substate::Pending) && target != Stage::Ingest {
        return Err(Error::new(
            "invalid_transition",
            format!("{target} is entered as ready, not as pending."),
        ));
    }
    let blockers = Vec::from_iter(
        machine
            .work
            .iter()
            .filter(|task| task.stage < target && target > state),
    );
    let advice = Vec::from_iter(blockers.iter().map(|task| task.advice())).join(" ");
    match arguments.waive.filter(|reason| !reason.trim().is_empty()) {
        _ if blockers.is_empty() => machine.move_to(target, ""),
        Some(reason) => {
            let waived = Vec::from_iter(blockers.iter().map(|task| task.stage));
            machine.position.waived.extend(waived);
            machine.move_to(
                target,
                &format!(", waiving open work: {}", words::one_line(&reason)),
            )
        }
        None => {
            let message = format!(
                "{target} can't be entered yet. {advice} To go on regardless, give waive=REASON."
            );
            Err(Error::new("blocked", message).with_detail("next", serde_json::to_value(blockers)?))
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Resume {
    /// A marker from status. By default, the first state with work left.
    state_marker: Option<String>,
    #[serde(flatten)]
    year: Year,
}

/// Take up the work again: at a marker that was reached before, or at the first state with work left.
#[action(effects(record), timeout_seconds = 300, alias = "l3dg3rr_hsm_resume")]
pub fn resume(Resume { state_marker, year }: Resume) -> Result<Status> {
    let machine = Machine::open(year.year)?;
    let frontier = machine.frontier();
    let marked = state_marker
        .as_deref()
        .map(|marker| marked(marker, machine.position.furthest));
    let wanted = marked.transpose()?.unwrap_or(frontier);
    let mut status = machine.move_to(wanted.min(frontier), ", resuming")?;
    let note = format!(
        "The books have changed since {wanted} was reached, and {frontier} has work again."
    );
    status.notes.extend((frontier < wanted).then_some(note));
    Ok(status)
}

fn marked(marker: &str, furthest: Stage) -> Result<Stage> {
    let marker = marker.trim().to_lowercase();
    let is_its = |stage: &Stage| {
        ["ready", "pending"]
            .iter()
            .any(|substate| marker == format!("{stage}:{substate}:advanced"))
    };
    match Stage::ALL.into_iter().find(is_its) {
        Some(stage) if stage <= furthest => Ok(stage),
        Some(stage) => Err(Error::new(
            "unknown_marker",
            format!("{stage} was never reached; the furthest state is {furthest}."),
        )),
        None => Err(Error::bad_argument(
            "state_marker",
            "it reads STATE:SUBSTATE:advanced, as status gives it",
        )),
    }
}
