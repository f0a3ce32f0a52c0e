//! The rules of an `EventHubCapture`: the CRD and `validate` are both made from these tables.

use super::common_rules::{
    CONTAINER, HUB_PATTERN, NAME_FORMAT, NAMESPACE, OBJECT_NAME, SECRET_KEY, SERVICE_ACCOUNT,
    STORAGE_ACCOUNT, hub_list,
};
use super::field_rules::{Check, FieldRules, Range, Text, range, require, text};

pub(super) const FIELDS: FieldRules = FieldRules {
    ranges: RANGES,
    lists: &[
        hub_list("source.eventHubs"),
        hub_list("source.excludeEventHubs"),
    ],
    texts: TEXTS,
    immutable: IMMUTABLE,
    why_immutable: "is immutable, because it locates the checkpoint and a change would archive \
        everything again: restore it, or create a new resource",
};

const RANGES: &[Range] = &[
    range("intervalInSeconds", 1, 3600),
    range("sizeLimitInBytes", 1 << 20, 5 << 30),
    range("source.retentionTimeInHours", 1, 1_000_000),
    range("throughput.units", 1, 100_000),
    range("throughput.processingUnits", 1, 10_000),
    range("throughput.catchUpUnits", 1, 100_000),
    range("throughput.autoDeflate.minUnits", 1, 1000),
    // Nearer to 100, a step down and auto-inflate's step up would chase each other.
    range("throughput.autoDeflate.targetUtilizationPercent", 10, 90),
    range("workers.minReplicas", 1, 1024),
    range("workers.maxReplicas", 1, 1024),
    range("workers.unitsPerWorker", 1, 100_000),
    range("workers.scaleDownHoldSeconds", 0, 86_400),
];

const TEXTS: &[Text] = &[
    text("source.namespace", 253, NAMESPACE),
    text("source.eventHub", 256, EVENT_HUB),
    text("source.resourceId", 512, NAMESPACE_ID),
    text("source.consumerGroup", 50, CONSUMER_GROUP),
    text("source.connectionStringSecretRef.name", 253, OBJECT_NAME),
    text("source.connectionStringSecretRef.key", 253, SECRET_KEY),
    text("destination.storageAccount", 512, STORAGE_ACCOUNT),
    text("destination.blobContainer", 63, CONTAINER),
    text("destination.archiveNameFormat", 512, NAME_FORMAT),
    text(
        "destination.connectionStringSecretRef.name",
        253,
        OBJECT_NAME,
    ),
    text("destination.connectionStringSecretRef.key", 253, SECRET_KEY),
    text("notification.url", 2048, WEB_URL),
    text("notification.header", 64, HEADER),
    text("notification.secretRef.name", 253, OBJECT_NAME),
    text("notification.secretRef.key", 253, SECRET_KEY),
    text("serviceAccountName", 253, SERVICE_ACCOUNT),
    text("checkpoint.container", 63, CONTAINER),
    text("checkpoint.name", 63, CHECKPOINT_NAME),
    text("checkpoint.storageAccount", 512, STORAGE_ACCOUNT),
    text(
        "checkpoint.connectionStringSecretRef.name",
        253,
        OBJECT_NAME,
    ),
    text("checkpoint.connectionStringSecretRef.key", 253, SECRET_KEY),
    text("throughput.namespaceResourceId", 512, NAMESPACE_ID),
    text("source.eventHubs[]", 256, HUB_PATTERN),
    text("source.excludeEventHubs[]", 256, HUB_PATTERN),
];

/// What locates the checkpoint.
const IMMUTABLE: &[&str] = &[
    "source.namespace",
    "source.eventHub",
    "destination.storageAccount",
    "destination.blobContainer",
    "checkpoint.container",
    "checkpoint.name",
    "checkpoint.storageAccount",
];

pub(super) const SAME_CONTAINER: &str = "checkpoint.container must differ from destination.blobContainer, \
    or readers of the archive would meet the checkpoints: name another container";
pub(super) const START_TIME: &str =
    "from: Time needs a time, and no other from takes one: set both, or remove time";
pub(super) const TWO_KINDS_OF_UNIT: &str =
    "units and processingUnits say the same thing: keep one of them";
pub(super) const DEFLATE_WHAT: &str =
    "throughput.autoDeflate must know the namespace: set source.resourceId";
pub(super) const WHICH_HUBS: &str = "needs exactly one of eventHub and eventHubs: name one hub in the first, or list any number in the second";
pub(super) const EXCLUDE_FROM_WHAT: &str =
    "excludeEventHubs applies only to eventHubs: remove it, or use eventHubs in place of eventHub";
pub(super) const PATTERNS_NEED_LISTING: &str = "source.eventHubs has a pattern, and only Resource Manager \
    can list the hubs: set source.resourceId, or name each hub in full";
pub(super) const TWO_RESOURCE_IDS: &str = "source.resourceId and throughput.namespaceResourceId say the \
    same thing: keep source.resourceId";
pub(super) const ANOTHER_NAMESPACE: &str = "is the ID of another namespace than source.namespace: correct one \
    of them. If source.namespace is a Geo-DR alias, move the ID to throughput.namespaceResourceId";
pub(super) const MIN_ABOVE_MAX: &str =
    "minReplicas is above maxReplicas: lower the one or raise the other";

const NAMESPACE_ID: &[Check] = &[require(
    r"^(?i:/subscriptions/[-0-9a-z]+/resourceGroups/[^/?#%\\\s]*[^/?#%\\\s.]/providers/Microsoft\.EventHub/namespaces/[-0-9a-z]+/?)$",
    "is not a namespace's resource ID: write it like /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.EventHub/namespaces/NAME, with nothing after the name",
)];

const EVENT_HUB: &[Check] = &[require(
    r"^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$",
    "is not an event hub's name: use letters, digits, dots, hyphens and underscores, with a letter or digit at each end",
)];

const CONSUMER_GROUP: &[Check] = &[require(
    r"^(\$(?i:default)|[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?)$",
    "is not a consumer group's name: use $Default, or letters, digits, dots, hyphens and underscores, with a letter or digit at each end",
)];

const WEB_URL: &[Check] = &[require(
    r"^(?i:https?)://[^/?#@\s]+([/?]\S*)?$",
    "is not a URL to post to: begin it with https://, and leave out spaces and any user name",
)];

const HEADER: &[Check] = &[require(
    r"^[-A-Za-z0-9]+$",
    "is not a header's name: use letters, digits and hyphens",
)];

const CHECKPOINT_NAME: &[Check] = &[require(
    r"^[A-Za-z0-9]([-._A-Za-z0-9]*[A-Za-z0-9])?$",
    "cannot be part of a blob's name: use letters, digits, dots, hyphens and underscores, with a letter or digit at each end",
)];
