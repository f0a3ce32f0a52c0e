//! The runtime that commands run on.

use std::process::ExitCode;

/// One is enough for a namespace, and on several the authorisation of Microsoft's client races with
/// itself. Heavy work goes to the blocking pool.
pub(super) fn on_one_thread(
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(8)
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(work);
    // A hung name lookup must not hold up the exit.
    runtime.shutdown_background();
    outcome.map(|()| ExitCode::SUCCESS)
}
