//! The columns.

use std::sync::{Arc, LazyLock};

use parquet::schema::parser::parse_message_type;
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor};

/// Parquet has no unions, so a value has a field for each type, of which one is set.
const PROPERTIES: &str = "(MAP) {
    repeated group key_value {
        required binary key (STRING);
        optional group value {
            optional int64 long;
            optional double double;
            optional binary string (STRING);
            optional binary bytes;
        }
    }
}";

pub(super) static SCHEMA: LazyLock<SchemaDescPtr> = LazyLock::new(|| {
    let text = format!(
        "message EventData {{
            required int64 SequenceNumber;
            required binary Offset (STRING);
            required int64 EnqueuedTimeUtc (TIMESTAMP(MILLIS,true));
            required group SystemProperties {PROPERTIES}
            required group Properties {PROPERTIES}
            optional binary Body;
        }}"
    );
    let root = parse_message_type(&text).expect("the schema is constant, and tested");
    Arc::new(SchemaDescriptor::new(Arc::new(root)))
});
