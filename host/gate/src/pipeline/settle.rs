//! Running the action, and committing what it did together with its last journal entry.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use tollgate_policy::{Code, Error, Phase, Plan, Result, Status, Step};
use tollgate_sandbox::{Program, Ran};
use tollgate_state::journal::{Entry, Kind, Usage};
use tollgate_state::{Change, Landed};

use super::Reply;
use super::pass::Pass;

/// The error, with what the plugin attached.
pub(super) fn with_evidence(error: Error, usage: &Usage) -> Error {
    match &usage.evidence {
        Some(evidence) => error.with("evidence", evidence.records.clone()),
        None => error,
    }
}

impl Pass<'_> {
    /// Runs a call that has nothing to approve. If risky input ends it, `risky` is told the step.
    pub(super) fn run_unplanned(&mut self, risky: &mut Option<Step>) -> Result<Reply> {
        self.entry.usage.evidence = None;
        let _turn = self.take_writers_turn(&[])?;
        let (program, _slot) = self.enter_sandbox()?;
        let started = self.entry.then(Kind::Started);
        match self.session.gate.is_replica() {
            // Its first entry is how a replica learns that its rules still hold.
            true => self.session.record_confirming(&started)?,
            false => self.journal().hold(started),
        }
        let began = Instant::now();
        let mut ran = self.act(&program, self.save_step().into_iter().collect(), began);
        *risky = ran.risky.take();
        self.settle(ran, began, None)
    }

    /// Runs the action under these steps, and checks its result.
    pub(super) fn act(
        &self,
        program: &Arc<Program>,
        steps: Vec<Step>,
        began: Instant,
    ) -> Ran<Value> {
        let run = self.run(Phase::Calling(steps.clone()), Some(steps), began);
        let mut ran = program.call(run, self.request());
        ran.outcome = ran.outcome.and_then(|result| {
            self.callable.checks()[1]
                .verify(&self.callable.action().output, &result)
                .map_err(|error| {
                    let problem = error.message.replacen("arguments: ", "", 1);
                    Error::new(
                        Code::BadResult,
                        format!(
                            "the result of {} breaks its schema: {problem}",
                            self.callable.address
                        ),
                    )
                })?;
            Ok(result)
        });
        ran
    }

    /// Keeps what a successful run wrote, and nothing of a failed one.
    pub(super) fn settle(
        &self,
        ran: Ran<Value>,
        began: Instant,
        mut plan: Option<Plan>,
    ) -> Result<Reply> {
        let Ran {
            outcome,
            usage,
            steps_done,
            risky: _,
            writes,
            artifacts,
        } = ran;
        let journal = self.journal();
        let mut entry = Entry {
            stage: self.entry.stage,
            steps: steps_done.clone(),
            duration_us: began.elapsed().as_micros().try_into().ok(),
            usage,
            ..journal.entry.then(Kind::Settled)
        };

        let committed = outcome.and_then(|value| {
            let (owner, limits) = (&self.store(), self.limits());
            let mut changes = Vec::new();
            if !writes.is_empty() {
                changes.push(Change::Store {
                    owner,
                    writes: &writes,
                    quota_mib: limits.store_mib,
                });
            }
            let quota_mib = limits.artifact_quota_mib;
            changes.extend(artifacts.iter().map(|artifact| Change::NewArtifact {
                artifact,
                quota_mib,
            }));
            let artifacts: Vec<_> = artifacts
                .iter()
                .map(|artifact| artifact.about().clone())
                .collect();
            if let Some(plan) = &mut plan {
                plan.artifacts = artifacts
                    .iter()
                    .map(|artifact| artifact.id.clone())
                    .collect();
                (plan.status, plan.outcome) = (Status::Applied, Some(Ok(value.clone())));
                changes.push(Change::MovePlan {
                    from: Status::Applying,
                    plan,
                });
            }
            entry.outcome = Some("ok".to_owned());
            match journal.record(&entry, changes)? {
                Landed::Yes => Ok(Reply { value, artifacts }),
                Landed::Overtaken => {
                    let message = "the apply lost its lock while the database was away, and its plan has been marked interrupted. The plugin's store is unchanged.";
                    Err(Error::new(Code::Interrupted, message))
                }
            }
        });

        committed.or_else(|mut error| {
            let has_begun = plan.is_some() || !steps_done.is_empty();
            if has_begun {
                error = error.with("steps_done", steps_done);
            }
            error = with_evidence(error, &entry.usage);
            let change = plan.as_mut().map(|plan| {
                error.retryable = false;
                plan.artifacts.clear();
                (plan.status, plan.outcome) = (Status::Failed, Some(Err(error.clone())));
                Change::MovePlan {
                    from: Status::Applying,
                    plan,
                }
            });
            let landed = journal.record(&entry.ending(Some(&error)), change.into_iter().collect());
            // Where even this can't be written, the caller must still hear what was done.
            let landed = landed.map_err(|cause| if has_begun { error.clone() } else { cause })?;
            match plan.filter(|_| landed == Landed::Overtaken) {
                // It is settled already: as interrupted, or by a commit whose answer was lost.
                Some(plan) => {
                    super::apply::outcome_of(self.session, self.session.stored_plan(&plan.id)?)
                }
                None => Err(error),
            }
        })
    }
}
