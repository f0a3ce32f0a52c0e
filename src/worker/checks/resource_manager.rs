//! Whether the namespace and its metrics may be read. Nothing is changed.

use jiff::SignedDuration;

use super::finding::{Finding, Outcome, Subject};
use super::patience::Patience;
use crate::azure::{ArmError, ArmNamespace};
use crate::worker::plan::Plan;

const SUBJECT: Subject = Subject::ResourceManager;

pub(super) async fn read_namespace(plan: &Plan) -> Vec<Finding> {
    let throughput = &plan.spec.throughput;
    let Some(id) = &throughput.namespace_resource_id else {
        return Vec::new();
    };
    let mut findings = vec![match read(plan, id).await {
        Ok(passed) => SUBJECT.passed(passed),
        Err(error) => SUBJECT.found(Outcome::FailedInResourceManager(error)),
    }];
    if (throughput.auto_deflate.as_ref()).is_some_and(|it| !it.dry_run) {
        findings.push(SUBJECT.unproved(
            "autoDeflate also needs Microsoft.EventHub/namespaces/write, which only a change would prove",
        ));
    }
    findings
}

async fn read(plan: &Plan, id: &str) -> Result<String, ArmError> {
    let namespace = ArmNamespace::new(plan.identity.clone()?, id)?;
    let read = async {
        let (description, now) = namespace.describe().await?;
        let tier = &description.sku.name;
        // Only these have units with a fixed rate, so a worker reads no others' metrics.
        if !["Basic", "Standard"].contains(&tier.as_str()) {
            return Ok(format!("the {tier} namespace may be read"));
        }
        let since = now.checked_sub(SignedDuration::from_mins(5)).unwrap_or(now);
        namespace.traffic(since, now).await?;
        Ok(format!("the {tier} namespace and its metrics may be read"))
    };
    let answer = tokio::time::timeout(Patience::SHORT.duration(), read).await;
    answer.unwrap_or_else(|_| Err(namespace.unanswered()))
}
