//! One look at the namespace, and the step that follows from it.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::api::{AutoDeflate, AutoDeflateStatus, DRY_RUN, Scale};
use crate::azure::{ArmError, ArmNamespace, Description, Sku};
use crate::protocol::NamespaceReport;
use crate::throughput::{
    Decision, Evidence, History, Hold, LOOK_BACK, METRICS_LAG, Minute, OwnLoad, Provisioned,
    UnitsChange, decide, ingress_units, utilization_percent,
};
use crate::worker::state::WorkerState;

pub(super) struct NamespaceMonitor {
    namespace: ArmNamespace,
    settings: Option<AutoDeflate>,
    worker: Arc<WorkerState>,
    history: History,
    /// What stops autoDeflate. It stands between steps, when only reads are tried.
    obstacle: Option<ArmError>,
}

impl NamespaceMonitor {
    pub fn new(
        namespace: ArmNamespace,
        settings: Option<AutoDeflate>,
        worker: Arc<WorkerState>,
    ) -> Self {
        Self {
            namespace,
            settings,
            worker,
            history: History::default(),
            obstacle: None,
        }
    }

    pub fn is_stepping(&self) -> bool {
        self.history.awaited_units().is_some()
    }

    pub fn standing_problem(&self) -> Option<&ArmError> {
        self.obstacle.as_ref()
    }

    /// The report holds what was learnt before any failure.
    pub async fn round(&mut self) -> (NamespaceReport, Result<(), ArmError>) {
        let mut report = NamespaceReport::default();
        let outcome = self.look(&mut report).await;
        report.last_scale = self.history.last_scale.clone();
        (report, outcome)
    }

    async fn look(&mut self, report: &mut NamespaceReport) -> Result<(), ArmError> {
        let (description, now) = self.namespace.describe().await?;
        let provisioned = provisioned(&description);
        self.note(&provisioned, now);
        report.tier = Some(description.sku.name.clone());
        report.provisioned_units = description.units();
        report.auto_inflate = Some(provisioned.auto_inflate);
        report.maximum_units = description
            .properties
            .maximum_throughput_units
            .filter(|_| provisioned.auto_inflate);

        let minutes = self.usage(&description.sku, now).await?;
        report.utilization_percent = utilization_percent(&minutes, provisioned.units, now);

        let Some(settings) = self.settings.clone() else {
            return Ok(());
        };
        let evidence = Evidence {
            namespace: &provisioned,
            minutes: &minutes,
            own: own_load(&self.worker),
            changed_by_others: self.history.changed_by_others,
            changed_by_us: self.history.changed_by_us,
            now,
        };
        let decision = decide(&settings, evidence);
        let outcome = self.act(&settings, decision, &description, now).await;
        report.auto_deflate = Some(self.explain(&settings, decision, provisioned.units));
        outcome
    }

    fn note(&mut self, provisioned: &Provisioned, now: Timestamp) {
        match self.history.observe(provisioned, now) {
            UnitsChange::None => return,
            UnitsChange::StepIgnored => {
                let message = "Resource Manager did not refuse lower units, but they are unchanged. Look in the \
                               namespace's activity log for the cause";
                self.obstacle = Some(ArmError::new("UnitsUnchanged", true, message));
                return;
            }
            UnitsChange::OurStep => {
                self.obstacle = None;
                self.worker.metrics.deflated();
            }
            UnitsChange::OthersStep => {}
        }
        if let Some(Scale {
            from, to, reason, ..
        }) = &self.history.last_scale
        {
            tracing::info!("the namespace's units went from {from} to {to}: {reason}");
        }
    }

    async fn usage(&self, sku: &Sku, now: Timestamp) -> Result<Vec<Minute>, ArmError> {
        if !sku.has_throughput_units() {
            return Ok(Vec::new());
        }
        let look_back = if self.settings.is_some() {
            LOOK_BACK
        } else {
            SignedDuration::ZERO
        };
        // From a whole minute, so that the first point is not a partial one.
        let past_the_minute = SignedDuration::from_secs(now.as_second() % 60);
        let totals = self
            .namespace
            .traffic(now - look_back - METRICS_LAG - past_the_minute, now)
            .await?;
        Ok(Vec::from_iter(totals.into_iter().map(|it| {
            let (incoming, outgoing) = (
                (it.incoming_events, it.incoming_bytes),
                (it.outgoing_events, it.outgoing_bytes),
            );
            Minute::new(it.start, incoming, outgoing, it.throttled_requests > 0.0)
        })))
    }

