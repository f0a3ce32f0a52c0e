//! Tries what a capture will need, before it is needed.

use super::plan::Plan;
use crate::capture::HubContext;
use crate::fault::Fault;

/// The checks that leave nothing behind. Capture begins only once they find nothing.
pub(super) async fn at_start(_plan: &Plan, hub: &HubContext) -> Vec<Fault> {
    let (state, probe) = tokio::join!(
        hub.source.hub(),
        hub.storage.look_up("eventhub-capture-probe")
    );
    state.err().into_iter().chain(probe.err()).collect()
}
