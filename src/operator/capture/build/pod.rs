//! What is particular to a capture's pods.

use url::Url;

use crate::api::{EventHubCaptureSpec, Notification};
use crate::operator::settings::WorkerSettings;
use crate::operator::workload::PodPlan;
use crate::protocol::{
    CHECKPOINT_SECRET_DIR, DESTINATION_SECRET_DIR, FLUSH_SECONDS, NOTIFICATION_SECRET_DIR,
    SOURCE_SECRET_DIR,
};

const EVENT_GRID_SUFFIX_ENV: &str = "AZURE_EVENTGRID_SUFFIX";

pub(super) fn plan(settings: &WorkerSettings, spec: &EventHubCaptureSpec) -> PodPlan {
    let source = spec.source.connection_string_secret_ref.clone();
    let destination = spec.destination.connection_string_secret_ref.clone();
    let checkpoint = spec.checkpoint.connection_string_secret_ref.clone();
    PodPlan {
        command: "worker",
        service_account: spec.service_account_name.clone(),
        uses_workload_identity: uses_workload_identity(settings, spec),
        secrets: vec![
            (SOURCE_SECRET_DIR, source),
            (DESTINATION_SECRET_DIR, destination),
            (CHECKPOINT_SECRET_DIR, checkpoint),
            (NOTIFICATION_SECRET_DIR, spec.notification_secret()),
        ],
        workers: spec.workers.clone(),
        grace_seconds: FLUSH_SECONDS + 15,
    }
}

fn uses_workload_identity(settings: &WorkerSettings, spec: &EventHubCaptureSpec) -> bool {
    spec.source.connection_string_secret_ref.is_none()
        || spec.destination.connection_string_secret_ref.is_none()
        || (spec.checkpoint.storage_account.is_some()
            && spec.checkpoint.connection_string_secret_ref.is_none())
        || spec.namespace_resource_id().is_some()
        || spec
            .notification
            .as_ref()
            .is_some_and(|it| signs_in_to_event_grid(settings, it))
}

/// In any cloud. The worker decides whether the host is its own cloud's, and so gets a token.
fn signs_in_to_event_grid(settings: &WorkerSettings, notification: &Notification) -> bool {
    let custom_suffix = settings.env.get(EVENT_GRID_SUFFIX_ENV);
    let is_event_grid = |host: &str| {
        host.contains(".eventgrid.")
            || custom_suffix.is_some_and(|it| host.ends_with(&it.to_ascii_lowercase()))
    };
    let Some(Ok(url)) = notification.url.as_deref().map(Url::parse) else {
        return false;
    };
    !notification.has_key() && url.host_str().is_some_and(is_event_grid)
}
