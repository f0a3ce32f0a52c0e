//! Turns a resource's spec into what capture is told.

use crate::api;
use crate::api::EventHubCaptureSpec;
use crate::archive::{Encoding, NameFormat};
use crate::capture::{Settings, Until};
use crate::fault::{Fault, Reason};

pub(super) fn encoding(stated: api::Encoding) -> Encoding {
    match stated {
        api::Encoding::Avro => Encoding::Avro,
        api::Encoding::AvroDeflate => Encoding::AvroDeflate,
        api::Encoding::Parquet => Encoding::Parquet,
        api::Encoding::JsonLines => Encoding::JsonLines,
    }
}

pub(crate) fn capture_settings(
    spec: &EventHubCaptureSpec,
    until: Until,
) -> Result<Settings, Fault> {
    let invalid = |problem: String| Fault::new(Reason::InvalidSpec, problem);
    api::validate(spec).map_err(|error| invalid(error.to_string()))?;
    let names = NameFormat::new(
        &spec.destination.archive_name_format,
        spec.source.namespace_label(),
        &spec.source.event_hub,
    );
    Ok(Settings {
        interval_seconds: spec.interval_in_seconds.into(),
        size_limit: spec.size_limit_in_bytes.unsigned_abs(),
        skip_empty: spec.skip_empty_archives,
        encoding: encoding(spec.encoding),
        names: names.map_err(|error| invalid(error.to_string()))?,
        checkpoint_name: spec.checkpoint.name.clone(),
        compacted: spec.source.compacted,
        until,
    })
}
