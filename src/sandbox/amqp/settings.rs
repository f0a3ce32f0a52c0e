//! What the parts of a connection agree on.

use std::time::Duration;

pub(super) const CONTAINER: &str = "sandbox";

/// How much is gathered for one write to the socket.
pub(super) const WRITE_BYTES: usize = 256 << 10;

/// How often an idle connection looks for expired tokens.
pub(super) const IDLE_CHECK: Duration = Duration::from_millis(500);
