//! Gathers records, and turns them into a batch of rows, with columns for their new fields.

use std::sync::Arc;

use delta_kernel::arrow::array::RecordBatch;
use delta_kernel::arrow::datatypes::{Field as ArrowField, Schema};
use delta_kernel::arrow::error::ArrowError;

use super::cells::Cells;
use super::column::{Growth, Shape};
use super::envelope::{DATE, Envelopes, FIXED_COLUMNS, Remainder};
use super::layout::Node;
use super::limits::Why;
use super::object::{self, Field, REPEATED_KEY};
use super::record::{Content, Record};
use super::survey::Survey;
use super::tally::{Cause, Tally};
use super::time::Day;

pub(crate) const BATCH_BYTES: usize = 4 << 20;
const MOST_ROWS: usize = 8192;
/// A null takes room too.
const MOST_CELLS: usize = 1 << 19;
/// In `eh_rescued`, where the fields beside the array of records go.
const SIBLINGS: &str = "eh_envelope";

pub(crate) fn most_batch_rows(columns: usize) -> usize {
    (MOST_CELLS / columns.max(1)).clamp(1, MOST_ROWS)
}

/// Records of one day, which are not yet rows.
#[derive(Default)]
pub(crate) struct Pending {
    records: Vec<Record>,
    bytes: usize,
}

pub(crate) struct Rows {
    pub day: Day,
    pub batch: RecordBatch,
    pub tally: Tally,
}

impl Pending {
    /// If not, take the rows first.
    pub fn has_room_for(&self, record: &Record, shape: &Shape) -> bool {
        self.records.first().is_none_or(|first| {
            day(first) == day(record)
                && self.bytes < BATCH_BYTES
                && self.records.len() < most_batch_rows(shape.width())
        })
    }

    pub fn push(&mut self, record: Record) {
        self.bytes += record.weight();
        self.records.push(record);
    }

    /// Their columns are the fixed ones and then `shape`'s, which may have grown.
    pub fn take_rows(
        &mut self,
        shape: &mut Shape,
        growth: Growth,
    ) -> Result<Option<Rows>, ArrowError> {
        let Some(day) = self.records.first().map(day) else {
            return Ok(None);
        };
        // New fields are rare, so a batch is built as if it had none, and again if it had.
        let mut built = Builder::run(&self.records, shape, growth);
        let width = shape.width();
        built.survey.widen(shape, growth.most_columns);
        if shape.width() > width {
            drop(built);
            built = Builder::run(&self.records, shape, growth);
        }
        let rows = self.records.len();
        self.records.clear();
        self.bytes = 0;
        let mut arrays = built.envelopes.finish();
        arrays.extend(built.cells.into_iter().map(|cells| cells.finish(rows)));
        let fixed = FIXED_COLUMNS.into_iter().filter(|(name, _)| *name != DATE);
        let own = shape.columns.iter().map(|it| (it.name.as_str(), it.kind));
        let fields =
            (fixed.chain(own)).map(|(name, kind)| ArrowField::new(name, kind.arrow(), true));
        let batch = RecordBatch::try_new(Arc::new(Schema::new(Vec::from_iter(fields))), arrays)?;
        let tally = built.tally;
        Ok(Some(Rows { day, batch, tally }))
    }
}

fn day(record: &Record) -> Day {
    Day::of(record.of.heading.enqueued)
}

struct Builder {
    envelopes: Envelopes,
    cells: Vec<Cells>,
    survey: Survey,
    tally: Tally,
}

/// The row that a record's fields go to.
struct Target<'a> {
    record: &'a Record,
    row: usize,
    shape: &'a Shape,
    /// Why a field that has no column is rescued.
    no_column: Cause,
}

/// Finds the node of each of a record's fields.
struct Matcher<'a> {
    root: &'a Node,
    /// By position in the record. The last record's are the best guess for the next.
    nodes: Vec<Option<usize>>,
    /// For each node, the last row that had it.
    seen_in: Vec<usize>,
}

