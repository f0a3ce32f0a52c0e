//! What the supervisor needs to know of a kind of resource.

use std::fmt::Debug;

use k8s_openapi::NamespaceResourceScope;
use kube::Resource;
use kube::runtime::events::Event;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A custom resource that is served by worker pods. All of it is pure.
pub(crate) trait Kind:
    Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + Debug + Send + Sync + 'static
{
    type Spec: DeserializeOwned + Send + Sync;
    type Status: Clone + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync;
    /// What its workers answer at `/status`.
    type Report: Clone + DeserializeOwned + Send + Sync;

    /// The label by which a child names its resource. Each kind needs its own, and its own names
    /// for children, as resources of two kinds can share a name.
    const OWNER_LABEL: &str;

    fn validate(spec: &Self::Spec) -> Result<(), String>;

    /// Whether two resources of one namespace may do some of the same work, which is left to the older.
    fn are_duplicates(a: &Self::Spec, b: &Self::Spec) -> bool;

    /// Whether `new` should be written at once.
    fn is_urgent(old: &Self::Status, new: &Self::Status) -> bool;

    /// What to tell once `new` is written.
    fn events(old: &Self::Status, new: &Self::Status) -> Vec<Event>;

    /// Marks the log lines about one resource.
    fn log_span(resource: &str) -> tracing::Span;
}
