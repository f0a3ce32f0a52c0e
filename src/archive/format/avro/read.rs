//! Reads our files and Azure's through `apache-avro`.

use std::io::{self, Read};

use apache_avro::Reader;
use apache_avro::types::Value as Avro;
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};

use super::schema::DATE_FORMAT;
use crate::archive::{Event, Properties, Value};

/// The file's events, with their properties sorted by key.
pub(crate) fn read_avro(file: impl Read) -> io::Result<impl Iterator<Item = io::Result<Event>>> {
    let records = Reader::new(file).map_err(io::Error::other)?;
    Ok(records.map(|record| {
        event(record.map_err(io::Error::other)?)
            .ok_or_else(|| io::Error::other("a record is not one of Capture's"))
    }))
}

fn event(record: Avro) -> Option<Event> {
    let Avro::Record(fields) = record else {
        return None;
    };
    let fields: Vec<Avro> = fields.into_iter().map(|(_, value)| value).collect();
    let [
        Avro::Long(sequence),
        Avro::String(offset),
        Avro::String(date),
        system,
        user,
        body,
    ] = <[Avro; 6]>::try_from(fields).ok()?
    else {
        return None;
    };
    let system_properties = properties(system)?;
    let exact_time = system_properties.iter().find_map(|entry| match entry {
        (key, Value::Long(time)) if key == "x-opt-enqueued-time" => {
            Timestamp::from_millisecond(*time).ok()
        }
        _ => None,
    });
    let enqueued = exact_time.or_else(|| {
        TimeZone::UTC
            .to_timestamp(DateTime::strptime(DATE_FORMAT, date).ok()?)
            .ok()
    })?;
    let body = match value(body)? {
        Value::Bytes(bytes) => Some(bytes.into()),
        _ => None,
    };
    Some(Event {
        sequence,
        offset,
        enqueued,
        system_properties,
        properties: properties(user)?,
        body,
    })
}

fn properties(map: Avro) -> Option<Properties> {
    let Avro::Map(entries) = map else { return None };
    let entries = entries
        .into_iter()
        .map(|(key, entry)| Some((key.into(), value(entry)?)));
    let mut entries: Properties = entries.collect::<Option<_>>()?;
    entries.sort_by(|(a, _), (b, _)| a.cmp(b));
    Some(entries)
}

fn value(avro: Avro) -> Option<Value> {
    Some(match avro {
        Avro::Union(_, inner) => return value(*inner),
        Avro::Null => Value::Null,
        Avro::Long(number) => Value::Long(number),
        Avro::Double(number) => Value::Double(number),
        Avro::String(text) => Value::Text(text),
        Avro::Bytes(bytes) => Value::Bytes(bytes),
        _ => return None,
    })
}
