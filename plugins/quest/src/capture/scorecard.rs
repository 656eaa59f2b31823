use headset::android::{FrameSample, LogLine, Thermal};
use headset::{Answers, Fleet, Outcomes, QUERY_TIME};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tollgate_sdk::adb::Operation;
use tollgate_sdk::artifacts::{self, Artifact};
use tollgate_sdk::{Error, Result, action, files};

use super::history::{History, recent_log};
use super::metrics::{Comparison, Metrics};
use super::{Capture, file_name};

const MOST_BASELINE_MIB: u32 = 4;
use crate::evidence::{self, Fact, Record};
use crate::observe::apps::first_pid;

#[derive(Deserialize, JsonSchema)]
pub struct Score {
    #[serde(flatten)]
    capture: Capture,
    /// The app, such as com.example.tour.
    package: String,
    /// How much of the app's latest running to score: 30 by default.
    #[schemars(range(min = 1))]
    seconds: Option<u32>,
    /// An earlier scorecard's file or artifact. By default, the last for this app and headset.
    baseline: Option<files::Path>,
}

#[derive(Serialize, JsonSchema)]
pub struct Scorecard {
    /// The process whose frames were scored.
    pid: u32,
    running: bool,
    /// How many seconds of frames the log had.
    samples: usize,
    target_fps: Option<u32>,
    lowest_fps: Option<u32>,
    /// Frames that came too late.
    stale_frames: u64,
    metrics: Metrics,
    /// Null if there is nothing to compare with.
    comparison: Option<Comparison>,
    /// The metrics as a file, to keep as a baseline.
    artifact: Artifact,
}

/// Score an app's latest frames from the log: frame rate, GPU time, crashes and GPU faults, compared
/// with an earlier scorecard. Let the app run first.
#[action(effects(capture, record), timeout_seconds = 60)]
pub fn scorecard(score: Score) -> Result<Outcomes<Scorecard>> {
    let fleet = score.capture.fleet()?;
    let baseline = score.baseline.as_ref().map(read_baseline).transpose()?;
    let (queries, earlier) = (score.queries(&fleet), evidence::recent()?);
    fleet.outcomes(fleet.run(&queries, QUERY_TIME).into_iter().map(|answers| {
        let last = || score.last(&answers.serial, &earlier);
        score.read(&answers, &queries, baseline.as_ref().or_else(last))
    }))
}

impl Score {
    fn queries(&self, fleet: &Fleet) -> [Operation; 4] {
        [
            Operation::ProcessId {
                package: self.package.clone(),
            },
            Operation::Thermal,
            Operation::Log {
                lines: None,
                pid: None,
                tag: Some("VrApi".to_owned()),
            },
            recent_log(fleet),
        ]
    }

    fn last<'a>(&self, serial: &str, earlier: &'a [Record]) -> Option<&'a Metrics> {
        let mut own = earlier.iter().filter(|record| record.serial == serial);
        own.find_map(|record| match &record.fact {
            Fact::Scorecard { package, metrics } if *package == self.package => Some(metrics),
            _ => None,
        })
    }

    fn read(
        &self,
        answers: &Answers,
        [process, thermal, frames, log]: &[Operation; 4],
        baseline: Option<&Metrics>,
    ) -> Result<Scorecard> {
        let (serial, package) = (&answers.serial, self.package.clone());
        let running = answers.parsed(process, first_pid);
        let history = History::read(&answers.text(log)?, &package, running);
        let pid = *history.pids.last().ok_or_else(|| {
            let message =
                format!("{package} is not running on {serial}. Start it with quest.launch.");
            Error::new("not_running", message)
        })?;
        let frames = answers.text(frames)?;
        let newest = frames
            .lines()
            .rev()
            .filter_map(|it| FrameSample::parse(&LogLine::parse(it)?));
        let own = newest.filter(|sample| sample.pid == pid);
        let samples = Vec::from_iter(own.take(self.seconds.unwrap_or(30) as usize));
        if samples.is_empty() && history.java_crashes + history.native_crashes == 0 {
            let message = format!(
                "{package} has logged no frames on {serial}. It draws only while the headset is worn: put it on, or use quest.settings proximity=worn."
            );
            return Err(Error::new("no_frames", message).retryable());
        }
        let thermal = answers.parsed(thermal, Thermal::parse);
        let metrics = Metrics::of(&samples, &history, thermal.map(|it| it.status));
        let name = file_name(serial, "scorecard.json");
        let scorecard = Scorecard {
            pid,
            running: running.is_some(),
            samples: samples.len(),
            target_fps: samples.iter().find_map(|it| it.target_fps),
            lowest_fps: samples.iter().map(|it| it.fps).min(),
            stale_frames: samples
                .iter()
                .filter_map(|it| it.stale)
                .map(u64::from)
                .sum(),
            comparison: baseline.map(|it| metrics.compared_with(it)).transpose()?,
            artifact: artifacts::create(&name, "application/json", metrics.exported()?)?,
            metrics: metrics.clone(),
        };
        evidence::keep(serial, Fact::Scorecard { package, metrics });
        Ok(scorecard)
    }
}

/// The artifact, or the action's whole result as a shell saved it, which for PowerShell is UTF-16.
fn read_baseline(path: &files::Path) -> Result<Metrics> {
    let saved: Value = files::read_document(path, MOST_BASELINE_MIB)?
        .parse()
        .unwrap_or_default();
    let metrics = Metrics::deserialize(saved.get("metrics").unwrap_or(&saved)).ok();
    metrics
        .filter(|it| *it != Metrics::default())
        .ok_or_else(|| {
            let problem = format!("{path} is no scorecard of one headset. Save one with out=FILE");
            Error::bad_argument("baseline", problem)
        })
}
