//! `schema`: suggests a table's columns from what an archive holds.

use std::fmt::Write;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{anyhow, ensure};
use serde_json::json;

use super::reading::{NO_FILES, Spinner};
use super::runtime::on_one_thread;
use super::{identity, output, reading};
use crate::table::{BodyFormat, Column, PartitionId, Shape, Splitter, Survey};

/// As many as a resource can have.
const MOST_COLUMNS: usize = 1000;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    reading: reading::Args,
    /// The top-level field whose array holds the records, such as Azure Monitor's records
    #[arg(long, value_name = "NAME")]
    records_field: Option<String>,
    /// The bodies are Avro container files, and not JSON
    #[arg(long)]
    avro: bool,
    /// Stop after this many events, counted from the oldest or from --from; 0 for all
    #[arg(long, value_name = "COUNT", default_value_t = 100_000)]
    limit: u64,
    #[command(flatten)]
    identity: identity::Args,
}

#[derive(Default)]
struct Sample {
    survey: Survey,
    events: u64,
    records: u64,
    unparsed: u64,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    on_one_thread(async {
        let sample = read(args).await?;
        ensure!(
            sample.survey.fields().next().is_some(),
            "none of {} events has a record with a field. If the bodies are not JSON, give --avro, or use \
             spec.body.format Text or Binary; `cat --body` shows them",
            sample.events
        );
        Ok(output::print(&output::harmless(&sample.yaml()))?)
    })
}

async fn read(args: Args) -> anyhow::Result<Sample> {
    let format = if args.avro {
        BodyFormat::Avro(None)
    } else {
        BodyFormat::Json
    };
    let splitter = Splitter::new(format, args.records_field).map_err(|error| anyhow!(error))?;
    let archive = args.reading.open(&args.identity).await?;
    archive.warn_of_unknown_history();
    let (mut scan, mut progress, mut sample) =
        (archive.scan(), Spinner::new(true), Sample::default());
    let partition = Rc::new(PartitionId::default());
    while let Some(file) = scan.next_file().await? {
        progress.file(&file);
        while let Some(event) = scan.next_in_span().await? {
            progress.events(1);
            for record in splitter.split(partition.clone(), event) {
                sample.records += 1;
                sample.unparsed += u64::from(!sample.survey.add_record(&record));
            }
            sample.events += 1;
            if sample.events == args.limit {
                return Ok(sample);
            }
        }
    }
    ensure!(progress.files > 0, NO_FILES);
    Ok(sample)
}

impl Sample {
    fn yaml(&self) -> String {
        let mut shape = Shape::default();
        self.survey.widen(&mut shape, MOST_COLUMNS);
        let Self {
            events,
            records,
            unparsed,
            ..
        } = self;
        let mut yaml = format!(
            "# From {records} records in {events} events; {unparsed} could not be parsed.\ncolumns:\n"
        );
        for field in self.survey.fields() {
            // Never rounded to all or none.
            let share = (field.count * 1000 / records).max(1) as f64 / 10.0;
            let (kind, path) = (
                field.kind.to_string(),
                Column::named(field.key, field.kind).path,
            );
            let _ = match shape.columns.iter().find(|it| it.path == path) {
                Some(Column { name, .. }) => {
                    let path = (name != field.key).then(|| format!(", path: {}", json!(path)));
                    let (name, kind, path) =
                        (scalar(name), scalar(&kind), path.unwrap_or_default());
                    writeln!(yaml, "  - {{name: {name}, type: {kind}{path}}}  # {share}%")
                }
                None => writeln!(
                    yaml,
                    "  # needs a name of your own: type: {kind}, path: {}; {share}%",
                    json!(path)
                ),
            };
        }
        // JSON leaves them as they are, and YAML ends a line at them.
        yaml.replace('\u{2028}', "\\u2028")
            .replace('\u{2029}', "\\u2029")
    }
}

/// Quoted unless every YAML reader takes it for text.
fn scalar(text: &str) -> String {
    let words = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
        && !words.iter().any(|it| it.eq_ignore_ascii_case(text));
    if is_plain {
        text.into()
    } else {
        json!(text).to_string()
    }
}
