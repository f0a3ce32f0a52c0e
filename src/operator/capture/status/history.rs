//! What status depends on besides the present moment. A new leader starts it afresh, which at
//! worst lengthens a wait.

use jiff::Timestamp;
use serde_json::json;

use super::change::changed_fields;
use super::progress::Progress;
use super::roster::Roster;
use crate::api::{
    Backlog, EventHubCapture, EventHubCaptureSpec, EventHubCaptureStatus, SpecChange,
    ThroughputStatus,
};
use crate::operator::observe::ObservedResource;
use crate::operator::status::ReadyGrace;
use crate::throughput::{CatchUp, HubLoad, SmoothedUnits, UNMEASURED_LIMIT};

/// Below this lag a worker is live, and its backlog is only what is in flight.
const BEHIND_SECONDS: i64 = 5;

pub(crate) struct StatusHistory {
    pub roster: Roster,
    pub(super) grace: ReadyGrace,
    measured_at: Timestamp,
    smoothed: SmoothedUnits,
    catch_up: CatchUp,
    last_valid_spec: Option<EventHubCaptureSpec>,
}

impl StatusHistory {
    pub(crate) fn new(status: &EventHubCaptureStatus, now: Timestamp) -> Self {
        Self {
            grace: ReadyGrace::new(&status.conditions, now),
            measured_at: now,
            smoothed: SmoothedUnits::new(
                status.throughput.as_ref().and_then(|it| it.required_units),
            ),
            catch_up: CatchUp::default(),
            roster: Roster::default(),
            last_valid_spec: None,
        }
    }

    pub(super) fn last_change(
        &mut self,
        capture: &ObservedResource<EventHubCapture>,
        previous: &EventHubCaptureStatus,
        now: Timestamp,
    ) -> Option<SpecChange> {
        let spec = capture.spec.as_ref().ok();
        let before = spec.and_then(|it| self.last_valid_spec.replace(it.clone()));
        if !(1..capture.generation).contains(&previous.observed_generation) {
            return previous.last_change.clone();
        }
        Some(SpecChange {
            generation: capture.generation,
            time: now,
            fields: before.map_or_else(Vec::new, |it| changed_fields(&json!(it), &json!(spec))),
        })
    }

    pub(crate) fn load(
        &mut self,
        progress: &Progress,
        previous: &EventHubCaptureStatus,
        now: Timestamp,
    ) -> HubLoad {
        let (reading, measured) = (progress.required_units(), progress.is_measured());
        if !self.measured_lately(now) {
            self.smoothed = SmoothedUnits::default();
        }
        if measured {
            self.measured_at = now;
        }
        self.smoothed.observe(reading, measured, now);
        HubLoad {
            partitions: progress.partition_count(previous),
            required_units: self.smoothed.units().unwrap_or(reading),
            unmeasured_for: (!measured || self.smoothed.is_rising())
                .then(|| now.duration_since(self.measured_at)),
        }
    }

    pub(super) fn measured_lately(&self, now: Timestamp) -> bool {
        now.duration_since(self.measured_at) <= UNMEASURED_LIMIT
    }

    pub(super) fn with_units(&self, throughput: ThroughputStatus) -> ThroughputStatus {
        ThroughputStatus {
            required_units: self.smoothed.units(),
            ..throughput
        }
    }

    pub(super) fn with_estimate(
        &mut self,
        backlog: Option<Backlog>,
        now: Timestamp,
    ) -> Option<Backlog> {
        let behind = backlog
            .as_ref()
            .filter(|it| it.lag_seconds >= BEHIND_SECONDS)
            .map(|it| it.events);
        let catch_up_seconds = self.catch_up.estimate(now, behind);
        backlog.map(|backlog| Backlog {
            catch_up_seconds,
            ..backlog
        })
    }
}
