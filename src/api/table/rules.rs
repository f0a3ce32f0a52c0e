//! The rules of an `EventHubTable`: the CRD and `validate_table` are both made from these tables.

use crate::api::common_rules::{
    CONTAINER, HUB_PATTERN, NAME_FORMAT, NAMESPACE, NO_CONTROL_CHARACTER, OBJECT_NAME, SECRET_KEY,
    SERVICE_ACCOUNT, STORAGE_ACCOUNT, hub_list,
};
use crate::api::field_rules::{Check, FieldRules, List, forbid, range, require, text};

macro_rules! or_rebuild {
    ($cause:literal) => {
        concat!(
            $cause,
            ": restore it, or rebuild the table with a new EventHubTable that has another table.path (docs/tables.md#rebuild)"
        )
    };
}

pub(super) const FIELDS: FieldRules = FieldRules {
    ranges: &[
        range("commitIntervalInSeconds", 1, 3600),
        range("maxColumns", 1, 1000),
        range("workers.replicas", 1, 32),
    ],
    lists: &[
        hub_list("archive.eventHubs"),
        List {
            path: "archive.earlierNameFormats",
            max_items: 16,
            otherwise: "",
        },
        List {
            path: "columns",
            max_items: 1000,
            otherwise: ", and leave the other fields to eh_rescued",
        },
    ],
    texts: &[
        text("archive.captureRef.name", 63, OBJECT_NAME),
        text("archive.eventHubs[]", 256, HUB_PATTERN),
        text("archive.namespace", 253, NAMESPACE),
        text("archive.storageAccount", 512, STORAGE_ACCOUNT),
        text("archive.blobContainer", 63, CONTAINER),
        text("archive.archiveNameFormat", 512, NAME_FORMAT),
        text("archive.earlierNameFormats[]", 512, NAME_FORMAT),
        text("archive.connectionStringSecretRef.name", 253, OBJECT_NAME),
        text("archive.connectionStringSecretRef.key", 253, SECRET_KEY),
        text("table.blobContainer", 63, CONTAINER),
        text("table.path", 512, FOLDER),
        text("table.storageAccount", 512, STORAGE_ACCOUNT),
        text("table.connectionStringSecretRef.name", 253, OBJECT_NAME),
        text("table.connectionStringSecretRef.key", 253, SECRET_KEY),
        text("body.recordsField", 255, FIELD_NAME),
        text("body.avroSchema", 1 << 17, AVRO_SCHEMA),
        text("columns[].name", 255, COLUMN_NAME),
        text("columns[].type", 32, COLUMN_TYPE),
        text("columns[].path", 1024, JSON_POINTER),
        text("serviceAccountName", 253, SERVICE_ACCOUNT),
    ],
    immutable: &[
        "table.blobContainer",
        "table.path",
        "table.storageAccount",
        "body.format",
    ],
    why_immutable: or_rebuild!("is immutable, because it belongs to the table that exists"),
};

/// What `captureRef` stands for.
pub(super) const GIVEN_BY_CAPTURE: [&str; 5] = [
    "namespace",
    "storageAccount",
    "blobContainer",
    "archiveNameFormat",
    "connectionStringSecretRef",
];

pub(super) const BESIDE_CAPTURE: &str = "only eventHubs, earlierNameFormats and compacted may stand beside \
    captureRef, since the capture gives the rest: remove the other fields, or captureRef";
pub(super) const WHICH_ARCHIVE: &str = "needs captureRef, or else all of namespace, blobContainer, eventHubs, \
    and storageAccount or connectionStringSecretRef: add what is missing";
pub(super) const COLUMNS_OF_WHAT: &str =
    "columns need bodies that have fields: remove them, or set body.format to JSON or Avro";
pub(super) const RECORDS_OF_WHAT: &str =
    "recordsField needs bodies that have fields: remove it, or set format to JSON or Avro";
pub(super) const SCHEMA_OF_WHAT: &str =
    "avroSchema applies only to Avro bodies: remove it, or set format to Avro";
pub(super) const SCALE_ABOVE_PRECISION: &str = "has more digits after the point than in all: in decimal(p,s), \
    raise p or lower s";
pub(super) const REPEATED_NAME: &str =
    "is also the name of an earlier column, as Delta ignores letter case: rename or remove one";
pub(super) const CHANGED_TYPE: &str =
    or_rebuild!("cannot change, because the table's files hold the column in its first type");
pub(super) const CHANGED_PATH: &str =
    or_rebuild!("path cannot change, because the column would then hold two different fields");

const FOLDER: &[Check] = &[
    require(
        r"^[-._=/A-Za-z0-9]*$",
        "has a character that not every engine takes in a table's path: use letters, digits and any of ._=-, with / between folders",
    ),
    forbid(
        r"(^|/)(/|$)",
        "has an empty path segment: name a folder, with no leading, trailing or doubled slash",
    ),
    forbid(
        r"\.(/|$)",
        "has a path segment that ends in a dot, which storage would drop: remove it",
    ),
    forbid(
        r"(^|/)(?i:_delta_log)(/|$)",
        "names a table's log: give the folder that holds _delta_log",
    ),
];

const FIELD_NAME: &[Check] = &[
    require(r"[\s\S]", "is empty: name a field, or remove it"),
    NO_CONTROL_CHARACTER,
];

const AVRO_SCHEMA: &[Check] = &[require(
    r"\S",
    "is empty: give the schema as JSON, or remove it",
)];

const COLUMN_NAME: &[Check] = &[
    require(r"[\s\S]", "is empty: name the column"),
    NO_CONTROL_CHARACTER,
    forbid(
        r"[ ,;{}()=]",
        "has a space or one of ,;{}()=, which Delta forbids: choose another name, and give the field's own in path",
    ),
    forbid(
        r"^[Ee][Hh]_",
        "begins with eh_, which is kept for the event's own columns: choose another name, and give the field's own in path",
    ),
];

const COLUMN_TYPE: &[Check] = &[require(
    r"^(string|long|double|boolean|timestamp|date|binary|json|decimal\(([1-9]|[12][0-9]|3[0-8]), ?[1-3]?[0-9]\))$",
    "is not a type: use string, long, double, boolean, timestamp, date, binary, json, or decimal(p,s) with p from 1 to 38 and s from 0 to p",
)];

const JSON_POINTER: &[Check] = &[
    require(
        r"^(/([^/~]|~[01])*)+$",
        "is not a JSON Pointer: write it like /reading/celsius, with ~1 for a slash in a name and ~0 for a tilde",
    ),
    forbid(
        r"^(/[^/]*){32}/",
        "is too deep: use at most 32 segments, or take the value's parent as json",
    ),
];