    async fn act(
        &mut self,
        settings: &AutoDeflate,
        decision: Decision,
        seen: &Description,
        now: Timestamp,
    ) -> Result<(), ArmError> {
        let off = ArmError::new("AutoInflateOff", true, Hold::AutoInflateOff.explanation());
        self.obstacle.take_if(|obstacle| *obstacle == off);
        match decision {
            Decision::Hold(Hold::AutoInflateOff) => self.obstacle = Some(off),
            Decision::Hold(Hold::NothingToSave) => self.obstacle = None,
            Decision::Lower {
                to,
                peak,
                is_due: true,
            } if !settings.dry_run && !self.is_stepping() => {
                let reason = format!("autoDeflate lowered them, as {}", grounds(settings, peak));
                return self
                    .step(
                        seen,
                        Scale {
                            time: now,
                            from: seen.sku.capacity,
                            to,
                            reason,
                        },
                    )
                    .await;
            }
            _ => {}
        }
        Ok(())
    }

    async fn step(&mut self, seen: &Description, step: Scale) -> Result<(), ArmError> {
        // The change can't be made conditional, so this narrows the race with auto-inflate.
        if self.namespace.describe().await?.0 != *seen {
            return Ok(());
        }
        let outcome = self
            .namespace
            .set_capacity(&Sku {
                capacity: step.to,
                ..seen.sku.clone()
            })
            .await;
        match &outcome {
            Err(error) if error.needs_person => self.obstacle = Some(error.clone()),
            Err(error) if !error.may_have_arrived() => {}
            _ => self.history.ask(step),
        }
        outcome
    }

    fn explain(&self, settings: &AutoDeflate, decision: Decision, from: i32) -> AutoDeflateStatus {
        let (reason, message, target_units) = match (self.history.awaited_units(), decision) {
            (Some(to), _) => (
                "Lowering".into(),
                format!("Azure has been asked to go to {to} units"),
                Some(to),
            ),
            (None, Decision::Hold(hold)) => (hold.as_str().into(), hold.explanation().into(), None),
            (None, Decision::Lower { to, peak, .. }) => {
                let (reason, verb) = if settings.dry_run {
                    (DRY_RUN, "would")
                } else {
                    ("Scheduled", "will")
                };
                let message = format!(
                    "units {verb} go from {from} to {to} late in the hour, as {}",
                    grounds(settings, peak)
                );
                (reason.into(), message, Some(to))
            }
        };
        AutoDeflateStatus {
            reason,
            message,
            target_units,
        }
    }
}

fn grounds(settings: &AutoDeflate, peak: f64) -> String {
    let AutoDeflate {
        min_units,
        target_utilization_percent: percent,
        ..
    } = settings;
    format!(
        "the last hour's peak took {peak:.1}, the target is {percent}% and minUnits is {min_units}"
    )
}

fn provisioned(description: &Description) -> Provisioned {
    let Description { sku, properties } = description;
    Provisioned {
        units: sku.capacity,
        auto_inflate: sku.name == "Standard" && properties.is_auto_inflate_enabled == Some(true),
        settled: properties
            .provisioning_state
            .as_ref()
            .is_some_and(|it| it.eq_ignore_ascii_case("Succeeded")),
        updated: properties.updated(),
    }
}

fn own_load(worker: &WorkerState) -> OwnLoad {
    let partitions = worker.report().partitions;
    let ingress = partitions.iter().filter_map(|it| it.ingress);
    let (events, bytes) = ingress.fold((0.0, 0.0), |sum, it| {
        (sum.0 + it.events_per_second, sum.1 + it.bytes_per_second)
    });
    OwnLoad {
        ingress_units: ingress_units(events, bytes),
        lag_seconds: partitions
            .iter()
            .map(|it| it.lag_seconds)
            .max()
            .unwrap_or(0),
    }
}
