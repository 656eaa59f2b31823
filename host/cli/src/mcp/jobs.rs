//! Attends a call for as long as a client will wait, and then keeps it as a job.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tollgate_gate::policy::{CallerName, Code, Error, JobId, Limits, Result};
use tollgate_gate::{Call, Progress, Reply, Session, SharedJob, Watch};

use super::Context;
use super::progress::Relay;
use crate::blocking::{ask, heard};

/// Of each caller's jobs that have ended, so many of the newest are kept.
const ENDED_JOBS_KEPT: usize = 100;
/// The least that `job_after_seconds` can be. Most calls end sooner, and never look it up.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
/// How long a cancelled call gets to settle.
const GRACE: Duration = Duration::from_secs(5);

/// How often a job of another replica's is looked at, and a job of this one's for its cancellation.
const POLL: Duration = Duration::from_millis(250);

/// The calls of this process.
#[derive(Default)]
pub struct Jobs {
    /// Those that became jobs, each caller's oldest first.
    kept: Mutex<HashMap<CallerName, Vec<Job>>>,
    ending: CancellationToken,
    /// Each running call holds a receiver, so this is closed when none runs.
    running: watch::Sender<()>,
}

#[derive(Clone)]
struct Job {
    id: JobId,
    cancel: CancellationToken,
    progress: watch::Receiver<Progress>,
    outcome: watch::Receiver<Option<Result<Reply>>>,
}

/// A call in progress, for whoever attends it.
pub struct Begun {
    cancel: CancellationToken,
    progress: watch::Receiver<Progress>,
    outcome: oneshot::Receiver<Result<Reply>>,
}

/// The same, for the thread that makes it.
pub struct Errand {
    pub watch: Watch,
    pub answer: oneshot::Sender<Result<Reply>>,
    _running: watch::Receiver<()>,
}

impl Begun {
    pub fn has_reported(&self) -> bool {
        self.progress.borrow().has_changed()
    }
}

impl Jobs {
    pub fn begin(&self) -> (Begun, Errand) {
        let (report, progress) = watch::channel(Progress::default());
        let ((answer, outcome), cancel) = (oneshot::channel(), self.ending.child_token());
        let errand = Errand {
            watch: Watch {
                cancel: cancel.clone(),
                on_progress: Some(Arc::new(move |progress| {
                    drop(report.send_replace(progress))
                })),
            },
            answer,
            _running: self.running.subscribe(),
        };
        (
            Begun {
                cancel,
                progress,
                outcome,
            },
            errand,
        )
    }

    pub async fn call(&self, session: &Session, call: Call, context: &Context) -> Result<Reply> {
        let call = move |session: &Session, watch| session.call(Call { watch, ..call });
        let begun = self.hand_over(session, call);
        self.attend(session, context, Instant::now(), begun).await
    }

    /// The client has been waiting since `began`.
    pub async fn apply(
        &self,
        session: &Session,
        plan: String,
        context: &Context,
        began: Instant,
    ) -> Result<Reply> {
        let apply = move |session: &Session, watch| session.apply(&plan, None, watch);
        let begun = self.hand_over(session, apply);
        self.attend(session, context, began, begun).await
    }

