//! Turns an Avro body into JSON, with the types that its schema gives the columns.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::schema::{NamesRef, RecordField, ResolvedSchema};
use apache_avro::types::Value;
use apache_avro::{BigDecimal, Reader, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde::Serialize;

use super::column::ColumnType;
use super::limits::{LARGEST_TEXT, TOO_LARGE, Why};
use super::record::StatedTypes;
use super::time::Day;

const CONTAINER_MAGIC: &[u8] = b"Obj\x01";
const UNREADABLE: Why = "it is not valid Avro, or is too large or too deep once decoded";
const NO_SCHEMA: Why = "it is not an Avro container file, and body.avroSchema is not set";
/// Printing takes time by the square of this.
const MOST_DECIMAL_BYTES: usize = 256;
/// From the year 1 to 9999.
const DAYS: std::ops::RangeInclusive<i32> = -719_162..=2_932_896;

pub(super) struct AvroBodies {
    datum: Option<(Schema, Rc<StatedTypes>)>,
    records_field: Option<String>,
}

impl AvroBodies {
    pub fn new(schema: Option<&str>, records_field: Option<String>) -> Result<Self, String> {
        apache_avro::util::max_allocation_bytes(LARGEST_TEXT);
        let read = |text: &str| {
            let schema = Schema::parse_str(text.trim_start_matches('\u{feff}'))?;
            let types = Names::of(&schema)?.column_types(&schema, records_field.as_deref());
            Ok((schema, types))
        };
        let datum: apache_avro::AvroResult<_> = schema.map(read).transpose();
        Ok(Self {
            datum: datum.map_err(|error| error.to_string())?,
            records_field,
        })
    }

    /// A container file gives an array.
    pub fn to_json(&self, body: &[u8]) -> Result<(String, Rc<StatedTypes>), Why> {
        let read = || match (body.starts_with(CONTAINER_MAGIC), &self.datum) {
            (true, _) => self.read_container(body),
            (false, Some((schema, types))) => Ok((read_datum(schema, body)?, types.clone())),
            (false, None) => Err(NO_SCHEMA),
        };
        // The sender chooses even the schema, and no body may stop a table.
        let (json, types) = catch_unwind(AssertUnwindSafe(read)).unwrap_or(Err(UNREADABLE))?;
        Ok((String::from_utf8(json).map_err(|_| UNREADABLE)?, types))
    }

    fn read_container(&self, body: &[u8]) -> Result<(Vec<u8>, Rc<StatedTypes>), Why> {
        let reader = Reader::new(body).map_err(|_| UNREADABLE)?;
        let schema = reader.writer_schema().clone();
        let (names, mut json) = (Names::of(&schema).map_err(|_| UNREADABLE)?, Vec::new());
        write_list(&mut json, *b"[]", reader, |json, value| {
            names.write(json, &schema, &value.map_err(|_| UNREADABLE)?)
        })?;
        let types = names.column_types(&schema, self.records_field.as_deref());
        Ok((json, types))
    }
}

fn read_datum(schema: &Schema, mut body: &[u8]) -> Result<Vec<u8>, Why> {
    let names = Names::of(schema).map_err(|_| UNREADABLE)?;
    let reader = GenericDatumReader::builder(schema).build();
    let value = reader.and_then(|reader| reader.read_value(&mut body));
    let (value, mut json) = (value.map_err(|_| UNREADABLE)?, Vec::new());
    if !body.is_empty() {
        return Err("it has bytes after its Avro datum");
    }
    names.write(&mut json, schema, &value)?;
    Ok(json)
}

struct Names<'a>(ResolvedSchema<'a>);

impl<'a> Names<'a> {
    fn of(schema: &'a Schema) -> apache_avro::AvroResult<Self> {
        ResolvedSchema::new(schema).map(Self)
    }

    fn resolve<'b>(&'b self, schema: &'b Schema) -> &'b Schema {
        let names: &NamesRef = self.0.get_names();
        match schema {
            Schema::Ref { name } => names.get(name).unwrap_or(&schema),
            _ => schema,
        }
    }

    /// Sees through a union with null, too.
    fn plain<'b>(&'b self, schema: &'b Schema) -> &'b Schema {
        match schema {
            Schema::Union(union) => match union.variants() {
                [only] | [Schema::Null, only] | [only, Schema::Null] => self.resolve(only),
                _ => schema,
            },
            _ => self.resolve(schema),
        }
    }

    fn column_types(&self, schema: &Schema, records_field: Option<&str>) -> Rc<StatedTypes> {
        let element = |schema| match self.plain(schema) {
            Schema::Array(array) => Some(self.plain(&array.items)),
            _ => None,
        };
        let outer = fields(element(schema).unwrap_or(self.plain(schema)));
        let records = outer.iter().find(|it| Some(&*it.name) == records_field);
        let inner = records.and_then(|it| element(&it.schema)).map(fields);
        let typed = inner.unwrap_or(outer).iter().filter_map(|field| {
            Some((field.name.clone(), column_type(self.plain(&field.schema))?))
        });
        Rc::new(typed.collect())
    }

