//! Counts the rows that did not fit their columns, and says what would help.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::column::ColumnType;
use super::limits::Why;

/// Senders choose the names, so there must be an end to them.
const MOST_FIELDS: usize = 256;
const LONGEST_NAME: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Misfit(ColumnType),
    BesidePath,
    BesideRecords,
    NotAdded,
    NoRoom,
    UnusableName,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub rows: u64,
    pub rescued_rows: u64,
    pub unparsed_rows: u64,
    fields: HashMap<String, (u64, Cause)>,
    errors: HashMap<Why, u64>,
}

impl Tally {
    pub(super) fn rescue(&mut self, field: &str, rows: u64, cause: Cause) {
        let field = &field[..field.floor_char_boundary(LONGEST_NAME)];
        if let Some(known) = self.fields.get_mut(field) {
            *known = (known.0 + rows, cause);
        } else if self.fields.len() < MOST_FIELDS {
            self.fields.insert(field.into(), (rows, cause));
        }
    }

    pub(super) fn fail(&mut self, why: Why, rows: u64) {
        self.unparsed_rows += rows;
        *self.errors.entry(why).or_default() += rows;
    }

    pub fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.rescued_rows += other.rescued_rows;
        // Rare fields make way, or a common one that comes late would never be counted.
        if self.fields.len() + other.fields.len() > MOST_FIELDS {
            let kept = self.sorted_fields().into_iter().take(MOST_FIELDS / 2);
            self.fields = kept.map(|(name, it)| (name.clone(), *it)).collect();
        }
        for (field, (rows, cause)) in other.sorted_fields() {
            self.rescue(field, *rows, *cause);
        }
        for (why, rows) in &other.errors {
            self.fail(why, *rows);
        }
    }

    fn sorted_fields(&self) -> Vec<(&String, &(u64, Cause))> {
        let mut fields = Vec::from_iter(&self.fields);
        fields.sort_by_key(|(name, (rows, _))| (Reverse(*rows), *name));
        fields
    }

    /// The commonest first, each with its rows and a remedy.
    pub fn rescued_fields(&self) -> impl Iterator<Item = (String, u64, String)> {
        let fields = self.sorted_fields().into_iter();
        fields.map(|(name, (rows, cause))| {
            (name.replace(char::is_control, " "), *rows, cause.remedy())
        })
    }

    pub fn commonest_error(&self) -> Option<Why> {
        let commonest = self.errors.iter().max_by_key(|(why, rows)| (**rows, **why));
        commonest.map(|(why, _)| *why)
    }
}

impl Cause {
    fn remedy(self) -> String {
        let declare = "Add a column with its path to spec.columns";
        match self {
            Self::Misfit(kind) => format!(
                "its value is not exactly a {kind}. {declare}, under a new name and with a type that fits, such as json"
            ),
            Self::BesidePath => "no column's path takes all of it. Add columns for its other parts to spec.columns, if you want them".into(),
            Self::BesideRecords => "it holds the fields beside spec.body.recordsField, which no column can take. Query them in eh_rescued".into(),
            Self::NotAdded => format!("it has no column, and spec.newFields is Rescue. {declare}"),
            Self::NoRoom => format!("the table has spec.maxColumns columns. Raise that. Or: {declare}"),
            Self::UnusableName => format!(
                "its name begins with eh_, is empty or too long, or is another column's but for case or punctuation. {declare}, under another name"
            ),
        }
    }
}
