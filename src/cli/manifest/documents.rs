//! Reads a YAML file, and sorts its documents by kind.

use std::path::Path;

use kube::Resource;
use serde_json::Value;

use crate::api::{EventHubCapture, EventHubTable};
use crate::cli::input;
use crate::fault::{Fault, Reason};

/// About what the API server would store.
const LARGEST: u64 = 1 << 20;

pub(super) struct Documents {
    pub captures: Vec<Value>,
    pub tables: Vec<Value>,
    pub secrets: Vec<Value>,
}

pub(super) fn invalid(message: impl AsRef<str>) -> Fault {
    Fault::new(Reason::InvalidSpec, message)
}

/// `-` is standard input.
pub(super) fn read_text(path: &Path) -> Result<String, Fault> {
    let read = input::read_text(path, LARGEST);
    let path = path.display();
    let text = read.map_err(|error| {
        invalid(format!(
            "{path} can't be read ({error}). Give -f a manifest's path"
        ))
    })?;
    text.ok_or_else(|| {
        invalid(format!(
            "{path} is larger than 1 MiB. Keep only the EventHubCapture and its Secrets in it"
        ))
    })
}

impl Documents {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        // The parser's own message can quote a line of a Secret.
        let documents: Vec<Value> = serde_saphyr::from_multiple(text).map_err(|error| {
            let place = error.location().map(|at| format!(" at line {}, column {}", at.line(), at.column()));
            invalid(format!(
                "the manifest is not valid YAML{}. Check there for wrong indentation or quotes, a tab, a non-breaking space or a repeated key",
                place.unwrap_or_default()
            ))
        })?;
        let documents = documents.into_iter().flat_map(|mut document| {
            match (document["kind"] == "List", document.get_mut("items")) {
                (true, Some(Value::Array(items))) => std::mem::take(items),
                _ => vec![document],
            }
        });
        let documents = Vec::from_iter(documents);
        let of_kind =
            |kind: &str| Vec::from_iter(documents.iter().filter(|it| it["kind"] == kind).cloned());
        Ok(Self {
            captures: of_kind(&EventHubCapture::kind(&())),
            tables: of_kind(&EventHubTable::kind(&())),
            secrets: of_kind("Secret"),
        })
    }
}
