//! What a status is worked out from.

use jiff::Timestamp;

use super::progress::Progress;
use crate::api::{EventHubCapture, EventHubCaptureSpec, StartStatus};
use crate::operator::children::Children;
use crate::operator::observe::{Reports, Snapshot};
use crate::operator::status::Fleet;
use crate::protocol::{Problem, Report};

/// All that one reconcile found.
pub(crate) struct Facts<'a> {
    pub spec: &'a EventHubCaptureSpec,
    pub start: &'a StartStatus,
    pub snapshot: &'a Snapshot<EventHubCapture>,
    pub reports: &'a Reports<Report>,
    pub progress: &'a Progress<'a>,
    pub children: &'a Children,
    /// What stopped the last attempt to apply `children`.
    pub failure: Option<&'a Problem>,
    pub now: Timestamp,
}

impl<'a> Facts<'a> {
    pub(super) fn fleet(&self) -> Fleet<'a, EventHubCapture> {
        Fleet {
            snapshot: self.snapshot,
            reports: self.reports,
            children: self.children,
            now: self.now,
        }
    }
}
