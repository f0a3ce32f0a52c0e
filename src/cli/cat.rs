//! `cat`: prints an archive's events.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::Context;

use super::output::{harmless, is_closed_pipe};
use super::reading::{NO_FILES, Spinner};
use super::runtime::on_one_thread;
use super::{identity, reading};
use crate::archive::{Event, Scan, write_json_line};

const UNWRITABLE: &str = "the output can't be written";

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    reading: reading::Args,
    /// Print only each body, and a line feed
    #[arg(long)]
    body: bool,
    #[command(flatten)]
    identity: identity::Args,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let archive = args.reading.open(&args.identity)?;
    match on_one_thread(print(archive.scan, args.body)) {
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => Ok(ExitCode::SUCCESS),
        printed => printed,
    }
}

async fn print(mut scan: Scan, bodies_only: bool) -> anyhow::Result<()> {
    let is_terminal = io::stdout().is_terminal();
    let mut progress = Spinner::new(!is_terminal);
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    while let Some(file) = scan.next_file().await? {
        progress.file(&file);
        while let Some(event) = scan.next_in_span().await? {
            let written = if is_terminal {
                let mut line = Vec::new();
                write_event(&mut line, &event, bodies_only)?;
                out.write_all(harmless(&String::from_utf8_lossy(&line)).as_bytes())
            } else {
                write_event(&mut out, &event, bodies_only)
            };
            written.context(UNWRITABLE)?;
            progress.events(1);
        }
        out.flush().context(UNWRITABLE)?;
    }
    if progress.files == 0 {
        tracing::warn!("{NO_FILES}");
    }
    Ok(())
}

fn write_event(out: &mut impl Write, event: &Event, body_only: bool) -> io::Result<()> {
    if !body_only {
        return write_json_line(out, event);
    }
    out.write_all(event.body.as_deref().unwrap_or_default())?;
    out.write_all(b"\n")
}
