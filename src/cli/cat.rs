//! `cat`: prints an archive's events.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::json;

use super::output::{harmless, is_closed_pipe};
use super::reading::{NO_FILES, Selection, Spinner};
use super::runtime::on_one_thread;
use super::{identity, reading};
use crate::archive::{Event, Found, write_json_line};

const UNWRITABLE: &str = "the output can't be written";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    reading: reading::Args,
    #[command(flatten)]
    selection: Selection,
    /// Print only each body, and a line feed
    #[arg(long)]
    body: bool,
    /// Add each event's Hub, Partition and File
    #[arg(long, conflicts_with = "body")]
    with_source: bool,
    #[command(flatten)]
    identity: identity::Args,
}

enum Form {
    Body,
    Record,
    /// With the text that opens each line of the present file.
    Sourced(String),
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match on_one_thread(print(args)) {
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => Ok(ExitCode::SUCCESS),
        printed => printed,
    }
}

async fn print(args: Args) -> anyhow::Result<()> {
    let archive = args.reading.open(&args.identity).await?;
    archive.warn_of_unknown_history();
    let mut scan = archive.scan();
    let is_terminal = io::stdout().is_terminal();
    let mut progress = Spinner::new(!is_terminal);
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let (mut events_read, mut has_printed) = (0, false);
    while let Some(file) = scan.next_file().await? {
        progress.file(&file);
        let form = match (args.body, args.with_source) {
            (true, _) => Form::Body,
            (_, true) => Form::sourced(archive.hub.as_deref(), &file),
            _ => Form::Record,
        };
        while let Some(event) = scan.next_in_span().await? {
            events_read += 1;
            progress.events(1);
            if !args.selection.takes(&event) {
                continue;
            }
            let written = if is_terminal {
                let mut line = Vec::new();
                form.write(&mut line, &event)?;
                out.write_all(harmless(&String::from_utf8_lossy(&line)).as_bytes())
            } else {
                form.write(&mut out, &event)
            };
            written.context(UNWRITABLE)?;
            has_printed = true;
        }
        out.flush().context(UNWRITABLE)?;
    }
    if progress.files == 0 {
        tracing::warn!("{NO_FILES}");
    } else if !has_printed {
        args.selection.warn_of_no_match(events_read);
    }
    Ok(())
}

impl Form {
    /// A file whose name tells no partition tells no hub either.
    fn sourced(hub: Option<&str>, file: &Found) -> Self {
        let (partition, name) = (file.partition(), &file.entry().name);
        let [hub, partition, name] = [json!(partition.and(hub)), json!(partition), json!(name)];
        Self::Sourced(format!(
            r#"{{"Hub":{hub},"Partition":{partition},"File":{name},"#
        ))
    }

    fn write(&self, out: &mut impl Write, event: &Event) -> io::Result<()> {
        match self {
            Self::Body => {
                out.write_all(event.body.as_deref().unwrap_or_default())?;
                out.write_all(b"\n")
            }
            Self::Record => write_json_line(out, event),
            Self::Sourced(opening) => {
                let mut line = Vec::new();
                write_json_line(&mut line, event)?;
                out.write_all(opening.as_bytes())?;
                out.write_all(line.strip_prefix(b"{").unwrap_or(&line))
            }
        }
    }
}
