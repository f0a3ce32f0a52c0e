//! What the user may set on the worker pods. An image, command, environment or volume is not
//! among it: the resource must not be a way to run other code.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Affinity, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many worker pods run, and their settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Workers {
    /// The fewest workers. There are never more workers than partitions.
    pub min_replicas: i32,
    /// The most workers. Lowering it applies at once.
    pub max_replicas: i32,
    /// The throughput units that one worker is given.
    pub units_per_worker: i32,
    /// How long fewer workers must have been enough before any is removed.
    pub scale_down_hold_seconds: i32,
    /// The CPU and memory of each worker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    /// Labels that a node must have to run a worker.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// Taints that the workers tolerate, as in a Pod.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// Scheduling constraints, as in a Pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Affinity>,
    /// The workers' PriorityClass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority_class_name: Option<String>,
    /// Labels added to the pods. The operator's own take precedence.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_labels: BTreeMap<String, String>,
    /// Annotations added to the pods. The operator's own take precedence.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pod_annotations: BTreeMap<String, String>,
}

impl Default for Workers {
    fn default() -> Self {
        Self {
            min_replicas: 1,
            max_replicas: 32,
            units_per_worker: 20,
            scale_down_hold_seconds: 600,
            resources: None,
            node_selector: BTreeMap::new(),
            tolerations: Vec::new(),
            affinity: None,
            priority_class_name: None,
            pod_labels: BTreeMap::new(),
            pod_annotations: BTreeMap::new(),
        }
    }
}

impl Workers {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Compute resources, as in a container.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Resources {
    /// What the scheduler reserves, in quantities such as 250m or 512Mi.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub requests: BTreeMap<String, Quantity>,
    /// The most that a worker may use, in quantities such as 2 or 512Mi. It sizes its buffers from the memory limit, which is 512Mi unless memory is set here or under requests.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<String, Quantity>,
}

impl Resources {
    /// Without a limit, the request is the limit.
    pub(crate) fn memory_limit(&self) -> Option<&Quantity> {
        self.limits.get("memory").or(self.requests.get("memory"))
    }
}
