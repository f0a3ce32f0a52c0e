//! The command line: one file per command.

mod cat;
mod check;
mod completions;
mod demo;
mod identity;
mod import;
mod input;
mod logging;
mod manifest;
mod operator;
mod output;
mod reading;
mod replay;
mod run;
mod runtime;
mod sandbox;
mod schema;
mod signals;
mod table_worker;
mod tuning;
mod verify;
mod worker;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Archives Azure Event Hubs to Blob Storage exactly once, in the format of Azure's Capture.
#[derive(Parser)]
#[command(name = "eventhub-capture", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logging: logging::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the Kubernetes controller
    Operator(operator::Args),
    /// Watch a sandbox hub being archived to a folder and made into a table, for 30 s
    Demo(demo::Args),
    /// Print resources for what Azure's Capture does now, from the Azure CLI's JSON
    Import(import::Args),
    /// Try everything that a capture or a table will need, and list every failure. Exits 0 or 1
    Check(check::Args),
    /// Archive a resource's event hubs, load a table, or both, with no cluster
    Run(run::Args),
    /// Print an archive's events as JSON Lines
    Cat(cat::Args),
    /// Print a table's columns for an archive's events, with how often each field occurs
    Schema(schema::Args),
    /// Check that an archive is whole. Exits 0 if so, 1 if not, 2 if it can't tell
    Verify(verify::Args),
    /// Send an archive's events to an event hub, at least once
    Replay(replay::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Archive one shard of a resource's event hubs, as the operator's pods do
    #[command(hide = true)]
    Worker(worker::Args),
    /// Load one shard of a table, as the operator's pods do
    #[command(hide = true)]
    TableWorker(worker::Args),
    /// Serve a stand-in event hub over AMQP, for trials and tests
    Sandbox(Box<crate::sandbox::Config>),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let level = match cli.command {
        // It tells its own story, which log lines would break up.
        Command::Demo(_) => tracing::Level::WARN,
        _ => tracing::Level::INFO,
    };
    logging::init(&cli.logging, level);
    match execute(cli.command) {
        Ok(code) => code,
        Err(error) => {
            output::print_error(&error);
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Operator(args) => operator::execute(args),
        Command::Demo(args) => demo::run(args),
        Command::Import(args) => import::run(args),
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(args),
        Command::Cat(args) => cat::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Verify(args) => Ok(verify::run(args)),
        Command::Replay(args) => replay::run(args),
        Command::Completions(args) => completions::run(&args, Cli::command()),
        Command::Worker(args) => worker::run(args),
        Command::TableWorker(args) => table_worker::run(args),
        Command::Sandbox(config) => sandbox::run(*config),
    }
}
