//! What the operator reports of a table.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How loading is going.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
// kstatus counts a resource without a status as healthy.
#[schemars(extend("default" = {"observedGeneration": -1}))]
#[non_exhaustive]
pub struct EventHubTableStatus {
    /// The generation of the spec that this status describes.
    pub observed_generation: i64,
    /// A reason names the cause, its message the remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
}
