//! The names by which the operator knows its children.

/// The field manager, the reporter of Events, and the value of [`MANAGED_BY`].
pub(super) const MANAGER: &str = "eventhub-capture";
pub(super) const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// Label: the `EventHubCapture` that a child belongs to.
pub(super) const CAPTURE: &str = "eventhubcapture.dev/name";
/// Label: the `EventHubTable` that a child belongs to.
pub(super) const TABLE: &str = "eventhubcapture.dev/table";
/// Label: a worker's index.
pub(super) const SHARD: &str = "eventhubcapture.dev/shard";
/// Label: how many workers it believes there are.
pub(super) const SHARDS: &str = "eventhubcapture.dev/shards";
/// Annotation: a digest of a pod's template and configuration.
pub(super) const REVISION: &str = "eventhubcapture.dev/revision";

pub(super) const CONTAINER: &str = "worker";
