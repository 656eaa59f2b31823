//! A call's progress, as notifications.

use std::time::Duration;

use rmcp::model::ProgressNotificationParam;
use tokio::sync::watch::Receiver;
use tollgate_gate::Progress;

use super::Context;

/// However often a plugin reports, a client hears at most once in this time.
const PAUSE: Duration = Duration::from_millis(20);

/// Passes on the newest report, if the client asked for any.
pub struct Relay<'a> {
    context: &'a Context,
    reports: Receiver<Progress>,
    sent: Option<f64>,
}

impl<'a> Relay<'a> {
    pub fn new(context: &'a Context, reports: Receiver<Progress>) -> Relay<'a> {
        Relay {
            context,
            reports,
            sent: None,
        }
    }

    /// Runs until it is dropped.
    pub async fn run(&mut self) {
        while self.is_wanted() && self.reports.changed().await.is_ok() {
            self.send().await;
            tokio::time::sleep(PAUSE).await;
        }
        std::future::pending().await
    }

    /// Sends a report that came too late for [`Relay::run`].
    pub async fn finish(mut self) {
        if self.is_wanted() && self.reports.borrow().has_changed() {
            self.send().await;
        }
    }

    fn is_wanted(&self) -> bool {
        self.context.meta.get_progress_token().is_some()
    }

    async fn send(&mut self) {
        let Some(token) = self.context.meta.get_progress_token() else {
            return;
        };
        let report = self.reports.borrow_and_update().clone();
        // The protocol wants each figure above the last, and a plugin may start a second count.
        let done = (report.done as f64).max(self.sent.map_or(0.0, f64::next_up));
        self.sent = Some(done);
        let mut notice = ProgressNotificationParam::new(token, done);
        notice.total = report
            .total
            .map(|total| total as f64)
            .filter(|total| *total >= done);
        notice.message = Some(report.message).filter(|message| !message.is_empty());
        let _ = self.context.peer.notify_progress(notice).await;
    }
}
