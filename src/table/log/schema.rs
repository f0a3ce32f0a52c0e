//! Our columns as fields of a Delta schema, and back. Users' tables hold these keys.

use delta_kernel::KernelResult;
use delta_kernel::engine::arrow_conversion::TryFromArrow;
use delta_kernel::schema::{DataType, MetadataValue, PrimitiveType, StructField, StructType};

use crate::table::rows::{Column, ColumnType, FIXED_COLUMNS, Shape};

const PATH: &str = "eventhubcapture.path";
/// Delta has no type for JSON text.
const TYPE: &str = "eventhubcapture.type";

pub(super) fn fixed_field((name, kind): (&str, ColumnType)) -> KernelResult<StructField> {
    Ok(StructField::nullable(
        name,
        DataType::try_from_arrow(&kind.arrow())?,
    ))
}

pub(super) fn field(column: &Column) -> KernelResult<StructField> {
    let metadata = [(PATH, column.path.clone()), (TYPE, column.kind.to_string())];
    Ok(fixed_field((&column.name, column.kind))?.with_metadata(metadata))
}

/// A column that another engine added takes the top-level field of its name, if we have its type.
pub(super) fn shape(schema: &StructType) -> Shape {
    let mut shape = Shape::default();
    let is_fixed = |field: &StructField| FIXED_COLUMNS.iter().any(|(name, _)| name == field.name());
    for field in schema.fields().filter(|it| !is_fixed(it)) {
        match column_type(field) {
            Some(kind) => {
                let plain = Column::named(field.name(), kind);
                let path = text(field, PATH).map_or(plain.path, String::from);
                shape.columns.push(Column { path, ..plain });
            }
            None => shape.foreign.push(field.name().clone()),
        }
    }
    shape
}

pub(super) fn column_type(field: &StructField) -> Option<ColumnType> {
    Some(match field.data_type().as_primitive_opt()? {
        PrimitiveType::String if text(field, TYPE) == Some("json") => ColumnType::Json,
        PrimitiveType::String => ColumnType::String,
        PrimitiveType::Long => ColumnType::Long,
        PrimitiveType::Double => ColumnType::Double,
        PrimitiveType::Boolean => ColumnType::Boolean,
        PrimitiveType::Binary => ColumnType::Binary,
        PrimitiveType::Date => ColumnType::Date,
        PrimitiveType::Timestamp => ColumnType::Timestamp,
        PrimitiveType::Decimal(it) => {
            ColumnType::decimal(it.precision().into(), it.scale().into())?
        }
        _ => return None,
    })
}

fn text<'a>(field: &'a StructField, key: &str) -> Option<&'a str> {
    match field.metadata().get(key)? {
        MetadataValue::String(text) => Some(text),
        _ => None,
    }
}
