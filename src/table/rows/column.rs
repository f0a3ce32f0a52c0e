//! The columns that hold records' fields, and their types.

use std::fmt;
use std::str::FromStr;

use delta_kernel::arrow::datatypes::{DataType, TimeUnit};

const LONGEST_NAME: usize = 255;
pub(super) const MOST_DIGITS: u8 = 38;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ColumnType {
    Double,
    Long,
    String,
    Timestamp,
    Boolean,
    Date,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Binary,
    /// Any value, as its text.
    Json,
}

const NAMES: [(ColumnType, &str); 8] = [
    (ColumnType::Double, "double"),
    (ColumnType::Long, "long"),
    (ColumnType::String, "string"),
    (ColumnType::Timestamp, "timestamp"),
    (ColumnType::Boolean, "boolean"),
    (ColumnType::Date, "date"),
    (ColumnType::Binary, "binary"),
    (ColumnType::Json, "json"),
];

impl ColumnType {
    pub fn decimal(precision: usize, scale: usize) -> Option<Self> {
        let (precision, scale) = (precision.try_into().ok()?, scale.try_into().ok()?);
        let is_valid = (1..=MOST_DIGITS).contains(&precision) && scale <= precision;
        is_valid.then_some(Self::Decimal { precision, scale })
    }

    pub fn arrow(self) -> DataType {
        match self {
            Self::Double => DataType::Float64,
            Self::Long => DataType::Int64,
            Self::String | Self::Json => DataType::Utf8,
            Self::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            Self::Boolean => DataType::Boolean,
            Self::Date => DataType::Date32,
            Self::Decimal { precision, scale } => DataType::Decimal128(precision, scale as i8),
            Self::Binary => DataType::Binary,
        }
    }
}

impl fmt::Display for ColumnType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Decimal { precision, scale } = self {
            return write!(f, "decimal({precision},{scale})");
        }
        let name = NAMES.iter().find(|(kind, _)| kind == self);
        f.write_str(name.map_or("", |(_, name)| name))
    }
}

impl FromStr for ColumnType {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let decimal = || {
            let numbers = text.strip_prefix("decimal(")?.strip_suffix(')')?;
            let (precision, scale) = numbers.split_once(',')?;
            Self::decimal(precision.parse().ok()?, scale.trim().parse().ok()?)
        };
        let named = NAMES.iter().find(|(_, name)| *name == text);
        named.map(|(kind, _)| *kind).or_else(decimal).ok_or(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub name: String,
    pub kind: ColumnType,
    /// A JSON Pointer into the record. The empty one stands for a text body.
    pub path: String,
}

impl Column {
    /// For the top-level field of that very name.
    pub fn named(name: &str, kind: ColumnType) -> Self {
        Self {
            name: name.into(),
            kind,
            path: format!("/{}", name.replace('~', "~0").replace('/', "~1")),
        }
    }

    /// `None` if no column can be named after it.
    pub fn for_field(key: &str, kind: ColumnType) -> Option<Self> {
        let is_forbidden = |it: char| it.is_control() || " ,;{}()=".contains(it);
        let name = key.replace(is_forbidden, "_");
        let is_reserved = name
            .get(..3)
            .is_some_and(|it| it.eq_ignore_ascii_case("eh_"));
        let is_usable = !is_reserved && (1..=LONGEST_NAME).contains(&name.chars().count());
        is_usable.then(|| Self {
            name,
            ..Self::named(key, kind)
        })
    }

    pub fn for_text() -> Self {
        Self {
            name: "body".into(),
            kind: ColumnType::String,
            path: String::new(),
        }
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = String> {
        let steps = self.path.split('/').skip(1);
        steps.map(|step| step.replace("~1", "/").replace("~0", "~"))
    }
}

/// Whether, and how far, fields get columns by themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Growth {
    pub adds_columns: bool,
    pub most_columns: usize,
}

/// A table's columns, apart from those that every table has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub columns: Vec<Column>,
    /// Another engine added these, with types that we leave null.
    pub foreign: Vec<String>,
}

impl Shape {
    pub fn width(&self) -> usize {
        self.columns.len() + self.foreign.len()
    }

    /// Delta ignores the case of names.
    pub fn has_name(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut names = self.columns.iter().map(|it| &it.name).chain(&self.foreign);
        names.any(|it| it.to_lowercase() == name)
    }

    /// Those of `wanted` that it lacks, or else one whose name it has for something else.
    pub fn lacking<'a>(&self, wanted: &'a [Column]) -> Result<Vec<Column>, &'a Column> {
        let absent = wanted.iter().filter(|it| !self.columns.contains(it));
        let added = absent.map(|column| match self.has_name(&column.name) {
            true => Err(column),
            false => Ok(column.clone()),
        });
        added.collect()
    }
}
