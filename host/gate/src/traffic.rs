//! The calls of this process: how many each caller may make, and how many have ended.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tollgate_policy::{CallerName, CallerRules, Code, Error, Result};
use tollgate_state::journal::Entry;

use crate::Gate;

const MINUTE: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Traffic {
    callers: Mutex<HashMap<CallerName, Use>>,
    ended: Mutex<BTreeMap<String, Ended>>,
}

#[derive(Default)]
struct Use {
    running: u32,
    /// When its whole minute's allowance is back. Each call puts that off by its share.
    restored_at: Option<Instant>,
}

/// One action's calls that have ended in this process.
#[derive(Clone, Default)]
pub struct Ended {
    /// How many were `done`, `refused` and `failed`.
    pub counts: BTreeMap<&'static str, u64>,
    /// The time that its plugin has run.
    pub time: Duration,
}

/// A call in progress.
pub(crate) struct Ticket<'a>(&'a Traffic, &'a CallerName);

impl Traffic {
    pub(crate) fn admit<'a>(
        &'a self,
        caller: &'a CallerName,
        rules: &CallerRules,
        now: Instant,
    ) -> Result<Ticket<'a>> {
        let refuse = |key: &str, most, wait: Duration| {
            let seconds = wait.as_secs_f64().ceil() as u64;
            let message = format!(
                "{caller} is at its limit, {key} = {most}. Try again in {seconds} s.\n\
                 To raise it: set {key} under [callers.{caller}] in tollgate.toml"
            );
            Err(Error::new(Code::Busy, message).with("retry_after_seconds", seconds))
        };
        let mut callers = self.callers.lock();
        let own = callers.entry(caller.clone()).or_default();
        if let Some(most) = rules
            .concurrent_calls
            .filter(|most| own.running >= most.get())
        {
            return refuse("concurrent_calls", most, Duration::from_secs(1));
        }
        if let Some(most) = rules.calls_per_minute {
            let restored_at = own.restored_at.map_or(now, |it| it.max(now)) + MINUTE / most.get();
            if restored_at > now + MINUTE {
                return refuse("calls_per_minute", most, restored_at - (now + MINUTE));
            }
            own.restored_at = Some(restored_at);
        }
        own.running += 1;
        Ok(Ticket(self, caller))
    }

    /// A name that led to no action is counted as `other`, so that no caller can add a series.
    pub(crate) fn count(&self, entry: &Entry) {
        let Some(ending) = entry.tallied_as() else {
            return;
        };
        let action = entry.component.as_ref().map_or("other", |_| &entry.action);
        let mut all = self.ended.lock();
        let ended = match all.get_mut(action) {
            Some(ended) => ended,
            None => all.entry(action.to_owned()).or_default(),
        };
        *ended.counts.entry(ending).or_default() += 1;
        ended.time += Duration::from_micros(entry.duration_us.unwrap_or_default());
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        if let Some(own) = self.0.callers.lock().get_mut(self.1) {
            own.running -= 1;
        }
    }
}

impl Gate {
    /// How many calls and applies this process has in progress.
    pub fn calls_in_progress(&self) -> u32 {
        self.traffic
            .callers
            .lock()
            .values()
            .map(|it| it.running)
            .sum()
    }

    /// The calls that have ended in this process, by action.
    pub fn calls_ended(&self) -> BTreeMap<String, Ended> {
        self.traffic.ended.lock().clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minutes_calls_may_come_at_once_and_then_one_for_each_share_of_the_minute() {
        let rules = CallerRules {
            calls_per_minute: 3.try_into().ok(),
            ..CallerRules::default()
        };
        let (traffic, agent, start) = (Traffic::default(), CallerName::agent(), Instant::now());
        let wait = |second| {
            let refusal = traffic
                .admit(&agent, &rules, start + Duration::from_secs(second))
                .err();
            refusal.map_or(0, |it| it.facts["retry_after_seconds"].as_u64().unwrap())
        };
        assert_eq!([0, 0, 0, 0, 15, 20, 21].map(wait), [0, 0, 0, 20, 5, 0, 19]);
    }
}
