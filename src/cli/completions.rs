//! `completions`: a script that teaches a shell our commands and flags.

use std::process::ExitCode;

#[derive(clap::Args)]
pub(super) struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    // Into memory, as the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut command,
        env!("CARGO_PKG_NAME"),
        &mut script,
    );
    // For bash it spells a hyphenated name in two ways, and then no subcommand's flags complete.
    let script = String::from_utf8(script)?;
    let script = script.replace("eventhub__subcmd__capture", "eventhub__capture");
    super::output::print(&script)?;
    Ok(ExitCode::SUCCESS)
}
