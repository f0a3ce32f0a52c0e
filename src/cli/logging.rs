//! Logs go to stderr, filtered by `RUST_LOG`.

use std::io::IsTerminal;

use tracing::{Level, Metadata};
use tracing_subscriber::{EnvFilter, Layer, filter::filter_fn, prelude::*};

/// Libraries that log tokens, signed headers or frames, or faults that we explain ourselves. `RUST_LOG`
/// cannot turn them on.
const SILENCED: [&str; 7] = [
    "delta_kernel",
    "azure_",
    "typespec",
    "fe2o3",
    "reqwest",
    "tungstenite",
    "tokio_tungstenite",
];

#[derive(clap::Args)]
#[group(id = "logging")]
pub(super) struct Args {
    /// How log lines are written; RUST_LOG sets how many
    #[arg(
        long,
        global = true,
        env = "LOG_FORMAT",
        ignore_case = true,
        default_value = "text"
    )]
    log_format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn is_safe(metadata: &Metadata) -> bool {
    let target = metadata.target();
    target.starts_with(env!("CARGO_CRATE_NAME"))
        || (*metadata.level() <= Level::INFO
            && !SILENCED.iter().any(|name| target.starts_with(name)))
}

pub(super) fn init(args: &Args, by_default: Level) {
    let wanted = EnvFilter::builder()
        .with_default_directive(by_default.into())
        .from_env_lossy();
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let lines = match args.log_format {
        Format::Text => lines
            .with_target(false)
            .with_ansi(std::io::stderr().is_terminal())
            .boxed(),
        Format::Json => lines.json().flatten_event(true).boxed(),
    };
    let subscriber = tracing_subscriber::registry()
        .with(lines)
        .with(wanted)
        .with(filter_fn(is_safe));
    // Without the `log` bridge, which would carry other libraries' lines past the filter above.
    let _ = tracing::subscriber::set_global_default(subscriber);
}
