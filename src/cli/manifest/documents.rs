//! Reads a YAML file, and sorts its documents by kind.

use std::io::Read;
use std::path::Path;

use kube::Resource;
use serde_json::Value;

use crate::api::EventHubCapture;
use crate::fault::{Fault, Reason};

/// About what the API server would store.
const LARGEST: u64 = 1 << 20;

pub(super) struct Documents {
    pub captures: Vec<Value>,
    pub secrets: Vec<Value>,
}

pub(super) fn invalid(message: impl AsRef<str>) -> Fault {
    Fault::new(Reason::InvalidSpec, message)
}

/// `-` is standard input.
pub(super) fn read_text(path: &Path) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().take(LARGEST + 1).read_to_end(&mut bytes),
        _ => std::fs::File::open(path)
            .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes)),
    };
    let path = path.display();
    read.map_err(|error| {
        invalid(format!(
            "{path} can't be read ({error}). Give -f a manifest's path"
        ))
    })?;
    if bytes.len() as u64 > LARGEST {
        return Err(invalid(format!(
            "{path} is larger than 1 MiB. Keep only the EventHubCapture and its Secrets in it"
        )));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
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
        let (captures, mut secrets): (Vec<Value>, _) =
            documents.partition(|document| document["kind"] == *EventHubCapture::kind(&()));
        secrets.retain(|document| document["kind"] == "Secret");
        Ok(Self { captures, secrets })
    }
}
