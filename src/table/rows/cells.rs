//! One column of a batch, which takes a value only if it holds it exactly.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use delta_kernel::arrow::array::{
    ArrayBuilder, ArrayRef, BinaryBuilder, BooleanBuilder, Date32Builder, Decimal128Builder,
    Float64Builder, Int64Builder, StringBuilder, TimestampMicrosecondBuilder,
};

use super::column::ColumnType;
use super::time::Day;
use super::{number, object, time};

pub(super) enum Cells {
    Double(Float64Builder),
    Long(Int64Builder),
    String(StringBuilder),
    Timestamp(TimestampMicrosecondBuilder),
    Boolean(BooleanBuilder),
    Date(Date32Builder),
    Decimal(Decimal128Builder, u8, u8),
    Binary(BinaryBuilder),
    Json(StringBuilder),
}

macro_rules! with_builder {
    ($cells:expr, $builder:ident => $work:expr) => {
        match $cells {
            Cells::Double($builder) => $work,
            Cells::Long($builder) => $work,
            Cells::String($builder) | Cells::Json($builder) => $work,
            Cells::Timestamp($builder) => $work,
            Cells::Boolean($builder) => $work,
            Cells::Date($builder) => $work,
            Cells::Decimal($builder, ..) => $work,
            Cells::Binary($builder) => $work,
        }
    };
}

impl Cells {
    pub fn new(kind: ColumnType, rows: usize) -> Self {
        match kind {
            ColumnType::Double => Self::Double(Float64Builder::with_capacity(rows)),
            ColumnType::Long => Self::Long(Int64Builder::with_capacity(rows)),
            ColumnType::String => Self::String(StringBuilder::with_capacity(rows, 8 * rows)),
            ColumnType::Json => Self::Json(StringBuilder::with_capacity(rows, 8 * rows)),
            ColumnType::Boolean => Self::Boolean(BooleanBuilder::with_capacity(rows)),
            ColumnType::Date => Self::Date(Date32Builder::with_capacity(rows)),
            ColumnType::Binary => Self::Binary(BinaryBuilder::with_capacity(rows, 0)),
            ColumnType::Timestamp => Self::Timestamp(
                TimestampMicrosecondBuilder::with_capacity(rows).with_data_type(kind.arrow()),
            ),
            ColumnType::Decimal { precision, scale } => {
                let builder = Decimal128Builder::with_capacity(rows).with_data_type(kind.arrow());
                Self::Decimal(builder, precision, scale)
            }
        }
    }

    /// Whether it took the value, for that row. Rows before it that got none are null.
    #[inline]
    pub fn take(&mut self, row: usize, json: &str) -> bool {
        self.fill_to(row);
        let text = || object::string(json);
        let taken = match self {
            Self::Double(cells) => number::double(json).map(|it| cells.append_value(it)),
            Self::Long(cells) => number::long(json).map(|it| cells.append_value(it)),
            Self::String(cells) => text().map(|it| cells.append_value(it)),
            Self::Json(cells) => Some(json).map(|it| cells.append_value(it)),
            Self::Boolean(cells) => json.parse().ok().map(|it| cells.append_value(it)),
            Self::Timestamp(cells) => {
                let instant = text().and_then(|it| time::timestamp(&it));
                instant.map(|it| cells.append_value(it))
            }
            Self::Date(cells) => {
                let day = text().and_then(|it| it.parse::<Day>().ok());
                day.map(|it| cells.append_value(it.0))
            }
            Self::Decimal(cells, precision, scale) => {
                number::decimal(json, *precision, *scale).map(|it| cells.append_value(it))
            }
            Self::Binary(cells) => {
                let bytes = text().and_then(|it| BASE64_STANDARD.decode(&*it).ok());
                bytes.map(|it| cells.append_value(it))
            }
        };
        taken.is_some()
    }

    /// As it is, which only a string column can.
    pub fn take_text(&mut self, row: usize, text: &str) {
        self.fill_to(row);
        if let Self::String(cells) = self {
            cells.append_value(text);
        }
    }

    pub fn finish(mut self, rows: usize) -> ArrayRef {
        self.fill_to(rows);
        with_builder!(&mut self, cells => Arc::new(cells.finish()))
    }

    #[inline]
    fn fill_to(&mut self, rows: usize) {
        with_builder!(self, cells => if cells.len() < rows {
            cells.append_nulls(rows - cells.len());
        });
    }
}
