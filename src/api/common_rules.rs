//! The checks that fields of both resources share.

use super::field_rules::{Check, List, forbid, require};

/// As many hubs as a namespace of any tier can have.
pub(super) const fn hub_list(path: &'static str) -> List {
    List {
        path,
        max_items: 1000,
        otherwise: ", or use patterns",
    }
}

pub(super) const NO_CONTROL_CHARACTER: Check = forbid(
    r"[\x00-\x1F\x7F-\x9F]",
    "has a control character, such as a tab or a line break: remove it",
);

/// The maps whose values are quantities.
pub(super) const QUANTITIES: &[&str] = &["workers.resources.requests", "workers.resources.limits"];

pub(super) const QUANTITY: Check = require(
    r"^\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)(Ki|Mi|Gi|Ti|Pi|Ei|[numkMGTPE]|[eE][-+]?[0-9]+)?$",
    "is not a quantity: write it like 512Mi, 2Gi or 500M for memory, with no B, and like 2 or 250m for CPU",
);

/// Kubernetes takes these, and then no container can start within them.
pub(super) const MEMORY_LIMIT: Check = forbid(
    r"^\+?([0-9]{1,6}(\.[0-9]*)?|[0-9]{1,9}(\.[0-9]*)?m)$",
    "is under a megabyte, since a bare number is bytes and m is thousandths: write it like 512Mi",
);

pub(super) const NAMESPACE: &[Check] = &[require(
    r"^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$",
    "is not a name or a host name: write it like mynamespace or mynamespace.servicebus.windows.net, with no scheme, port or slash",
)];

pub(super) const HUB_PATTERN: &[Check] = &[require(
    r"^[*A-Za-z0-9]([-._*A-Za-z0-9]*[*A-Za-z0-9])?$",
    "is not an event hub's name or a pattern: use letters, digits, dots, hyphens, underscores and *, with a letter, digit or * at each end, and give each its own item",
)];

pub(super) const OBJECT_NAME: &[Check] = &[require(
    r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$",
    "is not a Kubernetes name: use lower-case letters, digits, hyphens and dots, with a letter or digit at each end",
)];

pub(super) const SERVICE_ACCOUNT: &[Check] = &[require(
    r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$",
    OBJECT_NAME[0].message,
)];

pub(super) const SECRET_KEY: &[Check] = &[require(
    r"^\.?[-_A-Za-z0-9][-._A-Za-z0-9]*$",
    "is not a Secret's key: use letters, digits, hyphens, underscores and dots, and do not begin with two dots",
)];

pub(super) const STORAGE_ACCOUNT: &[Check] = &[require(
    r"^([a-z0-9]{3,24}|https?://[^?#@\s]+|/(?i:subscriptions)/\S+)$",
    "is not a storage account: give its name in lower case, its URL without a SAS, or its resource ID",
)];

pub(super) const CONTAINER: &[Check] = &[
    require(
        r"^[a-z0-9]+(-[a-z0-9]+)*$",
        "is not a container's name: use lower-case letters and digits, with single hyphens between them",
    ),
    require(
        r"...",
        "is too short for a container's name: use 3 to 63 characters",
    ),
];

macro_rules! token {
    ($name:literal) => {
        require(
            concat!(r"\{", $name, r"\}"),
            concat!(
                "lacks {",
                $name,
                "}: add it, since a name needs all nine tokens to be unique"
            ),
        )
    };
}

pub(super) const NAME_FORMAT: &[Check] = &[
    require(
        r"^([^{}]|\{(Namespace|EventHub|PartitionId|Year|Month|Day|Hour|Minute|Second)\})*$",
        "has an unknown token or a stray brace: use only {Namespace}, {EventHub}, {PartitionId}, {Year}, {Month}, {Day}, {Hour}, {Minute} and {Second}, in that letter case",
    ),
    token!("Namespace"),
    token!("EventHub"),
    token!("PartitionId"),
    token!("Year"),
    token!("Month"),
    token!("Day"),
    token!("Hour"),
    token!("Minute"),
    token!("Second"),
    forbid(
        r"(^|[/\\])([/\\]|$)",
        "has an empty path segment: remove the leading, trailing or doubled slash",
    ),
    forbid(
        r"[. ]([/\\]|$)",
        "has a path segment that ends in a dot or a space, which storage would drop: remove it",
    ),
    NO_CONTROL_CHARACTER,
];