    /// How one of the caller's own jobs stands, once it has ended or `patience` has.
    pub async fn status(&self, session: &Session, id: &JobId, patience: Duration) -> Result<Reply> {
        if let Some(job) = self.find(session, id) {
            job.wait(patience).await;
            return Ok(job.reply());
        }
        let end = Instant::now() + patience;
        loop {
            let asked = id.clone();
            let outcome = ask(session, move |it| it.shared_job(&asked)).await?;
            if outcome.is_some() || Instant::now() >= end {
                return Ok(standing(id, outcome, &Progress::default()));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    pub async fn cancel(&self, session: &Session, id: &JobId) -> Result<Reply> {
        match (self.find(session, id), id.clone()) {
            (Some(job), _) => job.cancel.cancel(),
            (None, id) => ask(session, move |it| it.cancel_shared_job(&id)).await?,
        }
        self.status(session, id, GRACE).await
    }

    fn find(&self, session: &Session, id: &JobId) -> Option<Job> {
        let jobs = self.kept.lock();
        let mut own = jobs.get(&session.caller().name).into_iter().flatten();
        own.find(|job| job.id == *id).cloned()
    }

    pub async fn end_all(&self) {
        self.ending.cancel();
        let _ = tokio::time::timeout(GRACE, self.running.closed()).await;
    }

    fn hand_over(
        &self,
        session: &Session,
        work: impl FnOnce(&Session, Watch) -> Result<Reply> + Send + 'static,
    ) -> Begun {
        let (begun, errand) = self.begin();
        drop(ask(session, move |session| {
            let Errand {
                watch,
                answer,
                _running,
            } = errand;
            Ok(answer.send(work(session, watch)).is_ok())
        }));
        begun
    }

    pub async fn attend(
        &self,
        session: &Session,
        context: &Context,
        began: Instant,
        Begun {
            cancel,
            progress,
            outcome,
        }: Begun,
    ) -> Result<Reply> {
        let abandonment = cancel.clone().drop_guard();
        let mut outcome = Box::pin(heard(outcome));
        let mut relay = Relay::new(context, progress.clone());
        tokio::select! {
            biased;
            outcome = &mut outcome => {
                relay.finish().await;
                return outcome;
            }
            () = context.ct.cancelled() => {
                cancel.cancel();
                return outcome.await;
            }
            () = patience_ends(session, began) => {}
            () = relay.run() => {}
        }
        let (settle, settled) = watch::channel(None);
        let job = Job {
            id: JobId::random(),
            cancel: abandonment.disarm(),
            progress,
            outcome: settled,
        };
        let id = job.id.clone();
        // If the database is away, the job is still this replica's to answer for.
        let shared = ask(session, move |it| it.share_job(&id))
            .await
            .ok()
            .flatten();
        let (own, running) = (session.clone(), self.running.subscribe());
        tokio::spawn(async move {
            let ended = match shared {
                Some(shared) => attend_for_replicas(&own, shared, cancel, outcome).await,
                None => outcome.await,
            };
            settle.send_replace(Some(ended));
            drop(running);
        });
        Err(self.keep(session, job))
    }

    fn keep(&self, session: &Session, job: Job) -> Error {
        let message = format!(
            "the call goes on as {id}. Do not repeat it.\n\
             To wait for its result: the tollgate tool, with action=status id={id} wait_seconds=30",
            id = job.id
        );
        let notice = Error::new(Code::StillRunning, message).with("job", job.reply().value);
        let mut jobs = self.kept.lock();
        let own = jobs.entry(session.caller().name.clone()).or_default();
        if own.iter().filter(|job| job.has_ended()).count() >= ENDED_JOBS_KEPT {
            own.extract_if(.., |job| job.has_ended()).next();
        }
        own.push(job);
        // Calling again would start the work a second time.
        Error {
            retryable: false,
            ..notice
        }
    }
}

impl Job {
    async fn wait(&self, patience: Duration) {
        let mut outcome = self.outcome.clone();
        let _ = tokio::time::timeout(patience, outcome.wait_for(Option::is_some)).await;
    }

    fn reply(&self) -> Reply {
        standing(
            &self.id,
            self.outcome.borrow().clone(),
            &self.progress.borrow(),
        )
    }

    fn has_ended(&self) -> bool {
        self.outcome.borrow().is_some()
    }
}

/// How a job stands, with the artifacts that it made.
fn standing(id: &JobId, outcome: Option<Result<Reply>>, progress: &Progress) -> Reply {
    let (status, member, fact, artifacts): (_, _, Value, _) = match outcome {
        None => ("running", "progress", json!(progress), Vec::new()),
        Some(Ok(reply)) => ("done", "result", reply.value, reply.artifacts),
        Some(Err(error)) => ("failed", "error", json!(error), Vec::new()),
    };
    Reply {
        value: json!({ "id": id, "status": status, member: fact }),
        artifacts,
    }
}

/// Passes on a cancellation that reached another replica, and leaves the outcome for them.
async fn attend_for_replicas(
    session: &Session,
    mut shared: SharedJob,
    cancel: CancellationToken,
    mut outcome: impl Future<Output = Result<Reply>> + Unpin,
) -> Result<Reply> {
    let ended = loop {
        if let Ok(ended) = tokio::time::timeout(POLL, &mut outcome).await {
            break ended;
        }
        let is_cancelled;
        (is_cancelled, shared) = ask(session, |_| Ok((shared.is_cancelled(), shared))).await?;
        if is_cancelled {
            cancel.cancel();
        }
    };
    let kept = ended.clone();
    if let Err(error) = ask(session, move |_| shared.settle(&kept)).await {
        tracing::warn!("the other replicas can't be told how a job ended: {error}");
    }
    ended
}

/// How long a client can be kept waiting.
pub async fn patience(session: &Session) -> Duration {
    let limits = ask(session, |session| session.gate().limits()).await;
    Limits::seconds(limits.unwrap_or_default().job_after_seconds)
}

async fn patience_ends(session: &Session, began: Instant) {
    tokio::time::sleep(LEAST_PATIENCE).await;
    tokio::time::sleep_until(began + patience(session).await).await;
}
