//! Counts the values of fields, to choose their columns' types.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::column::{Column, ColumnType, Shape};
use super::record::Record;
use super::{number, object, time};

/// Beyond so many, a field is passed over until a later survey.
const MOST_FIELDS: usize = 4096;
/// No column could be named after a longer one.
const LONGEST_KEY: usize = 1024;

#[derive(Default)]
pub(crate) struct Survey {
    /// In the order in which they were met.
    fields: Vec<(String, Votes)>,
    index: HashMap<String, usize>,
}

#[derive(Default)]
struct Votes(BTreeMap<ColumnType, u64>);

/// A field that has had a value.
pub(crate) struct Surveyed<'a> {
    pub key: &'a str,
    pub kind: ColumnType,
    pub count: u64,
}

impl Survey {
    /// Whether it is an object with each key once.
    pub fn add_record(&mut self, record: &Record) -> bool {
        let fields = record.json().and_then(object::distinct_fields);
        for (key, value) in fields.iter().flatten() {
            self.add(record, key, value);
        }
        fields.is_some()
    }

    pub(super) fn add(&mut self, record: &Record, key: &str, json: &str) {
        let stated = record.of.types.as_ref().and_then(|types| types.get(key));
        let Some(kind) = stated.copied().or_else(|| type_of(json)) else {
            return;
        };
        let index = match self.index.get(key) {
            Some(index) => *index,
            None if self.fields.len() == MOST_FIELDS || key.len() > LONGEST_KEY => return,
            None => {
                self.index.insert(key.into(), self.fields.len());
                self.fields.push((key.into(), Votes::default()));
                self.fields.len() - 1
            }
        };
        *self.fields[index].1.0.entry(kind).or_default() += 1;
    }

    pub fn fields(&self) -> impl Iterator<Item = Surveyed<'_>> {
        self.fields.iter().map(|(key, votes)| Surveyed {
            key,
            kind: votes.winner(),
            count: votes.0.values().sum(),
        })
    }

    /// Adds a column for each field that can have one. If there is no room for all, the commonest get it.
    pub fn widen(&self, shape: &mut Shape, most_columns: usize) {
        let mut fields = Vec::from_iter(self.fields().enumerate());
        fields.sort_by_key(|(_, field)| Reverse(field.count));
        let (before, mut places) = (shape.columns.len(), Vec::new());
        for (place, field) in fields {
            if shape.width() >= most_columns {
                break;
            }
            let column = Column::for_field(field.key, field.kind);
            if let Some(column) = column.filter(|it| !shape.has_name(&it.name)) {
                shape.columns.push(column);
                places.push(place);
            }
        }
        let added = BTreeMap::from_iter(places.into_iter().zip(shape.columns.split_off(before)));
        shape.columns.extend(added.into_values());
    }
}

impl Votes {
    fn winner(&self) -> ColumnType {
        let mut votes = self.0.clone();
        let kin = [
            (ColumnType::Long, ColumnType::Double),
            (ColumnType::Timestamp, ColumnType::String),
        ];
        for (narrow, wide) in kin {
            if votes.contains_key(&wide) {
                *votes.entry(wide).or_default() += votes.remove(&narrow).unwrap_or(0);
            }
        }
        let winner = votes.into_iter().min_by_key(|(_, count)| Reverse(*count));
        winner.map_or(ColumnType::Json, |(kind, _)| kind)
    }
}

fn type_of(json: &str) -> Option<ColumnType> {
    Some(match json.as_bytes().first()? {
        b'n' => return None,
        b't' | b'f' => ColumnType::Boolean,
        b'{' | b'[' => ColumnType::Json,
        b'"' => match object::string(json).and_then(|it| time::timestamp(&it)) {
            Some(_) => ColumnType::Timestamp,
            None => ColumnType::String,
        },
        _ if number::is_written_as_integer(json) => ColumnType::Long,
        _ => ColumnType::Double,
    })
}
