//! Telling others of each file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where to post Azure's Microsoft.EventHub.CaptureFileCreated event, at least once for each file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Notification {
    /// An Event Grid topic's endpoint, or any webhook. If absent, nothing is posted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The form of the events. A topic takes only the one that it was created with.
    pub schema: EventSchema,
    /// A Secret that holds the endpoint's key. If absent, an Event Grid topic is sent a token of the workers' workload identity, which needs the role EventGrid Data Sender; any other endpoint is sent no credential.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<KeyRef>,
    /// The header that carries the key. The default is Event Grid's.
    pub header: String,
}

impl Default for Notification {
    fn default() -> Self {
        Self {
            url: None,
            schema: EventSchema::default(),
            secret_ref: None,
            header: "aeg-sas-key".into(),
        }
    }
}

/// The form of a notification.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum EventSchema {
    #[default]
    EventGrid,
    CloudEvents,
}

/// An endpoint's key, in a Secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct KeyRef {
    /// The Secret's name, in the resource's own Kubernetes namespace.
    pub name: String,
    /// The key within the Secret.
    #[serde(default = "default_key")]
    pub key: String,
}

fn default_key() -> String {
    "key".into()
}

impl Notification {
    /// Event Grid takes its key in the query too.
    pub(crate) fn has_key(&self) -> bool {
        let url = self.url.as_deref().and_then(|it| url::Url::parse(it).ok());
        let is_key = |name: &str| name.eq_ignore_ascii_case("aeg-sas-key");
        self.secret_ref.is_some()
            || url.is_some_and(|it| it.query_pairs().any(|(name, _)| is_key(&name)))
    }
}

/// How the notifications are going.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NotificationStatus {
    /// Files that are committed and not yet announced. The NotificationFailing condition says why.
    pub waiting: i64,
}
