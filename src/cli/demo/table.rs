//! The demo's end: its archive as a table.

use std::fmt::Write;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use delta_kernel::arrow::util::display::array_value_to_string;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use tokio_util::sync::CancellationToken;
use walkdir::WalkDir;

use crate::cli::manifest::{Resource, parse_each};
use crate::worker::table::{self, TableState};

const ROWS_SHOWN: usize = 3;
/// With their widths.
const COLUMNS_SHOWN: [(&str, usize); 5] = [
    ("eh_partition", 14),
    ("eh_sequence", 13),
    ("eh_enqueued", 26),
    ("device", 10),
    ("temperature", 0),
];

pub(super) async fn make_and_describe(
    manifest: &str,
    folder: &Path,
    stop: CancellationToken,
) -> anyhow::Result<String> {
    let tables = parse_each(manifest)?
        .into_iter()
        .filter_map(|it| match it.resource {
            Ok(Resource::Table(table)) => Some(table),
            _ => None,
        });
    let plan = { tables }
        .next()
        .context("the demo's manifest has no table")?
        .plan(Some(folder));
    let (state, finish) = (
        Arc::new(TableState::new("demo".into(), 0, 1)),
        CancellationToken::new(),
    );
    finish.cancel();
    table::run(plan, state.clone(), stop, finish).await?;
    let table = state.report().table.unwrap_or_default();
    let (url, rows) = (&table.url, table.rows.unwrap_or(0));
    // As a literal of SQL's.
    let quoted = url.replace('\'', "''");
    Ok(format!(
        "\nRows in the Delta table: {rows}\nTable: {url}\n\n{}\nTry it in DuckDB:\n  \
         SELECT device, avg(temperature) FROM delta_scan('{quoted}') GROUP BY ALL;",
        first_rows(Path::new(url))?
    ))
}

fn first_rows(table: &Path) -> anyhow::Result<String> {
    let mut files = WalkDir::new(table).min_depth(2).into_iter().flatten();
    let file = files.find(|it| it.file_name().to_string_lossy().starts_with("part-"));
    let file = File::open(
        file.context("the table has no file, which is a bug. Please report it")?
            .path(),
    )?;
    let reader = ParquetRecordBatchReaderBuilder::try_new(file)?.with_limit(ROWS_SHOWN);
    let mut text =
        String::from_iter(COLUMNS_SHOWN.map(|(name, width)| format!("{name:width$}"))) + "\n";
    for batch in reader.build()? {
        let batch = batch?;
        for row in 0..batch.num_rows() {
            for (name, width) in COLUMNS_SHOWN {
                let column = batch
                    .column_by_name(name)
                    .context("the table lacks a column")?;
                write!(text, "{:width$}", array_value_to_string(column, row)?)?;
            }
            text.push('\n');
        }
    }
    Ok(text)
}
