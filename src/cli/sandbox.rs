//! `sandbox`: serves a stand-in event hub until told to stop.

use std::io::Write;
use std::process::ExitCode;

use super::runtime::on_one_thread;
use super::signals;
use crate::sandbox::{Config, Sandbox};

pub(super) fn run(config: Config) -> anyhow::Result<ExitCode> {
    on_one_thread(async {
        let shutdown = signals::shutdown_token()?;
        let sandbox = Sandbox::start(config).await?;
        let mut stdout = std::io::stdout();
        for (name, address) in sandbox.endpoints() {
            writeln!(stdout, "{name}: {address}")?;
        }
        writeln!(stdout, "connection string: {}", sandbox.connection_string())?;
        shutdown.cancelled().await;
        Ok(())
    })
}
