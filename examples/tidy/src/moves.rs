//! Planning moves, making them, and taking them back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tollgate_sdk::files::{self, Path};
use tollgate_sdk::store::{self, Space};
use tollgate_sdk::{Code, Error, Plan, Result, Step, action};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Move {
    pub from: Path,
    pub to: Path,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Moved {
    moved: Vec<Move>,
    /// Why each file that stayed could not be moved.
    failed: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Undo {
    /// The folder that was sorted.
    folder: Path,
}

/// Move back the files that the latest sort of a folder moved.
#[action(effects(write, record), plan = plan_undo)]
pub fn undo(Undo { folder }: Undo) -> Result<Moved> {
    let moved = make(way_back(&folder)?);
    if moved.failed.is_empty() {
        store::delete(key(&folder))?;
    }
    Ok(moved)
}

fn plan_undo(Undo { folder }: Undo) -> Result<Plan> {
    let summary = format!("Undo the latest sort of {folder}");
    Ok(plan(summary, &way_back(&folder)?))
}

pub fn plan(summary: String, moves: &[Move]) -> Plan {
    let mut plan = Plan::new(summary);
    plan.extend(moves.iter().map(|it| Step::rename_file(&it.from, &it.to)));
    plan
}

/// One failure does not fail the call, which would lose the record of the moves before it.
pub fn make(moves: Vec<Move>) -> Moved {
    let mut outcome = Moved::default();
    for next in moves {
        match files::rename(&next.from, &next.to) {
            Ok(()) => outcome.moved.push(next),
            Err(error) => outcome.failed.push(error.message),
        }
    }
    outcome
}

pub fn remember(folder: &Path, outcome: &Moved) -> Result<()> {
    match outcome.moved.is_empty() {
        true => Ok(()),
        false => store::put_json(key(folder), &outcome.moved),
    }
}

/// The latest sort in reverse, less the files that have since gone elsewhere.
fn way_back(folder: &Path) -> Result<Vec<Move>> {
    let none = || Error::new("nothing_to_undo", format!("{folder} has no sort to undo"));
    let made: Vec<Move> = Space::Working.get_json(&key(folder))?.ok_or_else(none)?;
    let is_gone = |path| files::stat(path).is_err_and(|error| error.code == Code::NotFound);
    let back = made.iter().filter(|made| !is_gone(&made.to));
    let back = back.map(|made| Move {
        from: made.to.clone(),
        to: made.from.clone(),
    });
    Ok(back.collect())
}

/// The 1 is the version of what is stored.
fn key(folder: &Path) -> String {
    format!("sorted/1/{folder}")
}