    fn write(&self, out: &mut Vec<u8>, schema: &Schema, value: &Value) -> Result<(), Why> {
        if out.len() > LARGEST_TEXT {
            return Err(TOO_LARGE);
        }
        let write_field = |out: &mut Vec<u8>, key: &str, schema, value| {
            write_plain(out, key)?;
            out.push(b':');
            self.write(out, schema, value)
        };
        match (self.resolve(schema), value) {
            (Schema::Union(union), Value::Union(index, value)) => {
                let schema = union.variants().get(*index as usize).ok_or(UNREADABLE)?;
                self.write(out, schema, value)
            }
            (Schema::Array(array), Value::Array(values)) => {
                write_list(out, *b"[]", values, |out, it| {
                    self.write(out, &array.items, it)
                })
            }
            (Schema::Map(map), Value::Map(entries)) => {
                let sorted = std::collections::BTreeMap::from_iter(entries);
                write_list(out, *b"{}", sorted, |out, (key, value)| {
                    write_field(out, key, &map.types, value)
                })
            }
            (Schema::Record(record), Value::Record(values)) => {
                let fields = record.fields.iter().zip(values);
                write_list(out, *b"{}", fields, |out, (field, (key, value))| {
                    write_field(out, key, &field.schema, value)
                })
            }
            (Schema::Decimal(decimal), Value::Decimal(units)) => {
                let scale = decimal.scale.try_into().map_err(|_| UNREADABLE)?;
                write_decimal(out, &BigDecimal::new(units.clone().into(), scale))
            }
            (_, value) => write_scalar(out, value),
        }
    }
}

fn fields(schema: &Schema) -> &[RecordField] {
    match schema {
        Schema::Record(record) => &record.fields,
        _ => &[],
    }
}

/// `None` where only its values can tell.
fn column_type(schema: &Schema) -> Option<ColumnType> {
    Some(match schema {
        Schema::Null => return None,
        Schema::Boolean => ColumnType::Boolean,
        Schema::Int | Schema::Long | Schema::TimeMillis | Schema::TimeMicros => ColumnType::Long,
        Schema::LocalTimestampMillis
        | Schema::LocalTimestampMicros
        | Schema::LocalTimestampNanos => ColumnType::Long,
        Schema::Float | Schema::Double => ColumnType::Double,
        Schema::String | Schema::Enum(_) | Schema::Uuid(_) => ColumnType::String,
        Schema::Bytes | Schema::Fixed(_) | Schema::Duration(_) => ColumnType::Binary,
        Schema::Date => ColumnType::Date,
        Schema::TimestampMillis | Schema::TimestampMicros | Schema::TimestampNanos => {
            ColumnType::Timestamp
        }
        Schema::Decimal(it) => {
            ColumnType::decimal(it.precision.get(), it.scale).unwrap_or(ColumnType::Json)
        }
        _ => ColumnType::Json,
    })
}

/// What is out of its type's range stays a number, and so is rescued.
fn write_scalar(out: &mut Vec<u8>, value: &Value) -> Result<(), Why> {
    let mut instant = |count: i64, nanoseconds: i128| {
        let (first, last) = (Timestamp::MIN, Timestamp::MAX);
        let since = Some(i128::from(count) * nanoseconds);
        let since = since.filter(|it| (first.as_nanosecond()..=last.as_nanosecond()).contains(it));
        match since.and_then(|it| Timestamp::from_nanosecond(it).ok()) {
            Some(time) => write_plain(out, time),
            None => write_plain(out, count),
        }
    };
    match value {
        Value::TimestampMillis(count) => instant(*count, 1_000_000),
        Value::TimestampMicros(count) => instant(*count, 1000),
        Value::TimestampNanos(count) => instant(*count, 1),
        Value::Null => write_plain(out, ()),
        Value::Boolean(it) => write_plain(out, it),
        Value::Date(days) if DAYS.contains(days) => write_plain(out, Day(*days).to_string()),
        Value::Int(it) | Value::Date(it) | Value::TimeMillis(it) => write_plain(out, it),
        Value::Long(it)
        | Value::TimeMicros(it)
        | Value::LocalTimestampMillis(it)
        | Value::LocalTimestampMicros(it)
        | Value::LocalTimestampNanos(it) => write_plain(out, it),
        Value::Float(it) => write_scalar(out, &Value::Double((*it).into())),
        Value::Double(it) if it.is_finite() => write_plain(out, it),
        Value::Double(it) => write_plain(out, it.to_string().replace("inf", "Infinity")),
        Value::String(it) | Value::Enum(_, it) => write_plain(out, it),
        Value::Uuid(it) => write_plain(out, it.to_string()),
        Value::Bytes(it) | Value::Fixed(_, it) => write_plain(out, BASE64_STANDARD.encode(it)),
        Value::Duration(it) => write_plain(out, BASE64_STANDARD.encode(<[u8; 12]>::from(it))),
        Value::BigDecimal(it) => write_decimal(out, it),
        _ => Err(UNREADABLE),
    }
}

fn write_decimal(out: &mut Vec<u8>, number: &BigDecimal) -> Result<(), Why> {
    let (units, scale) = number.as_bigint_and_scale();
    if units.bits() > 8 * MOST_DECIMAL_BYTES as u64 {
        return Err("it has a decimal of more than 256 bytes");
    }
    let text = match scale {
        0..=38 => number.to_plain_string(),
        _ => format!("{units}e{}", -i128::from(scale)),
    };
    out.extend(text.bytes());
    Ok(())
}

fn write_plain(out: &mut Vec<u8>, value: impl Serialize) -> Result<(), Why> {
    serde_json::to_writer(out, &value).map_err(|_| UNREADABLE)
}

fn write_list<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<u8>, T) -> Result<(), Why>,
) -> Result<(), Why> {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write(out, item)?;
    }
    out.push(close);
    Ok(())
}
