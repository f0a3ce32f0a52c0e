//! Turns events into rows. All of it is pure, and no body is an error.

mod avro;
mod batch;
mod body;
mod cells;
mod column;
mod envelope;
mod heading;
mod layout;
mod limits;
mod number;
mod object;
mod record;
mod survey;
mod tally;
#[cfg(test)]
mod tests;
mod time;

pub(crate) use batch::{BATCH_BYTES, Pending, Rows, most_batch_rows};
pub(crate) use body::{BodyFormat, Splitter};
pub(crate) use column::{Column, ColumnType, Growth, Shape};
pub(crate) use envelope::{DATE, ENQUEUED, ERROR, FIXED_COLUMNS, RESCUED, SELDOM_REPEATED};
pub(crate) use record::{PartitionId, Record};
pub(crate) use survey::Survey;
pub(crate) use tally::Tally;
pub(crate) use time::Day;
