//! Whether the namespace, its metrics and its list of hubs may be read. Nothing is changed.

use jiff::SignedDuration;

use super::finding::{Finding, Outcome, Subject};
use super::patience::Patience;
use crate::azure::{ArmError, ArmNamespace, ListedHub};
use crate::worker::plan::Plan;

const SUBJECT: Subject = Subject::ResourceManager;

pub(super) async fn read_namespace(plan: &Plan) -> Vec<Finding> {
    let throughput = &plan.spec.throughput;
    let Some(namespace) = plan.arm_namespace() else {
        return Vec::new();
    };
    let mut findings = vec![match read(namespace).await {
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

async fn read(namespace: Result<ArmNamespace, ArmError>) -> Result<String, ArmError> {
    let namespace = namespace?;
    let read = async {
        let (description, now) = namespace.describe().await?;
        let tier = &description.sku.name;
        // A worker reads no others' metrics.
        if !description.sku.has_throughput_units() {
            return Ok(format!("the {tier} namespace may be read"));
        }
        let since = now.checked_sub(SignedDuration::from_mins(5)).unwrap_or(now);
        namespace.traffic(since, now).await?;
        Ok(format!("the {tier} namespace and its metrics may be read"))
    };
    in_time(&namespace, read).await
}

/// `None` if the spec has no resource ID.
pub(super) async fn list_hubs(plan: &Plan) -> Option<Result<Vec<ListedHub>, ArmError>> {
    Some(match plan.arm_namespace()? {
        Ok(namespace) => in_time(&namespace, namespace.list_hubs()).await,
        Err(error) => Err(error),
    })
}

async fn in_time<T>(
    namespace: &ArmNamespace,
    calls: impl Future<Output = Result<T, ArmError>>,
) -> Result<T, ArmError> {
    let answer = tokio::time::timeout(Patience::SHORT.duration(), calls).await;
    answer.unwrap_or_else(|_| Err(namespace.unanswered()))
}
