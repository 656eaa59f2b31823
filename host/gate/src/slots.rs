//! Bounds the calls that run at once, and keeps some room that no one caller can take.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tollgate_policy::{CallerName, Code, Error, Limits, Result};
use tollgate_sandbox::Watch;

/// Each waiting call holds a thread, so one caller's flood must be turned away.
const MOST_WAITING: u32 = 128;

#[derive(Default)]
pub(crate) struct Slots {
    callers: Mutex<HashMap<CallerName, Counts>>,
    freed: Condvar,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    running: u32,
    waiting: u32,
}

pub(crate) struct Slot<'a> {
    slots: &'a Slots,
    caller: CallerName,
}

impl Slots {
    pub(crate) fn take(
        &self,
        caller: &CallerName,
        limits: &Limits,
        timeout: Duration,
        watch: &Watch,
    ) -> Result<Slot<'_>> {
        let most = limits.concurrent_calls.get();
        let began = Instant::now();
        let mut callers = self.callers.lock();
        loop {
            let running: u32 = callers.values().map(|counts| counts.running).sum();
            let own = callers.entry(caller.clone()).or_default();
            if running < most && own.running < (most * 3 / 4).max(1) {
                own.running += 1;
                return Ok(Slot {
                    slots: self,
                    caller: caller.clone(),
                });
            }
            if watch.cancel.is_cancelled() {
                return Err(Error::new(Code::Cancelled, "the call was cancelled"));
            }
            if own.waiting >= MOST_WAITING || began.elapsed() >= timeout {
                let message = format!(
                    "too many calls are running, under the limit concurrent_calls = {most}"
                );
                return Err(Error::new(Code::Busy, message));
            }
            own.waiting += 1;
            self.freed.wait_for(&mut callers, Duration::from_millis(50));
            callers.entry(caller.clone()).or_default().waiting -= 1;
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        if let Some(own) = self.slots.callers.lock().get_mut(&self.caller) {
            own.running -= 1;
        }
        self.slots.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_caller_cannot_take_every_slot() {
        let limits = Limits {
            concurrent_calls: 4.try_into().unwrap(),
            ..Limits::default()
        };
        let slots = Slots::default();
        let take = |caller| slots.take(&caller, &limits, Duration::ZERO, &Watch::default());
        let mut held: Vec<_> = (0..3).map(|_| take(CallerName::agent()).unwrap()).collect();
        assert_eq!(take(CallerName::agent()).err().unwrap().code, Code::Busy);
        let _last = take(CallerName::operator()).unwrap();
        assert!(take(CallerName::operator()).is_err());
        held.pop();
        assert!(take(CallerName::operator()).is_ok());
    }
}
