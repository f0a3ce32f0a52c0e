//! The columns that every table has: which event a row is of, and what no other column took.

use std::sync::Arc;

use delta_kernel::arrow::array::{
    ArrayRef, BinaryBuilder, Int64Builder, StringBuilder, TimestampMicrosecondBuilder,
};

use super::column::ColumnType;
use super::record::Record;
use super::time;

pub(crate) const ENQUEUED: &str = "eh_enqueued";
/// The table is partitioned by it, so it is in no file.
pub(crate) const DATE: &str = "eh_date";
pub(crate) const RESCUED: &str = "eh_rescued";
pub(crate) const ERROR: &str = "eh_error";
const SEQUENCE: &str = "eh_sequence";
const SYSTEM_PROPERTIES: &str = "eh_system_properties";
const BODY: &str = "eh_body";

pub(crate) const SELDOM_REPEATED: [&str; 5] =
    [SEQUENCE, ENQUEUED, SYSTEM_PROPERTIES, RESCUED, BODY];

pub(crate) const FIXED_COLUMNS: [(&str, ColumnType); 12] = [
    ("eh_hub", ColumnType::String),
    ("eh_partition", ColumnType::String),
    (SEQUENCE, ColumnType::Long),
    ("eh_record", ColumnType::Long),
    (ENQUEUED, ColumnType::Timestamp),
    (DATE, ColumnType::Date),
    ("eh_key", ColumnType::String),
    ("eh_properties", ColumnType::String),
    (SYSTEM_PROPERTIES, ColumnType::String),
    (RESCUED, ColumnType::String),
    (BODY, ColumnType::Binary),
    (ERROR, ColumnType::String),
];

pub(super) struct Envelopes {
    hub: StringBuilder,
    partition: StringBuilder,
    sequence: Int64Builder,
    record: Int64Builder,
    enqueued: TimestampMicrosecondBuilder,
    key: StringBuilder,
    properties: StringBuilder,
    system_properties: StringBuilder,
    rescued: StringBuilder,
    body: BinaryBuilder,
    error: StringBuilder,
}

/// What is in none of a row's other columns.
#[derive(Default)]
pub(super) struct Remainder<'a> {
    pub rescued: Option<&'a str>,
    pub body: Option<&'a [u8]>,
    pub error: Option<&'a str>,
}

impl Envelopes {
    pub fn new(rows: usize) -> Self {
        let texts = |usual_bytes: usize| StringBuilder::with_capacity(rows, rows * usual_bytes);
        Self {
            hub: texts(16),
            partition: texts(2),
            sequence: Int64Builder::with_capacity(rows),
            record: Int64Builder::with_capacity(rows),
            enqueued: TimestampMicrosecondBuilder::with_capacity(rows),
            key: texts(16),
            properties: texts(16),
            system_properties: texts(96),
            rescued: texts(0),
            body: BinaryBuilder::with_capacity(rows, 0),
            error: texts(0),
        }
    }

    pub fn push(&mut self, record: &Record, remainder: Remainder) {
        let (partition, event) = (&record.of.partition, &record.of.heading);
        self.hub.append_value(&partition.hub);
        self.partition.append_value(&partition.id);
        self.sequence.append_value(event.sequence);
        self.record.append_value(record.index as i64);
        self.enqueued
            .append_value(time::microseconds(event.enqueued));
        self.key.append_option(event.key());
        self.properties.append_value(event.properties());
        self.system_properties
            .append_value(event.system_properties());
        self.rescued.append_option(remainder.rescued);
        self.body.append_option(remainder.body);
        self.error.append_option(remainder.error);
    }

    /// In the order of [`FIXED_COLUMNS`], without the date.
    pub fn finish(mut self) -> Vec<ArrayRef> {
        let enqueued = self.enqueued.finish();
        vec![
            Arc::new(self.hub.finish()),
            Arc::new(self.partition.finish()),
            Arc::new(self.sequence.finish()),
            Arc::new(self.record.finish()),
            Arc::new(enqueued.with_data_type(ColumnType::Timestamp.arrow())),
            Arc::new(self.key.finish()),
            Arc::new(self.properties.finish()),
            Arc::new(self.system_properties.finish()),
            Arc::new(self.rescued.finish()),
            Arc::new(self.body.finish()),
            Arc::new(self.error.finish()),
        ]
    }
}
