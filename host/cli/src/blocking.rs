//! The gate blocks, so the servers reach it from threads that may.

use tokio::sync::oneshot;
use tollgate_gate::Session;
use tollgate_gate::policy::{Code, Error, Result};

use crate::desk;

/// Hands the work over at once. It is done even if nobody awaits it.
pub fn ask<Value, Work>(
    session: &Session,
    work: Work,
) -> impl Future<Output = Result<Value>> + Send + use<Value, Work>
where
    Value: Send + 'static,
    Work: FnOnce(&Session) -> Result<Value> + Send + 'static,
{
    let (session, span) = (session.clone(), tracing::Span::current());
    let (answer, answered) = oneshot::channel();
    desk::hand_over(Box::new(move || {
        let _ = answer.send(span.in_scope(|| work(&session)));
    }));
    heard(answered)
}

/// What work on another thread came to.
pub async fn heard<Value>(answered: oneshot::Receiver<Result<Value>>) -> Result<Value> {
    let lost = "Tollgate itself failed in this call. Its standard error says why.";
    answered.await.map_err(|_| Error::new(Code::Io, lost))?
}