impl Matcher<'_> {
    fn find_all(&mut self, fields: &[Field], row: usize) -> Result<(), Why> {
        self.nodes.resize(fields.len(), None);
        let mut unknown = Vec::new();
        for ((key, _), node) in fields.iter().zip(&mut self.nodes) {
            if node.is_none_or(|guess| self.root.children[guess].0 != *key) {
                *node = self.root.find(key);
            }
            match node {
                Some(node) if self.seen_in[*node] == row => return Err(REPEATED_KEY),
                Some(node) => self.seen_in[*node] = row,
                None => unknown.push(&**key),
            }
        }
        let are_distinct = object::are_distinct(unknown.into_iter());
        are_distinct.then_some(()).ok_or(REPEATED_KEY)
    }
}

impl Builder {
    fn run(records: &[Record], shape: &Shape, growth: Growth) -> Self {
        let root = Node::root(&shape.columns);
        let mut matcher = Matcher {
            root: &root,
            nodes: Vec::new(),
            seen_in: vec![usize::MAX; root.children.len()],
        };
        let cells = shape
            .columns
            .iter()
            .map(|it| Cells::new(it.kind, records.len()));
        let mut built = Self {
            envelopes: Envelopes::new(records.len()),
            cells: cells.collect(),
            survey: Survey::default(),
            tally: Tally::default(),
        };
        let no_column = match growth {
            _ if !growth.adds_columns => Cause::NotAdded,
            _ if shape.width() >= growth.most_columns => Cause::NoRoom,
            _ => Cause::UnusableName,
        };
        let (mut fields, mut rescued) = (Vec::new(), String::new());
        for (row, record) in records.iter().enumerate() {
            rescued.clear();
            let target = Target {
                record,
                row,
                shape,
                no_column,
            };
            let mut remainder = Remainder::default();
            let outcome = match (&record.content, record.json()) {
                (_, Some(json)) => object::read_fields(json, &mut fields)
                    .and_then(|()| matcher.find_all(&fields, row))
                    .and_then(|()| leaves_room_for_siblings(&fields))
                    .map(|()| {
                        for (field, node) in fields.iter().zip(&matcher.nodes) {
                            let node = node.map(|index| &root.children[index].1);
                            built.place(field, node, &target, &mut rescued);
                        }
                    }),
                (Content::Unparsed(why), _) => Err(*why),
                (Content::Text, _) => {
                    let text = record.of.text.as_deref().unwrap_or_default();
                    (root.columns.iter()).for_each(|it| built.cells[*it].take_text(row, text));
                    Ok(())
                }
                (Content::Binary, _) => {
                    remainder.body = record.bytes();
                    Ok(())
                }
                _ => Ok(()),
            };
            if let Err(why) = outcome {
                (remainder.body, remainder.error) = (record.bytes(), Some(why));
                built.tally.fail(why, 1);
            }
            built.end_row(record, remainder, &mut rescued);
        }
        built
    }

    fn place(
        &mut self,
        (key, json): &Field,
        node: Option<&Node>,
        target: &Target,
        rescued: &mut String,
    ) {
        let (rest, cause) = match node {
            Some(node) => {
                let Some(rest) = node.place(json, target.row, &mut self.cells) else {
                    return;
                };
                let kind = node
                    .columns
                    .first()
                    .map(|it| target.shape.columns[*it].kind);
                (rest, kind.map_or(Cause::BesidePath, Cause::Misfit))
            }
            None => {
                if target.no_column == Cause::UnusableName {
                    self.survey.add(target.record, key, json);
                }
                ((*json).into(), target.no_column)
            }
        };
        if rest != "null" {
            object::write_field(rescued, key, &rest);
            self.tally.rescue(key, 1, cause);
        }
    }

    fn end_row(&mut self, record: &Record, remainder: Remainder, rescued: &mut String) {
        if let Some(siblings) = &record.siblings {
            object::write_field(rescued, SIBLINGS, siblings);
            self.tally.rescue(SIBLINGS, 1, Cause::BesideRecords);
        }
        let is_rescued = !rescued.is_empty();
        rescued.push('}');
        let rescued = is_rescued.then_some(rescued.as_str());
        self.envelopes.push(
            record,
            Remainder {
                rescued,
                ..remainder
            },
        );
        self.tally.rows += 1;
        self.tally.rescued_rows += u64::from(is_rescued);
    }
}

/// Were it rescued, nobody could tell whose it was.
fn leaves_room_for_siblings(fields: &[Field]) -> Result<(), Why> {
    match fields.iter().any(|(key, _)| key == SIBLINGS) {
        true => Err("it has the field eh_envelope, whose name is reserved"),
        false => Ok(()),
    }
}
