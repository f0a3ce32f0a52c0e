//! Where each part of a record goes: the columns' paths, as a tree.

use std::borrow::Cow;
use std::collections::HashMap;

use super::cells::Cells;
use super::column::Column;
use super::object;

#[derive(Default)]
pub(super) struct Node {
    /// Those whose paths end here.
    pub columns: Vec<usize>,
    pub children: Vec<(String, Node)>,
    index: HashMap<String, usize>,
}

impl Node {
    pub fn root(columns: &[Column]) -> Self {
        let mut root = Self::default();
        for (index, column) in columns.iter().enumerate() {
            let node = column.steps().fold(&mut root, Self::child);
            node.columns.push(index);
        }
        root
    }

    fn child(&mut self, step: String) -> &mut Self {
        let index = *self.index.entry(step).or_insert_with_key(|step| {
            self.children.push((step.clone(), Self::default()));
            self.children.len() - 1
        });
        &mut self.children[index].1
    }

    pub fn find(&self, key: &str) -> Option<usize> {
        self.index.get(key).copied()
    }

    /// Gives the value to the columns at and under this node, and returns what none of them took.
    pub fn place<'a>(
        &self,
        json: &'a str,
        row: usize,
        cells: &mut [Cells],
    ) -> Option<Cow<'a, str>> {
        if json == "null" {
            return None;
        }
        let mut is_taken = false;
        for &column in &self.columns {
            is_taken |= cells[column].take(row, json);
        }
        let rest = match json.as_bytes().first() {
            Some(b'{') if !self.children.is_empty() => self.place_fields(json, row, cells),
            Some(b'[') if !self.children.is_empty() => self.place_elements(json, row, cells),
            _ => Some(json.into()),
        };
        rest.filter(|_| !is_taken)
    }

    fn place_under<'a>(
        &self,
        step: &str,
        json: &'a str,
        row: usize,
        cells: &mut [Cells],
    ) -> Option<Cow<'a, str>> {
        match self.find(step).filter(|_| json != "null") {
            Some(index) => self.children[index].1.place(json, row, cells),
            None => Some(json.into()),
        }
    }

    fn place_fields<'a>(
        &self,
        json: &'a str,
        row: usize,
        cells: &mut [Cells],
    ) -> Option<Cow<'a, str>> {
        // With a repeated key there is no one value to take, so the object is rescued as it is.
        let Some(fields) = object::distinct_fields(json).filter(|it| !it.is_empty()) else {
            return Some(json.into());
        };
        let (mut rest, mut has_taken) = (String::new(), false);
        for (key, value) in fields.iter().filter(|(_, value)| *value != "null") {
            match self.place_under(key, value, row, cells) {
                Some(left) => object::write_field(&mut rest, key, &left),
                None => has_taken = true,
            }
        }
        match rest.is_empty() {
            true => (!has_taken).then_some(json.into()),
            false => Some((rest + "}").into()),
        }
    }

    /// The array is always rescued, with null for what was taken: the paths alone would give back an object.
    fn place_elements<'a>(
        &self,
        json: &'a str,
        row: usize,
        cells: &mut [Cells],
    ) -> Option<Cow<'a, str>> {
        let Ok(elements) = object::elements(json) else {
            return Some(json.into());
        };
        let rest = elements.into_iter().enumerate().map(|(index, element)| {
            let left = self.place_under(&index.to_string(), element, row, cells);
            left.unwrap_or("null".into())
        });
        Some(format!("[{}]", Vec::from_iter(rest).join(",")).into())
    }
}
